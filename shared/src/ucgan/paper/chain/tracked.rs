//! A chain as one node of burn's autodiff graph.

use std::sync::Arc;

use burn::backend::Autodiff;
use burn::backend::autodiff::checkpoint::base::Checkpointer;
use burn::backend::autodiff::checkpoint::strategy::NoCheckpointing;
use burn::backend::autodiff::grads::Gradients;
use burn::backend::autodiff::ops::{Backward, Ops, OpsKind};
use burn::prelude::*;
use burn::tensor::TensorPrimitive;
use burn::tensor::backend::AutodiffBackend;

use super::{Chain, Link, Trace, join};

/// What the paper's networks train on: any backend, inside burn's [`Autodiff`].
pub trait Trainable: AutodiffBackend {
    #[doc(hidden)]
    fn through_chain(
        links: &[Link<Tensor<Self, 2>>],
        input: Tensor<Self, 3>,
        shares: Option<&TensorData>,
    ) -> Tensor<Self, 3>;
}

impl<B: Backend> Trainable for Autodiff<B> {
    fn through_chain(
        links: &[Link<Tensor<Self, 2>>],
        input: Tensor<Self, 3>,
        shares: Option<&TensorData>,
    ) -> Tensor<Self, 3> {
        let (chain, device, data) = (Chain::new(links), input.device(), input.to_data());
        // A node has a fixed number of parents, so the parameters become one.
        let parts = links.iter().flat_map(Link::parts).map(|part| part.clone().flatten::<1>(0, 1));
        let parents = [input.into_primitive(), Tensor::cat(parts.collect(), 0).into_primitive()];
        let parents = parents.map(|parent| parent.tensor().node);
        let node = Backward::<B, 2>::prepare::<NoCheckpointing>(Node, parents);
        Tensor::from_primitive(TensorPrimitive::Float(match node.compute_bound().stateful() {
            OpsKind::Tracked(node) => {
                let traces = chain.traces(&data, shares);
                let output = B::float_from_data(join(traces.iter().map(Trace::output)), &device);
                node.finish(Arc::new((chain, traces, device)), output)
            }
            OpsKind::UnTracked(node) => {
                node.finish(B::float_from_data(chain.run(&data, shares), &device))
            }
        }))
    }
}

#[derive(Debug)]
struct Node;

impl<B: Backend> Backward<B, 2> for Node {
    type State = Arc<(Chain, Vec<Trace>, B::Device)>;

    fn backward(self, ops: Ops<Self::State, 2>, gradients: &mut Gradients, _: &mut Checkpointer) {
        let (chain, traces, device) = &*ops.state;
        let gradient = TensorPrimitive::Float(gradients.consume::<B>(&ops.node));
        let found = chain.backward(traces, &Tensor::<B, 3>::from_primitive(gradient).into_data());
        for (parent, gradient) in ops.parents.into_iter().zip(found) {
            if let Some(parent) = parent {
                gradients.register::<B>(parent.id, B::float_from_data(gradient, device));
            }
        }
    }
}

//! The CPU's norm as a node of burn's autodiff graph.

use std::sync::Arc;

use burn::backend::Autodiff;
use burn::backend::autodiff::checkpoint::base::Checkpointer;
use burn::backend::autodiff::checkpoint::strategy::NoCheckpointing;
use burn::backend::autodiff::grads::Gradients;
use burn::backend::autodiff::ops::{Backward, Ops, OpsKind};
use burn::prelude::*;
use burn::tensor::TensorPrimitive;
use burn::tensor::backend::AutodiffBackend;
use burn::tensor::ops::FloatTensor;

use super::fused::Pass;
use super::{Norm, Then};

/// What the paper's networks train on: any backend, inside burn's [`Autodiff`].
pub trait Trainable: AutodiffBackend {
    #[doc(hidden)]
    fn fused_norm(
        norm: &Norm<Self>,
        input: Tensor<Self, 3>,
        shares: Option<&Tensor<Self, 3>>,
        then: Then,
    ) -> Tensor<Self, 3>;
}

impl<B: Backend> Trainable for Autodiff<B> {
    fn fused_norm(
        norm: &Norm<Self>,
        input: Tensor<Self, 3>,
        shares: Option<&Tensor<Self, 3>>,
        then: Then,
    ) -> Tensor<Self, 3> {
        let device = input.device();
        let input = input.into_primitive().tensor();
        let [gain, shift] =
            [&norm.gain, &norm.shift].map(|part| part.val().into_primitive().tensor());
        let node =
            Backward::<B, 3>::prepare::<NoCheckpointing>(Node, [input.node, gain.node, shift.node]);

        let parameters = [gain.primitive, shift.primitive].map(data::<B>);
        let (output, pass) = Pass::forward(
            data::<B>(input.primitive),
            parameters,
            shares.map(Tensor::to_data),
            then,
        );
        let output = B::float_from_data(output, &device);
        Tensor::from_primitive(TensorPrimitive::Float(match node.compute_bound().stateful() {
            OpsKind::Tracked(node) => node.finish((Arc::new(pass), device), output),
            OpsKind::UnTracked(node) => node.finish(output),
        }))
    }
}

#[derive(Debug)]
struct Node;

impl<B: Backend> Backward<B, 3> for Node {
    type State = (Arc<Pass>, B::Device);

    fn backward(self, ops: Ops<Self::State, 3>, gradients: &mut Gradients, _: &mut Checkpointer) {
        let (pass, device) = ops.state;
        let found = pass.backward(data::<B>(gradients.consume::<B>(&ops.node)));
        for (parent, gradient) in ops.parents.into_iter().zip(found) {
            if let Some(parent) = parent {
                gradients.register::<B>(parent.id, B::float_from_data(gradient, &device));
            }
        }
    }
}

fn data<B: Backend>(tensor: FloatTensor<B>) -> TensorData {
    burn::tensor::read_sync(B::float_into_data(tensor)).expect("the CPU's numbers are at hand")
}

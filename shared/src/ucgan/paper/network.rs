//! The generator's layers. Every convolution has width 1, so positions meet only in the norms' mean
//! and variance: those are all that the generator has to tell the source cipher by.

use std::iter;

use burn::prelude::*;
use burn::tensor::activation::relu;

use super::chain::{Chain, Link, Trainable};
use super::layers::{Bias, Linear, Maker};
use super::norm::{Norm, Standardised};
use super::{Method, Precision, Settings, Size};
use crate::text::LETTERS;

#[derive(Module, Debug)]
struct Layer<B: Backend> {
    linear: Linear<B>,
    norm: Norm<B>,
}

#[derive(Module, Debug)]
pub struct Network<B: Backend> {
    widening: Vec<Layer<B>>,
    blocks: Vec<[Layer<B>; 2]>,
    output: Layer<B>,
}

/// The gain and shift with which each kind of norm starts.
struct Start {
    usual: [f32; 2],
    end_of_block: [f32; 2],
    output: [f32; 2],
}

impl Start {
    const PYTORCH: Self = Self { usual: [1.0, 0.0], end_of_block: [1.0, 0.0], output: [1.0, 0.0] };

    /// Blocks that begin by changing nothing, and logits that begin clear of the last ReLU, behind
    /// which a wrong letter would get no gradient.
    const QUICK: Self = Self { end_of_block: [0.0, 0.0], output: [1.0, 8.0], ..Self::PYTORCH };
}

impl<B: Backend> Network<B> {
    pub fn new(inputs: usize, positions: usize, settings: &Settings, maker: &mut Maker<B>) -> Self {
        let Size { width, blocks, .. } = settings.size;
        let (halvings, start) = match settings.method {
            Method::Published => (3, Start::PYTORCH),
            Method::CipherGan => (2, Start::PYTORCH),
            Method::Tuned { .. } | Method::Pix2Pix { .. } => (3, Start::QUICK),
        };
        let mut layer = |shape: [usize; 2], bias, start| Layer {
            linear: Linear::new(shape, bias, maker),
            norm: Norm::new([positions, shape[1]], start, maker.device),
        };
        let widths =
            Vec::from_iter(iter::once(inputs).chain((0..=halvings).rev().map(|n| width >> n)));
        Self {
            widening: widths
                .array_windows()
                .map(|&shape| layer(shape, Bias::With, start.usual))
                .collect(),
            blocks: iter::repeat_n([start.usual, start.end_of_block], blocks)
                .map(|starts| starts.map(|start| layer([width; 2], Bias::Without, start)))
                .collect(),
            output: layer([width, LETTERS], Bias::With, start.output),
        }
    }

    /// Each with whether it ends a residual block.
    fn layers(&self) -> impl Iterator<Item = (&Layer<B>, bool)> {
        let blocks = self.blocks.iter().flat_map(|block| block.iter().zip([false, true]));
        self.widening.iter().zip(iter::repeat(false)).chain(blocks).chain([(&self.output, false)])
    }

    /// As tensor operations, which any device can run and differentiate.
    pub fn forward(&self, mut x: Tensor<B, 3>, shares: Option<&Tensor<B, 3>>) -> Tensor<B, 3> {
        let mut before = x.clone();
        for (Layer { linear, norm }, ends_block) in self.layers() {
            let made = norm.forward(&Standardised::new(linear.forward(x.clone()), shares));
            let output = relu(if ends_block { made + before } else { made });
            before = std::mem::replace(&mut x, output);
        }
        x
    }

    /// The same layers for a [`Chain`] over this many positions, if one can run them.
    pub fn links(&self, positions: usize) -> Option<Vec<Link<Tensor<B, 2>>>> {
        let spread = |lines: Tensor<B, 2>| lines.expand([positions as i64, -1]);
        let link = |(Layer { linear, norm }, ends_block): (&Layer<B>, bool)| Link {
            weight: linear.weight.val(),
            bias: linear.bias.as_ref().map(|bias| spread(bias.val())),
            gain: spread(norm.gain.val()),
            shift: spread(norm.shift.val()),
            ends_block,
        };
        let Linear { weight, precision, .. } = &self.output.linear;
        let suits = *precision == Precision::Full && Chain::suits::<B>(&weight.device());
        suits.then(|| self.layers().map(link).collect())
    }

    /// For one position.
    pub fn macs(&self) -> usize {
        self.layers().map(|(layer, _)| layer.linear.macs()).sum()
    }
}

impl<B: Trainable> Network<B> {
    /// Goes [`forward`](Self::forward) by the fastest way that gives a gradient.
    pub fn tracked(&self, input: Tensor<B, 3>, shares: Option<&Tensor<B, 3>>) -> Tensor<B, 3> {
        match self.links(input.dims()[1]) {
            Some(links) => B::through_chain(&links, input, shares.map(Tensor::to_data).as_ref()),
            None => self.forward(input, shares),
        }
    }
}

#[cfg(test)]
mod tests {
    use burn::backend::{Autodiff, Flex};
    use burn::module::{ModuleMapper, Param};

    use super::*;
    use crate::tensors::uniform_param;
    use crate::ucgan::paper::layers::indices;
    use crate::ucgan::paper::translator::blank;
    use crate::{Rng, Seed};

    type B = Autodiff<Flex>;

    fn random<const D: usize>(shape: [usize; D], rng: &mut Rng) -> Param<Tensor<B, D>> {
        uniform_param(shape, 1.0, rng, &Default::default())
    }

    struct Redraw(Rng, Vec<Tensor<B, 2>>);

    impl ModuleMapper<B> for Redraw {
        fn map_float<const D: usize>(&mut self, old: Param<Tensor<B, D>>) -> Param<Tensor<B, D>> {
            let new = random(old.dims(), &mut self.0);
            self.1.push(Tensor::from_primitive(new.val().into_primitive()));
            new
        }
    }

    #[test]
    fn a_chain_agrees_with_tensor_operations_across_panels() {
        for (width, positions, is_tied) in [(136, 131, true), (72, 65, false), (16, 17, false)] {
            let size = Size { width, blocks: 2, embedding: 1 };
            let settings = Settings { size, ..Settings::usual(Method::Published, None) };
            let lines = if is_tied { 1 } else { positions };
            let mut redraw = Redraw(Seed(1).stream("test"), Vec::new());
            let network =
                blank(&Default::default(), |maker| Network::<B>::new(70, lines, &settings, maker));
            let network = network.map(&mut redraw);
            let Redraw(rng, leaves) = &mut redraw;
            let [input, wanted, shares] =
                [70, LETTERS, 1].map(|channels| random([3, positions, channels], rng).val());
            let repeats = indices((0..positions).map(|at| at * at % 17), &Default::default());
            let input = input.select(1, repeats).detach().require_grad();
            let shares = shares.detach().abs().set_require_grad(false);
            let shares = is_tied.then(|| shares.clone() / shares.sum_dim(1));

            let [found, expected] = [Network::tracked, Network::forward].map(|way| {
                let output = way(&network, input.clone(), shares.as_ref());
                let gradients = (output.clone() * wanted.clone()).sum().backward();
                let untracked = way(
                    &network.clone().no_grad(),
                    input.clone().detach().set_require_grad(false),
                    shares.as_ref(),
                );
                let ends = [output.inner(), untracked.inner(), input.grad(&gradients).unwrap()];
                let parts = leaves.iter().map(|leaf| leaf.grad(&gradients).unwrap());
                Vec::from_iter(parts.chain(ends.map(|end| end.flatten(0, 1))))
            });
            for (index, (found, expected)) in found.into_iter().zip(expected).enumerate() {
                let length = |tensor: Tensor<Flex, 2>| tensor.square().sum().sqrt().into_scalar();
                let error = length(found - expected.clone()) / length(expected);
                assert!(error < 1e-3, "width {width}, tensor {index}: {error}");
            }
        }
    }
}

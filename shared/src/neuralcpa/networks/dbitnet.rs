//! DBitNet (Bellini et al., ToSC 2023), as the NeuralCPA paper has it. Each block compares bits
//! that lie far apart, then neighbours, and about halves the length.

use std::iter::successors;

use burn::prelude::*;
use burn::tensor::activation::relu;

use super::layers::{Head, Normed, pad};
use crate::Rng;

#[derive(Module, Debug)]
pub struct DBitNet<B: Backend> {
    blocks: Vec<WideNarrow<B>>,
    head: Head<B>,
}

#[derive(Module, Debug)]
struct WideNarrow<B: Backend> {
    wide: Normed<B>,
    narrow: Normed<B>,
    dilation: usize,
    /// Of the output.
    length: usize,
}

impl<B: Backend> DBitNet<B> {
    pub fn new(bits: usize, rng: &mut Rng, device: &B::Device) -> Self {
        let dilations = successors(Some(bits / 2 - 1), |&last| (last > 3).then_some(last / 2));
        let (mut blocks, mut inputs, mut length) = (Vec::new(), 1, bits);
        for (dilation, channels) in dilations.zip((32..).step_by(16)) {
            length -= dilation;
            let [wide, narrow] =
                [inputs, channels].map(|inputs| Normed::new(2 * inputs, channels, rng, device));
            blocks.push(WideNarrow { wide, narrow, dilation, length });
            inputs = channels;
        }
        Self { blocks, head: Head::new(&[inputs * length, 256, 256, 64], rng, device) }
    }

    pub fn forward(&self, bits: Tensor<B, 2>) -> Tensor<B, 1> {
        let [count, pairs] = bits.dims();
        let channel = bits.reshape([1, count * pairs]);
        let tower = self.blocks.iter().fold(channel, |input, block| block.forward(input, pairs));
        self.head.forward(tower, pairs)
    }

    pub fn macs(&self) -> usize {
        let block = |b: &WideNarrow<B>| b.length * (b.wide.linear.macs() + b.narrow.linear.macs());
        self.blocks.iter().map(block).sum::<usize>() + self.head.macs()
    }
}

impl<B: Backend> WideNarrow<B> {
    fn forward(&self, input: Tensor<B, 2>, pairs: usize) -> Tensor<B, 2> {
        let columns = self.length * pairs;
        let far = self.wide.linear.convolve(input, &[0, self.dilation * pairs], columns);
        let far = self.wide.norm.forward(relu(far));
        let near = self.narrow.linear.convolve(pad(far.clone(), [pairs, 0]), &[0, pairs], columns);
        self.narrow.norm.forward(far + relu(near))
    }
}

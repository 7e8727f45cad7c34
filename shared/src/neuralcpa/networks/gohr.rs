//! Gohr's residual network (CRYPTO 2019), ten blocks deep as the NeuralCPA paper has it.

use burn::prelude::*;
use burn::tensor::activation::relu;

use super::layers::{Head, Normed, pad};
use crate::Rng;

const CHANNELS: usize = 32;
const BLOCKS: usize = 10;
const TAPS: usize = 3;

#[derive(Module, Debug)]
pub struct Gohr<B: Backend> {
    stem: Normed<B>,
    blocks: Vec<[Normed<B>; 2]>,
    head: Head<B>,
    length: usize,
}

impl<B: Backend> Gohr<B> {
    /// For `bits` cut into `rows` consecutive rows.
    pub fn new(bits: usize, rows: usize, rng: &mut Rng, device: &B::Device) -> Self {
        let length = bits / rows;
        let mut layer = |inputs| Normed::new(inputs, CHANNELS, rng, device);
        Self {
            stem: layer(rows),
            blocks: (0..BLOCKS).map(|_| [TAPS * CHANNELS; 2].map(&mut layer)).collect(),
            head: Head::new(&[CHANNELS * length, 64, 64], rng, device),
            length,
        }
    }

    pub fn forward(&self, bits: Tensor<B, 2>) -> Tensor<B, 1> {
        let [count, pairs] = bits.dims();
        let columns = self.length * pairs;
        let convolve = |input, layer: &Normed<B>| {
            let offsets = [0, pairs, 2 * pairs];
            relu(layer.norm.forward(layer.linear.convolve(
                pad(input, [pairs; 2]),
                &offsets,
                columns,
            )))
        };
        let stem = self.stem.forward(bits.reshape([count / self.length, columns]));
        let tower = self
            .blocks
            .iter()
            .fold(stem, |input, block| block.iter().fold(input.clone(), convolve) + input);
        self.head.forward(tower, pairs)
    }

    pub fn macs(&self) -> usize {
        let layers = self.blocks.iter().flatten().chain([&self.stem]);
        self.length * layers.map(|layer| layer.linear.macs()).sum::<usize>() + self.head.macs()
    }
}

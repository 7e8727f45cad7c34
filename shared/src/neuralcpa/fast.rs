//! The `fast` network: matrix products only, on what the cipher lets anyone undo.
//!
//! Each bit position has its own weights over a window of three, which lets it learn the bits of
//! a fixed key. The batch is the last axis throughout, so flattening moves no memory.

use burn::module::Param;
use burn::prelude::*;
use burn::tensor::activation::relu;

use crate::Rng;
use crate::ciphers::block::{Block, Features};
use crate::tensors::{uniform_param, upload};

const WINDOW: usize = 3;
const CHANNELS: usize = 32;
const HIDDEN: usize = 64;

/// What one position sees: its window of every word, and a constant 1 in place of a bias.
fn inputs_per_position(features: &Features) -> usize {
    WINDOW * features.words + 1
}

/// Bits as -1 and 1: `[position, input, pair]`.
pub fn encode<B: Backend>(
    features: &Features,
    pairs: &[[Block; 2]],
    device: &B::Device,
) -> Tensor<B, 3> {
    let (mut columns, mut words) = (vec![0; features.words * pairs.len()], vec![0; features.words]);
    for (index, &pair) in pairs.iter().enumerate() {
        (features.extract)(pair, &mut words);
        for (column, &word) in columns.chunks_mut(pairs.len()).zip(&words) {
            column[index] = word;
        }
    }

    let shape = [features.positions, inputs_per_position(features), pairs.len()];
    let mut values = Vec::with_capacity(shape.iter().product());
    for position in 0..features.positions {
        for offset in 0..WINDOW {
            let bit = (position + features.positions + offset - WINDOW / 2) % features.positions;
            values.extend(columns.iter().map(|word| (word >> bit & 1) as i32 as f32 * 2.0 - 1.0));
        }
        values.resize(values.len() + pairs.len(), 1.0);
    }
    upload(values, shape, device)
}

#[derive(Module, Debug)]
pub struct Fast<B: Backend> {
    local: Param<Tensor<B, 3>>,
    mix: Dense<B>,
    hidden: Dense<B>,
    output: Dense<B>,
}

impl<B: Backend> Fast<B> {
    pub fn new(features: &Features, rng: &mut Rng, device: &B::Device) -> Self {
        let local = [features.positions, CHANNELS, inputs_per_position(features)];
        Self {
            local: uniform_param(local, 0.4, rng, device),
            mix: Dense::new(features.positions * CHANNELS, HIDDEN, rng, device),
            hidden: Dense::new(HIDDEN, HIDDEN, rng, device),
            output: Dense::new(HIDDEN, 1, rng, device),
        }
    }

    /// One logit a pair, above zero for a related one.
    pub fn forward(&self, bits: Tensor<B, 3>) -> Tensor<B, 1> {
        let local = relu(self.local.val().matmul(bits)).flatten(0, 1); // [position × channel, pair]
        let hidden = relu(self.hidden.forward(relu(self.mix.forward(local)))); // [hidden, pair]
        self.output.forward(hidden).squeeze_dim(0)
    }

    /// Multiply-adds for one pair: every weight is used once.
    pub fn macs(&self) -> usize {
        let dense = [&self.mix, &self.hidden, &self.output].map(|layer| layer.weight.shape());
        dense.iter().chain([&self.local.shape()]).map(Shape::num_elements).sum()
    }
}

/// A linear layer whose batch is the last axis.
#[derive(Module, Debug)]
struct Dense<B: Backend> {
    weight: Param<Tensor<B, 2>>,
    bias: Param<Tensor<B, 2>>,
}

impl<B: Backend> Dense<B> {
    fn new(inputs: usize, outputs: usize, rng: &mut Rng, device: &B::Device) -> Self {
        let bound = (inputs as f32).sqrt().recip();
        Self {
            weight: uniform_param([outputs, inputs], bound, rng, device),
            bias: uniform_param([outputs, 1], bound, rng, device),
        }
    }

    fn forward(&self, input: Tensor<B, 2>) -> Tensor<B, 2> {
        self.weight.val().matmul(input) + self.bias.val()
    }
}

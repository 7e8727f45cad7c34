//! The `fast` network: matrix products only, on what the cipher lets anyone undo.
//!
//! Each bit position has its own weights over a window of its neighbours, which lets it learn
//! where the difference goes, and the bits of a fixed key.

use burn::module::Param;
use burn::prelude::*;
use burn::tensor::activation::relu;

use super::layers::Dense;
use super::sign;
use crate::Rng;
use crate::ciphers::block::{Block, Features, Reduced};
use crate::tensors::{uniform_param, upload};

/// Shared out among the positions, since their number sets the cost of a step.
const LOCAL_UNITS: usize = 512;
const FEWEST_CHANNELS: usize = 12;
const HIDDEN: usize = 64;

/// What one position sees: its window of every word, and a constant 1 in place of a bias.
fn inputs_per_position(features: &Features) -> usize {
    features.window * features.words + 1
}

/// Bits as -1 and 1: `[position, input, pair]`.
pub fn encode<B: Backend>(
    cipher: Reduced,
    pairs: &[[Block; 2]],
    device: &B::Device,
) -> Tensor<B, 3> {
    let features @ Features { positions, window, .. } = &cipher.spec.features;
    // Words are kept as halves, which SIMD turns into floats without narrowing them first.
    let mut halves = [(); 2].map(|()| vec![0; features.words * pairs.len()]);
    let mut words = vec![0; features.words];
    for (index, &pair) in pairs.iter().enumerate() {
        (features.extract)(pair, cipher.rounds, &mut words);
        for (row, &word) in words.iter().enumerate() {
            halves[0][row * pairs.len() + index] = word as u32;
            halves[1][row * pairs.len() + index] = (word >> 32) as u32;
        }
    }

    let shape = [*positions, inputs_per_position(features), pairs.len()];
    let mut values = Vec::with_capacity(shape.iter().product());
    for position in 0..*positions {
        for offset in 0..*window {
            let bit = (position + positions + offset - window / 2) % positions;
            let mask = 1 << (bit % 32);
            values.extend(halves[bit / 32].iter().map(|half| sign(half & mask != 0)));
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
        let channels = (LOCAL_UNITS / features.positions).max(FEWEST_CHANNELS);
        let inputs = inputs_per_position(features);
        let bound = (3.0 / inputs as f32).sqrt();
        Self {
            local: uniform_param([features.positions, channels, inputs], bound, rng, device),
            mix: Dense::new(features.positions * channels, HIDDEN, rng, device),
            hidden: Dense::new(HIDDEN, HIDDEN, rng, device),
            output: Dense::new(HIDDEN, 1, rng, device),
        }
    }

    pub fn forward(&self, bits: Tensor<B, 3>) -> Tensor<B, 1> {
        let local = relu(self.local.val().matmul(bits)).flatten(0, 1); // [position × channel, pair]
        let hidden = relu(self.hidden.forward(relu(self.mix.forward(local)))); // [hidden, pair]
        self.output.forward(hidden).squeeze_dim(0)
    }

    pub fn macs(&self) -> usize {
        self.local.shape().num_elements()
            + self.mix.macs()
            + self.hidden.macs()
            + self.output.macs()
    }
}

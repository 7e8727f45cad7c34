//! The generator and the critic.
//!
//! The critic judges one trigram at a time, so its mean loss over any amount of text is exactly a
//! sum over the 26³ trigrams, weighted by how often each occurs. Both networks therefore work on
//! trigram frequencies: every step learns from all the rows, at a cost that does not grow with them.

use burn::module::Param;
use burn::prelude::*;
use burn::tensor::activation::{log_softmax, sigmoid};

use crate::tensors::upload;
use crate::text::{LETTERS, TRIGRAMS, Trigrams};

/// Ciphertext as the generator takes it. A slot is one key position of one domain.
pub struct Traffic<B: Backend> {
    /// Frequencies that sum to 1: `[slot of the first letter, first, second, third]`.
    trigrams: Tensor<B, 4>,
    /// The slots in which the second and third letters fall.
    later_slots: [Tensor<B, 1, Int>; 2],
}

impl<B: Backend> Traffic<B> {
    pub fn new(domains: &[&Trigrams], device: &B::Device) -> Self {
        let (mut shares, mut slots) = (Vec::new(), [const { Vec::new() }; 2]);
        for domain in domains {
            let first_slot = slots[0].len();
            for phase in 0..domain.period() {
                shares.extend(domain.shares(phase));
                for (offset, slots) in (1..).zip(&mut slots) {
                    slots.push((first_slot + (phase + offset) % domain.period()) as i32);
                }
            }
        }
        let count = slots[0].len();
        Self {
            trigrams: upload(shares, [count, LETTERS, LETTERS, LETTERS], device) / count as f32,
            later_slots: slots.map(|slots| Tensor::from_ints(slots.as_slice(), device)),
        }
    }
}

/// One soft letter map for each slot.
#[derive(Module, Debug)]
pub struct Generator<B: Backend> {
    logits: Param<Tensor<B, 3>>,
}

impl<B: Backend> Generator<B> {
    pub fn new(slots: usize, device: &B::Device) -> Self {
        Self { logits: Param::from_tensor(Tensor::zeros([slots, LETTERS, LETTERS], device)) }
    }

    /// Chances `[slot, cipher letter, plain letter]`. Sinkhorn's iteration makes columns as well
    /// as rows sum to 1, so letters cannot collapse together, and the transpose encrypts.
    pub fn maps(&self) -> Tensor<B, 3> {
        (0..3).fold(self.logits.val(), |logits, _| log_softmax(log_softmax(logits, 1), 2)).exp()
    }

    /// The trigram frequencies of the generator's reading of `traffic`.
    pub fn forward(&self, traffic: &Traffic<B>) -> Tensor<B, 1> {
        let (maps, [slots, ..]) = (self.maps(), traffic.trigrams.dims());
        let [second, third] =
            traffic.later_slots.clone().map(|slots| maps.clone().select(0, slots));
        // One product decrypts each letter. In this order none has to move memory, and the last
        // also sums over the slots.
        let reading = second.transpose().unsqueeze_dim(1).matmul(traffic.trigrams.clone());
        let reading = reading.reshape([slots, LETTERS * LETTERS, LETTERS]).matmul(third);
        let first = maps.reshape([slots * LETTERS, LETTERS]).transpose();
        first.matmul(reading.reshape([slots * LETTERS, LETTERS * LETTERS])).reshape([TRIGRAMS])
    }
}

/// Learns, for every trigram, whether it speaks for real plaintext (1) or for the generator (0).
#[derive(Module, Debug)]
pub struct Critic<B: Backend> {
    logits: Param<Tensor<B, 1>>,
}

impl<B: Backend> Critic<B> {
    pub fn new(device: &B::Device) -> Self {
        Self { logits: Param::from_tensor(Tensor::zeros([TRIGRAMS], device)) }
    }

    pub fn scores(&self) -> Tensor<B, 1> {
        sigmoid(self.logits.val())
    }
}

/// The mean of (score - target)² over text with the given trigram frequencies.
pub fn squared_error<B: Backend, const D: usize>(
    frequencies: Tensor<B, D>,
    scores: Tensor<B, D>,
    target: f32,
) -> Tensor<B, 1> {
    let error = scores - target;
    (frequencies * error.clone() * error).sum()
}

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
    /// Frequencies that sum to 1: `[slot of the first letter, first, second and third]`.
    trigrams: Tensor<B, 3>,
    /// For each of a trigram's three letters, the slot that it falls in.
    slots: [Tensor<B, 1, Int>; 3],
}

impl<B: Backend> Traffic<B> {
    pub fn new(domains: &[&Trigrams], device: &B::Device) -> Self {
        let (mut shares, mut slots) = (Vec::new(), [const { Vec::new() }; 3]);
        for domain in domains {
            let first_slot = slots[0].len();
            for phase in 0..domain.period() {
                shares.extend(domain.shares(phase));
                for (offset, slots) in slots.iter_mut().enumerate() {
                    slots.push((first_slot + (phase + offset) % domain.period()) as i32);
                }
            }
        }
        let count = slots[0].len();
        Self {
            trigrams: upload(shares, [count, LETTERS, LETTERS * LETTERS], device) / count as f32,
            slots: slots.map(|slots| Tensor::from_ints(slots.as_slice(), device)),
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
        let (maps, shape) = (self.maps(), traffic.trigrams.dims());
        // Each product decrypts the leading letter and moves it to the end.
        let reading = traffic.slots.iter().fold(traffic.trigrams.clone(), |trigrams, slots| {
            trigrams.transpose().matmul(maps.clone().select(0, slots.clone())).reshape(shape)
        });
        reading.sum_dim(0).reshape([TRIGRAMS])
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

use burn::prelude::*;

use super::fast::{self, Fast};
use super::{Card, Target};
use crate::ciphers::block::Block;
use crate::tensors::download;
use crate::weights::{Tensors, Weights};
use crate::{Result, Seed};

/// A trained network, ready to score ciphertext pairs.
pub struct Distinguisher<B: Backend> {
    target: Target,
    network: Fast<B>,
    device: B::Device,
}

impl<B: Backend> Distinguisher<B> {
    pub fn new(target: Target, tensors: &Tensors, device: &B::Device) -> Result<Self> {
        let blank = Fast::new(&target.cipher.spec.features, &mut Seed(0).stream("blank"), device);
        Ok(Self { target, network: tensors.load_into(blank)?, device: device.clone() })
    }

    pub fn load(weights: &Weights, device: &B::Device) -> Result<Self> {
        Self::new(weights.card::<Card>()?.target, &weights.tensors, device)
    }

    pub fn target(&self) -> Target {
        self.target
    }

    pub fn parameters(&self) -> usize {
        self.network.num_params()
    }

    /// Multiply-adds for one pair.
    pub fn macs(&self) -> usize {
        self.network.macs()
    }

    /// One logit a pair, above zero for a related one.
    pub async fn score(&self, pairs: &[[Block; 2]]) -> Result<Vec<f32>> {
        /// Small enough that a batch's activations stay in a CPU's cache.
        const BATCH: usize = 512;
        let features = &self.target.cipher.spec.features;
        let forward = |batch| self.network.forward(fast::encode(features, batch, &self.device));
        match pairs {
            [] => Ok(Vec::new()),
            _ => download(Tensor::cat(pairs.chunks(BATCH).map(forward).collect(), 0)).await,
        }
    }
}

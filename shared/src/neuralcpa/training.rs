use std::f64::consts::PI;

use burn::module::AutodiffModule;
use burn::optim::adaptor::OptimizerAdaptor;
use burn::optim::{Adam, AdamConfig, GradientsParams, Optimizer};
use burn::prelude::*;
use burn::tensor::activation::log_sigmoid;
use burn::tensor::backend::AutodiffBackend;
use serde::{Deserialize, Serialize};

use super::Target;
use super::fast::{self, Fast};
use super::pairs::Pairs;
use crate::ciphers::oracle::Oracle;
use crate::tensors::{download_loss, upload};
use crate::weights::Tensors;
use crate::{Job, Progress, Result, Rng};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Settings {
    /// Each is fresh, and is used once.
    pub pairs: u64,
    pub batch: usize,
    /// At its peak.
    pub learning_rate: f64,
}

impl Default for Settings {
    fn default() -> Self {
        Self { pairs: 3_000_000, batch: 1000, learning_rate: 4e-3 }
    }
}

impl Settings {
    /// One cycle: up for a tenth of the run, then down along a cosine.
    fn learning_rate_at(&self, fraction: f64) -> f64 {
        const WARM_UP: f64 = 0.1;
        let cooling = ((fraction - WARM_UP) / (1.0 - WARM_UP)).max(0.0);
        self.learning_rate * (fraction / WARM_UP).min(1.0) * (1.0 + (PI * cooling).cos()) / 2.0
    }
}

/// Trains a distinguisher. Each step reports its loss.
pub struct Training<B: AutodiffBackend> {
    target: Target,
    settings: Settings,
    pairs: Pairs,
    network: Fast<B>,
    adam: OptimizerAdaptor<Adam, Fast<B>, B>,
    progress: Progress,
    device: B::Device,
}

impl<B: AutodiffBackend> Training<B> {
    pub fn new(
        target: Target,
        oracle: Box<dyn Oracle>,
        settings: Settings,
        mut rng: Rng,
        device: &B::Device,
    ) -> Self {
        Self {
            target,
            settings,
            network: Fast::new(&target.cipher.spec.features, &mut rng, device),
            pairs: Pairs::new(target, oracle, rng),
            adam: AdamConfig::new().with_epsilon(1e-8).init(),
            progress: Progress::new(settings.pairs),
            device: device.clone(),
        }
    }

    pub fn queries(&self) -> u64 {
        self.pairs.queries()
    }

    pub async fn tensors(&self) -> Result<Tensors> {
        Tensors::from_module(&self.network.valid()).await
    }
}

impl<B: AutodiffBackend> Job for Training<B> {
    type Report = f32;

    async fn step(&mut self) -> Result<f32> {
        let started = self.progress.fraction();
        let batch = self.pairs.next_batch(self.progress.advance(self.settings.batch))?;
        let learning_rate =
            self.settings.learning_rate_at(started.midpoint(self.progress.fraction()));

        let bits =
            fast::encode(&self.target.cipher.spec.features, &batch.ciphertexts, &self.device);
        let signs = batch.related.iter().map(|&related| if related { 1.0 } else { -1.0 }).collect();
        let signs: Tensor<B, 1> = upload(signs, [batch.related.len()], &self.device);
        let cross_entropy = -log_sigmoid(self.network.forward(bits) * signs).mean();

        let gradients = GradientsParams::from_grads(cross_entropy.backward(), &self.network);
        self.network = self.adam.step(learning_rate, self.network.clone(), gradients);
        download_loss(cross_entropy.inner()).await
    }

    fn progress(&self) -> Progress {
        self.progress
    }
}

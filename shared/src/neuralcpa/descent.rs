//! Gradient descent on labelled pairs.

use burn::optim::adaptor::OptimizerAdaptor;
use burn::optim::{AdamW, AdamWConfig, GradientsParams, Optimizer};
use burn::tensor::backend::AutodiffBackend;
use rand::seq::SliceRandom;

use super::Settings;
use super::networks::{Network, cross_entropy};
use super::pairs::{Labelled, Pairs};
use crate::tensors::download_loss;
use crate::{Progress, Result, Rng};

pub struct Descent<B: AutodiffBackend> {
    pub network: Network<B>,
    pub pairs: Pairs,
    /// In pairs, over all epochs.
    pub progress: Progress,
    settings: Settings,
    /// The first epoch's pairs, if there is to be a second.
    remembered: Vec<Labelled>,
    optimiser: OptimizerAdaptor<AdamW, Network<B>, B>,
    rng: Rng,
}

impl<B: AutodiffBackend> Descent<B> {
    pub fn new(network: Network<B>, pairs: Pairs, settings: Settings, rng: Rng) -> Self {
        Self {
            network,
            pairs,
            progress: Progress::new(settings.pairs.saturating_mul(settings.epochs)),
            settings,
            remembered: Vec::new(),
            optimiser: AdamWConfig::new().with_epsilon(1e-8).with_weight_decay(1e-5).init(),
            rng,
        }
    }

    /// Learns from one batch, and returns its loss.
    pub async fn step(&mut self, device: &B::Device) -> Result<f32> {
        let learning_rate = self.settings.learning_rate_at(self.network.model(), self.progress);
        let (ciphertexts, related): (Vec<_>, Vec<_>) = self.next_batch()?.into_iter().unzip();
        let logits = self.network.logits(self.pairs.target().cipher, &ciphertexts, device);
        let loss = cross_entropy(logits, &related);

        let gradients = GradientsParams::from_grads(loss.backward(), &self.network);
        self.network = self.optimiser.step(learning_rate, self.network.clone(), gradients);
        download_loss(loss.inner()).await
    }

    fn next_batch(&mut self) -> Result<Vec<Labelled>> {
        let Settings { pairs, batch, epochs, .. } = self.settings;
        let (epoch, start) = (self.progress.done / pairs, self.progress.done % pairs);
        let size = self.progress.advance((pairs - start).min(batch as u64) as usize);
        if epoch == 0 {
            let fresh = self.pairs.labelled(size)?;
            if epochs > 1 {
                self.remembered.extend(&fresh);
            }
            return Ok(fresh);
        }
        if start == 0 {
            self.remembered.shuffle(&mut self.rng);
        }
        Ok(self.remembered[start as usize..][..size].to_vec())
    }
}

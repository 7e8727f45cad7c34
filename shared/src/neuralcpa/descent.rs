//! Gradient descent on labelled pairs.

use rand::seq::SliceRandom;

use super::pairs::{Labelled, Pairs};
use super::{Model, Settings};
use crate::engine::{Batch, Network};
use crate::{Progress, Result, Rng};

pub struct Descent {
    pub pairs: Pairs,
    /// In pairs, over all epochs.
    pub progress: Progress,
    model: Model,
    settings: Settings,
    /// The first epoch's pairs, if there is to be a second.
    remembered: Vec<Labelled>,
    /// Made while a GPU works on the one before.
    upcoming: Option<Batch>,
    rng: Rng,
}

impl Descent {
    pub fn new(model: Model, pairs: Pairs, settings: Settings, rng: Rng) -> Self {
        let progress = Progress::new(settings.pairs.saturating_mul(settings.epochs));
        Self { pairs, progress, model, settings, remembered: Vec::new(), upcoming: None, rng }
    }

    /// Learns from one batch, and returns its loss.
    pub async fn step(&mut self, network: &mut Network) -> Result<f32> {
        let batch = self.upcoming.take().map_or_else(|| self.next_batch(), Ok)?;
        network.learn(&batch, self.settings.learning_rate_at(self.model, self.progress) as f32);
        self.progress.advance(batch.pairs());
        if !self.progress.is_finished() {
            self.upcoming = Some(self.next_batch()?);
        }
        network.loss().await
    }

    fn next_batch(&mut self) -> Result<Batch> {
        let Settings { pairs, batch, epochs, .. } = self.settings;
        let (epoch, start) = (self.progress.done / pairs, self.progress.done % pairs);
        let size = (pairs - start).min(batch as u64) as usize;
        let (model, cipher) = (self.model, self.pairs.target().cipher);
        let encode = |pairs: &[Labelled]| model.batch(cipher, pairs, |&labelled| labelled);
        if epoch == 0 {
            let fresh = self.pairs.labelled(size)?;
            if epochs > 1 {
                self.remembered.extend(&fresh);
            }
            return Ok(encode(&fresh));
        }
        if start == 0 {
            self.remembered.shuffle(&mut self.rng);
        }
        Ok(encode(&self.remembered[start as usize..][..size]))
    }
}

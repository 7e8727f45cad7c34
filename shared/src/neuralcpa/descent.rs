//! Gradient descent on labelled pairs.

use super::pairs::{Labelled, Pairs};
use super::stock::Stock;
use super::{Model, Settings};
use crate::engine::{Batch, Network};
use crate::{Error, Progress, Result, Rng};

pub struct Descent {
    pub pairs: Pairs,
    /// In pairs, over all epochs.
    pub progress: Progress,
    pub settings: Settings,
    /// A checksum of the first batch's ciphertexts, which another key would change.
    pub fingerprint: Option<u32>,
    model: Model,
    /// Empty unless there is to be a second epoch.
    stock: Stock,
    /// Made while a GPU works on the one before.
    upcoming: Option<Batch>,
    rng: Rng,
}

impl Descent {
    pub fn new(model: Model, pairs: Pairs, settings: Settings, rng: Rng) -> Self {
        let progress = Progress::new(settings.pairs.saturating_mul(settings.epochs));
        let stock = Stock::new(pairs.target().cipher.spec);
        Self { pairs, progress, settings, fingerprint: None, model, stock, upcoming: None, rng }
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

    /// Draws again the pairs that an interrupted run learned from. That takes a small part of the
    /// time that learning did, and spares a checkpoint from holding them or any random state.
    pub fn catch_up(&mut self, done: u64, fingerprint: Option<u32>) -> Result<()> {
        while self.progress.done < done.min(self.progress.total) {
            let drawn = self.next_pairs()?.len();
            self.progress.advance(drawn);
            if self.fingerprint != fingerprint {
                return Err(Error::Checkpoint("the key has changed".to_owned()));
            }
        }
        Ok(())
    }

    fn next_batch(&mut self) -> Result<Batch> {
        let pairs = self.next_pairs()?;
        Ok(self.model.batch(self.pairs.target().cipher, &pairs, |&labelled| labelled))
    }

    fn next_pairs(&mut self) -> Result<Vec<Labelled>> {
        let Settings { pairs, batch, epochs, .. } = self.settings;
        let (epoch, start) = (self.progress.done / pairs, self.progress.done % pairs);
        let size = (pairs - start).min(batch as u64) as usize;
        if epoch == 0 {
            let fresh = self.pairs.labelled(size)?;
            self.fingerprint.get_or_insert_with(|| checksum(&fresh));
            if epochs > 1 {
                self.stock.extend(&fresh);
            }
            return Ok(fresh);
        }
        if start == 0 {
            self.stock.shuffle(&mut self.rng);
        }
        Ok(self.stock.take(start as usize, size))
    }
}

fn checksum(pairs: &[Labelled]) -> u32 {
    let blocks = pairs.iter().flat_map(|&(blocks, _)| blocks);
    crc32fast::hash(&Vec::from_iter(blocks.flat_map(u128::to_le_bytes)))
}

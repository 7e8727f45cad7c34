//! Most pairs say next to nothing about the key. Those that score well even under a random key say
//! the most, so only they are kept.

use rand::RngExt;

use super::Judge;
use crate::{Progress, Result, Rng};

const KEPT_ONE_IN: u64 = 32;
const FEWEST_KEPT: usize = 2048;
const BATCH: usize = 4096;
/// The key changes this often, so that the selection favours none.
const PAIRS_PER_KEY: usize = 250;

pub struct Screen<Pair> {
    progress: Progress,
    keep: usize,
    rng: Rng,
    scored: Vec<(f32, Pair)>,
    kept: Vec<Pair>,
}

impl<Pair: Copy> Screen<Pair> {
    pub fn new(pairs: u64, rng: Rng) -> Self {
        let keep = FEWEST_KEPT.max((pairs / KEPT_ONE_IN) as usize);
        Self { progress: Progress::new(pairs), keep, rng, scored: Vec::new(), kept: Vec::new() }
    }

    /// Looks at, and keeps, this many times as many.
    pub fn widened(self, times: usize) -> Self {
        let progress = Progress::new(self.progress.total * times as u64);
        Self { progress, keep: self.keep * times, ..self }
    }

    pub fn progress(&self) -> Progress {
        self.progress
    }

    /// The most telling first.
    pub fn kept(&self) -> &[Pair] {
        &self.kept
    }

    pub async fn step(
        &mut self,
        buy: impl FnOnce(usize) -> Result<Vec<Pair>>,
        judge: impl Judge<Pair>,
    ) -> Result<()> {
        for pairs in buy(self.progress.advance(BATCH))?.chunks(PAIRS_PER_KEY) {
            let logits = judge(self.rng.random(), pairs).await?;
            self.scored.extend(logits.into_iter().zip(pairs.iter().copied()));
        }
        if self.scored.len() > 2 * self.keep || self.progress.is_finished() {
            self.scored.sort_by(|a, b| b.0.total_cmp(&a.0));
            self.scored.truncate(self.keep);
            self.kept = self.scored.iter().map(|&(_, pair)| pair).collect();
        }
        Ok(())
    }
}

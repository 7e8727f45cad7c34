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
    rng: Rng,
    scored: Vec<(f32, Pair)>,
    kept: Vec<Pair>,
}

impl<Pair: Copy> Screen<Pair> {
    pub fn new(pairs: u64, rng: Rng) -> Self {
        Self { progress: Progress::new(pairs), rng, scored: Vec::new(), kept: Vec::new() }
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
        let keep = FEWEST_KEPT.max((self.progress.total / KEPT_ONE_IN) as usize);
        if self.scored.len() > 2 * keep || self.progress.is_finished() {
            self.scored.sort_by(|a, b| b.0.total_cmp(&a.0));
            self.scored.truncate(keep);
            self.kept = self.scored.iter().map(|&(_, pair)| pair).collect();
        }
        Ok(())
    }
}

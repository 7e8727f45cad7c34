//! Finds the last round's key with a network that knows one round fewer.
//!
//! A logit is a log likelihood ratio, so the likeliest key is the one under which related pairs
//! have the highest sum of logits. The search climbs to it a few bits at a time.

use burn::prelude::*;
use rand::RngExt;

use super::Distinguisher;
use super::pairs::Pairs;
use crate::ciphers::block::{Block, LastRound, RoundKey};
use crate::{Progress, Result, Rng};

/// Most pairs say next to nothing about the key. Those that score well even under a random key
/// say the most, and one in this many is kept.
const KEPT_ONE_IN: u64 = 32;
const FEWEST_KEPT: usize = 2048;
const SCREENING_BATCH: usize = 4096;
const MOST_SWEEPS: usize = 6;
/// A change is tried on this many pairs first, and on twice as many for as long as it is in doubt.
const FIRST_TRIAL: usize = 250;
/// In standard errors.
const BEYOND_DOUBT: f32 = 3.0;

pub struct KeySearch {
    pairs: Pairs,
    rng: Rng,
    screening: Progress,
    screened: Vec<(f32, [Block; 2])>,
    /// The most telling first.
    kept: Vec<[Block; 2]>,
    key: RoundKey,
    /// Of as many kept pairs as have been scored under `key`.
    logits: Vec<f32>,
    flips: Vec<RoundKey>,
    tried: usize,
    tried_in_vain: usize,
}

impl KeySearch {
    /// It buys `budget` related pairs from `pairs`.
    pub fn new(last_round: &LastRound, pairs: Pairs, budget: u64, rng: Rng) -> Self {
        Self {
            pairs,
            rng,
            screening: Progress::new(budget),
            screened: Vec::new(),
            kept: Vec::new(),
            key: 0,
            logits: Vec::new(),
            flips: last_round.flips().collect(),
            tried: 0,
            tried_in_vain: 0,
        }
    }

    pub fn key(&self) -> RoundKey {
        self.key
    }

    pub fn queries(&self) -> u64 {
        self.pairs.queries()
    }

    /// Screening counts as its pairs, and climbing as that many again.
    pub fn progress(&self) -> Progress {
        let (budget, most_tries) = (self.screening.total, MOST_SWEEPS * self.flips.len());
        let tried = if self.tried_in_vain == self.flips.len() { most_tries } else { self.tried };
        Progress {
            done: self.screening.done + budget * tried as u64 / most_tries as u64,
            total: 2 * budget,
        }
    }

    pub async fn step<B: Backend>(&mut self, judge: &Distinguisher<B>) -> Result<()> {
        if !self.screening.is_finished() {
            return self.screen(judge).await;
        }
        let candidate = self.key ^ self.flips[self.tried % self.flips.len()];
        self.tried += 1;
        self.tried_in_vain += 1;
        if let Some(logits) = self.race(candidate, judge).await? {
            (self.key, self.logits, self.tried_in_vain) = (candidate, logits, 0);
        }
        Ok(())
    }

    async fn screen<B: Backend>(&mut self, judge: &Distinguisher<B>) -> Result<()> {
        let pairs = self.pairs.related(self.screening.advance(SCREENING_BATCH))?;
        // A key for every few pairs, so that the selection favours none.
        for pairs in pairs.chunks(FIRST_TRIAL) {
            let logits = judge.score_under(Some(self.rng.random()), pairs).await?;
            self.screened.extend(logits.into_iter().zip(pairs.iter().copied()));
        }
        let keep = FEWEST_KEPT.max((self.screening.total / KEPT_ONE_IN) as usize);
        if self.screened.len() > 2 * keep || self.screening.is_finished() {
            self.screened.sort_by(|a, b| b.0.total_cmp(&a.0));
            self.screened.truncate(keep);
            self.kept = self.screened.iter().map(|&(_, pair)| pair).collect();
        }
        Ok(())
    }

    /// The candidate's logits, if it beats the present key.
    async fn race<B: Backend>(
        &mut self,
        candidate: RoundKey,
        judge: &Distinguisher<B>,
    ) -> Result<Option<Vec<f32>>> {
        let mut logits = Vec::new();
        loop {
            let count = FIRST_TRIAL.max(2 * logits.len()).min(self.kept.len());
            for (key, logits) in [(self.key, &mut self.logits), (candidate, &mut logits)] {
                let unscored = &self.kept[logits.len().min(count)..count];
                logits.extend(judge.score_under(Some(key), unscored).await?);
            }
            let gains = logits.iter().zip(&self.logits).map(|(new, old)| new - old);
            let gain: f32 = gains.clone().sum();
            let error = gains.map(|gain| gain * gain).sum::<f32>().sqrt();
            if gain.abs() >= BEYOND_DOUBT * error || count == self.kept.len() {
                return Ok((gain > 0.0).then_some(logits));
            }
        }
    }
}

//! Climbs to the likeliest round key, a few bits at a time.

use super::Judge;
use crate::ciphers::block::{LastRound, RoundKey};
use crate::{Progress, Result};

const MOST_SWEEPS: usize = 6;
/// A change is tried on this many pairs first, and on twice as many for as long as it is in doubt.
const FIRST_TRIAL: usize = 250;
const HASTY_FIRST_TRIAL: usize = 64;
/// In standard errors.
const BEYOND_DOUBT: f32 = 3.0;

/// How a change to the key fared when it was last tried.
#[derive(Clone, Copy)]
pub struct Margin {
    pub flip: RoundKey,
    pub standard_errors: f32,
    /// In logits.
    pub per_pair: f32,
}

pub struct Climb {
    key: RoundKey,
    /// Of as many pairs as have been scored under `key`.
    logits: Vec<f32>,
    margins: Vec<Margin>,
    first_trial: usize,
    /// The standard errors by which a change must win.
    least_lead: f32,
    tried: usize,
    tried_in_vain: usize,
}

impl Climb {
    pub fn new(last_round: &LastRound, key: RoundKey) -> Self {
        Self::among(last_round.flips(), key, FIRST_TRIAL)
    }

    /// For pairs so telling that a few decide most changes. It tries only `flips`.
    pub fn hasty(flips: impl Iterator<Item = RoundKey>, key: RoundKey) -> Self {
        Self::among(flips, key, HASTY_FIRST_TRIAL)
    }

    /// For pairs that say little. It makes only those of `flips` that are beyond doubt.
    pub fn cautious(flips: impl Iterator<Item = RoundKey>, key: RoundKey) -> Self {
        Self { least_lead: BEYOND_DOUBT, ..Self::among(flips, key, FIRST_TRIAL) }
    }

    fn among(flips: impl Iterator<Item = RoundKey>, key: RoundKey, first_trial: usize) -> Self {
        let margins = flips.map(|flip| Margin { flip, standard_errors: 0.0, per_pair: 0.0 });
        let margins = margins.collect();
        Self {
            key,
            logits: Vec::new(),
            margins,
            first_trial,
            least_lead: 0.0,
            tried: 0,
            tried_in_vain: 0,
        }
    }

    pub fn key(&self) -> RoundKey {
        self.key
    }

    pub fn margins(&self) -> &[Margin] {
        &self.margins
    }

    /// The changes that may yet be right, likeliest first. The slightest always may, since there
    /// even a clear result can come from a quirk of the network.
    pub fn doubts(&self) -> impl Iterator<Item = RoundKey> {
        const SLIGHTEST: usize = 3;
        let mut margins = self.margins.clone();
        margins.sort_by(|a, b| a.per_pair.total_cmp(&b.per_pair));
        let is_open = |(rank, margin): &(_, Margin)| {
            *rank < SLIGHTEST || margin.standard_errors < BEYOND_DOUBT
        };
        margins.into_iter().enumerate().filter(is_open).map(|(_, margin)| margin.flip)
    }

    /// Whether next to no change makes a clear difference, even on a second try, as when the pairs
    /// say nothing of the key.
    pub fn is_blind(&self) -> bool {
        let clear = self.margins.iter().filter(|margin| margin.standard_errors >= BEYOND_DOUBT);
        self.progress().done >= 2 * self.margins.len() as u64
            && clear.count() < self.margins.len() / 8
    }

    pub fn progress(&self) -> Progress {
        let total = (MOST_SWEEPS * self.margins.len()) as u64;
        let is_at_top = self.tried_in_vain == self.margins.len();
        Progress { done: if is_at_top { total } else { self.tried as u64 }, total }
    }

    /// Races one change against the present key. The pairs must be the same at every step.
    pub async fn step<Pair>(&mut self, pairs: &[Pair], judge: impl Judge<Pair>) -> Result<()> {
        let turn = self.tried % self.margins.len();
        let candidate = self.key ^ self.margins[turn].flip;
        let mut logits = Vec::new();
        let (gain, error) = loop {
            let count = self.first_trial.max(2 * logits.len()).min(pairs.len());
            for (key, logits) in [(self.key, &mut self.logits), (candidate, &mut logits)] {
                logits.extend(judge(key, &pairs[logits.len().min(count)..count]).await?);
            }
            let gains = logits.iter().zip(&self.logits).map(|(new, old)| new - old);
            let gain: f32 = gains.clone().sum();
            let error = gains.map(|gain| gain * gain).sum::<f32>().sqrt();
            if gain.abs() >= BEYOND_DOUBT * error || count == pairs.len() {
                break (gain, error);
            }
        };
        self.margins[turn].standard_errors = gain.abs() / error.max(f32::MIN_POSITIVE);
        self.margins[turn].per_pair = gain.abs() / logits.len() as f32;
        self.tried += 1;
        self.tried_in_vain += 1;
        if gain > self.least_lead * error {
            (self.key, self.logits, self.tried_in_vain) = (candidate, logits, 0);
        }
        Ok(())
    }

    /// The sum of all the pairs' logits under the present key.
    pub async fn score<Pair>(&mut self, pairs: &[Pair], judge: impl Judge<Pair>) -> Result<f32> {
        self.logits.extend(judge(self.key, &pairs[self.logits.len()..]).await?);
        Ok(self.logits.iter().sum())
    }
}

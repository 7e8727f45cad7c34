//! Finds the last round's key with a network that knows one round fewer.
//!
//! A logit is a log likelihood ratio, so the likeliest key is the one under which related pairs
//! have the highest sum of logits.

mod climb;
mod screen;

use rand::{RngExt, SeedableRng};

pub use self::climb::Climb;
pub use self::screen::Screen;
use super::Distinguisher;
use super::pairs::Pairs;
use crate::ciphers::block::{Block, LastRound, RoundKey};
use crate::{Progress, Result, Rng};

/// Gives the logits of pairs once a round is undone under a key.
pub trait Judge<Pair>: AsyncFn(RoundKey, &[Pair]) -> Result<Vec<f32>> + Copy {}

impl<Pair, F: AsyncFn(RoundKey, &[Pair]) -> Result<Vec<f32>> + Copy> Judge<Pair> for F {}

/// Of the pairs as they came, for the last climb.
const UNSCREENED: usize = 2048;

/// It screens pairs, climbs on those from each of a few starts, and checks the best key's bits.
pub struct KeySearch {
    last_round: &'static LastRound,
    pairs: Pairs,
    screen: Screen<[Block; 2]>,
    unscreened: Vec<[Block; 2]>,
    climb: Climb,
    /// Where each finished climb ended, and its score.
    summits: Vec<(RoundKey, f32)>,
    rng: Rng,
}

impl KeySearch {
    /// It buys `budget` related pairs from `pairs`.
    pub fn new(last_round: &'static LastRound, pairs: Pairs, budget: u64, rng: Rng) -> Self {
        Self {
            last_round,
            pairs,
            rng: Rng::from_rng(&mut rng.clone()),
            screen: Screen::new(budget, rng),
            unscreened: Vec::new(),
            climb: Climb::new(last_round, 0),
            summits: Vec::new(),
        }
    }

    pub fn key(&self) -> RoundKey {
        self.climb.key()
    }

    pub fn queries(&self) -> u64 {
        self.pairs.queries()
    }

    /// Screening counts as its pairs, and all the climbing as that many again.
    pub fn progress(&self) -> Progress {
        let (Progress { done, total }, climb) = (self.screen.progress(), self.climb.progress());
        let [finished, climbs] = [self.summits.len(), self.last_round.starts + 1].map(|n| n as u64);
        let climbed = total * (finished * climb.total + climb.done) / (climbs * climb.total);
        Progress { done: done + climbed, total: 2 * total }
    }

    pub async fn step(&mut self, model: &Distinguisher) -> Result<()> {
        let judge = async |key, pairs: &[_]| model.score_under(Some(key), pairs).await;
        if !self.screen.progress().is_finished() {
            let buy = |count| {
                let pairs = self.pairs.related(count)?;
                self.unscreened.extend(pairs.iter().take(UNSCREENED - self.unscreened.len()));
                Ok(pairs)
            };
            return self.screen.step(buy, judge).await;
        }
        if self.summits.len() == self.last_round.starts {
            return self.climb.step(&self.unscreened, judge).await;
        }
        self.climb.step(self.screen.kept(), judge).await?;
        if self.climb.progress().is_finished() {
            let score = self.climb.score(self.screen.kept(), judge).await?;
            self.summits.push((self.key(), score));
            self.climb = self.next_climb();
        }
        Ok(())
    }

    fn next_climb(&mut self) -> Climb {
        let LastRound { key_bits, starts, .. } = *self.last_round;
        if self.summits.len() < starts {
            let start = self.rng.random::<RoundKey>() >> (RoundKey::BITS as usize - key_bits);
            return Climb::new(self.last_round, start);
        }
        // Screening favours pairs that score well under any key, which can hide a bit that matters.
        let best = self.summits.iter().max_by(|a, b| a.1.total_cmp(&b.1));
        Climb::cautious((0..key_bits).map(|bit| 1 << bit), best.map_or(0, |&(key, _)| key))
    }
}

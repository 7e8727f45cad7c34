//! Finds the last round's key with a network that knows one round fewer.
//!
//! A logit is a log likelihood ratio, so the likeliest key is the one under which related pairs
//! have the highest sum of logits.

mod climb;
mod screen;

pub use self::climb::Climb;
pub use self::screen::Screen;
use super::Distinguisher;
use super::pairs::Pairs;
use crate::ciphers::block::{Block, LastRound, RoundKey};
use crate::{Progress, Result, Rng};

/// Gives the logits of pairs once a round is undone under a key.
pub trait Judge<Pair>: AsyncFn(RoundKey, &[Pair]) -> Result<Vec<f32>> + Copy {}

impl<Pair, F: AsyncFn(RoundKey, &[Pair]) -> Result<Vec<f32>> + Copy> Judge<Pair> for F {}

pub struct KeySearch {
    pairs: Pairs,
    screen: Screen<[Block; 2]>,
    climb: Climb,
}

impl KeySearch {
    /// It buys `budget` related pairs from `pairs`.
    pub fn new(last_round: &LastRound, pairs: Pairs, budget: u64, rng: Rng) -> Self {
        Self { pairs, screen: Screen::new(budget, rng), climb: Climb::new(last_round, 0) }
    }

    pub fn key(&self) -> RoundKey {
        self.climb.key()
    }

    pub fn queries(&self) -> u64 {
        self.pairs.queries()
    }

    /// Screening counts as its pairs, and climbing as that many again.
    pub fn progress(&self) -> Progress {
        let (Progress { done, total }, climb) = (self.screen.progress(), self.climb.progress());
        Progress { done: done + total * climb.done / climb.total, total: 2 * total }
    }

    pub async fn step(&mut self, model: &Distinguisher) -> Result<()> {
        let judge = async |key, pairs: &[_]| model.score_under(Some(key), pairs).await;
        if self.screen.progress().is_finished() {
            self.climb.step(self.screen.kept(), judge).await
        } else {
            self.screen.step(|count| self.pairs.related(count), judge).await
        }
    }
}

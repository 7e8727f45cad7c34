//! Finds one round key, and settles the bits that the one before it left in doubt.
//!
//! Some bits of a round key change no difference until the round before is undone too. So each
//! doubtful change to the previous key gets a climb of its own, among the few bits that it can have
//! disturbed, and the best climb wins.

use super::expert::Expert;
use super::sample::{Sample, rotate};
use crate::ciphers::block::{LastRound, RoundKey};
use crate::neuralcpa::key_search::Climb;
use crate::{Progress, Result};

const MOST_DOUBTS: usize = 12;
/// A wrong key bit disturbs those up to this far above it in the round before: SIMON and SPECK
/// rotate by 8 at most, and carries go a little further.
const REACH: usize = 10;
/// With fewer pairs, a climb costs so little that none is cut short.
const MANY_PAIRS: usize = 1000;

/// Round keys, the last round's first.
#[derive(Clone, Default)]
pub struct Findings {
    pub keys: Vec<RoundKey>,
    /// Changes to the newest key that may yet be right, likeliest first.
    pub doubts: Vec<RoundKey>,
}

struct Attempt {
    later: Vec<RoundKey>,
    climb: Climb,
}

pub struct Stage {
    pairs: Vec<Sample>,
    best: Attempt,
    /// Of `best`, once it has reached its top.
    score: Option<f32>,
    rival: Option<Attempt>,
    /// The next to be tried is first.
    doubts: Vec<RoundKey>,
    /// How many of them `best` has beaten.
    settled: usize,
}

impl Stage {
    pub fn new(
        expert: &Expert,
        pairs: Vec<Sample>,
        Findings { keys, doubts }: Findings,
        start: RoundKey,
    ) -> Self {
        let best = Attempt { later: keys, climb: Climb::hasty(expert.round.flips(), start) };
        Self { pairs, best, score: None, rival: None, doubts, settled: 0 }
    }

    /// In climbs, of which the first counts for as much as all the others.
    pub fn progress(&self) -> Progress {
        let (first, doubts) = (self.best.climb.progress(), self.doubts.len() as u64);
        let climbed = if self.score.is_some() { first.total } else { first.done };
        let settled = (first.total * self.settled as u64).checked_div(doubts).unwrap_or(climbed);
        Progress { done: climbed + settled, total: 2 * first.total }
    }

    pub fn climb(&self) -> &Climb {
        &self.best.climb
    }

    /// Whether there is nothing to steer by.
    pub fn is_lost(&self) -> bool {
        self.pairs.len() >= MANY_PAIRS && self.best.climb.is_blind()
    }

    pub fn score(&self) -> Option<f32> {
        self.score
    }

    pub fn findings(&self) -> Findings {
        let Attempt { later, climb } = &self.best;
        Findings {
            keys: [later, &[climb.key()][..]].concat(),
            doubts: climb.doubts().take(MOST_DOUBTS).collect(),
        }
    }

    pub fn into_pairs(self) -> Vec<Sample> {
        self.pairs
    }

    pub async fn step(&mut self, expert: &Expert) -> Result<()> {
        let Some(best_score) = self.score else {
            self.score = self.best.step(&self.pairs, expert).await?;
            return Ok(());
        };
        let mut rival = self.rival.take().unwrap_or_else(|| self.next_rival(expert.round));
        let is_local = rival.climb.margins().len() < self.best.climb.margins().len();
        match rival.step(&self.pairs, expert).await? {
            None => self.rival = Some(rival),
            Some(score) if score > best_score && is_local => {
                let climb = Climb::hasty(expert.round.flips(), rival.climb.key());
                self.rival = Some(Attempt { climb, ..rival });
            }
            Some(score) => {
                self.doubts.rotate_left(1);
                self.settled += 1;
                if score > best_score {
                    // Changes that lost to the old key may beat the new one.
                    (self.best, self.score, self.settled) = (rival, Some(score), 1);
                }
            }
        }
        Ok(())
    }

    fn next_rival(&self, round: &LastRound) -> Attempt {
        let (doubt, mut later) = (self.doubts[0], self.best.later.clone());
        later.iter_mut().rev().take(1).for_each(|key| *key ^= doubt);
        let disturbed = (1..=REACH).fold(0, |bits, by| bits | rotate(doubt, by, round.key_bits));
        let flips =
            round.flips().filter(|flip| flip & disturbed != 0 || self.pairs.len() < MANY_PAIRS);
        Attempt { later, climb: Climb::hasty(flips, self.best.climb.key()) }
    }
}

impl Attempt {
    /// Gives its score when it reaches the top.
    async fn step(&mut self, pairs: &[Sample], expert: &Expert) -> Result<Option<f32>> {
        let judge = expert.judge(&self.later);
        self.climb.step(pairs, judge).await?;
        match self.climb.progress().is_finished() {
            true => Ok(Some(self.climb.score(pairs, judge).await?)),
            false => Ok(None),
        }
    }
}

//! From the pool's costs to how far its best reading can be trusted.

use super::language::{Cost, NAT};
use super::looks::Look;
use super::pool::{Candidate, Pool};
use super::reading::Reading;
use super::solution::Solution;
use crate::text::LETTERS;

/// A reading is right if at most one letter in this many is wrong.
const TOLERANCE: usize = 50;
const CONFIDENT: f32 = 0.9;
const SETTLED_LETTER: f32 = 0.85;
const LISTED: usize = 5;
/// Divides the log odds between readings, as the model is surer of itself than it should be.
const CAUTION: f32 = 1.4;
/// Text in the language costs at most this share of what random letters do.
const LANGUAGE_LIKE: f32 = 0.76;
/// A sure reading, key included, beats noise by this much.
const EVIDENCE: Cost = 7 * NAT;

/// How the chances fall among the pool's readings, and noise.
pub struct Odds<'a> {
    pool: &'a Pool,
    pub best: &'a Candidate,
    rivals: Vec<(&'a Candidate, f32)>,
}

impl<'a> Odds<'a> {
    pub fn of(pool: &'a Pool) -> Option<Self> {
        let contenders = pool.contenders();
        let best = *contenders.first()?;
        let temperature = CAUTION * NAT as f32;
        let weight = |cost: Cost| ((best.cost - cost) as f32 / temperature).exp();
        let total: f32 = contenders.iter().map(|rival| weight(rival.cost)).sum();
        let rivals =
            contenders.into_iter().map(|rival| (rival, weight(rival.cost) / total)).collect();
        Some(Self { pool, best, rivals })
    }

    /// Whether the best reading is far more like the language than like noise.
    pub fn is_language(&self) -> bool {
        let even = self.best.plain.len() as f32 * (LETTERS as f32).ln() * NAT as f32;
        (self.best.text_cost as f32) < LANGUAGE_LIKE * even
    }

    pub fn is_confident(&self) -> bool {
        let plain = &self.best.plain;
        let is_near = |rival: &Candidate| {
            TOLERANCE * plain.iter().zip(&rival.plain).filter(|(a, b)| a != b).count()
                <= plain.len()
        };
        let near = self.rivals.iter().filter(|(rival, _)| is_near(rival)).map(|(_, chance)| chance);
        self.is_language()
            && self.best.cost + EVIDENCE < self.pool.noise_cost
            && near.sum::<f32>() >= CONFIDENT
    }

    fn unsettled(&self) -> Vec<usize> {
        let puzzle = &self.pool.puzzle;
        let plain = self.best.key.read_all(puzzle);
        let mut doubts = vec![0.0; plain.len()];
        for (rival, chance) in self.rivals.iter().filter(|&&(_, chance)| chance > 1e-4) {
            let letters = plain.iter().zip(rival.key.read_all(puzzle)).zip(&mut doubts);
            letters
                .filter(|((ours, theirs), _)| *ours != theirs)
                .for_each(|(_, doubt)| *doubt += chance);
        }
        (0..plain.len()).filter(|&place| doubts[place] > 1.0 - SETTLED_LETTER).collect()
    }

    pub fn solution(&self) -> Solution {
        let (pool, confident) = (self.pool, self.is_confident());
        let mut listed: Vec<&Candidate> = Vec::new();
        for &(rival, _) in self.rivals.iter().filter(|_| !confident) {
            if listed.len() < LISTED && listed.iter().all(|other| other.plain != rival.plain) {
                listed.push(rival);
            }
        }
        let is_unread = !self.is_language() || self.best.cost + 2 * NAT > pool.noise_cost;
        let looks_like = is_unread.then(|| Look::of_unsolved(&pool.puzzle, pool.scene(0).language));
        // Words picked out of noise would only mislead.
        let reading = |candidate: &Candidate| match looks_like {
            None | Some(Look::TooShort) => Reading::with_word_breaks(candidate, pool),
            Some(_) => Reading::under(&candidate.key, &pool.puzzle),
        };
        Solution {
            reading: reading(self.best),
            confident,
            unsettled: self.unsettled(),
            looks_like,
            candidates: listed.into_iter().map(reading).collect(),
        }
    }
}

//! Evolutionary search for input differences, after AutoND (Bellini et al., ToSC 2023).
//!
//! Where the oracle allows, it starts at few rounds, since there a slightly better difference
//! scores visibly higher, and carries its population upwards.

use std::iter::once;

use rand::RngExt;
use rand::seq::IndexedRandom;

use super::census::Census;
use crate::ciphers::block::{Block, Reduced};
use crate::ciphers::oracle::Oracle;
use crate::neuralcpa::Region;
use crate::{Job, Progress, Result, Rng};

const LEVELS: usize = 6;
const GENERATIONS: usize = 10;
const POPULATION: usize = 96;
const PARENTS: usize = 24;
const CHILDREN: usize = 96;
const PAIRS: usize = 1024;
/// For the last ranking.
const MANY_PAIRS: usize = 32_768;

/// What may be asked of an oracle.
#[derive(Clone, Copy, PartialEq)]
pub enum Freedom {
    QueriesOnly,
    /// Other round counts and keys too.
    Full,
}

#[derive(Clone, Copy, Debug)]
pub struct Scored {
    pub difference: Block,
    /// The sum over feature bits of their squared bias, in units of their variance, less what
    /// sampling adds. It is near zero for a random permutation.
    pub score: f64,
    pub is_significant: bool,
}

pub struct DifferenceSearch {
    cipher: Reduced,
    oracle: Box<dyn Oracle>,
    freedom: Freedom,
    rng: Rng,
    /// The round counts to pass through.
    levels: Vec<usize>,
    baseline: Option<(Reduced, Census)>,
    /// Best first. Those with no significant score keep the order that fewer rounds gave them.
    population: Vec<Scored>,
    progress: Progress,
}

impl DifferenceSearch {
    pub fn new(cipher: Reduced, oracle: Box<dyn Oracle>, freedom: Freedom, rng: Rng) -> Self {
        let first = if freedom == Freedom::Full { 1 } else { LEVELS };
        let level = |index: usize| (cipher.rounds * (index + 3)).div_ceil(LEVELS + 3);
        let mut levels = Vec::from_iter((first..=LEVELS).map(level));
        levels.dedup();
        let progress = Progress::new((levels.len() * GENERATIONS + 1) as u64);
        Self {
            cipher,
            oracle,
            freedom,
            rng,
            levels,
            baseline: None,
            population: Vec::new(),
            progress,
        }
    }

    pub fn ranking(&self) -> Vec<Block> {
        self.population.iter().map(|scored| scored.difference).collect()
    }

    /// Whether the best difference so far scores more than chance.
    pub fn has_found(&self) -> bool {
        self.population.first().is_some_and(|best| best.is_significant)
    }

    pub fn queries(&self) -> u64 {
        self.oracle.queries()
    }

    /// On fresh pairs, which chose nothing.
    pub fn measure(&mut self, differences: &[Block]) -> Result<Vec<Scored>> {
        self.score(differences, self.cipher.rounds, MANY_PAIRS)
    }

    fn score(&mut self, differences: &[Block], rounds: usize, pairs: usize) -> Result<Vec<Scored>> {
        /// Some biases change with the key, so each score is over many if it can be.
        const PAIRS_PER_KEY: usize = 128;
        let cipher = self.cipher.spec.reduced(rounds)?;
        let mut samples = vec![Vec::with_capacity(pairs); differences.len()];
        for _ in 0..pairs / PAIRS_PER_KEY {
            if self.freedom == Freedom::Full {
                self.oracle.rekey()?;
                self.oracle.set_rounds(rounds)?;
            }
            let (region, oracle) = (Region::everywhere(cipher.spec), self.oracle.as_mut());
            let batch = region.related(oracle, differences, PAIRS_PER_KEY, &mut self.rng)?;
            samples.iter_mut().zip(batch).for_each(|(sample, batch)| sample.extend(batch));
        }

        self.baseline.take_if(|(measured, _)| *measured != cipher);
        let fresh = || (cipher, Census::baseline(cipher, &mut self.rng));
        let (_, baseline) = self.baseline.get_or_insert_with(fresh);
        let score = |(&difference, sample): (&Block, Vec<_>)| {
            let (score, is_significant) = Census::of(cipher, &sample).score(baseline);
            Scored { difference, score, is_significant }
        };
        Ok(differences.iter().zip(samples).map(score).collect())
    }

    fn child(&mut self) -> Block {
        let bits = self.cipher.spec.block_bits;
        let parents = &self.population[..PARENTS];
        let [a, b] = [(); 2].map(|()| parents.choose(&mut self.rng).map_or(0, |p| p.difference));
        let bit = self.rng.random_range(1..=bits);
        match self.rng.random_range(0..3) {
            0 => a ^ b,
            1 => a ^ 1 << (bit - 1),
            _ => (a << (bit - 1) | a >> 1 >> (bits - bit)) & Block::MAX >> (128 - bits),
        }
    }

    fn breed(&mut self) -> Vec<Block> {
        let mut children = Vec::new();
        // With nothing significant to breed from, children would be chosen by noise.
        if self.has_found() {
            children.extend((0..CHILDREN).map(|_| self.child()));
            children.retain(|&child| self.population.iter().all(|p| p.difference != child));
        }
        children
    }
}

impl Job for DifferenceSearch {
    type Report = ();

    async fn step(&mut self) -> Result<()> {
        let done = self.progress.done as usize;
        let (level, generation) =
            (self.levels.get(done / GENERATIONS).copied(), done % GENERATIONS);
        let mut candidates = if generation > 0 {
            self.breed()
        } else {
            let bits = if level.is_some() { self.cipher.spec.block_bits } else { 0 };
            self.population
                .drain(..)
                .map(|p| p.difference)
                .chain((0..bits).map(|bit| 1 << bit))
                .collect()
        };
        let mut seen = foldhash::HashSet::from_iter(once(0));
        candidates.retain(|&candidate| seen.insert(candidate));

        if !candidates.is_empty() {
            let scored = match level {
                Some(rounds) => self.score(&candidates, rounds, PAIRS)?,
                None => self.measure(&candidates)?,
            };
            self.population.extend(scored);
        }
        let fitness = |scored: &Scored| if scored.is_significant { scored.score } else { f64::MIN };
        self.population.sort_by(|a, b| fitness(b).total_cmp(&fitness(a)));
        self.population.truncate(POPULATION.max(self.cipher.spec.block_bits));
        self.progress.advance(1);
        Ok(())
    }

    fn progress(&self) -> Progress {
        self.progress
    }
}

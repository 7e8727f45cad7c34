//! A distinguisher that only adds up biased bits. It is weaker than a network, but so cheap that a
//! player can have one for each of dozens of differences.

use std::array::from_fn;

use super::census::{Census, each_pair, random_pairs};
use crate::ciphers::block::Block;
use crate::ciphers::oracle::Oracle;
use crate::neuralcpa::{Peel, Region};
use crate::{Job, Progress, Result, Rng};

/// In standard errors. This much of each bit's bias is put down to chance.
const SHRINKAGE: f64 = 2.5;
/// They share the first halves of their pairs.
const DIFFERENCES_A_STEP: usize = 8;

pub struct Tally {
    pub difference: Block,
    peel: Peel,
    /// For each byte of the features, what each of its values adds.
    tables: Vec<[f32; 256]>,
    scale: f32,
    midpoint: f32,
    /// Between the mean logits of related and unrelated pairs.
    separation: f32,
}

impl Tally {
    /// Naive Bayes. Its bits are not independent, so held-out pairs set its scale.
    fn fit(difference: Block, pairs: &[[Block; 2]], usual: &Usual) -> Option<Self> {
        let peel = usual.peel;
        let (counted, held_out) = pairs.split_at(pairs.len() * 3 / 4);
        let census = Census::of(peel.remainder, &peel.apply(counted));
        let log_odds =
            |share: f64| ((share + 1.0 / census.pairs) / (1.0 - share + 1.0 / census.pairs)).ln();
        let shares = census.shares.iter().zip(&usual.census.shares);
        let weights =
            census.surprises(&usual.census).zip(shares).map(|(surprise, (&share, &usual))| {
                let trust = surprise.map_or(0.0, |z| (1.0 - SHRINKAGE / z.abs()).max(0.0));
                (trust * (log_odds(share) - log_odds(usual))) as f32
            });
        let table = |bits: &[f32]| {
            from_fn(|value| (0..8).map(|bit| bits[bit] * (value >> bit & 1) as f32).sum())
        };
        let tables = Vec::from_iter(weights).chunks(8).map(table).collect();
        let raw = Self { difference, peel, tables, scale: 1.0, midpoint: 0.0, separation: 0.0 };

        let [(related, _), (unrelated, variance)] =
            [held_out, &usual.pairs].map(|pairs| moments(&raw.score(pairs)));
        let (gap, error) = (related - unrelated, (variance / held_out.len() as f32).sqrt());
        (gap > 3.0 * error && error > 0.0).then(|| Self {
            scale: gap / variance,
            midpoint: unrelated + gap / 2.0,
            separation: gap * gap / variance,
            ..raw
        })
    }

    /// One logit a pair, above zero for a related one.
    pub fn score(&self, pairs: &[[Block; 2]]) -> Vec<f32> {
        let mut logits = Vec::with_capacity(pairs.len());
        each_pair(self.peel.remainder, &self.peel.apply(pairs), |bytes| {
            let terms =
                self.tables.iter().zip(bytes).map(|(table, &byte)| table[usize::from(byte)]);
            logits.push(self.scale * (terms.sum::<f32>() - self.midpoint));
        });
        logits
    }
}

/// The mean and the variance.
fn moments(values: &[f32]) -> (f32, f32) {
    let mean = |term: &dyn Fn(f64) -> f64| {
        values.iter().map(|&v| term(v.into())).sum::<f64>() / values.len() as f64
    };
    let centre = mean(&|value| value);
    (centre as f32, mean(&|value| (value - centre).powi(2)) as f32)
}

/// Unrelated pairs, as they look after a peel.
struct Usual {
    peel: Peel,
    census: Census,
    pairs: Vec<[Block; 2]>,
}

/// Fits a [`Tally`] for each difference on the oracle's pairs, and keeps those that work.
pub struct Tallying {
    region: Region,
    oracle: Box<dyn Oracle>,
    differences: Vec<Block>,
    pairs: usize,
    usuals: Vec<Usual>,
    rng: Rng,
    progress: Progress,
    pub tallies: Vec<Tally>,
}

impl Tallying {
    /// It makes at most `queries` queries. Each tally takes whichever of `peels` serves it best,
    /// since a round key that was found with one difference is wrong where that told nothing.
    pub fn new(
        peels: &[Peel],
        region: Region,
        oracle: Box<dyn Oracle>,
        differences: Vec<Block>,
        queries: u64,
        mut rng: Rng,
    ) -> Self {
        const MOST_PAIRS: usize = 131_072;
        let columns = differences.len() + differences.len().div_ceil(DIFFERENCES_A_STEP);
        let pairs = (queries as usize / columns.max(1)).clamp(4, MOST_PAIRS);
        let usual = |&peel: &Peel| Usual {
            peel,
            census: Census::baseline(peel.remainder, &mut rng),
            pairs: random_pairs(peel.remainder, pairs / 2, &mut rng),
        };
        let usuals = peels.iter().map(usual).collect();
        let progress = Progress::new(differences.len() as u64);
        Self { region, oracle, differences, pairs, usuals, rng, progress, tallies: Vec::new() }
    }
}

impl Job for Tallying {
    type Report = ();

    async fn step(&mut self) -> Result<()> {
        let start = self.progress.done as usize;
        let differences = &self.differences[start..][..self.progress.advance(DIFFERENCES_A_STEP)];
        let samples =
            self.region.related(self.oracle.as_mut(), differences, self.pairs, &mut self.rng)?;
        let fit = |(&difference, pairs): (_, Vec<_>)| {
            let fits = self.usuals.iter().filter_map(|usual| Tally::fit(difference, &pairs, usual));
            fits.max_by(|a, b| a.separation.total_cmp(&b.separation))
        };
        self.tallies.extend(differences.iter().zip(samples).filter_map(fit));
        Ok(())
    }

    fn progress(&self) -> Progress {
        self.progress
    }
}

//! A key search guided by the wrong-key response (Gohr, CRYPTO 2019).
//!
//! A key that is wrong in a few bits still scores above chance, by an amount that depends only on
//! which bits they are. So a handful of scores point to the right key.

use rand::RngExt;

use super::Route;
use super::expert::Expert;
use crate::ciphers::block::{Block, RoundKey};
use crate::{Progress, Result, Rng};

/// The top two bits of a 16-bit key have next to no effect, and are left to chance.
pub const KEYS: usize = 1 << 14;
const CANDIDATES: usize = 32;
const ITERATIONS: usize = 5;

pub struct Response {
    /// Simulated under a last round key of zero.
    pairs: Vec<[Block; 2]>,
    /// The score of each key so far, which is also its error.
    by_error: Vec<f32>,
}

impl Response {
    /// Keeps only the pairs that score best, since the others add noise and no shape.
    pub async fn new(route: &Route, expert: &Expert, rng: &mut Rng) -> Result<Self> {
        const SIMULATED: usize = 512;
        const KEPT: usize = 64;
        let target = expert.network.target();
        let cipher = target.cipher.spec.reduced(target.cipher.rounds + 1)?;
        let simulate = |_| {
            let round_keys = [0, rng.random(), rng.random(), rng.random()];
            let first = cipher.spec.random_block(rng);
            let mut pair = [first, first ^ target.difference];
            cipher.keyed(&(route.ladder.whole_key)(round_keys, cipher.rounds)).encrypt(&mut pair);
            pair
        };
        let pairs = Vec::from_iter((0..SIMULATED).map(simulate));
        let mut scored = Vec::from_iter(expert.judge(&[])(0, &pairs).await?.into_iter().zip(pairs));
        scored.sort_by(|a, b| b.0.total_cmp(&a.0));
        let pairs = scored.into_iter().take(KEPT).map(|(_, pair)| pair).collect();
        Ok(Self { pairs, by_error: Vec::new() })
    }

    pub fn progress(&self) -> Progress {
        Progress { done: self.by_error.len() as u64, total: KEYS as u64 }
    }

    /// Measures the response to some more errors.
    pub async fn study(&mut self, expert: &Expert) -> Result<()> {
        let errors = Vec::from_iter((self.by_error.len() as RoundKey..).take(KEYS / 128));
        self.by_error.extend(scores(expert, &errors, &self.pairs).await?);
        Ok(())
    }

    /// The best key that it finds for `pairs`, after its score.
    pub async fn search(
        &self,
        expert: &Expert,
        pairs: &[[Block; 2]],
        rng: &mut Rng,
    ) -> Result<(f32, RoundKey)> {
        let mut candidates = Vec::from_iter((0..CANDIDATES).map(|_| rng.random_range(0..KEYS)));
        let (mut best, mut fit) = ((f32::MIN, 0), Fit::default());
        for _ in 0..ITERATIONS {
            let with_top_bits = |&key: &usize| (key + KEYS * rng.random_range(0..4)) as RoundKey;
            let keys = Vec::from_iter(candidates.iter().map(with_top_bits));
            let scores = scores(expert, &keys, pairs).await?;
            for (&key, &score) in candidates.iter().zip(&scores) {
                fit.add(key, score, &self.by_error);
            }
            best = scores.into_iter().zip(keys).fold(best, |a, b| if b.0 > a.0 { b } else { a });
            candidates = fit.likeliest();
        }
        Ok(best)
    }
}

/// The sum of the pairs' logits under each key.
async fn scores(expert: &Expert, keys: &[RoundKey], pairs: &[[Block; 2]]) -> Result<Vec<f32>> {
    let undone = Vec::from_iter(keys.iter().flat_map(|&key| expert.undo(&[key], pairs)));
    let logits = expert.network.score(&undone).await?;
    Ok(logits.chunks(pairs.len()).map(|logits| logits.iter().sum()).collect())
}

/// For every key, the correlation of the scores seen with those to expect if it were right.
struct Fit {
    count: f32,
    seen: f32,
    /// Sums of expected, expected² and expected × seen.
    sums: Vec<[f32; 3]>,
}

impl Default for Fit {
    fn default() -> Self {
        Self { count: 0.0, seen: 0.0, sums: vec![[0.0; 3]; KEYS] }
    }
}

impl Fit {
    fn add(&mut self, tried: usize, seen: f32, by_error: &[f32]) {
        self.count += 1.0;
        self.seen += seen;
        for (key, [sum, squares, products]) in self.sums.iter_mut().enumerate() {
            let expected = by_error[key ^ tried];
            *sum += expected;
            *squares += expected * expected;
            *products += expected * seen;
        }
    }

    fn likeliest(&self) -> Vec<usize> {
        let correlation = |&[sum, squares, products]: &[f32; 3]| {
            (products - sum * self.seen / self.count) / (squares - sum * sum / self.count).sqrt()
        };
        let mut ranked = Vec::from_iter(self.sums.iter().map(correlation).zip(0..));
        ranked.select_nth_unstable_by(CANDIDATES, |a, b| b.0.total_cmp(&a.0));
        ranked[..CANDIDATES].iter().map(|&(_, key)| key).collect()
    }
}

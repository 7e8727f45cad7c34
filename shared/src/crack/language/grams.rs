//! The cost of each symbol after the three before it.

use super::{Cost, NAT, stored_cost};
use crate::text::LETTERS;
use crate::weights::{Tensors, WeightsError};

pub const ORDER: usize = 4;
/// The symbols are the letters and this one.
pub const SPACE: u8 = LETTERS as u8;
pub const SYMBOLS: usize = LETTERS + 1;

/// Without a ceiling, one odd name would outweigh a line of good text.
const DEAREST: u8 = 12 * NAT as u8;

/// Indexed by four symbols, read as a number in base 27.
pub struct Grams(Vec<u8>);

impl Grams {
    pub const LEN: usize = SYMBOLS.pow(ORDER as u32);
    /// All spaces, as before a text.
    pub const START: usize = Self::LEN - 1;

    pub fn of(symbols: &[u8]) -> usize {
        symbols.iter().fold(0, |gram, &symbol| gram * SYMBOLS + usize::from(symbol))
    }

    pub fn shift(gram: usize, symbol: u8) -> usize {
        gram % (Self::LEN / SYMBOLS) * SYMBOLS + usize::from(symbol)
    }

    /// The gram that ends at each of `symbols`.
    pub fn along(symbols: impl IntoIterator<Item = u8>) -> impl Iterator<Item = usize> {
        symbols.into_iter().scan([SPACE; ORDER], |recent, symbol| {
            *recent = [recent[1], recent[2], recent[3], symbol];
            Some(Self::of(recent))
        })
    }

    pub fn cost(&self, gram: usize) -> Cost {
        self.0[gram].into()
    }

    pub fn total(&self, symbols: impl IntoIterator<Item = u8>) -> Cost {
        Self::along(symbols).map(|gram| self.cost(gram)).sum()
    }

    pub fn fit(counts: &[u32]) -> Self {
        let chances = smoothed(&Vec::from_iter(counts.iter().map(|&count| f64::from(count))));
        Self(chances.into_iter().map(|chance| stored_cost(chance).min(DEAREST)).collect())
    }

    pub fn load(tensors: &Tensors, name: &str) -> Result<Self, WeightsError> {
        Ok(Self(tensors.bytes(name, Some(Self::LEN))?.to_vec()))
    }

    pub fn save(&self, tensors: &mut Tensors, name: &str) {
        tensors.insert_bytes(name, self.0.clone());
    }
}

/// Witten-Bell smoothing, with more trust than usual in the shorter context, since a puzzle is
/// seldom like the corpus.
fn smoothed(counts: &[f64]) -> Vec<f64> {
    const DOUBT: f64 = 4.0;
    if counts.len() == 1 {
        return vec![1.0 / SYMBOLS as f64; SYMBOLS];
    }
    let mut shorter = vec![0.0; counts.len() / SYMBOLS];
    for part in counts.chunks(shorter.len()) {
        shorter.iter_mut().zip(part).for_each(|(sum, count)| *sum += count);
    }
    let priors = smoothed(&shorter);
    let contexts = counts.chunks(SYMBOLS).zip(priors.chunks(SYMBOLS).cycle());
    contexts
        .flat_map(|(counts, prior)| {
            let weight = DOUBT * counts.iter().filter(|&&count| count > 0.0).count().max(1) as f64;
            let total = counts.iter().sum::<f64>() + weight;
            counts.iter().zip(prior).map(move |(count, prior)| (count + weight * prior) / total)
        })
        .collect()
}

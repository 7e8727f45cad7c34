//! A language as the chance of each letter given the two before it.

use std::iter;

use rand::RngExt;
use serde::{Deserialize, Serialize};

use super::{LETTERS, Letter, Rows, Trigrams};
use crate::Rng;
use crate::weights::{Card, Tensors, Weights, WeightsError};

/// Stands for an earlier letter that is missing, as at the start of a message.
const NONE: Letter = LETTERS as Letter;
const SHAPE: [usize; 3] = [LETTERS + 1, LETTERS + 1, LETTERS];
const TENSOR_NAME: &str = "language";

fn context(first: Letter, second: Letter) -> usize {
    usize::from(first) * SHAPE[1] + usize::from(second)
}

#[derive(Clone, Debug)]
pub struct LetterModel {
    /// `[context][next letter]`
    log_chances: Vec<[f32; LETTERS]>,
}

#[derive(Serialize, Deserialize)]
struct Statistics {}

impl Card for Statistics {
    const KIND: &'static str = "language";
}

impl LetterModel {
    /// Built by `make models` from public-domain text.
    pub fn english() -> Self {
        let weights = Weights::from_bytes(include_bytes!("../../data/english.safetensors"));
        weights
            .and_then(|weights| Self::load(&weights.tensors))
            .expect("the built-in file is valid")
    }

    pub fn fit(trigrams: &Trigrams) -> Self {
        let mut table = vec![[0.0; LETTERS]; SHAPE[0] * SHAPE[1]];
        for ([a, b, c], count) in (0..trigrams.period()).flat_map(|phase| trigrams.seen(phase)) {
            for known in [context(a, b), context(NONE, b), context(NONE, NONE)] {
                table[known][usize::from(c)] += count as f32;
            }
        }

        let alone = smoothed(table[context(NONE, NONE)], [1.0 / LETTERS as f32; LETTERS]);
        table[context(NONE, NONE)] = alone;
        for b in 0..NONE {
            let after_one = smoothed(table[context(NONE, b)], alone);
            table[context(NONE, b)] = after_one;
            for a in 0..NONE {
                table[context(a, b)] = smoothed(table[context(a, b)], after_one);
            }
            table[context(b, NONE)] = alone;
        }
        Self { log_chances: table.into_iter().map(|chances| chances.map(f32::ln)).collect() }
    }

    pub fn load(tensors: &Tensors) -> Result<Self, WeightsError> {
        Ok(Self { log_chances: tensors.get(TENSOR_NAME, &SHAPE)?.as_chunks().0.to_vec() })
    }

    pub fn save(&self, tensors: &mut Tensors) {
        tensors.insert(TENSOR_NAME, &SHAPE, self.log_chances.as_flattened());
    }

    /// A weights file that holds this model alone.
    pub fn to_weights(&self) -> Weights {
        let mut tensors = Tensors::default();
        self.save(&mut tensors);
        Weights::new(&Statistics {}, tensors)
    }

    /// The log of the odds that a message is this language rather than uniform random letters.
    pub fn log_odds(&self, message: impl Iterator<Item = Letter>) -> f32 {
        let (mut a, mut b, mut sum) = (NONE, NONE, 0.0);
        for c in message {
            sum += self.log_chances[context(a, b)][usize::from(c)] + (LETTERS as f32).ln();
            (a, b) = (b, c);
        }
        sum
    }

    /// How many nats the first two letters add to predicting the third. On average it is positive
    /// for the language, and negative for its letters in any other order.
    pub fn context_gain(&self, [a, b, c]: [Letter; 3]) -> f32 {
        let chance = |known: usize| self.log_chances[known][usize::from(c)];
        chance(context(a, b)) - chance(context(NONE, NONE))
    }

    /// Text with the language's trigrams, and no meaning.
    pub fn sample(&self, rows: usize, length: usize, rng: &mut Rng) -> Rows {
        let thresholds: Vec<[f32; LETTERS]> = self.log_chances.iter().map(cumulative).collect();
        let (mut a, mut b) = (NONE, NONE);
        let mut next_letter = || {
            let thresholds = &thresholds[context(a, b)];
            let draw = rng.random::<f32>() * thresholds[LETTERS - 1];
            (a, b) = (b, thresholds.iter().map(|&threshold| Letter::from(threshold < draw)).sum());
            b
        };
        (0..rows)
            .map(|_| iter::repeat_with(&mut next_letter).take(length).collect::<Vec<_>>())
            .collect()
    }
}

/// Witten-Bell smoothing: the more different letters a context has shown, the more it defers to
/// the shorter context's `prior`.
fn smoothed(counts: [f32; LETTERS], prior: [f32; LETTERS]) -> [f32; LETTERS] {
    let variety = counts.iter().filter(|&&count| count > 0.0).count().max(1) as f32;
    let total = counts.iter().sum::<f32>() + variety;
    std::array::from_fn(|letter| (counts[letter] + variety * prior[letter]) / total)
}

fn cumulative(log_chances: &[f32; LETTERS]) -> [f32; LETTERS] {
    let mut sum = 0.0;
    log_chances.map(|log_chance| {
        sum += log_chance.exp();
        sum
    })
}

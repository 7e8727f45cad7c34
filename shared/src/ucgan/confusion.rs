//! Which letters a model takes for which.

use crate::Rate;
use crate::text::{self, LETTERS};

/// Counts `[right letter][model's letter]`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Confusion(pub [[u64; LETTERS]; LETTERS]);

/// A share whose denominator is zero counts as zero.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Scores {
    pub precision: f64,
    pub recall: f64,
    pub f1: f64,
    /// How many letters the scores are about.
    pub support: u64,
}

impl Confusion {
    pub fn add(&mut self, wanted: &str, got: &str) {
        for (wanted, got) in text::letters(wanted).zip(text::letters(got)) {
            self.0[usize::from(wanted)][usize::from(got)] += 1;
        }
    }

    pub fn accuracy(&self) -> Rate {
        let right = (0..LETTERS).map(|letter| self.0[letter][letter]).sum();
        Rate::new(right, self.0.as_flattened().iter().sum())
    }

    pub fn of_letter(&self, letter: usize) -> Scores {
        let (right, support) = (self.0[letter][letter], self.0[letter].iter().sum());
        let written: u64 = self.0.iter().map(|counts| counts[letter]).sum();
        Scores {
            precision: Rate::new(right, written).value,
            recall: Rate::new(right, support).value,
            f1: Rate::new(2 * right, written + support).value,
            support,
        }
    }

    /// The mean over letters, each weighted by how often it is the right one.
    pub fn weighted(&self) -> Scores {
        let support = self.accuracy().trials;
        let mean = |score: fn(&Scores) -> f64| {
            let letters = (0..LETTERS).map(|letter| self.of_letter(letter));
            letters.map(|scores| score(&scores) * scores.support as f64).sum::<f64>()
                / support.max(1) as f64
        };
        Scores {
            precision: mean(|s| s.precision),
            recall: mean(|s| s.recall),
            f1: mean(|s| s.f1),
            support,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn scores_match_a_worked_example() {
        let mut confusion = Confusion::default();
        confusion.add("aaab", "aabb");
        assert_eq!(confusion.accuracy(), Rate::new(3, 4));
        assert_eq!(
            confusion.of_letter(0),
            Scores { precision: 1.0, recall: 2.0 / 3.0, f1: 0.8, support: 3 }
        );
        let weighted = confusion.weighted();
        assert_eq!((weighted.precision, weighted.recall), (0.875, 0.75));
        assert!((weighted.f1 - (3.0 * 0.8 + 2.0 / 3.0) / 4.0).abs() < 1e-12);
    }
}

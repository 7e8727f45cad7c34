//! Cuts text into parts that share no row: plaintext, text to encrypt for each cipher, and tests.
//!
//! Keys come no closer to training than this file. They go in, and only [`Domain`]s come out.

use rand::seq::SliceRandom;

use super::{ROW, UcganError};
use crate::Rng;
use crate::ciphers::classical::LetterMap;
use crate::text::{self, Letter, LetterModel, Rows};

/// Rows for each domain in the paper.
pub const PAPER_ROWS: usize = 9600;
const MOST_TEST_ROWS: usize = 3200;

/// One row in this many is kept for testing. No seed moves them, so that a later evaluation on
/// the same corpus still sees only rows that no training did.
const TEST_STRIDE: usize = 13;

/// Prose written for this project, and no part of the built-in statistics.
const TEST_PASSAGE: &str = include_str!("../../data/passage.txt");

/// Messages under one unknown key.
#[derive(Clone, Debug)]
pub struct Domain {
    pub name: String,
    pub rows: Rows,
}

pub enum Corpus {
    /// Text drawn from the built-in English statistics.
    Sampled,
    Text(Vec<Letter>),
}

impl Corpus {
    pub fn from_text(text: &str) -> Self {
        Self::Text(text::letters(text).collect())
    }

    /// Always real text, since a sample would flatter the model.
    pub fn test_rows(&self) -> Result<Rows, UcganError> {
        Ok(match self {
            Self::Sampled => collect(Vec::from_iter(text::letters(TEST_PASSAGE)).chunks_exact(ROW)),
            Self::Text(letters) => {
                require_rows(letters, 1)?;
                let rows = letters.chunks_exact(ROW);
                let stride = TEST_STRIDE * (rows.len() / TEST_STRIDE / MOST_TEST_ROWS).max(1);
                collect(rows.step_by(stride).take(MOST_TEST_ROWS))
            }
        })
    }

    /// Plaintext and text for `ciphers` ciphers, each with `rows` rows or an equal share of fewer.
    pub fn split(&self, ciphers: usize, rows: usize, rng: &mut Rng) -> Result<Parts, UcganError> {
        let mut parts: Vec<Rows> = match self {
            Self::Sampled => {
                let english = LetterModel::english();
                (0..=ciphers).map(|_| english.sample(rows, ROW, rng)).collect()
            }
            Self::Text(letters) => {
                let mut free = Vec::from_iter(
                    letters
                        .chunks_exact(ROW)
                        .zip(0..)
                        .filter(|(_, index)| index % TEST_STRIDE != 0),
                );
                require_rows(letters, ciphers + 2 + ciphers / (TEST_STRIDE - 1))?;
                free.shuffle(rng);
                let parts = free.chunks(rows.min(free.len() / (ciphers + 1))).take(ciphers + 1);
                parts.map(|part| collect(part.iter().map(|&(row, _)| row))).collect()
            }
        };
        Ok(Parts { plain: parts.swap_remove(0), unused: parts })
    }
}

fn require_rows(letters: &[Letter], rows: usize) -> Result<(), UcganError> {
    let (letters, needed) = (letters.len(), rows * ROW);
    if letters < needed { Err(UcganError::SmallCorpus { letters, needed }) } else { Ok(()) }
}

fn collect<'a>(rows: impl Iterator<Item = &'a [Letter]>) -> Rows {
    rows.map(|row| row.iter().copied()).collect()
}

pub struct Parts {
    pub plain: Rows,
    unused: Vec<Rows>,
}

impl Parts {
    /// Uses up one part as traffic under `key`.
    ///
    /// # Panics
    /// If called for more ciphers than the corpus was split for.
    pub fn encrypted(&mut self, name: &str, key: &LetterMap) -> Domain {
        let part = self.unused.pop().expect("one part for each cipher");
        encrypt(&part, name, key)
    }

    /// The plaintext itself under `key`, row for row. Only the supervised baseline may see this.
    pub fn paired(&self, name: &str, key: &LetterMap) -> Domain {
        encrypt(&self.plain, name, key)
    }
}

fn encrypt(rows: &Rows, name: &str, key: &LetterMap) -> Domain {
    Domain {
        name: name.to_owned(),
        rows: rows.iter().map(|row| key.apply_to_letters(row)).collect(),
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;
    use crate::Seed;

    #[test]
    fn no_row_serves_twice_whatever_the_size() {
        let mut rng = Seed(1).stream("test");
        for (ciphers, size) in [(1, 3), (3, 5), (3, 200), (12, 15), (16, 19)] {
            let sample = LetterModel::english().sample(size, ROW, &mut rng);
            let corpus = Corpus::Text(sample.iter().flatten().copied().collect());
            let Parts { plain, mut unused } = corpus.split(ciphers, PAPER_ROWS, &mut rng).unwrap();
            assert_eq!(unused.len(), ciphers);
            unused.extend([plain, corpus.test_rows().unwrap()]);
            let rows: Vec<_> = unused.iter().flat_map(Rows::iter).collect();
            assert_eq!(rows.iter().collect::<HashSet<_>>().len(), rows.len());
        }
    }
}

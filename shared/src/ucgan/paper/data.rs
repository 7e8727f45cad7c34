//! The rows that training draws from. Domain 0 is plaintext.

use rand::seq::IndexedRandom;

use super::rows::{Row, cut};
use crate::Rng;
use crate::text::{Rows, Trigrams};
use crate::ucgan::period::find_period;
use crate::ucgan::{Domain, ROW, UcganError};

pub struct Data {
    pub plain: Rows,
    pub ciphers: Vec<Cipher>,
    /// After this many letters, every key starts again.
    pub period: usize,
    /// `[domain][index]`
    pub rows: Vec<Vec<Row>>,
}

pub struct Cipher {
    pub name: String,
    /// Counted apart for each position of the period found.
    pub trigrams: Trigrams,
}

impl Data {
    pub fn new(plain: &Rows, domains: &[Domain]) -> Result<Self, UcganError> {
        let count = |Domain { name, rows }: &Domain| Cipher {
            name: name.clone(),
            trigrams: Trigrams::count(rows, find_period(rows)),
        };
        let ciphers: Vec<_> = domains.iter().map(count).collect();
        let period = common_period(ciphers.iter().map(|cipher| cipher.trigrams.period()))?;
        let fit = |rows: &Rows| {
            rows.iter().flat_map(|message| cut(message, period)).map(|(row, _)| row).collect()
        };
        let rows = [plain].into_iter().chain(domains.iter().map(|domain| &domain.rows)).map(fit);
        Ok(Self { plain: plain.clone(), ciphers, period, rows: rows.collect() })
    }

    pub fn domains(&self) -> usize {
        self.rows.len()
    }

    /// A random row from each of `domains`.
    pub fn draw(&self, domains: &[usize], rng: &mut Rng) -> Vec<Row> {
        let draw = |&domain: &usize| *self.rows[domain].choose(rng).expect("no domain is empty");
        domains.iter().map(draw).collect()
    }

    /// Tells these rows from any others that a checkpoint may have been trained on.
    pub fn fingerprint(&self) -> u32 {
        let mut hasher = crc32fast::Hasher::new();
        self.rows.iter().for_each(|rows| hasher.update(rows.as_flattened()));
        hasher.finalize()
    }
}

pub fn common_period(periods: impl IntoIterator<Item = usize>) -> Result<usize, UcganError> {
    periods.into_iter().try_fold(1, |common, period| match num_integer::lcm(common, period) {
        common @ 1..=ROW => Ok(common),
        common => Err(UcganError::LongCommonPeriod(common)),
    })
}

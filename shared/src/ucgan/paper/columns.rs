//! A batch of rows as the generator takes it.
//!
//! While its positions are tied, the generator treats a letter alike wherever it falls at one key
//! position, and the rest of the row matters only through the norms' mean and variance. A row can
//! then be given as a table: one column for each letter at each key position, counted in the
//! norms as often as it occurs. That gives the row's own output exactly, and also the output for
//! every letter that the row lacks, so rare letters are learned as soon as common ones.

use burn::prelude::*;

use super::layers::{indices, one_hot};
use super::rows::Row;
use crate::tensors::upload;
use crate::text::{LETTERS, Letter};
use crate::ucgan::ROW;

#[derive(Clone)]
pub struct Columns<B: Backend> {
    /// Chances `[row, column, letter]`.
    pub letters: Tensor<B, 3>,
    /// For a table, each column's share of its row, as `[row, column, 1]`.
    pub shares: Option<Tensor<B, 3>>,
}

impl<B: Backend> Columns<B> {
    /// One column for each position.
    pub fn of_rows(rows: &[Row], device: &B::Device) -> Self {
        Self::soft(hard_letters(rows.as_flattened(), rows.len(), device))
    }

    /// One column for each position, holding a generator's chances.
    pub fn soft(letters: Tensor<B, 3>) -> Self {
        Self { letters, shares: None }
    }

    pub fn tables(rows: &[Row], period: usize, device: &B::Device) -> Self {
        let columns = period * LETTERS;
        let mut shares = vec![0.0; rows.len() * columns];
        table_cells(rows, period).for_each(|cell| shares[cell] += 1.0 / ROW as f32);
        Self {
            letters: hard_letters(&table_letters(rows.len(), period), rows.len(), device),
            shares: Some(upload(shares, [rows.len(), columns, 1], device)),
        }
    }

    /// The same columns, holding other letters.
    pub fn holding(&self, letters: Tensor<B, 3>) -> Self {
        Self { letters, shares: self.shares.clone() }
    }

    pub fn first_rows(&self, count: usize) -> Self {
        let first = |tensor: Tensor<B, 3>| tensor.narrow(0, 0, count);
        Self { letters: first(self.letters.clone()), shares: self.shares.clone().map(first) }
    }

    /// The position that each column stands for, row after row.
    pub fn positions(&self) -> impl Iterator<Item = usize> + use<B> {
        let [rows, columns, _] = self.letters.dims();
        let columns_per_position = if self.shares.is_some() { LETTERS } else { 1 };
        (0..rows * columns).map(move |index| index % columns / columns_per_position)
    }

    /// Turns `outputs` for these columns, which were made of `rows`, into one for each position.
    pub fn spread(&self, outputs: Tensor<B, 3>, rows: &[Row]) -> Tensor<B, 3> {
        if self.shares.is_none() {
            return outputs;
        }
        let cells = indices(table_cells(rows, outputs.dims()[1] / LETTERS), &outputs.device());
        outputs.flatten::<2>(0, 1).select(0, cells).reshape([rows.len(), ROW, LETTERS])
    }
}

/// The letter of each column of `rows` tables.
pub fn table_letters(rows: usize, period: usize) -> Vec<Letter> {
    crate::text::ALPHABET.repeat(rows * period)
}

/// For each letter of each row, its column among those of all the tables.
fn table_cells(rows: &[Row], period: usize) -> impl Iterator<Item = usize> {
    rows.as_flattened().iter().enumerate().map(move |(index, &letter)| {
        (index / ROW * period + index % ROW % period) * LETTERS + usize::from(letter)
    })
}

/// Certainties `[row, column, letter]`.
pub fn hard_letters<B: Backend>(
    letters: &[Letter],
    rows: usize,
    device: &B::Device,
) -> Tensor<B, 3> {
    one_hot(letters.iter().map(|&letter| usize::from(letter)), LETTERS, device).reshape([
        rows,
        letters.len() / rows,
        LETTERS,
    ])
}

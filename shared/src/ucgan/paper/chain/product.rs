//! Matrix products that skip the zeros on the left. After a ReLU, that is about half of the work.

use pulp::{Arch, Simd, WithSimd};
use wide::f32x16;

use super::matrix::{Line, Matrix, PANEL, Part, spell, spell_mut};
use crate::simd::multiply_add;

/// A left factor.
#[derive(Debug)]
pub struct Factors {
    pub matrix: Matrix,
    /// For each line, a bit for each number that is not zero.
    masks: Vec<u64>,
    /// Whether it has too few zeros to pay for taking its rows one at a time.
    is_dense: bool,
}

impl Factors {
    pub fn new(matrix: Matrix) -> Self {
        let zeros = |numbers: &f32x16| u64::from(numbers.simd_eq(f32x16::ZERO).to_bitmask());
        let mask = |line: &Line| !line.iter().rfold(0, |mask, numbers| mask << 16 | zeros(numbers));
        let masks = Vec::from_iter(matrix.lines.iter().map(mask));
        let filled: usize = masks.iter().map(|mask| mask.count_ones() as usize).sum();
        Self { is_dense: 4 * filled > 3 * matrix.rows * matrix.columns, masks, matrix }
    }

    /// Adds its product with `right` to `sums`.
    pub fn times(&self, right: &Matrix, mut sums: Matrix) -> Matrix {
        for (panel, lines) in sums.lines.chunks_mut(sums.rows).enumerate() {
            self.add_to(&mut Part { panel, first_row: 0, lines }, right);
        }
        sums
    }

    /// The same, for one part of the product.
    pub fn add_to(&self, part: &mut Part, right: &Matrix) {
        let (right, first_row) = (right.panel(part.panel), part.first_row);
        Arch::new().dispatch(Product { left: self, right, first_row, sums: part.lines });
    }
}

struct Product<'a> {
    left: &'a Factors,
    right: &'a [Line],
    first_row: usize,
    sums: &'a mut [Line],
}

impl WithSimd for Product<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let Factors { matrix, masks, is_dense } = self.left;
        // A square of the right factor stays in the first-level cache for all the rows.
        for (panel, square) in self.right.chunks(PANEL).enumerate() {
            let start = panel * matrix.rows + self.first_row;
            let (factors, masks) = (&matrix.lines[start..], &masks[start..]);
            let mut rows = Rows { simd, square, factors, masks, sums: self.sums, done: 0 };
            // As many sums as the registers hold. Rows that go together share what they load, but
            // skip only the zeros that they all have.
            if *is_dense {
                rows.blocks::<4, 2>();
            }
            if S::F32_LANES < 16 { rows.blocks::<1, 8>() } else { rows.blocks::<1, 4>() }
        }
    }
}

struct Rows<'a, S> {
    simd: S,
    square: &'a [Line],
    factors: &'a [Line],
    masks: &'a [u64],
    sums: &'a mut [Line],
    done: usize,
}

impl<S: Simd> Rows<'_, S> {
    #[inline(always)]
    fn blocks<const ROWS: usize, const VECTORS: usize>(&mut self) {
        let simd = self.simd;
        while let Some(block) = self.sums[self.done..].first_chunk_mut::<ROWS>() {
            let factors = &self.factors[self.done..][..ROWS];
            let mask = self.masks[self.done..][..ROWS].iter().fold(0, |any, mask| any | mask);
            for share in 0..PANEL / S::F32_LANES / VECTORS {
                let (mut sums, mut mask) = ([[simd.splat_f32s(0.0); VECTORS]; ROWS], mask);
                for row in 0..ROWS {
                    sums[row] = S::as_simd_f32s(spell(&block[row])).0.as_chunks().0[share];
                }
                while mask != 0 {
                    let at = mask.trailing_zeros() as usize;
                    mask &= mask - 1;
                    let right =
                        &S::as_simd_f32s(spell(&self.square[at])).0.as_chunks::<VECTORS>().0[share];
                    for row in 0..ROWS {
                        let factor = simd.splat_f32s(spell(&factors[row])[at]);
                        for n in 0..VECTORS {
                            sums[row][n] = multiply_add(simd, factor, right[n], sums[row][n]);
                        }
                    }
                }
                for row in 0..ROWS {
                    S::as_mut_simd_f32s(spell_mut(&mut block[row])).0.as_chunks_mut().0[share] =
                        sums[row];
                }
            }
            self.done += ROWS;
        }
    }
}

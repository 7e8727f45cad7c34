//! Matrix products that skip the zeros on the left. After a ReLU, that is about half of the work.

use pulp::{Arch, Simd, WithSimd};
use wide::f32x16;

use super::matrix::{Line, Matrix, PANEL, Part, spell};
use crate::simd::multiply_add;

/// A left factor.
#[derive(Debug)]
pub struct Factors {
    pub matrix: Matrix,
    /// For each line, a bit for each number that is not zero.
    masks: Vec<u64>,
}

impl Factors {
    pub fn new(matrix: Matrix) -> Self {
        let zeros = |numbers: &f32x16| u64::from(numbers.simd_eq(f32x16::ZERO).to_bitmask());
        let mask = |line: &Line| !line.iter().rfold(0, |mask, numbers| mask << 16 | zeros(numbers));
        Self { masks: matrix.lines.iter().map(mask).collect(), matrix }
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
        // As many vectors of sums as stay in registers.
        if S::F32_LANES < 16 { self.run::<S, 8>(simd) } else { self.run::<S, 4>(simd) }
    }
}

impl Product<'_> {
    #[inline(always)]
    fn run<S: Simd, const VECTORS: usize>(self, simd: S) {
        let Factors { matrix, masks } = self.left;
        // A square of the right factor stays in the first-level cache for all the rows.
        for (panel, square) in self.right.chunks(PANEL).enumerate() {
            let start = panel * matrix.rows + self.first_row;
            let left = matrix.lines[start..].iter().zip(&masks[start..]);
            for (line, (factors, &mask)) in self.sums.iter_mut().zip(left) {
                let shares = wide::bytemuck::cast_slice_mut::<_, [S::f32s; VECTORS]>(line);
                for (share, kept) in shares.iter_mut().enumerate() {
                    let (mut sums, mut mask) = (*kept, mask);
                    while mask != 0 {
                        let at = mask.trailing_zeros() as usize;
                        mask &= mask - 1;
                        let factor = simd.splat_f32s(spell(factors)[at]);
                        let right = &S::as_simd_f32s(spell(&square[at])).0[share * VECTORS..];
                        for n in 0..VECTORS {
                            sums[n] = multiply_add(simd, factor, right[n], sums[n]);
                        }
                    }
                    *kept = sums;
                }
            }
        }
    }
}

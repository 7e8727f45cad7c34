//! The inner loop of every product, which keeps a few rows of sums in registers.

use pulp::Simd;
use pulp::bytemuck::cast;

use super::Row;
use crate::engine::LANES;
use crate::simd::multiply_add;

/// Factors, and the rows that they scale.
pub type Term<'a> = (&'a [Row], &'a [Row]);

/// For each term, adds `factors[k][n] * rows[k]` to `sums[n]` if `TRANSPOSED`, and otherwise
/// `factors[n][k] * rows[k]`.
#[inline(always)]
pub fn multiply<const TRANSPOSED: bool>(simd: impl Simd, terms: &[Term], sums: &mut [Row]) {
    let mut product = Product::<_, TRANSPOSED> { simd, terms, sums, done: 0 };
    // As many rows as the registers hold, then fewer for the rest.
    match const_lanes(simd) {
        16 => {
            product.blocks::<8, 1>();
            product.blocks::<4, 1>();
            product.blocks::<1, 1>();
        }
        8 => {
            product.blocks::<6, 2>();
            product.blocks::<4, 2>();
            product.blocks::<2, 2>();
            product.blocks::<1, 2>();
        }
        4 => {
            product.blocks::<2, 4>();
            product.blocks::<1, 4>();
        }
        _ => product.blocks::<1, LANES>(),
    }
}

const fn const_lanes<S: Simd>(_: S) -> usize {
    S::F32_LANES
}

struct Product<'a, S, const TRANSPOSED: bool> {
    simd: S,
    terms: &'a [Term<'a>],
    sums: &'a mut [Row],
    done: usize,
}

impl<S: Simd, const TRANSPOSED: bool> Product<'_, S, TRANSPOSED> {
    #[inline(always)]
    fn blocks<const ROWS: usize, const VECTORS: usize>(&mut self) {
        let simd = self.simd;
        while let Some(block) = self.sums[self.done..].first_chunk_mut::<ROWS>() {
            let mut sums = [[simd.splat_f32s(0.0); VECTORS]; ROWS];
            for n in 0..ROWS {
                sums[n] = cast(block[n]);
            }
            for &(factors, rows) in self.terms {
                if TRANSPOSED {
                    for (factors, row) in factors.iter().zip(rows) {
                        let factors = &factors[self.done..][..ROWS];
                        for n in 0..ROWS {
                            add_scaled(simd, &mut sums[n], factors[n], row);
                        }
                    }
                } else {
                    let factors = &factors[self.done..][..ROWS];
                    for (k, row) in (0..LANES).zip(rows) {
                        for n in 0..ROWS {
                            add_scaled(simd, &mut sums[n], factors[n][k], row);
                        }
                    }
                }
            }
            for n in 0..ROWS {
                block[n] = cast(sums[n]);
            }
            self.done += ROWS;
        }
    }
}

#[inline(always)]
fn add_scaled<S: Simd, const VECTORS: usize>(
    simd: S,
    sums: &mut [S::f32s; VECTORS],
    factor: f32,
    row: &Row,
) {
    let (factor, row) = (simd.splat_f32s(factor), cast::<_, [S::f32s; VECTORS]>(*row));
    for (sum, vector) in sums.iter_mut().zip(row) {
        *sum = multiply_add(simd, factor, vector, *sum);
    }
}

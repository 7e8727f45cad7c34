//! A layer's three matrix products, for one tile.

use pulp::Simd;

use super::Row;
use super::multiply::multiply;
use crate::engine::LANES;
use crate::engine::layout::{Bias, Product};

/// So many rows and their weights fit in the first-level cache together.
const ROWS_AT_ONCE: usize = 128;

#[inline(always)]
pub fn forward(
    simd: impl Simd,
    product: &Product,
    bias: Bias,
    relu: bool,
    parameters: &[f32],
    [input, addend]: [&[Row]; 2],
) -> Vec<Row> {
    let (lines, channels) = (parameters.as_chunks().0, product.output.channels);
    let (mut output, mut terms) = (Vec::with_capacity(product.output.rows()), Vec::new());
    for position in 0..product.output.positions {
        let biases = &parameters[bias.start + output.len() % bias.grid.channels..][..channels];
        output.extend(biases.iter().map(|&bias| [bias; LANES]));
        let output = &mut output[position * channels..];
        for first in (0..product.width).step_by(ROWS_AT_ONCE) {
            let count = ROWS_AT_ONCE.min(product.width - first);
            for (group, sums) in output.chunks_mut(LANES).enumerate() {
                terms.clear();
                terms.extend((0..product.taps).filter_map(|tap| {
                    let rows = &input[product.row(position, tap)? + first..][..count];
                    Some((&lines[product.line(position, tap, group) + first..], rows))
                }));
                multiply::<true>(simd, &terms, sums);
            }
        }
        if relu {
            rectify(simd, output);
        }
    }
    for (value, addend) in output.as_flattened_mut().iter_mut().zip(addend.as_flattened()) {
        *value += addend;
    }
    output
}

/// Spelled out in SIMD, since a wasm build would branch on each number, and as arithmetic, since a
/// comparison would become a masked store, which is very slow on AMD. It keeps a NaN.
#[inline(always)]
fn rectify<S: Simd>(simd: S, rows: &mut [Row]) {
    let half = simd.splat_f32s(0.5);
    for vector in S::as_mut_simd_f32s(rows.as_flattened_mut()).0 {
        *vector = simd.mul_f32s(simd.add_f32s(*vector, simd.abs_f32s(*vector)), half);
    }
}

#[inline(always)]
pub fn backward(
    simd: impl Simd,
    product: &Product,
    parameters: &[f32],
    [gradient, addend]: [&[Row]; 2],
) -> Vec<Row> {
    let (lines, channels) = (&parameters.as_chunks().0[product.lines..], product.output.channels);
    let mut output = addend.to_vec();
    output.resize(product.output.rows(), [0.0; LANES]);
    let (groups, mut terms) = (product.width.div_ceil(LANES), Vec::new());
    for (position, sums) in output.chunks_mut(channels).enumerate() {
        terms.clear();
        for tap in 0..product.taps {
            let rows = product.row(position, tap).map(|row| &gradient[row..][..product.width]);
            let weights = lines[tap * groups * channels..].chunks(channels);
            terms.extend(weights.zip(rows.unwrap_or_default().chunks(LANES)));
        }
        multiply::<false>(simd, &terms, sums);
    }
    output
}

#[inline(always)]
pub fn weight_gradient(
    simd: impl Simd,
    product: &Product,
    [input, gradient]: [&[Row]; 2],
    sums: &mut [f32],
) {
    let (lines, groups) = (sums.as_chunks_mut().0, product.groups());
    // Turned so that a row is one pair's 16 outputs, as a line of weights is.
    let mut turned = Vec::with_capacity(product.output.positions * groups);
    for position in gradient.chunks(product.output.channels) {
        for group in position.chunks(LANES) {
            turned.push(transpose(group));
        }
    }

    let positions = product.output.positions;
    let sharing = if product.lines_per_position == 0 { POSITIONS_AT_ONCE } else { 1 };
    let mut terms = Vec::new();
    for first in (0..positions).step_by(sharing) {
        for tap in 0..product.taps {
            for group in 0..groups {
                terms.clear();
                terms.extend((first..positions.min(first + sharing)).filter_map(|position| {
                    let rows = &input[product.row(position, tap)?..];
                    Some((rows, &turned[position * groups + group][..]))
                }));
                let sums = &mut lines[product.line(first, tap, group)..][..product.width];
                multiply::<false>(simd, &terms, sums);
            }
        }
    }
}

const POSITIONS_AT_ONCE: usize = 4;

#[inline(always)]
fn transpose(rows: &[Row]) -> [Row; LANES] {
    let mut turned = [[0.0; LANES]; LANES];
    for (n, row) in (0..LANES).zip(rows) {
        for (line, value) in turned.iter_mut().zip(row) {
            line[n] = *value;
        }
    }
    turned
}

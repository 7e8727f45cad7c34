//! The kernels in which each thread has one number to itself.

use std::ops::Range;

use cubecl::prelude::*;

use super::crews::Crew;
use super::{Buffer, Gpu};
use crate::engine::adam::{EPSILON, MEAN_DECAY, SQUARE_DECAY, Update};
use crate::engine::layout::Norm;
use crate::engine::program::NO_BIT;
use crate::engine::{Batch, Grid, LANES};

const CUBE: CubeDim = CubeDim { x: 256, y: 1, z: 1 };

/// In two dimensions, because WebGPU limits each.
fn cubes(threads: usize) -> CubeCount {
    let count = threads.div_ceil(CUBE.x as usize) as u32;
    let width = count.min(1 << 12);
    CubeCount::Static(width, count.div_ceil(width), 1)
}

impl<R: Runtime, E: Float + CubeElement, C: Crew> Gpu<R, E, C> {
    pub(super) fn zeros(&self, length: usize) -> Buffer {
        let zeros = Buffer::empty::<R, f32>(&self.client, length);
        clear::launch::<R>(&self.client, cubes(length), CUBE, zeros.arg());
        zeros
    }

    pub(super) fn unpack(&self, bits: &[u32], words: &Buffer, batch: &Batch) -> Buffer {
        let (rows, bits) = (self.value(bits.len(), batch), Buffer::of(&self.client, bits));
        let (count, width) = (cubes(rows.length), 2 * batch.width);
        unpack::launch::<E, R>(
            &self.client,
            count,
            CUBE,
            words.arg(),
            bits.arg(),
            rows.arg(),
            width,
        );
        rows
    }

    /// The first row of each tile, of 16, as full floats.
    pub(super) fn first_rows(&self, value: &Buffer, batch: &Batch) -> Buffer {
        let rows = Buffer::empty::<R, f32>(&self.client, batch.pairs);
        first_rows::launch::<E, R>(&self.client, cubes(rows.length), CUBE, value.arg(), rows.arg());
        rows
    }

    pub(super) fn total(&self, &Range { start, end }: &Range<usize>) {
        let (count, sums, totals) = (cubes(end - start), self.sums.arg(), self.totals.arg());
        total::launch::<R>(&self.client, count, CUBE, sums, totals, start, end, self.parts);
    }

    pub(super) fn settle(&self, grid: Grid, norm: Norm, batch: &Batch) {
        settle::launch::<R>(
            &self.client,
            cubes(grid.channels),
            CUBE,
            self.sums.arg(),
            self.totals.arg(),
            self.parameters.arg(),
            norm.mean,
            norm.variance,
            grid.channels,
            (batch.pairs * grid.positions) as f32,
            self.parts,
        );
    }

    pub(super) fn descend(
        &self,
        Update { share, kept, rate, square_gain }: Update,
        history: &Buffer,
    ) {
        descend::launch::<E, R>(
            &self.client,
            cubes(self.program.trained.len()),
            CUBE,
            self.totals.arg(),
            history.arg(),
            self.parameters.arg(),
            self.rounded.arg(),
            self.program.trained.start,
            FactorsLaunch::new(share, kept, rate, square_gain),
        );
    }
}

#[cube(launch)]
fn clear(values: &mut Array<f32>) {
    if ABSOLUTE_POS < values.len() {
        values[ABSOLUTE_POS] = 0.0;
    }
}

#[cube(launch)]
fn unpack<E: Float>(words: &Array<u32>, bits: &Array<u32>, rows: &mut Array<E>, width: usize) {
    if ABSOLUTE_POS < rows.len() {
        let (row, lane) = (ABSOLUTE_POS / LANES, ABSOLUTE_POS % LANES);
        let (bit, first) = (bits[row % bits.len()], (row / bits.len() * LANES + lane) * width);
        let mut value = 0.0f32;
        if bit != NO_BIT && first < words.len() {
            value = ((words[first + bit as usize / 32] >> (bit % 32)) & 1) as f32 * 2.0 - 1.0;
        }
        rows[ABSOLUTE_POS] = E::cast_from(value);
    }
}

#[cube(launch)]
fn first_rows<E: Float>(value: &Array<E>, rows: &mut Array<f32>) {
    if ABSOLUTE_POS < rows.len() {
        let (tile, lane) = (ABSOLUTE_POS / LANES, ABSOLUTE_POS % LANES);
        rows[ABSOLUTE_POS] = f32::cast_from(value[tile * LANES * LANES + lane]);
    }
}

#[cube]
fn sum_of_parts(sums: &Array<f32>, place: usize, places: usize, #[comptime] parts: usize) -> f32 {
    let mut total = 0.0f32;
    #[unroll]
    for part in 0..parts {
        total += sums[part * places + place];
    }
    total
}

#[cube(launch)]
fn total(
    sums: &Array<f32>,
    totals: &mut Array<f32>,
    start: usize,
    end: usize,
    #[comptime] parts: usize,
) {
    let place = start + ABSOLUTE_POS;
    if place < end {
        totals[place] = sum_of_parts(sums, place, totals.len(), parts);
    }
}

#[cube(launch)]
fn settle(
    sums: &Array<f32>,
    totals: &mut Array<f32>,
    parameters: &mut Array<f32>,
    means: usize,
    variances: usize,
    channels: usize,
    count: f32,
    #[comptime] parts: usize,
) {
    if ABSOLUTE_POS < channels {
        let (at_mean, at_variance) = (means + ABSOLUTE_POS, variances + ABSOLUTE_POS);
        let mean = sum_of_parts(sums, at_mean, totals.len(), parts) / count;
        let square = sum_of_parts(sums, at_variance, totals.len(), parts) / count;
        let variance = (square - mean * mean).max(0.0);
        let unbiased = variance * count / (count - 1.0).max(1.0);
        totals[at_mean] = mean;
        totals[at_variance] = variance;
        parameters[at_mean] += (mean - parameters[at_mean]) * Norm::MOMENTUM;
        parameters[at_variance] += (unbiased - parameters[at_variance]) * Norm::MOMENTUM;
    }
}

/// An [`Update`].
#[derive(CubeLaunch, CubeType)]
struct Factors {
    share: f32,
    kept: f32,
    rate: f32,
    square_gain: f32,
}

#[cube(launch)]
fn descend<E: Float>(
    totals: &Array<f32>,
    history: &mut Array<f32>,
    parameters: &mut Array<f32>,
    rounded: &mut Array<E>,
    start: usize,
    factors: &Factors,
) {
    let (place, places) = (start + ABSOLUTE_POS, parameters.len());
    if place < places {
        let gradient = totals[place] * factors.share;
        let mean = gradient + (history[place] - gradient) * MEAN_DECAY;
        let square = gradient * gradient;
        let square = square + (history[places + place] - square) * SQUARE_DECAY;
        let step = mean / ((square * factors.square_gain).sqrt() + EPSILON);
        let parameter = parameters[place] * factors.kept - factors.rate * step;
        history[place] = mean;
        history[places + place] = square;
        parameters[place] = parameter;
        rounded[place] = E::cast_from(parameter);
    }
}

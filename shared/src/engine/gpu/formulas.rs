//! Each [`Formula`], as a variant of one kernel. A cube takes 16 channels, and a share of the
//! tiles and positions; a thread takes four lanes of one channel.

use cubecl::prelude::*;

use super::crews::Crew;
use super::{Buffer, Gpu};
use crate::engine::layout::Norm;
use crate::engine::program::Formula;
use crate::engine::{Batch, Grid, LANES};

type Four<T> = Vector<T, Const<4>>;

const QUARTERS: usize = LANES / 4;
const PER_BLOCK: usize = LANES * QUARTERS;
const BLOCKS_AT_ONCE: usize = 4;
const THREADS: usize = BLOCKS_AT_ONCE * PER_BLOCK;

#[derive(CubeLaunch, CubeType)]
struct Site {
    positions: usize,
    pairs: usize,
    gain: usize,
    shift: usize,
    mean: usize,
    variance: usize,
}

impl Formula {
    fn makes_value(self) -> bool {
        !matches!(self, Self::Moments | Self::NormGradient { .. })
    }

    fn sums(self) -> bool {
        !matches!(self, Self::Normalise { .. } | Self::NormBackward { .. })
    }

    fn relu(self) -> bool {
        matches!(
            self,
            Self::Normalise { relu: true, .. }
                | Self::NormGradient { relu: true }
                | Self::NormBackward { relu: true }
        )
    }
}

impl<R: Runtime, E: Float + CubeElement, C: Crew> Gpu<R, E, C> {
    pub(super) fn rows(
        &self,
        formula: Formula,
        grid: Grid,
        Norm { gain, shift, mean, variance }: Norm,
        inputs: &[&Buffer],
        batch: &Batch,
    ) -> Option<Buffer> {
        let output = formula.makes_value().then(|| self.value(grid.rows(), batch));
        let input = |index: usize| inputs.get(index).unwrap_or(&inputs[0]).arg();
        let is_running = matches!(formula, Formula::Normalise { by_batch: false, .. });
        let parts = if formula.sums() { self.parts } else { 2 * self.parts };
        apply::launch::<E, R>(
            &self.client,
            CubeCount::Static((grid.channels / LANES) as u32, parts as u32, 1),
            CubeDim::new_1d(THREADS as u32),
            input(0),
            input(1),
            input(2),
            self.parameters.arg(),
            if is_running { &self.parameters } else { &self.totals }.arg(),
            output.as_ref().unwrap_or(&self.nothing).arg(),
            self.sums.arg(),
            SiteLaunch::new(grid.positions, batch.pairs, gain, shift, mean, variance),
            formula,
            inputs.len(),
        );
        output
    }
}

#[cube(launch)]
fn apply<E: Float>(
    first: &Array<Four<E>>,
    second: &Array<Four<E>>,
    third: &Array<Four<E>>,
    parameters: &Array<f32>,
    totals: &Array<f32>,
    output: &mut Array<Four<E>>,
    parts: &mut Array<f32>,
    site: &Site,
    #[comptime] formula: Formula,
    #[comptime] inputs: usize,
) {
    let (group, part, thread) = (CUBE_POS_X as usize, CUBE_POS_Y as usize, UNIT_POS as usize);
    let index = group * LANES + thread % PER_BLOCK / QUARTERS;
    let channel = Channel::new(parameters, totals, site, index);
    let (zero, mut sums) = (Four::<f32>::new(0.0), Sums { first: 0.0, second: 0.0 });

    let start = part * BLOCKS_AT_ONCE + thread / PER_BLOCK;
    let end = site.pairs.div_ceil(LANES) * site.positions;
    for block in range_stepped(start, end, CUBE_COUNT_Y as usize * BLOCKS_AT_ONCE) {
        let at = (block * CUBE_COUNT_X as usize + group) * PER_BLOCK + thread % PER_BLOCK;
        let first = Four::<f32>::cast_from(first[at]);
        let second = if inputs > 1 { Four::<f32>::cast_from(second[at]) } else { zero };
        let third = if inputs > 2 { Four::<f32>::cast_from(third[at]) } else { zero };
        let (first_pair, mut made) = (block / site.positions * LANES + thread % QUARTERS * 4, zero);
        #[unroll]
        for lane in 0..4usize {
            let value =
                evaluate(first[lane], second[lane], third[lane], &channel, &mut sums, formula);
            made[lane] = select(first_pair + lane < site.pairs, value, 0.0);
        }
        if comptime!(formula.makes_value()) {
            output[at] = Four::<E>::cast_from(made);
        }
    }

    if comptime!(formula.sums()) {
        let start = part * parameters.len() + group * LANES;
        if comptime!(formula == Formula::Moments) {
            gather(sums.first, parts, start + site.mean);
            gather(sums.second, parts, start + site.variance);
        } else {
            gather(sums.first, parts, start + site.shift);
            if comptime!(formula != Formula::ReluBackward) {
                gather(sums.second, parts, start + site.gain);
            }
        }
    }
}

/// The first is for the mean or the shift, and the second for the variance or the gain.
#[derive(CubeType)]
struct Sums {
    first: f32,
    second: f32,
}

/// One channel's batch norm, and the mean gradients of its gain and shift.
#[derive(CubeType)]
struct Channel {
    mean: f32,
    precision: f32,
    gain: f32,
    shift: f32,
    gain_gradient: f32,
    shift_gradient: f32,
}

#[cube]
impl Channel {
    fn new(parameters: &Array<f32>, totals: &Array<f32>, site: &Site, index: usize) -> Channel {
        let count = (site.pairs * site.positions) as f32;
        Channel {
            mean: totals[site.mean + index],
            precision: (totals[site.variance + index] + Norm::EPSILON).inverse_sqrt(),
            gain: parameters[site.gain + index],
            shift: parameters[site.shift + index],
            gain_gradient: totals[site.gain + index] / count,
            shift_gradient: totals[site.shift + index] / count,
        }
    }

    fn standardised(&self, input: f32) -> f32 {
        (input - self.mean) * self.precision
    }

    fn output(&self, input: f32) -> f32 {
        self.standardised(input) * self.gain + self.shift
    }
}

#[cube]
fn evaluate(
    first: f32,
    second: f32,
    third: f32,
    channel: &Channel,
    sums: &mut Sums,
    #[comptime] formula: Formula,
) -> f32 {
    let relu = comptime!(formula.relu());
    let before_relu = if relu { select(channel.output(second) > 0.0, first, 0.0) } else { first };
    match formula {
        Formula::Moments => {
            sums.first += first;
            sums.second += first * first;
            first
        }
        Formula::Normalise { .. } => {
            let output = channel.output(first);
            second + if relu { select(output < 0.0, 0.0, output) } else { output }
        }
        Formula::NormGradient { .. } => {
            sums.first += before_relu;
            sums.second += before_relu * channel.standardised(second);
            first
        }
        Formula::NormBackward { .. } => {
            let shared =
                channel.shift_gradient + channel.gain_gradient * channel.standardised(second);
            (before_relu - shared) * channel.gain * channel.precision
        }
        Formula::ReluBackward => {
            let gradient = select(second > third, first, 0.0);
            sums.first += gradient;
            gradient
        }
        Formula::CrossEntropy => {
            let margin = first * second;
            let gradient = -second / (1.0 + margin.exp());
            let loss = select(margin > 0.0, 0.0, -margin) + (-margin.abs()).exp().log1p();
            sums.first += gradient;
            sums.second += second.abs() * loss;
            gradient
        }
    }
}

/// Adds up the threads of each of a cube's channels.
#[cube]
fn gather(sum: f32, parts: &mut Array<f32>, start: usize) {
    let (thread, mut sums) = (UNIT_POS as usize, SharedMemory::<f32>::new(THREADS));
    sums[thread] = sum;
    sync_cube();
    if thread < LANES {
        let mut total = 0.0f32;
        #[unroll]
        for index in 0..BLOCKS_AT_ONCE * QUARTERS {
            total += sums[index / QUARTERS * PER_BLOCK + thread * QUARTERS + index % QUARTERS];
        }
        parts[start + thread] = total;
    }
    sync_cube();
}

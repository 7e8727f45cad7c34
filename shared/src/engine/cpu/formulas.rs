//! Each [`Formula`], for one tile. They are written for one number, and the compiler widens them.

use super::Row;
use super::tile::Shared;
use crate::engine::layout::Norm;
use crate::engine::program::Formula;
use crate::engine::{Grid, LANES};

pub struct Rows<'a> {
    pub grid: Grid,
    pub norm: Norm,
    pub shared: Shared<'a>,
}

/// One channel's batch norm.
#[derive(Clone, Copy)]
struct Channel {
    mean: f32,
    /// One over the deviation.
    precision: f32,
    scale: f32,
    offset: f32,
    /// Where there is no ReLU, it is lower than any output.
    floor: f32,
}

impl Channel {
    #[inline(always)]
    fn standardised(self, input: f32) -> f32 {
        (input - self.mean) * self.precision
    }

    #[inline(always)]
    fn output(self, input: f32) -> f32 {
        at_least(input * self.scale + self.offset, self.floor)
    }

    #[inline(always)]
    fn before_relu(self, gradient: f32, input: f32) -> f32 {
        if input * self.scale + self.offset > self.floor { gradient } else { 0.0 }
    }
}

impl Rows<'_> {
    #[inline(always)]
    pub fn apply(&self, formula: Formula, inputs: [&[Row]; 3], sums: &mut [f32]) -> Vec<Row> {
        let (Self { grid, norm, shared }, [first, second, third]) = (self, inputs);
        let plain = &vec![(); grid.channels];
        match formula {
            Formula::Moments => {
                let places = [norm.mean, norm.variance];
                sum(plain, [first], places, sums, |(), [input]| [input, input * input]);
                Vec::new()
            }
            Formula::Normalise { relu, by_batch } => {
                let channels = &self.channels(relu, by_batch);
                match second {
                    [] => map(channels, [first], |channel, [input]| channel.output(input)),
                    _ => map(channels, [first, second], |channel, [input, addend]| {
                        channel.output(input) + addend
                    }),
                }
            }
            Formula::NormGradient { relu } => {
                let (channels, places) = (&self.channels(relu, true), [norm.gain, norm.shift]);
                sum(channels, [first, second], places, sums, |channel, [gradient, input]| {
                    let gradient = channel.before_relu(gradient, input);
                    [gradient * channel.standardised(input), gradient]
                });
                Vec::new()
            }
            Formula::NormBackward { relu } => {
                let share = ((shared.pairs * grid.positions) as f32).recip();
                let mean = |first: usize| shared.totals[first..].iter().map(move |sum| sum * share);
                let means = mean(norm.gain).zip(mean(norm.shift));
                let channels = &Vec::from_iter(self.channels(relu, true).into_iter().zip(means));
                map(channels, [first, second], |(channel, (gain, shift)), [gradient, input]| {
                    let gradient = channel.before_relu(gradient, input);
                    (gradient - shift - gain * channel.standardised(input)) * channel.scale
                })
            }
            Formula::ReluBackward => {
                let passed = |gradient, is_open| if is_open { gradient } else { 0.0 };
                let gradient = match third {
                    [] => map(plain, [first, second], |(), [gradient, output]| {
                        passed(gradient, output > 0.0)
                    }),
                    _ => map(plain, inputs, |(), [gradient, output, addend]| {
                        passed(gradient, output > addend)
                    }),
                };
                sum(plain, [&gradient], [norm.shift], sums, |(), gradient| gradient);
                gradient
            }
            Formula::CrossEntropy => {
                let gradient = map(plain, [first, second], |(), [logit, label]| {
                    -label / (1.0 + (label * logit).exp())
                });
                sum(plain, [&gradient], [norm.shift], sums, |(), gradient| gradient);
                sum(plain, [first, second], [norm.gain], sums, |(), [logit, label]| {
                    [label.abs() * (at_least(-label * logit, 0.0) + (-logit.abs()).exp().ln_1p())]
                });
                gradient
            }
        }
    }

    #[inline(always)]
    fn channels(&self, relu: bool, by_batch: bool) -> Vec<Channel> {
        let (Shared { parameters, totals, .. }, norm) = (self.shared, self.norm);
        let moments = if by_batch { totals } else { parameters };
        let channel = |index: usize| {
            let mean = moments[norm.mean + index];
            let precision = (moments[norm.variance + index] + Norm::EPSILON).sqrt().recip();
            let scale = parameters[norm.gain + index] * precision;
            let offset = parameters[norm.shift + index] - mean * scale;
            let floor = if relu { 0.0 } else { f32::NEG_INFINITY };
            Channel { mean, precision, scale, offset, floor }
        };
        (0..self.grid.channels).map(channel).collect()
    }
}

/// Unlike `max`, it keeps a NaN, and is one instruction.
#[inline(always)]
fn at_least(value: f32, floor: f32) -> f32 {
    if value < floor { floor } else { value }
}

#[inline(always)]
fn map<C: Copy, const N: usize>(
    channels: &[C],
    inputs: [&[Row]; N],
    formula: impl Fn(C, [f32; N]) -> f32,
) -> Vec<Row> {
    let mut output = Vec::with_capacity(inputs[0].len());
    for first in (0..inputs[0].len()).step_by(channels.len()) {
        for (index, &channel) in (first..).zip(channels) {
            let (rows, mut row) = (rows_at(inputs, index), [0.0; LANES]);
            for (lane, value) in row.iter_mut().enumerate() {
                *value = formula(channel, std::array::from_fn(|n| rows[n][lane]));
            }
            output.push(row);
        }
    }
    output
}

#[inline(always)]
fn sum<C: Copy, const N: usize, const SUMS: usize>(
    channels: &[C],
    inputs: [&[Row]; N],
    places: [usize; SUMS],
    sums: &mut [f32],
    formula: impl Fn(C, [f32; N]) -> [f32; SUMS],
) {
    for (index, &channel) in channels.iter().enumerate() {
        let mut by_lane = [[0.0; LANES]; SUMS];
        for index in (index..inputs[0].len()).step_by(channels.len()) {
            let rows = rows_at(inputs, index);
            for (n, sums) in by_lane.iter_mut().enumerate() {
                for (lane, sum) in sums.iter_mut().enumerate() {
                    *sum += formula(channel, std::array::from_fn(|n| rows[n][lane]))[n];
                }
            }
        }
        for (place, row) in places.iter().zip(std::hint::black_box(&by_lane)) {
            sums[place + index] += across(row);
        }
    }
}

#[inline(always)]
fn rows_at<const N: usize>(inputs: [&[Row]; N], index: usize) -> [Row; N] {
    std::array::from_fn(|n| inputs[n][index])
}

/// Adds in an order that SIMD can follow.
#[inline(always)]
fn across(row: &Row) -> f32 {
    let quarters: [f32; 4] =
        std::array::from_fn(|n| row[n] + row[n + 8] + (row[n + 4] + row[n + 12]));
    quarters.iter().sum()
}

//! A norm and its gradient on the CPU. Each takes one row at a time, while that is in the cache.
//! As tensor operations, the two would go over the whole batch some thirty times, on one thread.

use burn::prelude::*;

use super::{EPSILON, Norm, Then};
use crate::threads::in_parallel;

/// These share one copy of the parameters' gradients. It does not depend on the number of threads,
/// so neither does the result.
const ROWS_TOGETHER: usize = 2;

/// One norm's work on one batch.
#[derive(Debug)]
pub struct Pass {
    /// `[row, position, channel]`, brought to mean 0 and variance 1.
    standardised: TensorData,
    /// For each row, one over the deviation that it had.
    scales: Vec<f32>,
    /// `[row, position]`: how much one number there counts in its row's mean.
    weights: Vec<f32>,
    gain: TensorData,
    shift: TensorData,
    /// Without a ReLU, it is lower than any output.
    floor: f32,
}

/// No gradient goes through it.
pub fn untracked<B: Backend>(
    norm: &Norm<B>,
    input: Tensor<B, 3>,
    shares: Option<&Tensor<B, 3>>,
    then: Then,
) -> Tensor<B, 3> {
    let (device, parameters) = (input.device(), [norm.gain.val(), norm.shift.val()]);
    let shares = shares.map(Tensor::to_data);
    let (output, _) =
        Pass::forward(input.into_data(), parameters.map(Tensor::into_data), shares, then);
    Tensor::from_data(output, &device)
}

impl Pass {
    pub fn forward(
        mut input: TensorData,
        [gain, shift]: [TensorData; 2],
        shares: Option<TensorData>,
        then: Then,
    ) -> (TensorData, Self) {
        let [rows, positions, channels] = input.shape.dims();
        let (length, floor) =
            (positions * channels, if then == Then::Relu { 0.0 } else { f32::NEG_INFINITY });
        let weights = match shares {
            Some(shares) => numbers(&shares).iter().map(|share| share / channels as f32).collect(),
            None => vec![(length as f32).recip(); rows * positions],
        };
        let (mut output, mut scales) = (vec![0.0; rows * length], vec![0.0; rows]);
        let inputs = numbers_mut(&mut input).chunks_mut(length).zip(weights.chunks(positions));
        let mut work = Vec::from_iter(inputs.zip(output.chunks_mut(length).zip(&mut scales)));
        in_parallel(&mut work, |((row, weights), (output, row_scale))| {
            let mean = weighted_sum(row, weights, |value| value);
            let variance = weighted_sum(row, weights, |value| (value - mean).powi(2));
            let scale = (variance + EPSILON).sqrt().recip();
            **row_scale = scale;
            let (gain, shift) = (numbers(&gain), numbers(&shift));
            for (line, output) in row.chunks_mut(gain.len()).zip(output.chunks_mut(gain.len())) {
                for at in 0..gain.len().min(shift.len()).min(line.len()).min(output.len()) {
                    line[at] = (line[at] - mean) * scale;
                    let value = line[at] * gain[at] + shift[at];
                    // Unlike `max`, this keeps a NaN.
                    output[at] = if value < floor { floor } else { value };
                }
            }
        });
        let output = TensorData::new(output, input.shape.clone());
        (output, Self { standardised: input, scales, weights, gain, shift, floor })
    }

    /// From the output's gradient to those of the input, the gain and the shift.
    pub fn backward(&self, mut gradient: TensorData) -> [TensorData; 3] {
        let [_, positions, channels] = gradient.shape.dims();
        let (length, parameters) = (positions * channels, self.gain.num_elements());
        let groups = numbers_mut(&mut gradient).chunks_mut(ROWS_TOGETHER * length).enumerate();
        let mut work = Vec::from_iter(groups.map(|(index, rows)| (index, rows, Vec::new())));
        in_parallel(&mut work, |(index, rows, sums)| {
            sums.resize(2 * parameters, 0.0);
            for (row, gradient) in (*index * ROWS_TOGETHER..).zip(rows.chunks_mut(length)) {
                self.backward_row(row, gradient, sums);
            }
        });
        let sums = work.into_iter().map(|(.., sums)| sums).reduce(|mut total, sums| {
            total.iter_mut().zip(sums).for_each(|(total, sum)| *total += sum);
            total
        });
        let mut gain = sums.expect("a batch has rows");
        let shift = gain.split_off(parameters);
        let [gain, shift] =
            [gain, shift].map(|sums| TensorData::new(sums, self.gain.shape.clone()));
        [gradient, gain, shift]
    }

    /// `sums` has the gain's gradient, and then the shift's.
    fn backward_row(&self, row: usize, gradient: &mut [f32], sums: &mut [f32]) {
        let [_, positions, channels] = self.standardised.shape.dims();
        let values = &numbers(&self.standardised)[row * gradient.len()..][..gradient.len()];
        let (gain_sums, shift_sums) = sums.split_at_mut(sums.len() / 2);
        // A sum for each channel is one that SIMD can make without changing its order.
        let [mut plain, mut along] = [(); 2].map(|()| vec![0.0; channels]);
        for (position, (line, values)) in
            gradient.chunks_mut(channels).zip(values.chunks(channels)).enumerate()
        {
            let own = position * channels % gain_sums.len();
            let [gain, shift, values] =
                [&numbers(&self.gain)[own..], &numbers(&self.shift)[own..], values]
                    .map(|line| &line[..channels]);
            let [gain_sums, shift_sums, plain, along, line] =
                [&mut gain_sums[own..], &mut shift_sums[own..], &mut plain, &mut along, line]
                    .map(|line| &mut line[..channels]);
            for at in 0..channels {
                let is_open = values[at] * gain[at] + shift[at] > self.floor;
                let passed = if is_open { line[at] } else { 0.0 };
                gain_sums[at] += passed * values[at];
                shift_sums[at] += passed;
                line[at] = passed * gain[at];
                plain[at] += line[at];
                along[at] += line[at] * values[at];
            }
        }
        let ([plain, along], scale) =
            ([plain, along].map(|sums| sums.iter().sum::<f32>()), self.scales[row]);
        let lines = gradient.chunks_mut(channels).zip(values.chunks(channels));
        for ((line, values), weight) in lines.zip(&self.weights[row * positions..]) {
            for (gradient, value) in line.iter_mut().zip(values) {
                *gradient = (*gradient - weight * (plain + value * along)) * scale;
            }
        }
    }
}

/// Of `term` over a row, with one weight for each position.
fn weighted_sum(row: &[f32], weights: &[f32], term: impl Fn(f32) -> f32) -> f32 {
    let mut by_channel = vec![0.0; row.len() / weights.len()];
    for (line, weight) in row.chunks(by_channel.len()).zip(weights) {
        by_channel.iter_mut().zip(line).for_each(|(sum, &value)| *sum += weight * term(value));
    }
    by_channel.iter().sum()
}

fn numbers(data: &TensorData) -> &[f32] {
    data.as_slice().expect("a norm is in 32 bits")
}

fn numbers_mut(data: &mut TensorData) -> &mut [f32] {
    data.as_mut_slice().expect("a norm is in 32 bits")
}

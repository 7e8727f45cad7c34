//! Layer norm, as tensor operations.

use burn::module::Param;
use burn::prelude::*;

pub const EPSILON: f32 = 1e-5;

/// Layer normalisation over all of a row's positions and channels at once.
#[derive(Module, Debug)]
pub struct Norm<B: Backend> {
    /// `[position, channel]`, or `[1, channel]` while positions are tied.
    pub gain: Param<Tensor<B, 2>>,
    pub shift: Param<Tensor<B, 2>>,
}

/// Rows brought to mean 0 and variance 1.
pub struct Standardised<B: Backend> {
    /// `[row, position, channel]`
    values: Tensor<B, 3>,
    /// `[row, 1, 1]`: one over the deviation that they had.
    scale: Tensor<B, 3>,
}

impl<B: Backend> Standardised<B> {
    /// `shares`, as `[row, position, 1]`, says how much each position counts, if not equally.
    pub fn new(input: Tensor<B, 3>, shares: Option<&Tensor<B, 3>>) -> Self {
        let centred = input.clone() - row_mean(input, shares);
        let variance = row_mean(centred.clone() * centred.clone(), shares);
        let scale = (variance + EPSILON).sqrt().recip();
        Self { values: centred * scale.clone(), scale }
    }
}

impl<B: Backend> Norm<B> {
    pub fn new(shape: [usize; 2], [gain, shift]: [f32; 2], device: &B::Device) -> Self {
        let filled = |value| Param::from_tensor(Tensor::full(shape, value, device));
        Self { gain: filled(gain), shift: filled(shift) }
    }

    pub fn forward(&self, input: &Standardised<B>) -> Tensor<B, 3> {
        let output = self.fold(input.values.clone()) * self.fold(self.gain.val());
        (output + self.fold(self.shift.val())).reshape(input.values.dims())
    }

    /// Carries a gradient from the output to what `input` was made of.
    pub fn backward(&self, input: Standardised<B>, gradient: Tensor<B, 3>) -> Tensor<B, 3> {
        let Standardised { values, scale } = input;
        let gradient = (self.fold(gradient) * self.fold(self.gain.val())).reshape(values.dims());
        let along_values = values.clone() * row_mean(gradient.clone() * values, None);
        (gradient.clone() - row_mean(gradient, None) - along_values) * scale
    }

    /// Lines as long as the parameters, which is the broadcast that a CPU does fastest.
    fn fold<const D: usize>(&self, tensor: Tensor<B, D>) -> Tensor<B, 2> {
        tensor.reshape([-1, self.gain.shape().num_elements() as i64])
    }
}

fn row_mean<B: Backend>(values: Tensor<B, 3>, shares: Option<&Tensor<B, 3>>) -> Tensor<B, 3> {
    let [rows, ..] = values.dims();
    match shares {
        Some(shares) => (values.mean_dim(2) * shares.clone()).sum_dim(1),
        None => values.flatten::<2>(1, 2).mean_dim(1).reshape([rows, 1, 1]),
    }
}

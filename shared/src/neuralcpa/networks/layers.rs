//! Layers whose batch is the last axis, with PyTorch's defaults.

use burn::module::{Param, RunningState};
use burn::prelude::*;
use burn::tensor::activation::relu;

use crate::Rng;
use crate::tensors::uniform_param;

#[derive(Module, Debug)]
pub struct Dense<B: Backend> {
    weight: Param<Tensor<B, 2>>,
    bias: Param<Tensor<B, 2>>,
}

impl<B: Backend> Dense<B> {
    pub fn new(inputs: usize, outputs: usize, rng: &mut Rng, device: &B::Device) -> Self {
        let bound = (inputs as f32).sqrt().recip();
        Self {
            weight: uniform_param([outputs, inputs], bound, rng, device),
            bias: uniform_param([outputs, 1], bound, rng, device),
        }
    }

    pub fn forward(&self, input: Tensor<B, 2>) -> Tensor<B, 2> {
        self.weight.val().matmul(input) + self.bias.val()
    }

    /// A convolution whose taps lie at these offsets, each on `length` columns. Channels are rows,
    /// and the columns run through the batch at each position in turn.
    pub fn convolve(&self, input: Tensor<B, 2>, offsets: &[usize], length: usize) -> Tensor<B, 2> {
        let taps = offsets.iter().map(|&offset| input.clone().narrow(1, offset, length));
        self.forward(Tensor::cat(taps.collect(), 0))
    }

    /// For one column.
    pub fn macs(&self) -> usize {
        self.weight.shape().num_elements()
    }
}

/// Adds columns of zeros on the left and on the right.
pub fn pad<B: Backend>(input: Tensor<B, 2>, sides: [usize; 2]) -> Tensor<B, 2> {
    let ([rows, _], device) = (input.dims(), input.device());
    let [left, right] =
        sides.map(|width| (width > 0).then(|| Tensor::zeros([rows, width], &device)));
    Tensor::cat([left, Some(input), right].into_iter().flatten().collect(), 1)
}

/// Normalises each row. burn's own layer is several times slower on a CPU.
#[derive(Module, Debug)]
pub struct BatchNorm<B: Backend> {
    weight: Param<Tensor<B, 2>>,
    bias: Param<Tensor<B, 2>>,
    running_mean: RunningState<Tensor<B, 2>>,
    running_var: RunningState<Tensor<B, 2>>,
}

impl<B: Backend> BatchNorm<B> {
    const EPSILON: f32 = 1e-5;
    const MOMENTUM: f32 = 0.1;

    pub fn new(rows: usize, device: &B::Device) -> Self {
        let filled = |value: f32| Tensor::full([rows, 1], value, device);
        Self {
            weight: Param::from_tensor(filled(1.0)),
            bias: Param::from_tensor(filled(0.0)),
            running_mean: RunningState::new(filled(0.0)),
            running_var: RunningState::new(filled(1.0)),
        }
    }

    pub fn forward(&self, input: Tensor<B, 2>) -> Tensor<B, 2> {
        let scale = |variance: Tensor<B, 2>| self.weight.val() / (variance + Self::EPSILON).sqrt();
        if !B::ad_enabled(&input.device()) {
            let scale = scale(self.running_var.value());
            return input * scale.clone() + (self.bias.val() - self.running_mean.value() * scale);
        }

        let count = input.dims()[1] as f32;
        let mean = input.clone().mean_dim(1);
        let centred = input - mean.clone();
        let variance = (centred.clone() * centred.clone()).mean_dim(1);
        let unbiased = variance.clone().detach() * (count / (count - 1.0).max(1.0));
        for (running, latest) in
            [(&self.running_mean, mean.detach()), (&self.running_var, unbiased)]
        {
            let blended = running.value_sync() * (1.0 - Self::MOMENTUM) + latest * Self::MOMENTUM;
            running.update(blended.detach());
        }
        centred * scale(variance) + self.bias.val()
    }
}

/// A linear layer and its batch norm. The paper's networks differ in where the ReLU goes.
#[derive(Module, Debug)]
pub struct Normed<B: Backend> {
    pub linear: Dense<B>,
    pub norm: BatchNorm<B>,
}

impl<B: Backend> Normed<B> {
    pub fn new(inputs: usize, outputs: usize, rng: &mut Rng, device: &B::Device) -> Self {
        Self {
            linear: Dense::new(inputs, outputs, rng, device),
            norm: BatchNorm::new(outputs, device),
        }
    }

    pub fn forward(&self, input: Tensor<B, 2>) -> Tensor<B, 2> {
        relu(self.norm.forward(self.linear.forward(input)))
    }
}

/// The dense layers that end both of the paper's networks.
#[derive(Module, Debug)]
pub struct Head<B: Backend> {
    hidden: Vec<Normed<B>>,
    output: Dense<B>,
}

impl<B: Backend> Head<B> {
    /// `widths` starts with the input's.
    pub fn new(widths: &[usize], rng: &mut Rng, device: &B::Device) -> Self {
        Self {
            hidden: widths
                .windows(2)
                .map(|pair| Normed::new(pair[0], pair[1], rng, device))
                .collect(),
            output: Dense::new(widths[widths.len() - 1], 1, rng, device),
        }
    }

    /// From `[channel, position × pair]` to one logit a pair.
    pub fn forward(&self, input: Tensor<B, 2>, pairs: usize) -> Tensor<B, 1> {
        let flat = input.reshape([-1, pairs as i64]);
        let hidden = self.hidden.iter().fold(flat, |input, layer| layer.forward(input));
        self.output.forward(hidden).squeeze_dim(0)
    }

    pub fn macs(&self) -> usize {
        self.hidden.iter().map(|layer| layer.linear.macs()).sum::<usize>() + self.output.macs()
    }
}

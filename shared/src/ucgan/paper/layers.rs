//! Layers over `[row, position, channel]`, with PyTorch's defaults. Channels come last, so that
//! every convolution is one matrix product.

use burn::module::Param;
use burn::prelude::*;
use burn::tensor::{FloatDType, IndexingUpdateOp};

use super::Precision;
use crate::Rng;
use crate::tensors::{uniform_param, upload};

/// What it takes to make a layer.
pub struct Maker<'a, B: Backend> {
    pub rng: &'a mut Rng,
    pub device: &'a B::Device,
    pub precision: Precision,
}

impl<B: Backend> Maker<'_, B> {
    pub fn uniform(&mut self, shape: [usize; 2], bound: f32) -> Param<Tensor<B, 2>> {
        uniform_param(shape, bound, self.rng, self.device)
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Bias {
    With,
    Without,
}

/// A convolution of width 1.
#[derive(Module, Debug)]
pub struct Linear<B: Backend> {
    /// `[input, output]`
    pub weight: Param<Tensor<B, 2>>,
    pub bias: Option<Param<Tensor<B, 2>>>,
    #[module(skip)]
    pub precision: Precision,
}

impl<B: Backend> Linear<B> {
    pub fn new([inputs, outputs]: [usize; 2], bias: Bias, maker: &mut Maker<B>) -> Self {
        let bound = (inputs as f32).sqrt().recip();
        Self {
            weight: maker.uniform([inputs, outputs], bound),
            bias: (bias == Bias::With).then(|| maker.uniform([1, outputs], bound)),
            precision: maker.precision,
        }
    }

    pub fn forward(&self, input: Tensor<B, 3>) -> Tensor<B, 3> {
        let [rows, positions, _] = input.dims();
        let product = self.multiply(input.flatten(0, 1), self.weight.val());
        let output = self.bias.iter().fold(product, |product, bias| product + bias.val());
        output.reshape([rows as i64, positions as i64, -1])
    }

    fn multiply(&self, left: Tensor<B, 2>, right: Tensor<B, 2>) -> Tensor<B, 2> {
        match self.precision {
            Precision::Full => left.matmul(right),
            Precision::Mixed => {
                let product = left.cast(FloatDType::BF16).matmul(right.cast(FloatDType::BF16));
                product.cast(FloatDType::F32)
            }
        }
    }

    /// For one position.
    pub fn macs(&self) -> usize {
        self.weight.shape().num_elements()
    }
}

/// Where a convolution looks.
#[derive(Clone, Copy, Debug)]
pub struct Window {
    pub width: usize,
    pub stride: usize,
    pub padding: usize,
}

#[derive(Module, Debug)]
pub struct Convolution<B: Backend> {
    /// Over the channels of each tap in turn.
    linear: Linear<B>,
    #[module(skip)]
    window: Window,
    /// The positions and channels that come in.
    #[module(skip)]
    input: [usize; 2],
}

impl<B: Backend> Convolution<B> {
    pub fn new(
        input: [usize; 2],
        outputs: usize,
        window: Window,
        bias: Bias,
        maker: &mut Maker<B>,
    ) -> Self {
        Self { linear: Linear::new([window.width * input[1], outputs], bias, maker), window, input }
    }

    /// The positions that go out.
    pub fn positions(&self) -> usize {
        let Window { width, stride, padding } = self.window;
        (self.input[0] + 2 * padding - width) / stride + 1
    }

    pub fn forward(&self, input: Tensor<B, 3>) -> Tensor<B, 3> {
        let ([rows, _, channels], device) = (input.dims(), input.device());
        let padded = Tensor::<B, 2>::cat(
            vec![input.flatten(0, 1), Tensor::zeros([1, channels], &device)],
            0,
        );
        let patches = padded.select(0, self.taps(rows, &device));
        self.linear.forward(patches.reshape([rows as i64, self.positions() as i64, -1]))
    }

    /// Carries a gradient from the output to the input.
    pub fn backward(&self, gradient: Tensor<B, 3>) -> Tensor<B, 3> {
        let ([rows, ..], device) = (gradient.dims(), gradient.device());
        let [positions, channels] = self.input;
        let weight = self.linear.weight.val().transpose();
        let patches = self.linear.multiply(gradient.flatten(0, 1), weight);
        let padded = Tensor::<B, 2>::zeros([rows * positions + 1, channels], &device)
            .select_assign(
                0,
                self.taps(rows, &device),
                patches.reshape([-1, channels as i64]),
                IndexingUpdateOp::Add,
            );
        padded.narrow(0, 0, rows * positions).reshape([rows, positions, channels])
    }

    /// For each tap of each window, its index among the positions of all rows. Taps in the
    /// padding share one index past the end.
    fn taps(&self, rows: usize, device: &B::Device) -> Tensor<B, 1, Int> {
        let (Window { width, stride, padding }, [length, _]) = (self.window, self.input);
        let windows = (0..rows).flat_map(|row| (0..self.positions()).map(move |at| (row, at)));
        let taps = windows.flat_map(|(row, at)| {
            (0..width).map(move |tap| match (at * stride + tap).checked_sub(padding) {
                Some(position) if position < length => row * length + position,
                _ => rows * length,
            })
        });
        indices(taps, device)
    }

    /// For one row.
    pub fn macs(&self) -> usize {
        self.positions() * self.linear.macs()
    }
}

pub fn indices<B: Backend>(
    indices: impl IntoIterator<Item = usize>,
    device: &B::Device,
) -> Tensor<B, 1, Int> {
    let indices = Vec::from_iter(indices.into_iter().map(|index| index as i32));
    Tensor::from_ints(indices.as_slice(), device)
}

/// `[item, class]`
pub fn one_hot<B: Backend>(
    items: impl IntoIterator<Item = usize>,
    classes: usize,
    device: &B::Device,
) -> Tensor<B, 2> {
    let lines = items.into_iter().flat_map(|item| (0..classes).map(move |c| f32::from(c == item)));
    let values: Vec<f32> = lines.collect();
    let shape = [values.len() / classes, classes];
    upload(values, shape, device)
}

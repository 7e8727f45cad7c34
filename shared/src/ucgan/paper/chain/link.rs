//! One layer's work on one row: a product, a layer norm and a ReLU, and their gradients.

use std::iter;

use wide::f32x16;

use super::matrix::Matrix;
use super::product::Factors;
use crate::ucgan::paper::norm::EPSILON;

/// A layer's parameters, or their gradients. All but the weights are `[position, channel]`.
#[derive(Debug)]
pub struct Link<T = Matrix> {
    /// `[input, output]`
    pub weight: T,
    pub bias: Option<T>,
    pub gain: T,
    pub shift: T,
    /// If so, the previous layer's input is added before the ReLU.
    pub ends_block: bool,
}

impl<T> Link<T> {
    pub fn map<U>(&self, change: impl Fn(&T) -> U) -> Link<U> {
        Link {
            weight: change(&self.weight),
            bias: self.bias.as_ref().map(&change),
            gain: change(&self.gain),
            shift: change(&self.shift),
            ends_block: self.ends_block,
        }
    }

    pub fn parts(&self) -> impl Iterator<Item = &T> {
        iter::once(&self.weight).chain(&self.bias).chain([&self.gain, &self.shift])
    }
}

/// What a norm found of a row.
#[derive(Debug)]
pub struct Moments {
    /// The row, less its mean.
    centred: Matrix,
    /// One over its deviation.
    scale: f32,
}

/// One row's terms of the gradients of a layer's parameters.
pub struct Terms {
    input: Factors,
    product: Factors,
    gain: Matrix,
    /// Which is also the gradient of what a block adds.
    pub shift: Matrix,
}

impl Link {
    pub fn is_tied(&self) -> bool {
        [&self.gain, &self.shift].into_iter().chain(&self.bias).all(Matrix::has_equal_rows)
    }

    /// `weights` says how much one number at each position counts in the mean and the variance.
    /// The row may have fewer positions than the layer.
    pub fn forward(
        &self,
        input: &Factors,
        addend: Option<&Matrix>,
        weights: &[f32],
    ) -> (Moments, Matrix) {
        let mut sums = Matrix::zeros(input.matrix.rows, self.weight.columns);
        if let Some(bias) = &self.bias {
            sums = Matrix::of([&sums, bias], |_, [_, bias]| bias);
        }
        let product = input.times(&self.weight, sums);
        let mean = Matrix::sum([&product], |row, [value]| value * weights[row]);
        let centred = Matrix::of([&product], |_, [value]| value - mean);
        drop(product);
        let variance = Matrix::sum([&centred], |row, [value]| value * value * weights[row]);
        let scale = (variance + EPSILON).sqrt().recip();

        // Unlike `max`, this keeps a NaN.
        let relu = |value: f32x16| value & !value.simd_lt(f32x16::ZERO);
        let Self { gain, shift, .. } = self;
        let output = match addend {
            Some(addend) => {
                Matrix::of([&centred, gain, shift, addend], |_, [x, gain, shift, y]| {
                    relu(x * scale * gain + shift + y)
                })
            }
            None => Matrix::of([&centred, gain, shift], |_, [x, gain, shift]| {
                relu(x * scale * gain + shift)
            }),
        };
        (Moments { centred, scale }, output)
    }

    /// From the gradient of the output.
    pub fn backward(
        &self,
        gradient: &Matrix,
        [input, output]: [&Matrix; 2],
        &Moments { ref centred, scale }: &Moments,
        weights: &[f32],
    ) -> Terms {
        let shift = Matrix::of([gradient, output], |_, [g, y]| g & y.simd_gt(f32x16::ZERO));
        let gain = Matrix::of([&shift, centred], |_, [g, x]| g * x * scale);
        let [plain, along] =
            [&shift, &gain].map(|terms| Matrix::sum([terms, &self.gain], |_, [a, b]| a * b));
        let product = Matrix::of([&shift, &self.gain, centred], |row, [g, gain, x]| {
            (g * gain - (x * (scale * along) + plain) * weights[row]) * scale
        });
        let (input, product) = (Factors::new(input.transposed()), Factors::new(product));
        Terms { input, product, gain, shift }
    }

    /// Of its parameters, over a batch.
    pub fn gradients(&self, rows: &[&Terms]) -> Self {
        let total = |term: fn(&Terms) -> &Matrix| {
            Matrix::total(&Vec::from_iter(rows.iter().copied().map(term)))
        };
        Self {
            weight: Matrix::in_parts(self.weight.rows, self.weight.columns, |part| {
                rows.iter().for_each(|row| row.input.add_to(part, &row.product.matrix));
            }),
            bias: self.bias.as_ref().map(|_| total(|row| &row.product.matrix)),
            gain: total(|row| &row.gain),
            shift: total(|row| &row.shift),
            ends_block: self.ends_block,
        }
    }
}

impl Terms {
    /// Given the weights transposed, and what reached the input by another way.
    pub fn input_gradient(&self, turned: &Matrix, bypass: Option<Matrix>) -> Matrix {
        let zeros = || Matrix::zeros(self.gain.rows, turned.columns);
        self.product.times(turned, bypass.unwrap_or_else(zeros))
    }
}

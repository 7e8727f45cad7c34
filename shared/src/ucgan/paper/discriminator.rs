//! The discriminator, and the penalty on its gradient.
//!
//! burn cannot differentiate a gradient. The penalty therefore spells out the backward pass in
//! ordinary operations, which burn then differentiates like any others.

use burn::prelude::*;
use rand::RngExt;

use super::layers::{Bias, Convolution, Maker, Window};
use super::norm::{Norm, Standardised};
use super::{Method, Settings};
use crate::Rng;
use crate::tensors::upload;
use crate::ucgan::ROW;

const LEAK: f32 = 0.02;

/// The chance in a discriminator's work. It is drawn on the host, so that a seed repeats it on
/// any device.
pub trait Noise {
    /// Factors for dropout at one half: 0 or 2.
    fn dropout(&mut self, count: usize) -> Vec<f32>;

    /// Uniform from 0 to 1.
    fn fractions(&mut self, count: usize) -> Vec<f32>;
}

impl Noise for Rng {
    fn dropout(&mut self, count: usize) -> Vec<f32> {
        let mut factors = vec![0.0; count];
        for chunk in factors.chunks_mut(u32::BITS as usize) {
            let bits: u32 = self.random();
            chunk
                .iter_mut()
                .zip(0..)
                .for_each(|(factor, n)| *factor = (bits >> n & 1) as f32 * 2.0);
        }
        factors
    }

    fn fractions(&mut self, count: usize) -> Vec<f32> {
        (0..count).map(|_| self.random()).collect()
    }
}

#[derive(Module, Debug)]
struct Stage<B: Backend> {
    convolution: Convolution<B>,
    norm: Option<Norm<B>>,
}

/// What a backward pass needs to know of one stage's forward pass.
struct Trace<B: Backend> {
    standardised: Option<Standardised<B>>,
    /// Of the leaky ReLU. They are constant wherever they are defined.
    slopes: Tensor<B, 3>,
}

#[derive(Module, Debug)]
pub struct Discriminator<B: Backend> {
    stages: Vec<Stage<B>>,
    realness: Convolution<B>,
    /// Only UC-GAN has this head.
    domain: Option<Convolution<B>>,
}

pub struct Opinion<B: Backend> {
    /// `[row, place]`: 1 for real and 0 for generated.
    pub realness: Tensor<B, 2>,
    /// Logits `[row, domain]`.
    pub domain: Option<Tensor<B, 2>>,
}

impl<B: Backend> Discriminator<B> {
    /// `domains` counts plaintext.
    pub fn new(settings: &Settings, domains: usize, maker: &mut Maker<B>) -> Self {
        let halving = |width: usize| Window { width, stride: 2, padding: (width - 1) / 2 };
        let sliding = |width| Window { width, stride: 1, padding: 0 };
        let width = settings.size.width;
        let (widths, first_channels, last_window): (&[usize], _, _) = match settings.method {
            Method::CipherGan => (&[15; 5], width / 4, halving(15)),
            _ => (&[14, 14, 15, 11], width / 8, sliding(6)),
        };
        // Pix2Pix's discriminator sees the given row beside the answer.
        let rows_seen = if matches!(settings.method, Method::Pix2Pix { .. }) { 2 } else { 1 };

        let mut shape = [ROW, rows_seen * 2 * settings.size.embedding];
        let mut stages = Vec::new();
        for (depth, &width) in widths.iter().enumerate() {
            let channels = first_channels << depth;
            let convolution = Convolution::new(shape, channels, halving(width), Bias::With, maker);
            shape = [convolution.positions(), channels];
            let norm = (depth > 0).then(|| Norm::new(shape, [1.0, 0.0], maker.device));
            stages.push(Stage { convolution, norm });
        }
        let mut head =
            |outputs, window| Convolution::new(shape, outputs, window, Bias::Without, maker);
        let has_domains = matches!(settings.method, Method::Published | Method::Tuned { .. });
        Self {
            stages,
            realness: head(1, last_window),
            domain: has_domains.then(|| head(domains, sliding(shape[0]))),
        }
    }

    pub fn forward(&self, embedded: Tensor<B, 3>, noise: &mut impl Noise) -> Opinion<B> {
        let dropout = dropout_for(&embedded, noise);
        let (features, _) = self.features(embedded * dropout);
        Opinion {
            domain: self.domain.as_ref().map(|head| head.forward(features.clone()).flatten(1, 2)),
            realness: self.realness.forward(features).flatten(1, 2),
        }
    }

    /// The mean of (|∇D| - 1)² at a uniform mixture of each real row with a generated one.
    pub fn gradient_penalty(
        &self,
        real: Tensor<B, 3>,
        fake: Tensor<B, 3>,
        noise: &mut impl Noise,
    ) -> Tensor<B, 1> {
        let ([rows, ..], device) = (real.dims(), real.device());
        let fractions = upload(noise.fractions(rows), [rows, 1, 1], &device);
        let mixture = (real - fake.clone()) * fractions + fake;
        let dropout = dropout_for(&mixture, noise);
        let (_, traces) = self.features(mixture * dropout.clone());

        let ones = Tensor::ones([rows, self.realness.positions(), 1], &device);
        let mut gradient = self.realness.backward(ones);
        for (stage, Trace { standardised, slopes }) in self.stages.iter().zip(traces).rev() {
            gradient = gradient * slopes;
            if let Some((norm, standardised)) = stage.norm.as_ref().zip(standardised) {
                gradient = norm.backward(standardised, gradient);
            }
            gradient = stage.convolution.backward(gradient);
        }
        let gradient = (gradient * dropout).flatten::<2>(1, 2);
        // The root has no slope at zero.
        let length = ((gradient.clone() * gradient).sum_dim(1) + 1e-12).sqrt();
        (length - 1.0).square().mean()
    }

    fn features(&self, mut x: Tensor<B, 3>) -> (Tensor<B, 3>, Vec<Trace<B>>) {
        let mut traces = Vec::new();
        for Stage { convolution, norm } in &self.stages {
            x = convolution.forward(x);
            let standardised = norm.as_ref().map(|norm| {
                let standardised = Standardised::new(x.clone(), None);
                x = norm.forward(&standardised);
                standardised
            });
            let slopes = x.clone().detach().sign() * ((1.0 - LEAK) / 2.0) + (1.0 + LEAK) / 2.0;
            x = x * slopes.clone();
            traces.push(Trace { standardised, slopes });
        }
        (x, traces)
    }

    /// For one row.
    pub fn macs(&self) -> usize {
        let stages = self.stages.iter().map(|stage| &stage.convolution);
        stages.chain([&self.realness]).chain(&self.domain).map(Convolution::macs).sum()
    }
}

fn dropout_for<B: Backend>(input: &Tensor<B, 3>, noise: &mut impl Noise) -> Tensor<B, 3> {
    upload(noise.dropout(input.shape().num_elements()), input.dims(), &input.device())
}

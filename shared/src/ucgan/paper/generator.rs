//! The embeddings and the generator. Every convolution has width 1, so positions meet only in the
//! norms' mean and variance: those are all that the generator has to tell the source cipher by.

use std::iter;

use burn::module::{ModuleMapper, Param};
use burn::prelude::*;
use burn::tensor::activation::{relu, softmax};

use super::columns::Columns;
use super::layers::{Bias, Linear, Maker, indices, one_hot};
use super::norm::{self, Fused, Norm, Then, Trainable};
use super::{Method, Settings, Size};
use crate::Result;
use crate::tensors::download;
use crate::text::{LETTERS, Letter};
use crate::ucgan::ROW;
use crate::ucgan::translator::argmax;

#[derive(Module, Debug)]
pub struct Embedding<B: Backend> {
    letters: Param<Tensor<B, 2>>,
    /// One line for each position of a row or, while they are tied, of the period.
    positions: Param<Tensor<B, 2>>,
}

impl<B: Backend> Embedding<B> {
    /// Kaiming-uniform.
    fn new(size: usize, positions: usize, maker: &mut Maker<B>) -> Self {
        let bound = (6.0 / size as f32).sqrt();
        Self {
            letters: maker.uniform([LETTERS, size], bound),
            positions: maker.uniform([positions, size], bound),
        }
    }

    /// `[row, column, letter's embedding and then position's]`
    pub fn forward(&self, input: &Columns<B>) -> Tensor<B, 3> {
        let ([rows, columns, _], [period, size]) = (input.letters.dims(), self.positions.dims());
        let positions = indices(input.positions().map(|at| at % period), &input.letters.device());
        let halves = vec![
            input.letters.clone().flatten::<2>(0, 1).matmul(self.letters.val()),
            self.positions.val().select(0, positions),
        ];
        Tensor::cat(halves, 1).reshape([rows, columns, 2 * size])
    }
}

#[derive(Module, Debug)]
struct Layer<B: Backend> {
    linear: Linear<B>,
    norm: Norm<B>,
}

#[derive(Module, Debug)]
struct Network<B: Backend> {
    widening: Vec<Layer<B>>,
    blocks: Vec<[Layer<B>; 2]>,
    output: Layer<B>,
}

/// The gain and shift with which each kind of norm starts.
struct Start {
    usual: [f32; 2],
    end_of_block: [f32; 2],
    output: [f32; 2],
}

impl Start {
    const PYTORCH: Self = Self { usual: [1.0, 0.0], end_of_block: [1.0, 0.0], output: [1.0, 0.0] };

    /// Blocks that begin by changing nothing, and logits that begin clear of the last ReLU, behind
    /// which a wrong letter would get no gradient.
    const QUICK: Self = Self { end_of_block: [0.0, 0.0], output: [1.0, 8.0], ..Self::PYTORCH };
}

impl<B: Backend> Network<B> {
    fn new(inputs: usize, positions: usize, settings: &Settings, maker: &mut Maker<B>) -> Self {
        let Size { width, blocks, .. } = settings.size;
        let (halvings, start) = match settings.method {
            Method::Published => (3, Start::PYTORCH),
            Method::CipherGan => (2, Start::PYTORCH),
            Method::Tuned { .. } | Method::Pix2Pix { .. } => (3, Start::QUICK),
        };
        let mut layer = |shape: [usize; 2], bias, start| Layer {
            linear: Linear::new(shape, bias, maker),
            norm: Norm::new([positions, shape[1]], start, maker.device),
        };
        let widths =
            Vec::from_iter(iter::once(inputs).chain((0..=halvings).rev().map(|n| width >> n)));
        Self {
            widening: widths
                .array_windows()
                .map(|&shape| layer(shape, Bias::With, start.usual))
                .collect(),
            blocks: iter::repeat_n([start.usual, start.end_of_block], blocks)
                .map(|starts| starts.map(|start| layer([width; 2], Bias::Without, start)))
                .collect(),
            output: layer([width, LETTERS], Bias::With, start.output),
        }
    }

    fn forward(
        &self,
        mut x: Tensor<B, 3>,
        shares: Option<&Tensor<B, 3>>,
        fused: Fused<B>,
    ) -> Tensor<B, 3> {
        let through = |Layer { linear, norm }: &Layer<B>, input, then| {
            norm.normalise(linear.forward(input), shares, then, fused)
        };
        for layer in &self.widening {
            x = through(layer, x, Then::Relu);
        }
        for [first, second] in &self.blocks {
            x = relu(through(second, through(first, x.clone(), Then::Relu), Then::Nothing) + x);
        }
        through(&self.output, x, Then::Relu)
    }
}

/// Everything that a weights file holds, and that the generator's optimiser moves.
#[derive(Module, Debug)]
pub struct Generator<B: Backend> {
    pub embedding: Embedding<B>,
    /// One, except in CipherGAN, which has one for each target.
    networks: Vec<Network<B>>,
    /// The length of the target's label, which only UC-GAN has.
    labels: usize,
}

impl<B: Backend> Generator<B> {
    /// `domains` counts plaintext. With a `tied_period`, positions share their weights.
    pub fn new(
        settings: &Settings,
        domains: usize,
        tied_period: Option<usize>,
        maker: &mut Maker<B>,
    ) -> Self {
        let (networks, labels) = match settings.method {
            Method::Tuned { .. } | Method::Published => (1, domains),
            Method::CipherGan => (domains, 0),
            Method::Pix2Pix { .. } => (1, 0),
        };
        let size = settings.size.embedding;
        let norm_positions = if tied_period.is_some() { 1 } else { ROW };
        Self {
            embedding: Embedding::new(size, tied_period.unwrap_or(ROW), maker),
            networks: (0..networks)
                .map(|_| Network::new(2 * size + labels, norm_positions, settings, maker))
                .collect(),
            labels,
        }
    }

    fn run(&self, input: &Columns<B>, targets: &[usize], fused: Fused<B>) -> Tensor<B, 3> {
        let mut x = self.embedding.forward(input);
        if self.labels > 0 {
            let [rows, columns, _] = x.dims();
            let labels = targets.iter().flat_map(|&target| iter::repeat_n(target, columns));
            let labels = one_hot(labels, self.labels, &x.device());
            x = Tensor::cat(vec![x, labels.reshape([rows, columns, self.labels])], 2);
        }
        let network = if self.networks.len() > 1 { targets[0] } else { 0 };
        self.networks[network].forward(x, input.shares.as_ref(), fused)
    }

    /// Goes [`forward`](Self::forward) with no gradient, and gives the likeliest letter of each
    /// column, and its chance.
    pub async fn likeliest(
        &self,
        input: &Columns<B>,
        targets: &[usize],
    ) -> Result<Vec<(Letter, f32)>> {
        likeliest(&input.holding(softmax(self.run(input, targets, norm::untracked), 2))).await
    }

    /// The same function in the paper's shapes, with tied weights copied to every position.
    pub fn untied(self) -> Self {
        self.map(&mut Untie { is_per_position: false })
    }

    /// The multiply-adds of the convolutions, for one row in one direction.
    pub fn macs(&self) -> usize {
        let Network { widening, blocks, output } = &self.networks[0];
        let layers = widening.iter().chain(blocks.as_flattened()).chain([output]);
        ROW * layers.map(|layer| layer.linear.macs()).sum::<usize>()
    }
}

impl<B: Trainable> Generator<B> {
    /// `[row, column, letter]`, given each row's target domain and never its source. CipherGAN's
    /// rows must all have the same target.
    pub fn logits(&self, input: &Columns<B>, targets: &[usize]) -> Tensor<B, 3> {
        self.run(input, targets, B::fused_norm)
    }

    /// The chances of each letter, in the columns of `input`.
    pub fn forward(&self, input: &Columns<B>, targets: &[usize]) -> Columns<B> {
        input.holding(softmax(self.logits(input, targets), 2))
    }
}

/// The likeliest letter of each column, and its chance.
pub async fn likeliest<B: Backend>(output: &Columns<B>) -> Result<Vec<(Letter, f32)>> {
    let chances = download(output.letters.clone()).await?;
    let best = |chances: &[f32; LETTERS]| {
        let letter = argmax(chances);
        (letter as Letter, chances[letter])
    };
    Ok(chances.as_chunks().0.iter().map(best).collect())
}

struct Untie {
    is_per_position: bool,
}

impl<B: Backend> ModuleMapper<B> for Untie {
    fn enter_module(&mut self, name: &str, _container: &str) {
        self.is_per_position = matches!(name, "gain" | "shift" | "positions");
    }

    fn map_float<const D: usize>(&mut self, param: Param<Tensor<B, D>>) -> Param<Tensor<B, D>> {
        if !self.is_per_position {
            return param;
        }
        param.map(|tied| {
            let lines = indices((0..ROW).map(|at| at % tied.dims()[0]), &tied.device());
            tied.select(0, lines)
        })
    }
}

//! The embeddings and the generator.

use std::iter;

use burn::module::{ModuleMapper, Param};
use burn::prelude::*;
use burn::tensor::activation::softmax;

use super::chain::{Chain, Trainable};
use super::columns::Columns;
use super::layers::{Maker, indices, one_hot};
use super::network::Network;
use super::rows::Row;
use super::{Method, Settings};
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

    /// What a network is given, and which of them it is.
    fn embed(&self, input: &Columns<B>, targets: &[usize]) -> (Tensor<B, 3>, usize) {
        let mut x = self.embedding.forward(input);
        if self.labels > 0 {
            let [rows, columns, _] = x.dims();
            let labels = targets.iter().flat_map(|&target| iter::repeat_n(target, columns));
            let labels = one_hot(labels, self.labels, &x.device());
            x = Tensor::cat(vec![x, labels.reshape([rows, columns, self.labels])], 2);
        }
        (x, if self.networks.len() > 1 { targets[0] } else { 0 })
    }

    /// The same function in the paper's shapes, with tied weights copied to every position.
    pub fn untied(self) -> Self {
        self.map(&mut Untie { is_per_position: false })
    }

    /// The multiply-adds of the convolutions, for one row in one direction.
    pub fn macs(&self) -> usize {
        ROW * self.networks[0].macs()
    }
}

impl<B: Trainable> Generator<B> {
    /// `[row, column, letter]`, given each row's target domain and never its source. CipherGAN's
    /// rows must all have the same target.
    pub fn logits(&self, input: &Columns<B>, targets: &[usize]) -> Tensor<B, 3> {
        let (embedded, network) = self.embed(input, targets);
        self.networks[network].tracked(embedded, input.shares.as_ref())
    }

    /// The chances of each letter, in the columns of `input`.
    pub fn forward(&self, input: &Columns<B>, targets: &[usize]) -> Columns<B> {
        input.holding(softmax(self.logits(input, targets), 2))
    }
}

/// A generator that has stopped learning, so that its weights need laying out only once.
pub struct Frozen<B: Backend> {
    pub generator: Generator<B>,
    /// For each network, on the CPU.
    chains: Vec<Chain>,
}

impl<B: Backend> Frozen<B> {
    pub fn new(generator: Generator<B>) -> Self {
        let links = generator.networks.iter().filter_map(|network| network.links(ROW));
        Self { chains: links.map(|links| Chain::new(&links)).collect(), generator }
    }

    /// The likeliest letter in the domain `target` for each of the rows' own, and its chance.
    pub async fn translate(&self, rows: &[Row], target: usize) -> Result<Vec<(Letter, f32)>> {
        let device = &self.generator.embedding.letters.device();
        let given = Columns::of_rows(rows, device);
        let (embedded, network) = self.generator.embed(&given, &vec![target; rows.len()]);
        let logits = match self.chains.get(network) {
            Some(chain) => Tensor::from_data(chain.run(&embedded.into_data(), None), device),
            None => self.generator.networks[network].forward(embedded, None),
        };
        likeliest(&given.holding(softmax(logits, 2))).await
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

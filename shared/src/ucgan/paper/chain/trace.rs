//! One row's way through a chain.

use std::borrow::Cow;

use burn::prelude::*;

use super::link::{Link, Moments, Terms};
use super::matrix::Matrix;
use super::product::Factors;
use super::rows;

pub struct Row<'a> {
    /// `[position, channel]`
    numbers: Cow<'a, [f32]>,
    /// Of each position, in a norm.
    shares: Vec<f32>,
}

impl<'a> Row<'a> {
    pub fn all(input: &'a TensorData, shares: Option<&TensorData>) -> Vec<Self> {
        let positions = input.shape[1];
        let equal = || vec![(positions as f32).recip(); positions];
        let mut shares = shares.into_iter().flat_map(rows).map(<[f32]>::to_vec);
        let row = |numbers| Self {
            numbers: Cow::Borrowed(numbers),
            shares: shares.next().unwrap_or_else(equal),
        };
        rows(input).map(row).collect()
    }

    /// Equal positions become one, with all their shares. It also gives where each has gone.
    pub fn without_repeats(&self) -> (Self, Vec<usize>) {
        let (mut distinct, mut shares, mut places) = (Vec::new(), Vec::new(), Vec::new());
        for (position, share) in self.numbers.chunks(self.channels()).zip(&self.shares) {
            let place = distinct.iter().position(|&other| other == position).unwrap_or_else(|| {
                distinct.push(position);
                shares.push(0.0);
                distinct.len() - 1
            });
            shares[place] += share;
            places.push(place);
        }
        (Self { numbers: distinct.concat().into(), shares }, places)
    }

    fn channels(&self) -> usize {
        self.numbers.len() / self.shares.len()
    }
}

#[derive(Debug)]
pub struct Trace {
    shares: Vec<f32>,
    /// Each layer's input, and then the latest one's output.
    values: Vec<Factors>,
    moments: Vec<Moments>,
}

impl Trace {
    pub fn new(row: Row) -> Self {
        let input = Factors::new(Matrix::new(&row.numbers, row.channels()));
        Self { shares: row.shares, values: vec![input], moments: Vec::new() }
    }

    pub fn pass(&mut self, link: &Link) {
        let depth = self.values.len() - 1;
        let addend = link.ends_block.then(|| &self.values[depth - 1].matrix);
        let (moments, output) = link.forward(&self.values[depth], addend, &self.weights(link));
        self.moments.push(moments);
        self.values.push(Factors::new(output));
    }

    /// Keeps nothing for a gradient, so that memory is used again while it is in the cache.
    pub fn finish(mut self, links: &[Link]) -> Matrix {
        for link in links {
            self.pass(link);
            self.moments.clear();
            self.values.drain(..self.values.len() - 2);
        }
        self.output().clone()
    }

    pub fn output(&self) -> &Matrix {
        &self.values[self.values.len() - 1].matrix
    }

    /// Of the `link` at this depth, from the gradient of its output.
    pub fn terms(&self, depth: usize, link: &Link, gradient: &Matrix) -> Terms {
        let ends = [depth, depth + 1].map(|at| &self.values[at].matrix);
        link.backward(gradient, ends, &self.moments[depth], &self.weights(link))
    }

    fn weights(&self, link: &Link) -> Vec<f32> {
        self.shares.iter().map(|share| share / link.gain.columns as f32).collect()
    }
}

//! The generator's layers on the CPU. A thread takes one row through all of them, while it is in
//! the cache, where tensor operations would go over the whole batch many times for each.

mod link;
mod matrix;
mod product;
mod tracked;

use burn::prelude::*;

pub use self::link::Link;
use self::link::Moments;
use self::matrix::Matrix;
use self::product::Factors;
pub use self::tracked::Trainable;
use crate::threads::map_in_parallel;

#[derive(Debug)]
pub struct Chain(Vec<Link>);

/// One row's way through a chain.
#[derive(Debug)]
struct Trace {
    /// Each position's share of the row.
    shares: Vec<f32>,
    /// Each layer's input, and then the last one's output.
    values: Vec<Factors>,
    moments: Vec<Moments>,
}

impl Trace {
    fn pass(&mut self, link: &Link) {
        let depth = self.values.len() - 1;
        let addend = link.ends_block.then(|| &self.values[depth - 1].matrix);
        let (moments, output) = link.forward(&self.values[depth], addend, &self.weights(link));
        self.moments.push(moments);
        self.values.push(Factors::new(output));
    }

    fn weights(&self, link: &Link) -> Vec<f32> {
        self.shares.iter().map(|share| share / link.gain.columns as f32).collect()
    }

    fn output(&self) -> &Matrix {
        &self.values[self.values.len() - 1].matrix
    }
}

impl Chain {
    /// Only on the CPU can a tensor's numbers be had without a copy or a wait.
    pub fn suits<B: Backend>(device: &B::Device) -> bool {
        B::name(device).contains("flex")
    }

    pub fn new<B: Backend>(links: &[Link<Tensor<B, 2>>]) -> Self {
        Self::of_data(links.iter().map(|link| link.map(Tensor::to_data)).collect())
    }

    fn of_data(links: Vec<Link<TensorData>>) -> Self {
        let matrix = |data: &TensorData| Matrix::new(numbers(data), data.shape[1]);
        Self(map_in_parallel(links, |link| link.map(matrix)))
    }

    /// Over `[row, position, channel]`, where no gradient is wanted. `shares`, as
    /// `[row, position, 1]`, says how much each position counts in a norm, if not equally.
    pub fn run(&self, input: &TensorData, shares: Option<&TensorData>) -> TensorData {
        let output = |(row, shares)| {
            let mut trace = self.trace(row, shares);
            for link in &self.0 {
                trace.pass(link);
                // What is freed now is used again while it is still in the cache.
                trace.moments.clear();
                trace.values.drain(..trace.values.len() - 2);
            }
            trace.output().clone()
        };
        join(map_in_parallel(rows_with_shares(input, shares), output).iter())
    }

    fn traces(&self, input: &TensorData, shares: Option<&TensorData>) -> Vec<Trace> {
        map_in_parallel(rows_with_shares(input, shares), |(row, shares)| {
            let mut trace = self.trace(row, shares);
            self.0.iter().for_each(|link| trace.pass(link));
            trace
        })
    }

    fn trace(&self, input: &[f32], shares: Vec<f32>) -> Trace {
        let input = Factors::new(Matrix::new(input, self.0[0].weight.rows));
        Trace { shares, values: vec![input], moments: Vec::new() }
    }

    /// From the output's gradient to the input's, and that of every part of every link in turn.
    fn backward(&self, traces: &[Trace], gradient: &TensorData) -> [TensorData; 2] {
        let row = |numbers| (Matrix::new(numbers, gradient.shape[2]), None);
        let (mut flows, mut found) = (Vec::from_iter(rows(gradient).map(row)), Vec::new());
        for (depth, link) in self.0.iter().enumerate().rev() {
            let turned = link.weight.transposed();
            let work = Vec::from_iter(traces.iter().zip(flows));
            let done = map_in_parallel(work, |(trace, (gradient, bypass))| {
                let ends = [depth, depth + 1].map(|at| &trace.values[at].matrix);
                let terms =
                    link.backward(&gradient, ends, &trace.moments[depth], &trace.weights(link));
                (terms.input_gradient(&turned, bypass), terms)
            });
            found.push(link.gradients(&Vec::from_iter(done.iter().map(|(_, terms)| terms))));
            let flows_on = done.into_iter();
            flows =
                flows_on.map(|(on, terms)| (on, link.ends_block.then_some(terms.shift))).collect();
        }
        let parameters = flatten(found.iter().rev().flat_map(Link::parts));
        let count = parameters.len();
        [join(flows.iter().map(|(gradient, _)| gradient)), TensorData::new(parameters, [count])]
    }
}

fn numbers(data: &TensorData) -> &[f32] {
    data.as_slice().expect("the generator is in 32 bits")
}

fn rows(data: &TensorData) -> impl Iterator<Item = &[f32]> {
    numbers(data).chunks(data.shape[1] * data.shape[2])
}

fn rows_with_shares<'a>(
    input: &'a TensorData,
    shares: Option<&TensorData>,
) -> Vec<(&'a [f32], Vec<f32>)> {
    let positions = input.shape[1];
    let equal = || vec![(positions as f32).recip(); positions];
    let mut shares = shares.into_iter().flat_map(rows).map(<[f32]>::to_vec);
    rows(input).map(|row| (row, shares.next().unwrap_or_else(equal))).collect()
}

fn flatten<'a>(matrices: impl Iterator<Item = &'a Matrix>) -> Vec<f32> {
    let matrices = Vec::from_iter(matrices);
    let mut numbers = Vec::with_capacity(matrices.iter().map(|m| m.rows * m.columns).sum());
    matrices.iter().for_each(|matrix| matrix.append_to(&mut numbers));
    numbers
}

fn join<'a>(rows: impl Iterator<Item = &'a Matrix>) -> TensorData {
    let rows = Vec::from_iter(rows);
    let shape = [rows.len(), rows[0].rows, rows[0].columns];
    TensorData::new(flatten(rows.into_iter()), shape)
}

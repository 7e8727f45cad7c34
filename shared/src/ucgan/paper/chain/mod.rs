//! The generator's layers on the CPU. A thread takes one row through all of them, while it is in
//! the cache, where tensor operations would go over the whole batch many times for each.

mod link;
mod matrix;
mod product;
mod trace;
mod tracked;

use burn::prelude::*;

pub use self::link::Link;
use self::matrix::Matrix;
use self::trace::{Row, Trace};
pub use self::tracked::Trainable;
use crate::threads::map_in_parallel;

#[derive(Debug)]
pub struct Chain {
    links: Vec<Link>,
    /// Whether every position has the same parameters, as after the tuned recipe.
    is_tied: bool,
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
        let links = map_in_parallel(links, |link| link.map(matrix));
        Self { is_tied: links.iter().all(Link::is_tied), links }
    }

    /// Over `[row, position, channel]`, where no gradient is wanted. `shares`, as
    /// `[row, position, 1]`, says how much each position counts in a norm, if not equally.
    pub fn run(&self, input: &TensorData, shares: Option<&TensorData>) -> TensorData {
        let output = |row: Row| {
            if !self.is_tied {
                return Trace::new(row).finish(&self.links);
            }
            // Text repeats its letters so often that this saves two fifths of the work.
            let (distinct, places) = row.without_repeats();
            Trace::new(distinct).finish(&self.links).select(&places)
        };
        join(map_in_parallel(Row::all(input, shares), output).iter())
    }

    fn traces(&self, input: &TensorData, shares: Option<&TensorData>) -> Vec<Trace> {
        map_in_parallel(Row::all(input, shares), |row| {
            let mut trace = Trace::new(row);
            self.links.iter().for_each(|link| trace.pass(link));
            trace
        })
    }

    /// From the output's gradient to the input's, and that of every part of every link in turn.
    fn backward(&self, traces: &[Trace], gradient: &TensorData) -> [TensorData; 2] {
        let start = |numbers| (Matrix::new(numbers, gradient.shape[2]), None);
        let (mut flows, mut found) = (Vec::from_iter(rows(gradient).map(start)), Vec::new());
        for (depth, link) in self.links.iter().enumerate().rev() {
            let (turned, work) = (link.weight.transposed(), traces.iter().zip(flows).collect());
            let done = map_in_parallel(work, |(trace, (gradient, bypass))| {
                let terms = trace.terms(depth, link, &gradient);
                (terms.input_gradient(&turned, bypass), terms)
            });
            found.push(link.gradients(&Vec::from_iter(done.iter().map(|(_, terms)| terms))));
            flows = Vec::from_iter(
                done.into_iter().map(|(on, terms)| (on, link.ends_block.then_some(terms.shift))),
            );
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

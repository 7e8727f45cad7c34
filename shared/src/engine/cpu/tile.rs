//! Sixteen pairs on their way through a program.

use std::array;

use pulp::{Arch, Simd, WithSimd};

use super::formulas::Rows;
use super::{Row, products};
use crate::engine::program::{Op, Step};
use crate::engine::{Batch, LANES};

/// What every tile reads.
#[derive(Clone, Copy)]
pub struct Shared<'a> {
    pub parameters: &'a [f32],
    pub totals: &'a [f32],
    /// Of the whole batch.
    pub pairs: usize,
}

pub struct Tile<'a> {
    words: &'a [u64],
    width: usize,
    /// One for each step so far, and empty once spent.
    values: Vec<Vec<Row>>,
}

impl<'a> Tile<'a> {
    pub fn new(batch: &'a Batch, index: usize) -> Self {
        let words = batch.words.chunks(LANES * batch.width).nth(index).unwrap_or_default();
        Self { words, width: batch.width, values: Vec::new() }
    }

    /// Takes the program's next steps.
    pub fn run(&mut self, steps: &[Step], shared: Shared, sums: &mut [f32]) {
        let pairs = self.words.len() / self.width;
        for step in steps {
            let mut value = Arch::new().dispatch(Work { tile: self, step, shared, sums });
            if pairs < LANES {
                value.iter_mut().for_each(|row| row[pairs..].fill(0.0));
            }
            self.values.push(value);
            step.spent.iter().for_each(|&spent| self.values[spent] = Vec::new());
        }
    }

    pub fn latest(&self) -> &[Row] {
        &self.values[self.values.len() - 1]
    }

    #[inline(always)]
    fn unpack(&self, bits: &[u32]) -> Vec<Row> {
        // Halves of words, which SIMD turns into floats without narrowing them first.
        let mut halves = vec![[0; LANES]; 2 * self.width];
        for (lane, words) in self.words.chunks_exact(self.width).enumerate() {
            for ([low, high], word) in halves.as_chunks_mut().0.iter_mut().zip(words) {
                (low[lane], high[lane]) = (*word as u32, (word >> 32) as u32);
            }
        }
        let mut rows = vec![[0.0; LANES]; bits.len()];
        for (row, bit) in rows.iter_mut().zip(bits) {
            let half = halves[(bit / 32) as usize];
            for lane in 0..LANES {
                let sign = (!half[lane] >> (bit % 32)) << 31;
                row[lane] = f32::from_bits(1f32.to_bits() | sign);
            }
        }
        rows
    }
}

struct Work<'a> {
    tile: &'a Tile<'a>,
    step: &'a Step,
    shared: Shared<'a>,
    sums: &'a mut [f32],
}

// Only code that is inlined here is compiled for the chosen instructions.
impl WithSimd for Work<'_> {
    type Output = Vec<Row>;

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> Vec<Row> {
        let Self { tile, step, shared, sums } = self;
        let inputs @ [first, second, _] =
            array::from_fn(|n| step.inputs.get(n).map_or(&[][..], |&value| &tile.values[value]));
        match step.op {
            Op::Unpack(ref bits) => tile.unpack(bits),
            Op::Forward { ref product, bias, relu } => {
                products::forward(simd, product, bias, relu, shared.parameters, [first, second])
            }
            Op::Backward(ref product) => {
                products::backward(simd, product, shared.parameters, [first, second])
            }
            Op::WeightGradient(ref product) => {
                products::weight_gradient(simd, product, [first, second], sums);
                Vec::new()
            }
            Op::Rows(formula, grid, norm) => {
                Rows { grid, norm, shared }.apply(formula, inputs, sums)
            }
            Op::Settle(..) | Op::Total(_) => Vec::new(),
        }
    }
}

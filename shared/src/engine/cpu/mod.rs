//! Takes each tile through as many steps as it can before touching the next, so that its values
//! stay in the cache. Only a batch norm makes it wait for the others.

mod formulas;
mod multiply;
mod products;
mod tile;

use std::future::ready;
use std::ops::Range;

use self::tile::{Shared, Tile};
use super::adam::{self, Update};
use super::layout::Norm;
use super::program::{Op, Program, Step};
use super::{Batch, Grid, LANES, Machine, Pending};
use crate::threads::{self, in_parallel};

/// One number for each pair of a tile, or 16 weights.
type Row = [f32; LANES];

/// Fewer are not worth a thread's own copy of the sums.
const FEWEST_TILES_PER_THREAD: usize = 8;

/// A batch whose values would take more is trained on frugally, which is about a quarter slower.
const MOST_KEPT_BYTES: usize = 500 << 20;

struct Cpu {
    most_kept_bytes: usize,
    program: Program,
    parameters: Vec<f32>,
    totals: Vec<f32>,
    history: Vec<f32>,
}

pub fn load(program: Program, parameters: Vec<f32>) -> Box<dyn Machine> {
    load_within(MOST_KEPT_BYTES, program, parameters)
}

fn load_within(most_kept_bytes: usize, program: Program, parameters: Vec<f32>) -> Box<dyn Machine> {
    Box::new(Cpu { most_kept_bytes, program, parameters, totals: Vec::new(), history: Vec::new() })
}

/// One thread's tiles, and their sums.
struct Share<'a> {
    tiles: Vec<Tile<'a>>,
    sums: Vec<f32>,
}

impl Machine for Cpu {
    fn logits(&self, batch: &Batch) -> Pending<Vec<f32>> {
        let steps = &self.program.inference;
        let shared = Shared { parameters: &self.parameters, totals: &[], pairs: batch.pairs };
        let mut logits = vec![[0.0; LANES]; batch.tiles()];
        let parts = logits.chunks_mut(FEWEST_TILES_PER_THREAD / 2);
        let mut parts = Vec::from_iter(parts.zip((0..).step_by(FEWEST_TILES_PER_THREAD / 2)));
        in_parallel(&mut parts, |(part, first)| {
            for (row, index) in part.iter_mut().zip(*first..) {
                let mut tile = Tile::new(batch, index);
                tile.run(steps, shared, &mut []);
                *row = tile.latest()[0];
            }
        });
        let mut logits = logits.into_flattened();
        logits.truncate(batch.pairs);
        Box::pin(ready(Ok(logits)))
    }

    fn learn(&mut self, batch: &Batch, update: Update) {
        let Self { most_kept_bytes, program, parameters, totals, .. } = self;
        totals.resize(parameters.len(), 0.0);
        let mut shares = share_out(batch, parameters.len());
        let waits = |step: &Step| matches!(step.op, Op::Settle(..) | Op::Total(_));
        let fits = program.kept * size_of::<f32>() <= *most_kept_bytes / batch.pairs.max(1);
        let steps = if fits { &program.training } else { &program.frugal_training };
        for phase in steps.split_inclusive(waits) {
            let shared = Shared { parameters, totals, pairs: batch.pairs };
            in_parallel(&mut shares, |Share { tiles, sums }| {
                // The tiles that came last are still in the cache.
                tiles.reverse();
                tiles.iter_mut().for_each(|tile| tile.run(phase, shared, sums));
            });
            match phase[phase.len() - 1].op {
                Op::Settle(grid, norm) => {
                    total(&shares, norm.mean..norm.variance + grid.channels, totals);
                    settle(grid, norm, batch.pairs, totals, parameters);
                }
                Op::Total(ref places) => total(&shares, places.clone(), totals),
                _ => unreachable!("a program ends with a total"),
            }
        }
        self.descend(update);
    }

    fn totals(&self, places: Range<usize>) -> Pending<Vec<f32>> {
        Box::pin(ready(Ok(self.totals[places].to_vec())))
    }

    fn parameters(&self) -> Pending<Vec<f32>> {
        Box::pin(ready(Ok(self.parameters.clone())))
    }

    fn history(&self) -> Pending<Vec<f32>> {
        Box::pin(ready(Ok(self.history.clone())))
    }

    fn set_history(&mut self, history: Vec<f32>) {
        self.history = history;
    }
}

impl Cpu {
    fn descend(&mut self, Update { share, kept, rate, square_gain }: Update) {
        let trained = self.program.trained.clone();
        self.history.resize(2 * trained.end, 0.0);
        let (means, squares) = self.history.split_at_mut(trained.end);
        let (means, squares) = (&mut means[trained.start..], &mut squares[trained.start..]);
        let values = self.parameters[trained.clone()].iter_mut().zip(&self.totals[trained]);
        for ((parameter, total), (mean, square)) in values.zip(means.iter_mut().zip(squares)) {
            let gradient = total * share;
            // A dead unit's would decay into subnormal numbers, which are very slow.
            let normal = |value: f32| if value.abs() < 1e-30 { 0.0 } else { value };
            *mean = normal(gradient + (*mean - gradient) * adam::MEAN_DECAY);
            *square = normal(gradient.powi(2) + (*square - gradient.powi(2)) * adam::SQUARE_DECAY);
            let step = *mean / ((*square * square_gain).sqrt() + adam::EPSILON);
            *parameter = *parameter * kept - rate * step;
        }
    }
}

fn share_out(batch: &Batch, places: usize) -> Vec<Share<'_>> {
    let count = threads::count().min(batch.tiles().div_ceil(FEWEST_TILES_PER_THREAD));
    let share = |first| Share {
        tiles: (first..batch.tiles()).step_by(count).map(|index| Tile::new(batch, index)).collect(),
        sums: vec![0.0; places],
    };
    (0..count).map(share).collect()
}

fn total(shares: &[Share], places: Range<usize>, totals: &mut [f32]) {
    let totals = &mut totals[places.clone()];
    totals.fill(0.0);
    for share in shares {
        totals.iter_mut().zip(&share.sums[places.clone()]).for_each(|(total, sum)| *total += sum);
    }
}

/// Turns the sums of values and of squares into a mean and a variance.
fn settle(grid: Grid, norm: Norm, pairs: usize, totals: &mut [f32], parameters: &mut [f32]) {
    let count = (pairs * grid.positions) as f32;
    for channel in 0..grid.channels {
        let (mean, variance) = (norm.mean + channel, norm.variance + channel);
        totals[mean] /= count;
        totals[variance] = (totals[variance] / count - totals[mean].powi(2)).max(0.0);
        let unbiased = totals[variance] * count / (count - 1.0).max(1.0);
        for (place, latest) in [(mean, totals[mean]), (variance, unbiased)] {
            parameters[place] += (latest - parameters[place]) * Norm::MOMENTUM;
        }
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use rand::RngExt;

    use super::*;
    use crate::ciphers::block::REGISTRY;
    use crate::engine::Network;
    use crate::neuralcpa::Model;
    use crate::{Processor, Seed};

    #[test]
    fn frugal_training_learns_exactly_the_same() {
        let load = Arc::new(|program, parameters| load_within(0, program, parameters));
        let processors = [Processor::default(), Processor { load, ..Processor::default() }];
        let (cipher, rng) = (REGISTRY[0].reduced(3).unwrap(), &mut Seed(1).stream("pairs"));
        let pair = |_| ([(); 2].map(|()| cipher.spec.random_block(rng)), rng.random());
        let pairs = Vec::from_iter((0..40).map(pair));
        for model in Model::ALL {
            let (design, batch) = (model.design(cipher.spec), model.batch(cipher, &pairs, |&p| p));
            let [usual, frugal] = processors.each_ref().map(|processor| {
                let mut network = Network::random(&design, &mut Seed(1).stream("test"), processor);
                (0..2).for_each(|_| network.learn(&batch, 0.01));
                serde_json::to_string(&pollster::block_on(network.state()).unwrap()).unwrap()
            });
            assert!(usual == frugal, "{model:?}");
        }
    }
}

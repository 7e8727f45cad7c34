//! Trains and runs the distinguishers: chains of narrow layers, over very many pairs.
//!
//! A tensor library spends most of such a network's time between its matrix products. Here a
//! [`Design`] becomes one list of a few fused operations, forward and backward, which a CPU runs
//! on 16 pairs at a time, in its cache, and a GPU runs with one kernel each.

mod adam;
mod cpu;
mod design;
#[cfg(feature = "gpu")]
mod gpu;
mod layout;
mod network;
mod program;

use std::ops::Range;
use std::pin::Pin;
use std::sync::Arc;

pub(crate) use design::{Design, Finish, Grid, Layer, Order, Reach};
pub(crate) use network::{Batch, Network, NetworkState};

use self::adam::Update;
use self::program::Program;
use crate::Result;

/// The pairs of a tile. Every value is laid out as `[tile, position, channel, lane]`.
const LANES: usize = 16;

type Pending<T> = Pin<Box<dyn Future<Output = Result<T>>>>;

/// A program and its parameters, on a device.
trait Machine {
    fn logits(&self, batch: &Batch) -> Pending<Vec<f32>>;

    /// A GPU returns before it has finished.
    fn learn(&mut self, batch: &Batch, update: Update);

    /// What the last `learn` summed over its pairs: the loss, and each parameter's gradient.
    fn totals(&self, places: Range<usize>) -> Pending<Vec<f32>>;

    fn parameters(&self) -> Pending<Vec<f32>>;

    /// AdamW's mean for each place, and then its mean square for each. Empty before any `learn`.
    fn history(&self) -> Pending<Vec<f32>>;

    fn set_history(&mut self, history: Vec<f32>);
}

/// Where distinguishers run. The default is the CPU.
#[derive(Clone)]
pub struct Processor {
    /// Channels are padded to a multiple of this.
    alignment: usize,
    load: Arc<dyn Fn(Program, Vec<f32>) -> Box<dyn Machine> + Send + Sync>,
}

impl Default for Processor {
    fn default() -> Self {
        Self { alignment: 1, load: Arc::new(cpu::load) }
    }
}

#[cfg(feature = "gpu")]
impl Processor {
    /// The device is opened when a network is first loaded.
    pub fn gpu<R: cubecl::Runtime>(device: R::Device) -> Self {
        let load = move |program, parameters| gpu::load(R::client(&device), program, parameters);
        Self { alignment: LANES, load: Arc::new(load) }
    }
}

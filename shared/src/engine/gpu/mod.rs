//! Runs each step of a program as one CubeCL kernel, and waits only when something is read.
//!
//! With tensor cores, values are stored and multiplied as half floats, and summed as full ones. A
//! sum over the batch is made in a fixed number of parts, so the same seed gives the same result.

mod crews;
mod formulas;
mod products;
mod updates;

use std::marker::PhantomData;
use std::ops::Range;

use cubecl::ir::features::MmaConfig;
use cubecl::prelude::*;
use cubecl::server::Handle;
use half::f16;

use self::crews::{Crew, Plain, TensorCores};
use super::adam::Update;
use super::program::{Op, Program, Step};
use super::{Batch, LANES, Machine, Pending};
use crate::Error;

pub fn load<R: Runtime>(
    client: ComputeClient<R>,
    program: Program,
    parameters: Vec<f32>,
) -> Box<dyn Machine> {
    let (half, side) = (f16::as_type_native_unchecked().storage_type(), LANES as u32);
    let cd_type = f32::as_type_native_unchecked().storage_type();
    let product = MmaConfig { a_type: half, b_type: half, cd_type, m: side, k: side, n: side };
    let hardware = &client.properties().hardware;
    let planes_are_crews =
        [hardware.plane_size_min, hardware.plane_size_max] == [crews::SIZE as u32; 2];
    if planes_are_crews && client.features().matmul.cmma.contains(&product) {
        Box::new(Gpu::<R, f16, TensorCores>::new(client, program, &parameters, 128))
    } else {
        Box::new(Gpu::<R, f32, Plain>::new(client, program, &parameters, 16))
    }
}

/// An array on the device.
#[derive(Clone)]
struct Buffer {
    handle: Handle,
    length: usize,
}

impl Buffer {
    fn of<R: Runtime, T: CubeElement>(client: &ComputeClient<R>, values: &[T]) -> Self {
        Self { handle: client.create_from_slice(T::as_bytes(values)), length: values.len() }
    }

    fn empty<R: Runtime, T>(client: &ComputeClient<R>, length: usize) -> Self {
        Self { handle: client.empty(length * size_of::<T>()), length }
    }

    fn arg<R: Runtime>(&self) -> ArrayArg<R> {
        #[expect(unsafe_code, reason = "the handle was made with this length")]
        unsafe {
            ArrayArg::from_raw_parts(self.handle.clone(), self.length)
        }
    }
}

/// `E` is how values are stored, and `C` how they are multiplied.
struct Gpu<R: Runtime, E, C> {
    client: ComputeClient<R>,
    program: Program,
    parameters: Buffer,
    /// The parameters as `E`.
    rounded: Buffer,
    totals: Buffer,
    /// `[part, place]`
    sums: Buffer,
    parts: usize,
    history: Option<Buffer>,
    /// Stands in for an output that a kernel does not make.
    nothing: Buffer,
    types: PhantomData<(E, C)>,
}

impl<R: Runtime, E: Float + CubeElement, C: Crew> Gpu<R, E, C> {
    fn new(client: ComputeClient<R>, program: Program, parameters: &[f32], parts: usize) -> Self {
        let rounded = Vec::from_iter(parameters.iter().map(|&parameter| E::new(parameter)));
        let nothing = Buffer::empty::<R, E>(&client, LANES);
        Self {
            parameters: Buffer::of(&client, parameters),
            rounded: Buffer::of(&client, &rounded),
            totals: Buffer::empty::<R, f32>(&client, parameters.len()),
            sums: Buffer::empty::<R, f32>(&client, LANES),
            history: None,
            types: PhantomData,
            nothing,
            parts,
            program,
            client,
        }
    }

    /// Returns the last step's value.
    fn run(&self, steps: &[Step], batch: &Batch) -> Buffer {
        let words = Buffer::of(&self.client, pulp::bytemuck::cast_slice::<_, u32>(&batch.words));
        let mut values: Vec<Option<Buffer>> = Vec::with_capacity(steps.len());
        for Step { op, inputs, spent } in steps {
            let inputs = Vec::from_iter(inputs.iter().filter_map(|&value| values[value].as_ref()));
            let made = self.launch(op, &inputs, batch, &words);
            values.push(made);
            spent.iter().for_each(|&value| values[value] = None);
        }
        values.pop().flatten().unwrap_or_else(|| self.nothing.clone())
    }

    fn launch(&self, op: &Op, inputs: &[&Buffer], batch: &Batch, words: &Buffer) -> Option<Buffer> {
        match *op {
            Op::Unpack(ref bits) => return Some(self.unpack(bits, words, batch)),
            Op::Forward { ref product, bias, relu } => {
                return Some(self.product(product, Some((bias, relu)), inputs, batch));
            }
            Op::Backward(ref product) => return Some(self.product(product, None, inputs, batch)),
            Op::Rows(formula, grid, norm) => return self.rows(formula, grid, norm, inputs, batch),
            Op::WeightGradient(ref product) => self.weight_gradient(product, inputs, batch),
            Op::Settle(grid, norm) => self.settle(grid, norm, batch),
            Op::Total(ref places) => self.total(places),
        }
        None
    }

    fn value(&self, rows: usize, batch: &Batch) -> Buffer {
        Buffer::empty::<R, E>(&self.client, batch.tiles() * rows * LANES)
    }

    fn read(&self, buffer: &Buffer, places: Range<usize>) -> Pending<Vec<f32>> {
        let bytes = |count: usize| (count * size_of::<f32>()) as u64;
        let part = buffer.handle.clone().offset_end(bytes(buffer.length - places.end));
        let client = self.client.clone();
        Box::pin(async move {
            let read = client.read_async(vec![part]).await;
            let bytes = read.map_err(|error| Error::Device(error.to_string()))?;
            Ok(f32::from_bytes(&bytes[0])[places].to_vec())
        })
    }
}

impl<R: Runtime, E: Float + CubeElement, C: Crew> Machine for Gpu<R, E, C> {
    fn logits(&self, batch: &Batch) -> Pending<Vec<f32>> {
        let logits = self.first_rows(&self.run(&self.program.inference, batch), batch);
        self.read(&logits, 0..batch.pairs)
    }

    fn learn(&mut self, batch: &Batch, update: Update) {
        // These are large, and a network that only scores has no use for them.
        let places = self.parameters.length;
        let history = self.history.take().unwrap_or_else(|| self.zeros(2 * places));
        if self.sums.length < places {
            self.sums = self.zeros(self.parts * places);
        }
        self.run(&self.program.training, batch);
        self.descend(update, &history);
        self.history = Some(history);
    }

    fn totals(&self, places: Range<usize>) -> Pending<Vec<f32>> {
        self.read(&self.totals, places)
    }

    fn parameters(&self) -> Pending<Vec<f32>> {
        self.read(&self.parameters, 0..self.parameters.length)
    }

    fn history(&self) -> Pending<Vec<f32>> {
        match &self.history {
            Some(history) => self.read(history, 0..history.length),
            None => Box::pin(std::future::ready(Ok(Vec::new()))),
        }
    }

    fn set_history(&mut self, history: Vec<f32>) {
        self.history = Some(Buffer::of(&self.client, &history));
    }
}

//! A layer's three matrix products. Sixteen rows of a tile are one block, and so are sixteen
//! lines of weights, so crews read both straight from memory.

use cubecl::prelude::*;

use super::crews::{self, BLOCK, Crew, PER_THREAD, place};
use super::{Buffer, Gpu};
use crate::engine::layout::{Bias, Product};
use crate::engine::{Batch, LANES};

const CREWS: usize = 4;
const CUBE: CubeDim = CubeDim { x: crews::SIZE as u32, y: CREWS as u32, z: 1 };
/// Enough to fill a large GPU. More would only make more parts to add up.
const MOST_GRADIENT_CUBES: usize = 4096;

/// A [`Product`] in blocks.
#[derive(CubeLaunch, CubeType)]
struct Blocks {
    positions: usize,
    groups: usize,
    inputs: usize,
    width: usize,
    taps: usize,
    origin: i32,
    position_step: usize,
    tap_step: i32,
    first_line: usize,
    per_position: usize,
}

fn blocks<R: Runtime>(product: &Product) -> BlocksLaunch<R> {
    let signed = |rows: isize| (rows / LANES as isize) as i32;
    BlocksLaunch::new(
        product.output.positions,
        product.groups(),
        product.input_rows / LANES,
        product.width / LANES,
        product.taps,
        signed(product.origin),
        product.position_step / LANES,
        signed(product.tap_step),
        product.lines * LANES,
        product.lines_per_position / LANES,
    )
}

#[cube]
impl Blocks {
    /// Where a tap starts to read. In the padding, that is not below `inputs`.
    fn input(&self, position: usize, tap: usize) -> usize {
        let start =
            (position * self.position_step) as i32 + self.origin + tap as i32 * self.tap_step;
        select(start < 0, self.inputs, start as usize)
    }
}

#[cube]
fn block<E: Float>(array: &Array<E>, start: usize) -> Slice<E> {
    array.slice(start, start + BLOCK)
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct Variant {
    is_forward: bool,
    relu: bool,
    adds: bool,
}

impl<R: Runtime, E: Float + CubeElement, C: Crew> Gpu<R, E, C> {
    /// `forward` has the bias, and whether a ReLU follows. Without it, the weights are transposed.
    pub(super) fn product(
        &self,
        product: &Product,
        forward: Option<(Bias, bool)>,
        inputs: &[&Buffer],
        batch: &Batch,
    ) -> Buffer {
        let output = self.value(product.output.rows(), batch);
        let cubes = (product.output.rows() / LANES).div_ceil(CREWS);
        let (bias, biases) = forward.map_or((0, 1), |(bias, _)| (bias.start, bias.grid.channels));
        multiply::launch::<E, C, R>(
            &self.client,
            CubeCount::Static(cubes as u32, batch.tiles() as u32, 1),
            CUBE,
            inputs[0].arg(),
            inputs[inputs.len() - 1].arg(),
            self.rounded.arg(),
            self.parameters.arg(),
            output.arg(),
            blocks(product),
            bias,
            biases,
            batch.pairs,
            Variant {
                is_forward: forward.is_some(),
                relu: forward.is_some_and(|(_, relu)| relu),
                adds: inputs.len() > 1,
            },
        );
        output
    }

    pub(super) fn weight_gradient(&self, product: &Product, inputs: &[&Buffer], batch: &Batch) {
        let sets = if product.lines_per_position == 0 { 1 } else { product.output.positions };
        let per_set = product.taps * product.groups() * product.width / LANES;
        let parts = (MOST_GRADIENT_CUBES / (sets * per_set)).clamp(1, self.parts);
        sum_outer_products::launch::<E, C, R>(
            &self.client,
            CubeCount::Static(per_set as u32, sets as u32, parts as u32),
            CUBE,
            inputs[0].arg(),
            inputs[1].arg(),
            self.sums.arg(),
            blocks(product),
            batch.tiles(),
            self.parameters.length,
        );
    }
}

/// Each crew makes one block of one tile.
#[cube(launch)]
fn multiply<E: Float, C: Crew>(
    input: &Array<E>,
    addend: &Array<E>,
    weights: &Array<E>,
    parameters: &Array<f32>,
    output: &mut Array<E>,
    blocks: &Blocks,
    bias: usize,
    biases: usize,
    pairs: usize,
    #[comptime] variant: Variant,
) {
    let (tile, crew) = (CUBE_POS_Y as usize, UNIT_POS_Y as usize);
    let (own, count) = (CUBE_POS_X as usize * CREWS + crew, blocks.positions * blocks.groups);
    let (position, group) = (own / blocks.groups, own % blocks.groups);
    let mut sums = C::zeros();
    for tap in 0..blocks.taps {
        let first = blocks.input(position, tap);
        if own < count && first < blocks.inputs {
            for inner in 0..blocks.width {
                let weight = if comptime!(variant.is_forward) {
                    (tap * blocks.groups + group) * blocks.width + inner
                } else {
                    (tap * blocks.width + inner) * blocks.groups + group
                };
                let weight = blocks.first_line + (position * blocks.per_position + weight) * BLOCK;
                let rows = block::<E>(input, (tile * blocks.inputs + first + inner) * BLOCK);
                let turned = comptime!([variant.is_forward, false]);
                C::add::<E>(&mut sums, &block::<E>(weights, weight), &rows, turned);
            }
        }
    }
    let mut made = SharedMemory::<f32>::new_aligned(CREWS * BLOCK, 32usize);
    C::store(&sums, &mut made.slice_mut(crew * BLOCK, (crew + 1) * BLOCK));
    sync_cube();

    if own < count {
        let (start, bias) = ((tile * count + own) * BLOCK, bias + own * LANES % biases);
        let has_pair = tile * LANES + UNIT_POS_X as usize % LANES < pairs;
        #[unroll]
        for index in 0..PER_THREAD {
            let mut value = made[crew * BLOCK + place(index)];
            if comptime!(variant.is_forward) {
                value += parameters[bias + place(index) / LANES];
            }
            if comptime!(variant.relu) {
                value = select(value < 0.0, 0.0, value);
            }
            if comptime!(variant.adds) {
                value += f32::cast_from(addend[start + place(index)]);
            }
            output[start + place(index)] = E::cast_from(select(has_pair, value, 0.0));
        }
    }
}

/// Each cube makes one part of the gradient of one block of weights.
#[cube(launch)]
fn sum_outer_products<E: Float, C: Crew>(
    input: &Array<E>,
    gradient: &Array<E>,
    parts: &mut Array<f32>,
    blocks: &Blocks,
    tiles: usize,
    places: usize,
) {
    let (own, set, part) = (CUBE_POS_X as usize, CUBE_POS_Y as usize, CUBE_POS_Z as usize);
    let (inner, outer) = (own % blocks.width, own / blocks.width);
    let (group, tap) = (outer % blocks.groups, outer / blocks.groups);
    let (crew, sharing) = (UNIT_POS_Y as usize, blocks.positions / CUBE_COUNT_Y as usize);
    let mut sums = C::zeros();
    for item in range_stepped(part * CREWS + crew, tiles * sharing, CUBE_COUNT_Z as usize * CREWS) {
        let (tile, position) = (item / sharing, set + item % sharing);
        let first = blocks.input(position, tap);
        if first < blocks.inputs {
            let rows = block::<E>(input, (tile * blocks.inputs + first + inner) * BLOCK);
            let output = (tile * blocks.positions + position) * blocks.groups + group;
            let turned = comptime!([false, true]);
            C::add::<E>(&mut sums, &rows, &block::<E>(gradient, output * BLOCK), turned);
        }
    }
    let mut made = SharedMemory::<f32>::new_aligned(CREWS * BLOCK, 32usize);
    C::store(&sums, &mut made.slice_mut(crew * BLOCK, (crew + 1) * BLOCK));
    sync_cube();

    let start = part * places + blocks.first_line + (set * blocks.per_position + own) * BLOCK;
    for index in range_stepped(crew, PER_THREAD, CREWS) {
        let mut sum = 0.0f32;
        #[unroll]
        for crew in 0..CREWS {
            sum += made[crew * BLOCK + place(index)];
        }
        parts[start + place(index)] = sum;
    }
}

//! A crew of 32 threads sums products of 16 by 16 blocks, with tensor cores or without.

use cubecl::cmma::{self, Matrix, MatrixIdent, MatrixLayout};
use cubecl::prelude::*;

use crate::engine::LANES;

pub const SIZE: usize = 32;
/// The numbers in a block.
pub const BLOCK: usize = LANES * LANES;
pub const PER_THREAD: usize = BLOCK / SIZE;

#[cube]
pub trait Crew: Send + Sync + 'static {
    type Sums: CubeType;

    fn zeros() -> Self::Sums;

    /// Adds `left` times `right`, each of them transposed if `turned` says so.
    fn add<E: Float>(
        sums: &mut Self::Sums,
        left: &Slice<E>,
        right: &Slice<E>,
        #[comptime] turned: [bool; 2],
    );

    fn store(sums: &Self::Sums, block: &mut SliceMut<f32>);
}

pub struct TensorCores;

#[cube]
impl Crew for TensorCores {
    type Sums = Matrix<f32>;

    fn zeros() -> Matrix<f32> {
        let (ident, layout) = comptime!((MatrixIdent::Accumulator, MatrixLayout::Undefined));
        Matrix::<f32>::from_value(ident, LANES, LANES, LANES, layout, 0.0)
    }

    fn add<E: Float>(
        sums: &mut Matrix<f32>,
        left: &Slice<E>,
        right: &Slice<E>,
        #[comptime] turned: [bool; 2],
    ) {
        let left = fragment::<E>(left, MatrixIdent::A, comptime!(turned[0]));
        let right = fragment::<E>(right, MatrixIdent::B, comptime!(turned[1]));
        cmma::execute::<E, E, f32, f32>(&left, &right, sums, sums);
    }

    fn store(sums: &Matrix<f32>, block: &mut SliceMut<f32>) {
        cmma::store(block, sums, LANES as u32, MatrixLayout::RowMajor);
    }
}

#[cube]
fn fragment<E: Float>(
    block: &Slice<E>,
    #[comptime] ident: MatrixIdent,
    #[comptime] turned: bool,
) -> Matrix<E> {
    let layout = comptime!(if turned { MatrixLayout::ColMajor } else { MatrixLayout::RowMajor });
    Matrix::<E>::from_slice(ident, LANES, LANES, LANES, layout, block, LANES as u32)
}

pub struct Plain;

#[cube]
impl Crew for Plain {
    type Sums = Array<f32>;

    fn zeros() -> Array<f32> {
        let mut sums = Array::<f32>::new(PER_THREAD);
        #[unroll]
        for index in 0..PER_THREAD {
            sums[index] = 0.0;
        }
        sums
    }

    fn add<E: Float>(
        sums: &mut Array<f32>,
        left: &Slice<E>,
        right: &Slice<E>,
        #[comptime] turned: [bool; 2],
    ) {
        let column = UNIT_POS_X as usize % LANES;
        for inner in 0..LANES {
            let factor = entry::<E>(right, inner, column, comptime!(turned[1]));
            #[unroll]
            for index in 0..PER_THREAD {
                let row = place(index) / LANES;
                sums[index] += entry::<E>(left, row, inner, comptime!(turned[0])) * factor;
            }
        }
    }

    fn store(sums: &Array<f32>, block: &mut SliceMut<f32>) {
        #[unroll]
        for index in 0..PER_THREAD {
            block[place(index)] = sums[index];
        }
    }
}

#[cube]
fn entry<E: Float>(block: &Slice<E>, row: usize, column: usize, #[comptime] turned: bool) -> f32 {
    f32::cast_from(block[if turned { column * LANES + row } else { row * LANES + column }])
}

/// Where in a block this thread's numbers lie.
#[cube]
pub fn place(index: usize) -> usize {
    index * SIZE + UNIT_POS_X as usize
}

//! What SIMON and SPECK share: a block of two words, and one key word a round.

use num_traits::{AsPrimitive, PrimInt, WrappingAdd, WrappingSub};

use super::Block;
use super::notation::block_from_bytes;

pub trait Word: PrimInt + WrappingAdd + WrappingSub + AsPrimitive<u64> {
    const BITS: usize = 8 * size_of::<Self>();

    /// The low bits of `block`.
    fn truncate(block: Block) -> Self;
}

impl<W> Word for W
where
    W: PrimInt + WrappingAdd + WrappingSub + AsPrimitive<u64>,
    Block: AsPrimitive<W>,
{
    fn truncate(block: Block) -> Self {
        block.as_()
    }
}

pub fn split<W: Word>(block: Block) -> (W, W) {
    (W::truncate(block >> W::BITS), W::truncate(block))
}

fn join<W: Word>((x, y): (W, W)) -> Block {
    Block::from(x.as_()) << W::BITS | Block::from(y.as_())
}

/// A key's words, last first: the papers print the first round's key at the right.
pub fn key_words<W: Word>(key: &[u8]) -> Vec<W> {
    key.rchunks(W::BITS / 8).map(|bytes| W::truncate(block_from_bytes(bytes))).collect()
}

/// Takes many blocks through each round together, which the compiler turns into SIMD.
pub fn run_rounds<'k, W: Word>(
    blocks: &mut [Block],
    keys: impl Iterator<Item = &'k W> + Clone,
    round: impl Fn((W, W), W) -> (W, W),
) {
    const LANES: usize = 64;
    for blocks in blocks.chunks_mut(LANES) {
        let (mut xs, mut ys) = ([W::zero(); LANES], [W::zero(); LANES]);
        for (lane, &block) in blocks.iter().enumerate() {
            (xs[lane], ys[lane]) = split(block);
        }
        for &key in keys.clone() {
            for (x, y) in xs.iter_mut().zip(&mut ys) {
                (*x, *y) = round((*x, *y), key);
            }
        }
        for (lane, block) in blocks.iter_mut().enumerate() {
            *block = join((xs[lane], ys[lane]));
        }
    }
}

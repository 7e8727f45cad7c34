//! A block as an array of machine words, and rounds run on many blocks at once.

use std::array::from_fn;

use num_traits::{AsPrimitive, PrimInt, WrappingAdd, WrappingSub};
use pulp::Arch;

use super::notation::block_from_bytes;
use super::{Block, Key};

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

/// The words of a block, from the left of its hex string.
pub fn split<W: Word, const N: usize>(block: Block) -> [W; N] {
    from_fn(|i| W::truncate(block >> (W::BITS * (N - 1 - i))))
}

pub fn join<W: Word, const N: usize>(words: [W; N]) -> Block {
    words.iter().fold(0, |block, word| block << W::BITS | Block::from(word.as_()))
}

pub fn xor<W: Word, const N: usize>(a: [W; N], b: [W; N]) -> [W; N] {
    from_fn(|i| a[i] ^ b[i])
}

/// Reverses the bytes within each 32-bit word, for ciphers that are specified little-endian.
pub fn swap_endianness(block: Block) -> Block {
    join(split::<u32, 4>(block).map(u32::swap_bytes))
}

/// A key's big-endian words, from the left of its hex string.
pub fn key_words<W: Word>(key: &[u8]) -> impl DoubleEndedIterator<Item = W> {
    key.chunks(W::BITS / 8).map(|bytes| W::truncate(block_from_bytes(bytes)))
}

/// The inverse of [`key_words`].
pub fn key_from_words<W: Word>(words: impl Iterator<Item = W>) -> Key {
    Key(words.flat_map(|word| word.as_().to_be_bytes().into_iter().skip(8 - W::BITS / 8)).collect())
}

pub fn map_blocks(blocks: &mut [Block], step: impl Fn(Block) -> Block) {
    Arch::new().dispatch(
        #[inline(always)]
        || blocks.iter_mut().for_each(|block| *block = step(*block)),
    );
}

/// Takes many blocks through each round together, which the compiler turns into SIMD.
pub fn run_rounds<'k, W: Word, K: Copy + 'k, const N: usize>(
    blocks: &mut [Block],
    keys: impl Iterator<Item = &'k K> + Clone,
    round: impl Fn([W; N], K) -> [W; N],
) {
    Arch::new().dispatch(
        #[inline(always)]
        || run_in_lanes(blocks, keys, round),
    );
}

// Only code that is inlined into a dispatch is compiled for this machine's widest instructions.
#[inline(always)]
fn run_in_lanes<'k, W: Word, K: Copy + 'k, const N: usize>(
    blocks: &mut [Block],
    keys: impl Iterator<Item = &'k K> + Clone,
    round: impl Fn([W; N], K) -> [W; N],
) {
    const LANES: usize = 64;
    let load = |lanes: &[[W; LANES]; N], lane: usize| from_fn(|i| lanes[i][lane]);
    let store = |lanes: &mut [[W; LANES]; N], lane: usize, words: [W; N]| {
        (0..N).for_each(|i| lanes[i][lane] = words[i]);
    };
    for blocks in blocks.chunks_mut(LANES) {
        let mut lanes = [[W::zero(); LANES]; N];
        for (lane, &block) in blocks.iter().enumerate() {
            store(&mut lanes, lane, split(block));
        }
        for &key in keys.clone() {
            for lane in 0..LANES {
                let words = round(load(&lanes, lane), key);
                store(&mut lanes, lane, words);
            }
        }
        for (lane, block) in blocks.iter_mut().enumerate() {
            *block = join(load(&lanes, lane));
        }
    }
}

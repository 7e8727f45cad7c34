//! A block as an array of machine words, and rounds run on many blocks at once.

use std::array::from_fn;
use std::convert::identity;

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
#[inline(always)]
pub fn split<W: Word, const N: usize>(block: Block) -> [W; N] {
    from_fn(|i| W::truncate(block >> (W::BITS * (N - 1 - i))))
}

#[inline(always)]
pub fn join<W: Word, const N: usize>(words: [W; N]) -> Block {
    words.iter().fold(0, |block, word| block << W::BITS | Block::from(word.as_()))
}

#[inline(always)]
pub fn xor<W: Word, const N: usize>(a: [W; N], b: [W; N]) -> [W; N] {
    from_fn(|i| a[i] ^ b[i])
}

/// Reverses the bytes within each 32-bit word, for ciphers that are specified little-endian.
#[inline(always)]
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
    with_simd(
        blocks,
        #[inline(always)]
        |blocks| {
            for block in blocks {
                *block = step(*block);
            }
        },
    );
}

/// Only code that is inlined here is compiled for this machine's widest instructions. The closure
/// consumes `work`, since one that could be called again would be reached through a shim.
fn with_simd(blocks: &mut [Block], work: impl FnOnce(&mut [Block])) {
    Arch::new().dispatch(
        #[inline(always)]
        || work(blocks),
    );
}

/// Takes many blocks through each round together, which the compiler turns into SIMD.
pub fn run_rounds<'k, W: Word, K: Copy + 'k, const N: usize>(
    blocks: &mut [Block],
    keys: impl Iterator<Item = &'k K> + Clone,
    round: impl Fn([W; N], K) -> [W; N],
) {
    run_between(blocks, identity, keys, round, identity);
}

/// The same, with a step before the first round and one after the last.
pub fn run_between<'k, W: Word, K: Copy + 'k, const N: usize>(
    blocks: &mut [Block],
    enter: impl Fn([W; N]) -> [W; N],
    keys: impl Iterator<Item = &'k K> + Clone,
    round: impl Fn([W; N], K) -> [W; N],
    leave: impl Fn([W; N]) -> [W; N],
) {
    with_simd(
        blocks,
        #[inline(always)]
        |blocks| {
            for blocks in blocks.chunks_mut(LANES) {
                let mut lanes = Lanes([[W::zero(); LANES]; N]);
                for (lane, &block) in blocks.iter().enumerate() {
                    lanes.set(lane, split(block));
                }
                lanes.apply(&enter);
                for &key in keys.clone() {
                    lanes.apply(
                        #[inline(always)]
                        |words| round(words, key),
                    );
                }
                lanes.apply(&leave);
                for (lane, block) in blocks.iter_mut().enumerate() {
                    *block = join(lanes.get(lane));
                }
            }
        },
    );
}

const LANES: usize = 64;

/// `[word, block]`
struct Lanes<W, const N: usize>([[W; LANES]; N]);

impl<W: Word, const N: usize> Lanes<W, N> {
    #[inline(always)]
    fn get(&self, lane: usize) -> [W; N] {
        from_fn(|i| self.0[i][lane])
    }

    #[inline(always)]
    fn set(&mut self, lane: usize, words: [W; N]) {
        (0..N).for_each(|i| self.0[i][lane] = words[i]);
    }

    #[inline(always)]
    fn apply(&mut self, step: impl Fn([W; N]) -> [W; N]) {
        for lane in 0..LANES {
            self.set(lane, step(self.get(lane)));
        }
    }
}

//! A block as an array of machine words, and rounds run on many blocks at once.

use std::array::from_fn;
use std::convert::identity;

use num_traits::{AsPrimitive, PrimInt, WrappingAdd, WrappingSub};
use pulp::bytemuck::{Pod, cast_slice_mut};

use super::notation::block_from_bytes;
use super::{Block, Key};
use crate::simd::with_simd;

pub trait Word: Pod + PrimInt + WrappingAdd + WrappingSub + AsPrimitive<u64> {
    const BITS: usize = 8 * size_of::<Self>();

    /// The low bits of `block`.
    fn truncate(block: Block) -> Self;
}

impl<W> Word for W
where
    W: Pod + PrimInt + WrappingAdd + WrappingSub + AsPrimitive<u64>,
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
        #[inline(always)]
        || {
            for block in blocks {
                *block = step(*block);
            }
        },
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

/// The same, with a step from a block's words to the state, and one back after the last round.
pub fn run_between<'k, W: Word, K: Copy + 'k, const N: usize, const STATE: usize>(
    blocks: &mut [Block],
    enter: impl Fn([W; N]) -> [W; STATE],
    keys: impl Iterator<Item = &'k K> + Clone,
    round: impl Fn([W; STATE], K) -> [W; STATE],
    leave: impl Fn([W; STATE]) -> [W; N],
) {
    with_simd(
        #[inline(always)]
        || {
            let (mut lanes, mut spare) = (Lanes([[W::zero(); LANES]; STATE]), [Block::MIN; LANES]);
            let (whole, rest) = blocks.as_chunks_mut::<LANES>();
            spare[..rest.len()].copy_from_slice(rest);
            for blocks in whole.iter_mut().chain((!rest.is_empty()).then_some(&mut spare)) {
                // SIMD makes poor work of 128-bit numbers, so words are taken from where they lie.
                let words: &mut [W] = cast_slice_mut(blocks);
                for lane in 0..LANES {
                    lanes.set(lane, enter(from_fn(|i| words[place::<W>(lane, N - 1 - i)])));
                }
                for &key in keys.clone() {
                    for lane in 0..LANES {
                        lanes.set(lane, round(lanes.get(lane), key));
                    }
                }
                if N * W::BITS < 128 {
                    words.fill(W::zero());
                }
                for lane in 0..LANES {
                    for (i, word) in leave(lanes.get(lane)).into_iter().enumerate() {
                        words[place::<W>(lane, N - 1 - i)] = word;
                    }
                }
            }
            rest.copy_from_slice(&spare[..rest.len()]);
        },
    );
}

const LANES: usize = 64;

/// Where in memory a block's word lies, counting its words from the lowest.
#[inline(always)]
fn place<W>(block: usize, word: usize) -> usize {
    let words = size_of::<Block>() / size_of::<W>();
    block * words + if cfg!(target_endian = "little") { word } else { words - 1 - word }
}

/// `[word, block]`
struct Lanes<W, const N: usize>([[W; LANES]; N]);

impl<W: Word, const N: usize> Lanes<W, N> {
    #[inline(always)]
    fn get(&self, lane: usize) -> [W; N] {
        from_fn(|i| self.0[i][lane])
    }

    #[inline(always)]
    fn set(&mut self, lane: usize, words: [W; N]) {
        for (line, word) in self.0.iter_mut().zip(words) {
            line[lane] = word;
        }
    }
}

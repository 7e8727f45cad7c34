//! Random-looking plaintexts that never repeat, so that training and testing cannot overlap.
//!
//! A counter goes through a fixed bijection. Training counts in one half of its range and testing
//! in the other, which keeps them apart even in different processes, with nothing to remember.

use num_traits::{AsPrimitive, WrappingMul};
use rand::RngExt;

use super::Target;
use crate::Rng;
use crate::ciphers::block::{Block, Word};
use crate::simd::with_simd;

#[derive(Clone, Copy)]
pub enum Purpose {
    Training = 0,
    Testing = 1,
}

#[derive(Clone, Copy)]
pub struct Plaintexts {
    difference: Block,
    /// Of a block, less one: a block and its partner count as one.
    bits: u32,
    purpose: Purpose,
    counter: u64,
}

impl Plaintexts {
    pub fn new(target: Target, purpose: Purpose, rng: &mut Rng) -> Self {
        let bits = target.cipher.spec.block_bits as u32 - 1;
        Self { difference: target.difference, bits, purpose, counter: rng.random() }
    }

    /// A plaintext such that neither it nor its partner has come up before.
    pub fn draw(&mut self, rng: &mut Rng) -> Block {
        self.counter = self.counter.wrapping_add(1);
        Bijection::<u64, Block>::new(self).block(self.counter, rng.random())
    }

    /// Two draws each, with the first one's partner for the second where they are to be related.
    pub fn pairs(&mut self, related: &[bool], rng: &mut Rng) -> Vec<[Block; 2]> {
        // A copy stays in registers.
        let mut own = rng.clone();
        let chances = Vec::from_iter(related.iter().map(|_| [own.random(), own.random()]));
        let pairs = match self.bits {
            ..32 => Bijection::<u32, u32>::new(self).pairs(self.counter, &chances, related),
            32..64 => Bijection::<u64, u64>::new(self).pairs(self.counter, &chances, related),
            64.. => Bijection::<u64, Block>::new(self).pairs(self.counter, &chances, related),
        };
        (self.counter, *rng) = (self.counter.wrapping_add(2 * related.len() as u64), own);
        pairs
    }
}

/// From a counter, of type `C`, to a block, of type `B`. The narrower they are, the more of them
/// SIMD takes at once.
struct Bijection<C, B> {
    purpose: C,
    /// The counter's bits that count.
    mask: C,
    fold: usize,
    /// The block's bits that are left to chance, since its low 64 tell plaintexts apart.
    free_bits: u32,
    difference: B,
}

impl<C: Word + WrappingMul, B: Word + From<C> + Into<Block>> Bijection<C, B>
where
    u64: AsPrimitive<C> + AsPrimitive<B>,
{
    fn new(source: &Plaintexts) -> Self {
        let bits = source.bits.min(u64::BITS);
        Self {
            purpose: (source.purpose as u64).as_(),
            mask: C::truncate((1 << bits) - 1),
            fold: bits.div_ceil(2) as usize,
            free_bits: source.bits - bits,
            difference: B::truncate(source.difference),
        }
    }

    fn pairs(self, counter: u64, chances: &[[u64; 2]], related: &[bool]) -> Vec<[Block; 2]> {
        let mut pairs = vec![[B::zero(); 2]; related.len()];
        with_simd(
            #[inline(always)]
            || {
                let mut counter: C = counter.as_();
                for ((pair, chances), &related) in pairs.iter_mut().zip(chances).zip(related) {
                    // A spare plaintext costs less than a branch on a coin.
                    for (block, &chance) in pair.iter_mut().zip(chances) {
                        counter = counter.wrapping_add(&C::one());
                        *block = self.block(counter, chance);
                    }
                    pair[1] = pair[1]
                        ^ Self::only_if(related.into(), pair[0] ^ pair[1] ^ self.difference);
                }
            },
        );
        pairs.into_iter().map(|pair| pair.map(B::into)).collect()
    }

    #[inline(always)]
    fn block(&self, counter: C, chance: u64) -> B {
        let mut index: B = self.scramble(counter << 1 | self.purpose).into();
        if B::BITS > 64 {
            index = index | B::truncate(Block::from(chance >> 1 >> (63 - self.free_bits)) << 64);
        }
        // Partners differ in their difference's lowest bit. Adding the bits from there up to
        // themselves leaves that one clear, so each index names a couple of its own.
        let upward = self.difference | B::zero().wrapping_sub(&self.difference);
        (index + (index & upward)) ^ Self::only_if(chance & 1, self.difference)
    }

    /// Multiplying by an odd number and folding the high half down are each invertible.
    #[inline(always)]
    fn scramble(&self, mut index: C) -> C {
        const ODD: u64 = 0x4385_df64_9fcc_f645;
        for _ in 0..4 {
            let product = index.wrapping_mul(&ODD.as_()) & self.mask;
            index = product ^ product >> self.fold;
        }
        index
    }

    #[inline(always)]
    fn only_if(bit: u64, value: B) -> B {
        value & B::zero().wrapping_sub(&bit.as_())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Seed;

    #[test]
    fn training_and_testing_share_out_every_block_exactly_once() {
        let mut rng = Seed(1).stream("test");
        for difference in [0x001, 0x0c0, 0x800, 0xfff] {
            let mut blocks = Vec::new();
            for purpose in [Purpose::Training, Purpose::Testing] {
                let mut source =
                    Plaintexts { difference, bits: 11, purpose, counter: rng.random() };
                for _ in 0..1024 {
                    let block = source.draw(&mut rng);
                    blocks.extend([block, block ^ difference]);
                }
            }
            blocks.sort();
            assert_eq!(blocks, Vec::from_iter(0..4096));
        }
    }

    #[test]
    fn pairs_of_any_width_are_made_of_single_draws() {
        for bits in [7, 31, 32, 63, 64, 65, 127] {
            let (difference, purpose) = (1 << bits | 0x10, Purpose::Testing);
            let mut sources = [Plaintexts { difference, bits, purpose, counter: u64::MAX - 9 }; 2];
            let [mut rng, mut twin] = [(); 2].map(|()| Seed(1).stream("test"));
            for count in [37, 0, 70] {
                let related = Vec::from_iter((0..count).map(|index| index % 3 == 0));
                let pairs = related.iter().map(|&related| {
                    let [first, other] = [(); 2].map(|()| sources[0].draw(&mut rng));
                    [first, if related { first ^ difference } else { other }]
                });
                assert_eq!(Vec::from_iter(pairs), sources[1].pairs(&related, &mut twin));
            }
        }
    }
}

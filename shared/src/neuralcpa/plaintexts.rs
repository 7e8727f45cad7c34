//! Random-looking plaintexts that never repeat, so that training and testing cannot overlap.
//!
//! A counter goes through a fixed bijection. Training counts in one half of its range and testing
//! in the other, which keeps them apart even in different processes, with nothing to remember.

use std::hint::select_unpredictable;

use rand::RngExt;

use super::Target;
use crate::Rng;
use crate::ciphers::block::Block;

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
    #[inline(always)]
    pub fn draw(&mut self, rng: &mut Rng) -> Block {
        self.counter = self.counter.wrapping_add(1);
        let (unique, chance) =
            (self.scramble(self.counter << 1 | self.purpose as u64), rng.random::<u64>());
        // The low 64 bits tell plaintexts apart, so any above them are left to chance.
        let high =
            if self.bits > u64::BITS { chance >> 1 >> (Block::BITS - 1 - self.bits) } else { 0 };
        let index = Block::from(high) << 64 | Block::from(unique);

        // Partners differ in their difference's lowest bit. Adding the bits from there up to
        // themselves leaves that one clear, so each index names a couple of its own.
        let block = index + (index & (self.difference | self.difference.wrapping_neg()));
        block ^ select_unpredictable(chance & 1 == 0, 0, self.difference)
    }

    /// Multiplying by an odd number and folding the high half down are each invertible.
    #[inline]
    fn scramble(&self, index: u64) -> u64 {
        const ODD: u64 = 0x4385_df64_9fcc_f645;
        let bits = self.bits.min(u64::BITS);
        (0..4).fold(index, |index, _| {
            let product = index.wrapping_mul(ODD) & u64::MAX >> (u64::BITS - bits);
            product ^ product >> bits.div_ceil(2)
        })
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
}

//! The plaintexts that share certain bits.
//!
//! Under one key, whether a difference passes the first rounds unharmed depends on a few bits of the
//! plaintext. A player chooses the messages, and so may hold those bits at values that let it pass.

use rand::RngExt;

use crate::ciphers::block::{Block, Spec};
use crate::ciphers::oracle::Oracle;
use crate::{Result, Rng};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Region {
    /// The values of the bits that are not free.
    pub held: Block,
    pub free: Block,
}

impl Region {
    pub fn everywhere(spec: &Spec) -> Self {
        Self { held: 0, free: Block::MAX >> (Block::BITS as usize - spec.block_bits) }
    }

    pub fn draw(self, rng: &mut Rng) -> Block {
        self.held | rng.random::<Block>() & self.free
    }

    /// Moves a block so that it or its partner lies here, and so that partners stay partners.
    pub fn place(self, block: Block, difference: Block) -> Block {
        let shift = if block >> difference.trailing_zeros() & 1 == 1 { difference } else { 0 };
        (self.held | (block ^ shift) & self.free) ^ shift
    }

    /// `count` ciphertext pairs for each difference. They share their first halves, whose
    /// plaintexts lie here, which halves the queries.
    pub fn related(
        self,
        oracle: &mut dyn Oracle,
        differences: &[Block],
        count: usize,
        rng: &mut Rng,
    ) -> Result<Vec<Vec<[Block; 2]>>> {
        let firsts = Vec::from_iter((0..count).map(|_| self.draw(rng)));
        let shifted = |difference: Block| firsts.iter().map(move |first| first ^ difference);
        let plaintexts = Vec::from_iter([0].iter().chain(differences).copied().flat_map(shifted));
        let ciphertexts = oracle.query(&plaintexts)?;
        let (firsts, seconds) = ciphertexts.split_at(count);
        let pair_up =
            |seconds: &[Block]| firsts.iter().zip(seconds).map(|(&a, &b)| [a, b]).collect();
        Ok(seconds.chunks(count).map(pair_up).collect())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn placed_partners_stay_partners_and_one_of_them_lies_inside() {
        let region = Region { held: 0b1010_0000, free: 0b0000_1111 };
        for (block, difference) in (0..256).flat_map(|block| [(block, 0x21), (block, 0x40)]) {
            let pair = [block, block ^ difference].map(|block| region.place(block, difference));
            assert_eq!(pair[0] ^ pair[1], difference);
            assert!(pair.iter().any(|block| block & !region.free == region.held));
        }
    }
}

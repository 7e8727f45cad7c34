//! One difference tells of only some bits of a long word's key. SIMON works alike on rotated words,
//! and SPECK nearly so. Plaintexts that are turned, and whose ciphertexts are turned back, show the
//! same network the other bits.

use crate::ciphers::block::Block;

#[derive(Clone, Copy)]
pub struct Sample {
    pub pair: [Block; 2],
    /// By how many bits each word is rotated to the left.
    pub turn: usize,
}

impl Sample {
    pub fn turned(self, word_bits: usize) -> [Block; 2] {
        if self.turn == 0 {
            return self.pair;
        }
        let turn = |word| rotate(word, self.turn, word_bits);
        self.pair.map(|block| turn(block >> word_bits) << word_bits | turn(block))
    }

    pub fn turned_back(self, word_bits: usize) -> [Block; 2] {
        Self { turn: (word_bits - self.turn) % word_bits, ..self }.turned(word_bits)
    }
}

impl From<[Block; 2]> for Sample {
    fn from(pair: [Block; 2]) -> Self {
        Self { pair, turn: 0 }
    }
}

/// The low `bits` of `word`, rotated to the left.
pub fn rotate(word: u128, by: usize, bits: usize) -> u128 {
    let mask = (1 << bits) - 1;
    ((word & mask) << by | (word & mask) >> (bits - by)) & mask
}

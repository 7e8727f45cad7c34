//! PRESENT-80 (Bogdanov et al., CHES 2007). Block and key are big-endian numbers.
//!
//! At any round count the last permutation is kept, and the next round key is added after it.

use super::notation::block_from_bytes;
use super::word::{map_blocks, run_rounds};
use super::{Block, BlockCipher, Features, LastRound, Spec};

pub static PRESENT: Spec = Spec {
    id: "present",
    name: "PRESENT-80",
    block_bits: 64,
    key_bits: 80,
    full_rounds: 31,
    difference: 0x0000_d000_0000_0000,
    gohr_channels: 32,
    features: Features { words: 40, positions: 4, window: 1, extract: features },
    last_round: Some(LastRound {
        key_bits: 64,
        patterns: &[1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15],
        stride: 4,
        starts: 3,
        partial: None,
        ladder: None,
        // The key is taken from before the permutation, where each nibble meets one S-box.
        undo: |block, key, _| unround([block as u64], permute(key as u64))[0].into(),
    }),
    keystream: None,
    keyed: |key, rounds| Box::new(Present::new(key, rounds)),
};

const SBOX: [u8; 16] = [12, 5, 6, 11, 9, 0, 10, 13, 3, 14, 15, 8, 4, 7, 1, 2];
const INVERSE_SBOX: [u8; 16] = [5, 14, 15, 8, 12, 1, 2, 13, 11, 4, 6, 3, 0, 7, 9, 10];

/// The permutation, which takes bit i to 16i mod 63, as four exchanges: a mask and a distance.
const EXCHANGES: [(u64, u32); 4] = [
    (0x0a0a_0a0a_0a0a_0a0a, 3),
    (0x00cc_00cc_00cc_00cc, 6),
    (0x0000_f0f0_0000_f0f0, 12),
    (0x0000_0000_ff00_ff00, 24),
];

struct Present {
    first_key: u64,
    /// The key that follows each round.
    keys: Vec<u64>,
}

impl Present {
    fn new(key: &[u8], rounds: usize) -> Self {
        let mut register = block_from_bytes(key);
        let first_key = (register >> 16) as u64;
        let next = |counter: usize| {
            let turned = (register << 61 | register >> 19) & ((1 << 80) - 1);
            let top = Block::from(SBOX[(turned >> 76) as usize]);
            register = (top << 76 | turned & ((1 << 76) - 1)) ^ (counter as Block) << 15;
            (register >> 16) as u64
        };
        Self { first_key, keys: (1..=rounds).map(next).collect() }
    }
}

/// An S-box as a polynomial: for each set of input bits, the output bits that their product flips.
const fn polynomial(mut terms: [u8; 16]) -> [u8; 16] {
    let mut i = 0;
    while i < 64 {
        let (bit, set) = (1 << (i / 16), i % 16);
        if set & bit != 0 {
            terms[set] ^= terms[set ^ bit];
        }
        i += 1;
    }
    terms
}

/// All 16 nibbles at once, with no lookups to keep SIMD from doing many states.
#[inline(always)]
fn substitute(state: u64, polynomial: [u8; 16]) -> u64 {
    let mut products = [0x1111_1111_1111_1111; 16];
    for set in 1..16_usize {
        products[set] = products[set & (set - 1)] & state >> set.trailing_zeros();
    }
    let output = |bit: usize| {
        let term = |set: usize| products[set] * u64::from(polynomial[set] >> bit & 1);
        (0..16).fold(0, |sum, set| sum ^ term(set)) << bit
    };
    output(0) | output(1) | output(2) | output(3)
}

fn exchange(state: u64, &(mask, distance): &(u64, u32)) -> u64 {
    let differing = (state >> distance ^ state) & mask;
    state ^ differing ^ differing << distance
}

fn permute(state: u64) -> u64 {
    EXCHANGES.iter().fold(state, exchange)
}

fn unpermute(state: u64) -> u64 {
    EXCHANGES.iter().rev().fold(state, exchange)
}

#[inline(always)]
fn round([state]: [u64; 1], key: u64) -> [u64; 1] {
    [permute(substitute(state, const { polynomial(SBOX) })) ^ key]
}

#[inline(always)]
fn unround([state]: [u64; 1], key: u64) -> [u64; 1] {
    [substitute(unpermute(state ^ key), const { polynomial(INVERSE_SBOX) })]
}

/// For each input bit of the S-box, the set of output differences that flipping it alone can cause.
const ONE_BIT_EFFECTS: [u16; 4] = {
    let (mut sets, mut i) = ([0; 4], 0);
    while i < 64 {
        let (bit, x) = (i / 16, i % 16);
        sets[bit] |= 1 << (SBOX[x] ^ SBOX[x ^ 1 << bit]);
        i += 1;
    }
    sets
};

/// For each of the last S-boxes: the difference that left it, whether there was one, and which
/// single input bits could have caused it. S-boxes i, i + 4, i + 8 and i + 12 share a position,
/// because the same four S-boxes fed them. Last, which of those four could have been active alone.
fn features([a, b]: [Block; 2], _rounds: usize, words: &mut [u64]) {
    let difference = (a ^ b) as u64;
    let nibbles = unpermute(difference);
    let (rows, alone) = words.split_at_mut(36);
    alone.fill(15);
    for (row, words) in rows.chunks_mut(9).enumerate() {
        let bits = [0, 16, 32, 48].map(|plane| difference >> (plane + 4 * row) & 15);
        let active = bits[0] | bits[1] | bits[2] | bits[3];
        let causes: [u64; 4] = ONE_BIT_EFFECTS.map(|effects| {
            let nibble = |position: usize| nibbles >> (16 * row + 4 * position) & 15;
            (0..4).map(|position| u64::from(effects >> nibble(position) & 1) << position).sum()
        });
        words[..8].copy_from_slice([bits, causes].as_flattened());
        words[8] = active;
        alone.iter_mut().zip(causes).for_each(|(alone, cause)| *alone &= cause | !active);
    }
}

impl BlockCipher for Present {
    fn encrypt(&self, blocks: &mut [Block]) {
        map_blocks(blocks, |block| block ^ Block::from(self.first_key));
        run_rounds(blocks, self.keys.iter(), round);
    }

    fn decrypt(&self, blocks: &mut [Block]) {
        run_rounds(blocks, self.keys.iter().rev(), unround);
        map_blocks(blocks, |block| block ^ Block::from(self.first_key));
    }
}

//! AES-128, in the names and byte order of FIPS 197.
//!
//! At any round count the last round has no MixColumns, and its key is added.

use std::array::from_fn;

use super::notation::block_from_bytes;
use super::word::{join, map_blocks, split};
use super::{Block, BlockCipher, Features, Spec};

pub static AES: Spec = Spec {
    id: "aes",
    name: "AES-128",
    block_bits: 128,
    key_bits: 128,
    full_rounds: 10,
    difference: 1 << 120,
    gohr_channels: 32,
    features: Features { words: 4, positions: 4, window: 1, extract: features },
    last_round: None,
    keystream: None,
    keyed: |key, rounds| Box::new(Aes::new(key, rounds)),
};

/// The S-box and its inverse: the reciprocal in GF(2^8), then an affine map (section 5.1.1).
const SBOXES: [[u8; 256]; 2] = {
    // 3 generates the field, so the reciprocal of 3^i is 3^(255 - i).
    let (mut powers, mut i) = ([1; 256], 0);
    while i < 255 {
        powers[i + 1] = powers[i] ^ xtime(powers[i]);
        i += 1;
    }
    let (mut sbox, mut inverse) = ([0x63; 256], [0; 256]);
    while i > 0 {
        let (x, b): (u8, u8) = (powers[i], powers[255 - i]);
        let y =
            b ^ b.rotate_left(1) ^ b.rotate_left(2) ^ b.rotate_left(3) ^ b.rotate_left(4) ^ 0x63;
        (sbox[x as usize], inverse[y as usize]) = (y, x);
        i -= 1;
    }
    [sbox, inverse]
};
static SBOX: [u8; 256] = SBOXES[0];
static INVERSE_SBOX: [u8; 256] = SBOXES[1];

struct Aes {
    /// One more than there are rounds.
    keys: Vec<Block>,
}

impl Aes {
    fn new(key: &[u8], rounds: usize) -> Self {
        let (mut keys, mut rcon) = (vec![block_from_bytes(key)], 1);
        for round in 0..rounds {
            let words = split::<u32, 4>(keys[round]);
            let substituted = words[3].rotate_left(8).to_be_bytes().map(|b| SBOX[usize::from(b)]);
            let mut word = u32::from_be_bytes(substituted) ^ u32::from(rcon) << 24;
            keys.push(join(words.map(|above| {
                word ^= above;
                word
            })));
            rcon = xtime(rcon);
        }
        Self { keys }
    }
}

const fn xtime(byte: u8) -> u8 {
    byte << 1 ^ ((byte >> 7) * 0x1b)
}

/// A table for SubBytes, and a stride for ShiftRows: byte i comes from byte `STRIDE * i`.
#[inline(always)]
fn gather<const STRIDE: usize>(state: Block, table: &[u8; 256]) -> Block {
    let bytes = state.to_be_bytes();
    let byte =
        |i: usize| u64::from(table[usize::from(bytes[STRIDE * i % 16])]) << (56 - 8 * (i % 8));
    let half = |first: usize| (first..first + 8).fold(0, |half, i| half | byte(i));
    join([half(0), half(8)])
}

/// Row r moves left by r columns.
#[inline(always)]
fn sub_and_shift(state: Block) -> Block {
    gather::<5>(state, &SBOX)
}

fn inverse_sub_and_shift(state: Block) -> Block {
    gather::<13>(state, &INVERSE_SBOX)
}

/// A column is a word, whose four bytes are doubled at once.
const fn mix_column(column: u32) -> u32 {
    let below = column.rotate_left(8);
    let sum = column ^ below;
    let doubled = (sum & 0x7f7f_7f7f) << 1 ^ ((sum >> 7 & 0x0101_0101) * 0x1b);
    doubled ^ below ^ sum.rotate_left(16)
}

fn mix_columns(state: Block) -> Block {
    join(split::<u32, 4>(state).map(mix_column))
}

/// For each row and byte, what SubBytes and MixColumns make of a column that holds nothing else.
static MIXED: [[u32; 256]; 4] = {
    let (mut table, mut i) = ([[0; 256]; 4], 0);
    while i < 1024 {
        table[i / 256][i % 256] = mix_column((SBOX[i % 256] as u32) << (24 - i / 256 * 8));
        i += 1;
    }
    table
};

/// All of a round but its key.
#[inline(always)]
fn round(state: Block) -> Block {
    let bytes = state.to_be_bytes();
    let term = |i: usize| MIXED[i % 4][usize::from(bytes[5 * i % 16])];
    join::<u32, 4>(from_fn(|c| term(4 * c) ^ term(4 * c + 1) ^ term(4 * c + 2) ^ term(4 * c + 3)))
}

/// MixColumns has order four.
fn inverse_mix_columns(state: Block) -> Block {
    mix_columns(mix_columns(mix_columns(state)))
}

/// Which bytes are equal, since no key or S-box changes that. A word is a row, and a position is
/// a column from before ShiftRows.
fn features([a, b]: [Block; 2], _rounds: usize, words: &mut [u64]) {
    let difference = (a ^ b).to_be_bytes();
    for (row, word) in words.iter_mut().enumerate() {
        let equal = |column: usize| difference[13 * (4 * column + row) % 16] == 0;
        *word = (0..4).map(|column| u64::from(equal(column)) << column).sum();
    }
}

impl BlockCipher for Aes {
    fn encrypt(&self, blocks: &mut [Block]) {
        let last = self.keys.len() - 1;
        for block in blocks {
            let mixed = self.keys[1..last].iter().fold(*block ^ self.keys[0], |s, k| round(s) ^ k);
            *block = sub_and_shift(mixed) ^ self.keys[last];
        }
    }

    fn decrypt(&self, blocks: &mut [Block]) {
        let last = self.keys.len() - 1;
        map_blocks(blocks, |state| state ^ self.keys[last]);
        for key in self.keys[1..last].iter().rev() {
            map_blocks(blocks, |state| inverse_mix_columns(inverse_sub_and_shift(state) ^ key));
        }
        map_blocks(blocks, |state| inverse_sub_and_shift(state) ^ self.keys[0]);
    }
}

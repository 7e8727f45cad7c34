//! KATAN32 (De Cannière, Dunkelman and Knežević, CHES 2009). Block and key are big-endian
//! numbers. Bits 0 to 18 of a block are L2 and the rest L1; bit i of the key is k_i.

use super::notation::block_from_bytes;
use super::word::run_rounds;
use super::{Block, BlockCipher, Features, Spec};

pub static KATAN32: Spec = Spec {
    id: "katan32",
    name: "KATAN32",
    block_bits: 32,
    key_bits: 80,
    full_rounds: ROUNDS,
    difference: 0x0000_4000,
    gohr_channels: 64,
    features: Features { words: 16, positions: ROUNDS_UNDONE, window: 1, extract: features },
    last_round: None,
    keystream: None,
    keyed: |key, rounds| Box::new(Katan::new(key, rounds)),
};

const ROUNDS: usize = 254;
const L1_BITS: usize = 13;
const L2_BITS: usize = 19;
/// By [`features`]. Further back, a zero key has got too many bits wrong.
const ROUNDS_UNDONE: usize = 20;

/// The irregular update rule: the output of the round counter, x^8 + x^7 + x^5 + x^3 + 1.
static IR: [u32; ROUNDS] = {
    let (mut rule, mut counter, mut round) = ([0; ROUNDS], 0xff_u32, 0);
    while round < ROUNDS {
        counter = counter << 1 | (counter & 0b1101_0100).count_ones() & 1;
        rule[round] = counter >> 7 & 1;
        round += 1;
    }
    rule
};

/// What enters one round from outside the registers, each as one bit.
#[derive(Clone, Copy)]
struct Clock {
    ka: u32,
    kb: u32,
    ir: u32,
}

struct Katan(Vec<Clock>);

impl Katan {
    fn new(key: &[u8], rounds: usize) -> Self {
        let mut k = block_from_bytes(key);
        let mut next = || {
            let bit = k as u32 & 1;
            k = k >> 1 | ((k ^ k >> 19 ^ k >> 30 ^ k >> 67) & 1) << 79;
            bit
        };
        Self(IR[..rounds].iter().map(|&ir| Clock { ka: next(), kb: next(), ir }).collect())
    }
}

/// fa and fb, less the top bit of each register.
fn feedback(state: u32, Clock { ka, kb, ir }: Clock) -> [u32; 2] {
    let (l1, l2) = (|i: usize| state >> (L2_BITS + i), |i: usize| state >> i);
    let fa = l1(7) ^ (l1(8) & l1(5)) ^ (l1(3) & ir) ^ ka;
    let fb = l2(7) ^ (l2(12) & l2(10)) ^ (l2(8) & l2(3)) ^ kb;
    [fa & 1, fb & 1]
}

/// Rotating the whole state carries each register's top bit to the bottom of the other.
fn round([state]: [u32; 1], clock: Clock) -> [u32; 1] {
    let [fa, fb] = feedback(state, clock);
    [state.rotate_left(1) ^ fa ^ fb << L2_BITS]
}

fn unround([state]: [u32; 1], clock: Clock) -> [u32; 1] {
    let state = state.rotate_right(1);
    let [fa, fb] = feedback(state, clock);
    [state ^ fa << 31 ^ fb << (L2_BITS - 1)]
}

/// Both registers, each extended by the bits that had left it, as a zero key would have them.
fn history(block: Block, rounds: usize) -> [u64; 2] {
    let mut state = block as u32;
    let [mut l1, mut l2] = [state >> L2_BITS, state % (1 << L2_BITS)].map(u64::from);
    for (back, &ir) in IR[..rounds].iter().rev().take(ROUNDS_UNDONE).enumerate() {
        [state] = unround([state], Clock { ka: 0, kb: 0, ir });
        l1 |= u64::from(state >> 31) << (L1_BITS + back);
        l2 |= u64::from(state >> (L2_BITS - 1) & 1) << (L2_BITS + back);
    }
    [l1, l2]
}

/// A position is one round undone: the differences that entered and left the registers in it, and
/// the values and differences at its AND gates.
fn features(pair: [Block; 2], rounds: usize, words: &mut [u64]) {
    let [[l1, l2], [other1, other2]] = pair.map(|block| history(block, rounds));
    let (d1, d2) = (l1 ^ other1, l2 ^ other2);
    let gates = |l1: u64, l2: u64| [l1 >> 9, l1 >> 6, l2 >> 13, l2 >> 11, l2 >> 9, l2 >> 4];
    words[..4].copy_from_slice(&[d1, d2, d1 >> L1_BITS, d2 >> L2_BITS]);
    words[4..].copy_from_slice([gates(l1, l2), gates(d1, d2)].as_flattened());
}

impl BlockCipher for Katan {
    fn encrypt(&self, blocks: &mut [Block]) {
        run_rounds(blocks, self.0.iter(), round);
    }

    fn decrypt(&self, blocks: &mut [Block]) {
        run_rounds(blocks, self.0.iter().rev(), unround);
    }
}

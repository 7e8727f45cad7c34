//! LEA-128 (Hong et al., WISA 2013). Block and key: bytes of little-endian words, X0 first.

use super::analysis::operand_difference;
use super::notation::block_from_bytes;
use super::word::{join, run_between, split, swap_endianness, xor};
use super::{Block, BlockCipher, Features, LastRound, RoundKey, Spec};

pub static LEA: Spec = Spec {
    id: "lea",
    name: "LEA-128",
    block_bits: 128,
    key_bits: 128,
    full_rounds: 24,
    difference: 0x00000080_00000080_00000080_04000080,
    gohr_channels: 8,
    features: Features { words: 10, positions: 32, window: 3, extract: features },
    last_round: Some(LastRound {
        // One subtraction feeds the next, where a wrong bit can cancel one from before.
        patterns: &[1, 3, 1 << 32 | 1],
        ..LastRound::bitwise(96, undo_last_round)
    }),
    keystream: None,
    keyed: |key, rounds| Box::new(Lea::new(key, rounds)),
};

type Words = [u32; 4];

const DELTA: Words = [0xc3efe9db, 0x44626b02, 0x79e27c8a, 0x78df30ec];

struct Lea {
    /// A round's six key words are T0, T1, T2, T1, T3, T1.
    t: Vec<Words>,
}

impl Lea {
    fn new(key: &[u8], rounds: usize) -> Self {
        let mut t = words(block_from_bytes(key));
        let next = |i: usize| {
            for (j, (word, turn)) in t.iter_mut().zip([1, 3, 6, 11]).enumerate() {
                *word =
                    word.wrapping_add(DELTA[i % 4].rotate_left((i + j) as u32)).rotate_left(turn);
            }
            t
        };
        Self { t: (0..rounds).map(next).collect() }
    }
}

fn words(block: Block) -> Words {
    swap_bytes(split(block))
}

fn swap_bytes(words: Words) -> Words {
    words.map(u32::swap_bytes)
}

fn round([x0, x1, x2, x3]: Words, [t0, t1, t2, t3]: Words) -> Words {
    [
        (x0 ^ t0).wrapping_add(x1 ^ t1).rotate_left(9),
        (x1 ^ t2).wrapping_add(x2 ^ t1).rotate_right(5),
        (x2 ^ t3).wrapping_add(x3 ^ t1).rotate_right(3),
        x0,
    ]
}

/// The three sums of the round that gave this state, and the word that it passed through.
fn sums([x0, x1, x2, x3]: Words) -> Words {
    [x0.rotate_right(9), x1.rotate_left(5), x2.rotate_left(3), x3]
}

fn unround(state: Words, [t0, t1, t2, t3]: Words) -> Words {
    let [s0, s1, s2, x0] = sums(state);
    let x1 = s0.wrapping_sub(x0 ^ t0) ^ t1;
    let x2 = s1.wrapping_sub(x1 ^ t2) ^ t1;
    [x0, x1, x2, s2.wrapping_sub(x2 ^ t3) ^ t1]
}

/// Takes the key as T1 ^ T3, T1 ^ T2, T0, each of which decides one subtraction. T1 itself stays
/// on three words, where it changes no difference.
fn undo_last_round(block: Block, key: RoundKey, _rounds: usize) -> Block {
    let [third, second, t0] = split::<u32, 3>(key);
    swap_endianness(join(unround(words(block), [t0, 0, second, third])))
}

/// The likeliest difference one round earlier.
fn earlier(difference: Words) -> Words {
    let [s0, s1, s2, x0] = sums(difference);
    let x1 = operand_difference(s0, x0);
    let x2 = operand_difference(s1, x1);
    [x0, x1, x2, operand_difference(s2, x2)]
}

/// The differences in the last round's sums, then guesses at those one and two rounds back.
fn features(pair: [Block; 2], _rounds: usize, out: &mut [u64]) {
    let difference = xor(words(pair[0]), words(pair[1]));
    let [s0, s1, s2, _] = sums(difference);
    let [x0, x1, x2, x3] = earlier(difference);
    let [_, w1, w2, w3] = earlier([x0, x1, x2, x3]);
    out.copy_from_slice(&[s0, s1, s2, x0, x1, x2, x3, w1, w2, w3].map(u64::from));
}

impl BlockCipher for Lea {
    fn encrypt(&self, blocks: &mut [Block]) {
        run_between(blocks, swap_bytes, self.t.iter(), round, swap_bytes);
    }

    fn decrypt(&self, blocks: &mut [Block]) {
        run_between(blocks, swap_bytes, self.t.iter().rev(), unround, swap_bytes);
    }
}

//! TEA (Wheeler and Needham, FSE 1994) and XTEA (Needham and Wheeler, 1997). Block: v0 v1.
//! Key: k0 to k3. Words are big-endian, and a round is a cycle of two Feistel steps.

use super::analysis::operand_difference;
use super::notation::block_from_bytes;
use super::word::{join, map_blocks, run_rounds, split};
use super::{Block, BlockCipher, Features, LastRound, Spec};

/// Every cycle uses the whole key, so a search takes off only the last step, which uses k2 and k3.
pub static TEA: Spec = Cycles::<Tea>::spec(
    "tea",
    "TEA",
    Some(LastRound {
        key_bits: 64,
        // Both words meet in one XOR, where a wrong bit in each cancels.
        patterns: &[1, 3, 1 << 32 | 1, 1 << 32 | 3, 3 << 32 | 1, 3 << 32 | 3],
        stride: 1,
        starts: 1,
        undo: |block, key, rounds| Tea { k: split(key), sum: sum(rounds) }.take_off(block),
        partial: Some(&TEA_LESS_A_STEP),
        ladder: None,
    }),
);
static TEA_LESS_A_STEP: Spec = Spec {
    keyed: |key, rounds| Box::new(LessAStep(Cycles::<Tea>::new(key, rounds))),
    ..Cycles::<Tea>::spec("tea-less-a-step", "TEA less a step", None)
};
pub static XTEA: Spec = Cycles::<Xtea>::spec(
    "xtea",
    "XTEA",
    Some(LastRound {
        starts: 3,
        ..LastRound::bitwise(64, |block, key, _| {
            join(Cycles::unround(split(block), split(key).map(Xtea)))
        })
    }),
);

const DELTA: u32 = 0x9e37_79b9;

/// The constant after `cycles` cycles.
fn sum(cycles: usize) -> u32 {
    DELTA.wrapping_mul(cycles as u32)
}

/// One Feistel step with its key: all that the two ciphers differ in.
trait Step: Copy + 'static {
    /// The two steps of a cycle, counted from 0.
    fn cycle(k: [u32; 4], cycle: usize) -> [Self; 2];

    fn f(self, v: u32) -> u32;
}

#[derive(Clone, Copy)]
struct Tea {
    k: [u32; 2],
    sum: u32,
}

impl Tea {
    /// Undoes this as the last step, and swaps the words so that the newer is still on the right.
    fn take_off(self, block: Block) -> Block {
        let [v0, v1] = split::<u32, 2>(block);
        join([v1.wrapping_sub(self.f(v0)), v0])
    }
}

impl Step for Tea {
    fn cycle([k0, k1, k2, k3]: [u32; 4], cycle: usize) -> [Self; 2] {
        [[k0, k1], [k2, k3]].map(|k| Self { k, sum: sum(cycle + 1) })
    }

    fn f(self, v: u32) -> u32 {
        (v << 4).wrapping_add(self.k[0])
            ^ v.wrapping_add(self.sum)
            ^ (v >> 5).wrapping_add(self.k[1])
    }
}

/// The constant plus a key word.
#[derive(Clone, Copy)]
struct Xtea(u32);

impl Step for Xtea {
    fn cycle(k: [u32; 4], cycle: usize) -> [Self; 2] {
        let (before, after) = (sum(cycle), sum(cycle + 1));
        [(before, before), (after, after >> 11)]
            .map(|(sum, pick)| Self(sum.wrapping_add(k[pick as usize & 3])))
    }

    fn f(self, v: u32) -> u32 {
        (v << 4 ^ v >> 5).wrapping_add(v) ^ self.0
    }
}

struct Cycles<S>(Vec<[S; 2]>);

impl<S: Step> Cycles<S> {
    const fn spec(id: &'static str, name: &'static str, last_round: Option<LastRound>) -> Spec {
        Spec {
            id,
            name,
            block_bits: 64,
            key_bits: 128,
            full_rounds: 32,
            difference: 0x4000_0000_0000_0000,
            gohr_channels: 4,
            features: Features { words: 11, positions: 32, window: 3, extract: Self::features },
            last_round,
            keystream: None,
            keyed: |key, rounds| Box::new(Self::new(key, rounds)),
        }
    }

    fn new(key: &[u8], rounds: usize) -> Self {
        let k = split(block_from_bytes(key));
        Self((0..rounds).map(|cycle| S::cycle(k, cycle)).collect())
    }

    fn round([v0, v1]: [u32; 2], [first, second]: [S; 2]) -> [u32; 2] {
        let v0 = v0.wrapping_add(first.f(v1));
        [v0, v1.wrapping_add(second.f(v0))]
    }

    fn unround([v0, v1]: [u32; 2], [first, second]: [S; 2]) -> [u32; 2] {
        let v1 = v1.wrapping_sub(second.f(v0));
        [v0.wrapping_sub(first.f(v1)), v1]
    }

    /// The last adder's sum and its operand under a zero key, then guesses at the differences
    /// that went into the last cycle.
    fn features(pair: [Block; 2], rounds: usize, words: &mut [u64]) {
        let [_, last] = S::cycle([0; 4], rounds - 1);
        let [[a0, a1], [b0, b1]] = pair.map(split::<u32, 2>);
        let (d0, d1, df) = (a0 ^ b0, a1 ^ b1, last.f(a0) ^ last.f(b0));
        let earlier1 = operand_difference(d1, df);
        let earlier0 = d0 ^ earlier1 << 4 ^ earlier1 ^ earlier1 >> 5;
        let features =
            [a1, d1, last.f(a0), df, earlier1, earlier0, d0, a0, a0 >> 5, d0 >> 5, earlier1 >> 5];
        words.copy_from_slice(&features.map(u64::from));
    }
}

impl<S: Step> BlockCipher for Cycles<S> {
    fn encrypt(&self, blocks: &mut [Block]) {
        run_rounds(blocks, self.0.iter(), Self::round);
    }

    fn decrypt(&self, blocks: &mut [Block]) {
        run_rounds(blocks, self.0.iter().rev(), Self::unround);
    }
}

/// TEA with its last step taken off.
struct LessAStep(Cycles<Tea>);

impl LessAStep {
    fn last(&self) -> Tea {
        self.0.0[self.0.0.len() - 1][1]
    }
}

impl BlockCipher for LessAStep {
    fn encrypt(&self, blocks: &mut [Block]) {
        self.0.encrypt(blocks);
        map_blocks(blocks, |block| self.last().take_off(block));
    }

    fn decrypt(&self, blocks: &mut [Block]) {
        map_blocks(blocks, |block| {
            let [v1, v0] = split::<u32, 2>(block);
            join([v0, v1.wrapping_add(self.last().f(v0))])
        });
        self.0.decrypt(blocks);
    }
}

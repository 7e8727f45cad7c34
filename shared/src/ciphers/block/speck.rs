//! SPECK (Beaulieu et al., ePrint 2013/404), in the paper's names. Block: x y. Key: l2 l1 l0 k0.

use super::analysis::operand_difference;
use super::word::{Word, join, key_from_words, key_words, run_rounds, split};
use super::{Block, BlockCipher, Differential, Features, Key, Ladder, LastRound, RoundKey, Spec};

pub static SPECK32: Spec = Speck::<u16>::spec("speck32", "SPECK32/64", 22, 0x0040_0000);
pub static SPECK64: Spec = Speck::<u32>::spec("speck64", "SPECK64/128", 27, 0x80 << 32 | 1 << 31);
pub static SPECK128: Spec =
    Speck::<u64>::spec("speck128", "SPECK128/256", 34, 0x80 << 64 | 1 << 63);

/// Gohr's two rounds (CRYPTO 2019), for SPECK32, which one pair in 64 follows. A test measures the masks.
const FRONT: Differential = Differential {
    input: 0x0211_0a04,
    rounds: 2,
    neutral: &[
        1 << 20,
        1 << 21,
        1 << 22,
        1 << 9 | 1 << 16,
        1 << 14,
        1 << 15,
        1 << 6 | 1 << 29,
        1 << 23,
    ],
    switches: &[0x0410, 0x2000_0000, 0x0280_0008, 0x2000, 0x0200, 0x0004_1000],
};

struct Speck<W> {
    k: Vec<W>,
}

impl<W: Word> Speck<W> {
    const ALPHA: u32 = if W::BITS == 16 { 7 } else { 8 };
    const BETA: u32 = if W::BITS == 16 { 2 } else { 3 };

    const LADDER: &Ladder = &Ladder {
        whole_key: Self::whole_key,
        front: if W::BITS == 16 { Some(FRONT) } else { None },
    };

    const fn spec(
        id: &'static str,
        name: &'static str,
        full_rounds: usize,
        difference: Block,
    ) -> Spec {
        Spec {
            id,
            name,
            block_bits: 2 * W::BITS,
            key_bits: 4 * W::BITS,
            full_rounds,
            difference,
            gohr_channels: 4,
            features: Features { words: 6, positions: W::BITS, window: 3, extract: Self::features },
            last_round: Some(LastRound {
                starts: if W::BITS == 32 { 3 } else { 1 },
                ladder: Some(Self::LADDER),
                ..LastRound::bitwise(W::BITS, |block, k, _| {
                    join(Self::unround(split(block), W::truncate(k)))
                })
            }),
            keystream: None,
            keyed: |key, rounds| Box::new(Self::new(key, rounds)),
        }
    }

    /// The key schedule is the round function, with a counter for its key.
    fn new(key: &[u8], rounds: usize) -> Self {
        let mut k: Vec<W> = key_words(key).rev().collect();
        let mut l = k.split_off(1);
        for i in 0..rounds - 1 {
            let [next_l, next_k] = Self::round([l[i], k[i]], W::truncate(i as Block));
            l.push(next_l);
            k.push(next_k);
        }
        Self { k }
    }

    fn whole_key(latest_first: [RoundKey; 4], rounds: usize) -> Key {
        let last = latest_first.map(W::truncate);
        let mut k = last[0];
        let mut l = [0, 1, 2].map(|i| last[i] ^ last[i + 1].rotate_left(Self::BETA));
        for i in (0..rounds - 1).rev() {
            [l[0], k] = Self::unround([l[0], k], W::truncate(i as Block));
            l.rotate_left(1);
        }
        key_from_words(l.into_iter().chain([k]))
    }

    fn round([x, y]: [W; 2], k: W) -> [W; 2] {
        let x = x.rotate_right(Self::ALPHA).wrapping_add(&y) ^ k;
        [x, y.rotate_left(Self::BETA) ^ x]
    }

    fn unround([x, y]: [W; 2], k: W) -> [W; 2] {
        let y = (x ^ y).rotate_right(Self::BETA);
        [(x ^ k).wrapping_sub(&y).rotate_left(Self::ALPHA), y]
    }

    /// The last adder's known operand and differences, then guesses at the differences before it.
    fn features(pair: [Block; 2], _rounds: usize, words: &mut [u64]) {
        let [a, b] = pair.map(split::<W, 2>);
        let [y, other_y] = [a, b].map(|block| Self::unround(block, W::zero())[1]);
        let (dsum, dy) = (a[0] ^ b[0], y ^ other_y);
        let dx = operand_difference(dsum, dy);
        let dy_beside_dx = dy.rotate_right(Self::ALPHA);
        let earlier_dy = (dx ^ dy_beside_dx).rotate_right(Self::BETA);
        words.copy_from_slice(&[y, dy, dsum, dx, dy_beside_dx, earlier_dy].map(W::as_));
    }
}

impl<W: Word> BlockCipher for Speck<W> {
    fn encrypt(&self, blocks: &mut [Block]) {
        run_rounds(blocks, self.k.iter(), Self::round);
    }

    fn decrypt(&self, blocks: &mut [Block]) {
        run_rounds(blocks, self.k.iter().rev(), Self::unround);
    }
}

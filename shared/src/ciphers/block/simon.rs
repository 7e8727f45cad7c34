//! SIMON (Beaulieu et al., ePrint 2013/404), in the paper's names. Block: x y. Key: k3 k2 k1 k0.

use super::word::{Word, join, key_from_words, key_words, run_rounds, split, xor};
use super::{Block, BlockCipher, Features, Key, Ladder, LastRound, RoundKey, Spec};

pub static SIMON32: Spec = Simon::<u16>::spec("simon32", "SIMON32/64", 32);
pub static SIMON64: Spec = Simon::<u32>::spec("simon64", "SIMON64/128", 44);
pub static SIMON128: Spec = Simon::<u64>::spec("simon128", "SIMON128/256", 72);

struct Simon<W> {
    k: Vec<W>,
}

impl<W: Word> Simon<W> {
    /// The constant sequence z0, z3 or z4, first bit at the left.
    const Z: u64 = match W::BITS {
        16 => 0b11111010001001010110000111001101111101000100101011000011100110,
        32 => 0b11011011101011000110010111100000010010001010011100110100001111,
        _ => 0b11010001111001101011011000100000010111000011001010010011101111,
    };

    const fn spec(id: &'static str, name: &'static str, full_rounds: usize) -> Spec {
        Spec {
            id,
            name,
            block_bits: 2 * W::BITS,
            key_bits: 4 * W::BITS,
            full_rounds,
            difference: 0x400,
            gohr_channels: 4,
            features: Features {
                words: 10,
                positions: W::BITS,
                window: 1,
                extract: Self::features,
            },
            last_round: Some(LastRound {
                key_bits: W::BITS,
                patterns: &[1],
                stride: 1,
                starts: 1,
                partial: None,
                ladder: Some(&Ladder { whole_key: Self::whole_key, front: None }),
                undo: |block, k, _| join(Self::unround(split(block), W::truncate(k))),
            }),
            keystream: None,
            keyed: |key, rounds| Box::new(Self::new(key, rounds)),
        }
    }

    fn new(key: &[u8], rounds: usize) -> Self {
        let mut k: Vec<W> = key_words(key).rev().collect();
        for i in 4..rounds {
            k.push(k[i - 4] ^ Self::key_change(i, k[i - 1], k[i - 3]));
        }
        k.truncate(rounds);
        Self { k }
    }

    /// How round `i`'s key differs from that of four rounds before.
    fn key_change(i: usize, one_before: W, three_before: W) -> W {
        let mixed = one_before.rotate_right(3) ^ three_before;
        let z = Self::Z >> (61 - (i - 4) % 62) & 1;
        !mixed ^ mixed.rotate_right(1) ^ W::truncate(Block::from(z ^ 3))
    }

    fn whole_key(latest_first: [RoundKey; 4], rounds: usize) -> Key {
        let mut k = latest_first.map(W::truncate);
        for i in (4..rounds).rev() {
            k[0] = k[0] ^ Self::key_change(i, k[1], k[3]);
            k.rotate_left(1);
        }
        key_from_words(k.into_iter())
    }

    fn f(x: W) -> W {
        (x.rotate_left(1) & x.rotate_left(8)) ^ x.rotate_left(2)
    }

    fn round([x, y]: [W; 2], k: W) -> [W; 2] {
        [y ^ Self::f(x) ^ k, x]
    }

    fn unround([x, y]: [W; 2], k: W) -> [W; 2] {
        [y, x ^ Self::f(y) ^ k]
    }

    /// The difference before the last round needs no key. Each earlier word's difference follows
    /// from it, except at bits where an AND gate had a difference coming in.
    fn features(pair: [Block; 2], _rounds: usize, words: &mut [u64]) {
        let [a, b] = pair.map(|block| Self::unround(split(block), W::zero()));
        let [dx, dy] = xor(a, b);
        let gated = |word: W| word.rotate_left(1) | word.rotate_left(8);

        let (third, third_open) = (dx ^ dy.rotate_left(2), gated(dy));
        let third_set = third & !third_open;
        let fourth = dy ^ third.rotate_left(2);
        let fourth_open = third_open.rotate_left(2) | gated(third_set);
        let fourth_doubted = gated(third_open);
        let fourth_set = fourth & !fourth_open;
        let features = [
            dx,
            dy,
            third,
            third_open,
            third_set,
            fourth,
            fourth_open,
            fourth_doubted,
            fourth_set,
            gated(third),
        ];
        words.copy_from_slice(&features.map(W::as_));
    }
}

impl<W: Word> BlockCipher for Simon<W> {
    fn encrypt(&self, blocks: &mut [Block]) {
        run_rounds(blocks, self.k.iter(), Self::round);
    }

    fn decrypt(&self, blocks: &mut [Block]) {
        run_rounds(blocks, self.k.iter().rev(), Self::unround);
    }
}

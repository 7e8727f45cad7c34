//! SPECK (Beaulieu et al., ePrint 2013/404), in the paper's names. Block: x y. Key: l2 l1 l0 k0.

use super::word::{Word, key_words, run_rounds, split};
use super::{Block, BlockCipher, Features, Spec};

pub static SPECK32: Spec = Speck::<u16>::spec("speck32", "SPECK32/64", 22, 0x0040_0000);

struct Speck<W> {
    k: Vec<W>,
}

impl<W: Word> Speck<W> {
    const ALPHA: u32 = if W::BITS == 16 { 7 } else { 8 };
    const BETA: u32 = if W::BITS == 16 { 2 } else { 3 };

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
            features: Features { words: 6, positions: W::BITS, extract: Self::features },
            keyed: |key, rounds| Box::new(Self::new(key, rounds)),
        }
    }

    /// The key schedule is the round function, with a counter for its key.
    fn new(key: &[u8], rounds: usize) -> Self {
        let mut k = key_words(key);
        let mut l = k.split_off(1);
        for i in 0..rounds - 1 {
            let (next_l, next_k) = Self::round((l[i], k[i]), W::truncate(i as Block));
            l.push(next_l);
            k.push(next_k);
        }
        Self { k }
    }

    fn round((x, y): (W, W), k: W) -> (W, W) {
        let x = x.rotate_right(Self::ALPHA).wrapping_add(&y) ^ k;
        (x, y.rotate_left(Self::BETA) ^ x)
    }

    fn unround((x, y): (W, W), k: W) -> (W, W) {
        let y = (x ^ y).rotate_right(Self::BETA);
        ((x ^ k).wrapping_sub(&y).rotate_left(Self::ALPHA), y)
    }

    /// The last adder's output and its known operand, then guesses at the differences before it.
    fn features(pair: [Block; 2], words: &mut [u64]) {
        let [a, b] = pair.map(split::<W>);
        let [(xa, ya), (xb, yb)] = [a, b].map(|block| Self::unround(block, W::zero()));
        let [dx, dy] = [xa ^ xb, ya ^ yb].map(|word| word.rotate_right(Self::ALPHA));
        words.copy_from_slice(&[a.0, a.0 ^ b.0, ya, ya ^ yb, dx, dy].map(W::as_));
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

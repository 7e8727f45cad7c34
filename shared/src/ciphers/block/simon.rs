//! SIMON (Beaulieu et al., ePrint 2013/404), in the paper's names. Block: x y. Key: k3 k2 k1 k0.

use super::word::{Word, key_words, run_rounds, split};
use super::{Block, BlockCipher, Features, Spec};

pub static SIMON32: Spec = Simon::<u16>::spec("simon32", "SIMON32/64", 32, 0x0000_0400);

struct Simon<W> {
    k: Vec<W>,
}

impl<W: Word> Simon<W> {
    /// The constant sequence z0, first bit at the left.
    const Z: u64 = 0b11111010001001010110000111001101111101000100101011000011100110;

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
            features: Features { words: 7, positions: W::BITS, extract: Self::features },
            keyed: |key, rounds| Box::new(Self::new(key, rounds)),
        }
    }

    fn new(key: &[u8], rounds: usize) -> Self {
        let mut k: Vec<W> = key_words(key);
        for i in 4..rounds {
            let mixed = k[i - 1].rotate_right(3) ^ k[i - 3];
            let z = Self::Z >> (61 - (i - 4) % 62) & 1;
            k.push(!k[i - 4] ^ mixed ^ mixed.rotate_right(1) ^ W::truncate(Block::from(z ^ 3)));
        }
        k.truncate(rounds);
        Self { k }
    }

    fn f(x: W) -> W {
        (x.rotate_left(1) & x.rotate_left(8)) ^ x.rotate_left(2)
    }

    fn round((x, y): (W, W), k: W) -> (W, W) {
        (y ^ Self::f(x) ^ k, x)
    }

    fn unround((x, y): (W, W), k: W) -> (W, W) {
        (y, x ^ Self::f(y) ^ k)
    }

    /// Differences with two rounds undone under a zero key, beside the inputs of the AND gates
    /// through which the real key would have changed them.
    fn features(pair: [Block; 2], words: &mut [u64]) {
        let undo = |block| Self::unround(block, W::zero());
        let [a, b] = pair.map(split::<W>).map(undo);
        let (dx, y, dy, earlier) = (a.0 ^ b.0, a.1, a.1 ^ b.1, undo(a).1 ^ undo(b).1);
        let [y1, y8, dy1, dy8] = [(y, 1), (y, 8), (dy, 1), (dy, 8)].map(|(w, n)| w.rotate_left(n));
        words.copy_from_slice(&[dx, dy, earlier, y1, y8, dy1, dy8].map(W::as_));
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

//! A user's cipher, of which only the block size is known. It exists only behind their oracle.

use super::{Block, Features, Spec};
use crate::ciphers::CipherError;

const SMALLEST: usize = 32;
const SIZES: usize = (Block::BITS as usize - SMALLEST) / 8 + 1;

static SPECS: [Spec; SIZES] = {
    let (mut specs, mut i) = ([const { spec(0) }; SIZES], 0);
    while i < SIZES {
        specs[i] = spec(SMALLEST + 8 * i);
        i += 1;
    }
    specs
};

const fn spec(block_bits: usize) -> Spec {
    Spec {
        id: Spec::CUSTOM,
        name: "a custom cipher",
        block_bits,
        key_bits: 0,
        full_rounds: 1000,
        difference: 1,
        gohr_channels: 4,
        features: Features { words: 8, positions: block_bits / 4, window: 1, extract: features },
        last_round: None,
        keystream: None,
        keyed: |_, _| unreachable!("a custom cipher's key is refused wherever one is read"),
    }
}

/// A position is a nibble: of the difference, and of one ciphertext.
fn features([a, b]: [Block; 2], _rounds: usize, words: &mut [u64]) {
    for (block, words) in [a ^ b, a].into_iter().zip(words.chunks_mut(4)) {
        for (bit, word) in words.iter_mut().enumerate() {
            *word =
                (0..32).map(|nibble| ((block >> (4 * nibble + bit)) as u64 & 1) << nibble).sum();
        }
    }
}

impl Spec {
    pub const CUSTOM: &str = "custom";

    pub fn custom(block_bits: usize) -> Result<&'static Self, CipherError> {
        let spec = SPECS.iter().find(|spec| spec.block_bits == block_bits);
        spec.ok_or(CipherError::BlockBits(block_bits))
    }

    pub fn is_custom(&self) -> bool {
        self.id == Self::CUSTOM
    }
}

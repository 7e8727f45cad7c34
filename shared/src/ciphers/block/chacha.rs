//! ChaCha20's block function, in the byte order of RFC 8439. The input block is words 12 to 15.
//!
//! A round is a column round or a diagonal round. As in the NeuralCPA paper, fewer than 20 have no
//! feed-forward, so the whole output could be run backwards to the key. An oracle therefore
//! answers with its first four words only.

use std::array::from_fn;

use super::notation::block_from_bytes;
use super::word::{join, map_blocks, split, swap_endianness, xor};
use super::{Block, BlockCipher, Features, Keystream, Spec};

pub static CHACHA20: Spec = Spec {
    id: "chacha20",
    name: "ChaCha20",
    block_bits: 128,
    key_bits: 256,
    full_rounds: FULL_ROUNDS,
    difference: 0x0080_0000,
    gohr_channels: 8,
    features: Features { words: 8, positions: 32, window: 3, extract: features },
    last_round: None,
    keystream: Some(|key, rounds, input| ChaCha::new(key, rounds).keystream(input)),
    keyed: |key, rounds| Box::new(ChaCha::new(key, rounds)),
};

const FULL_ROUNDS: usize = 20;

type Row = [u32; 4];

struct ChaCha {
    constant_and_key: [Row; 3],
    rounds: usize,
}

impl ChaCha {
    fn new(key: &[u8], rounds: usize) -> Self {
        let rows = [b"expand 32-byte k", &key[..16], &key[16..]];
        Self { constant_and_key: rows.map(|bytes| row(block_from_bytes(bytes))), rounds }
    }

    fn keystream(&self, input: Block) -> Keystream {
        let state = self.output(input);
        from_fn(|i| state.as_flattened()[i / 4].to_le_bytes()[i % 4])
    }

    #[inline(always)]
    fn output(&self, input: Block) -> [Row; 4] {
        let [a, b, c] = self.constant_and_key;
        let initial = [a, b, c, row(input)];
        let mut state = initial;
        for index in 0..self.rounds {
            state = if index % 2 == 0 { round::<0>(state) } else { round::<1>(state) };
        }
        if self.rounds == FULL_ROUNDS {
            state = from_fn(|r| from_fn(|c| state[r][c].wrapping_add(initial[r][c])));
        }
        state
    }
}

fn row(block: Block) -> Row {
    split(swap_endianness(block))
}

/// Works down the columns with a slant of 0, and the diagonals with 1.
#[inline(always)]
fn round<const SLANT: usize>(mut state: [Row; 4]) -> [Row; 4] {
    for start in 0..4 {
        let column = |row: usize| (start + SLANT * row) % 4;
        let words = quarter_round(from_fn(|row| state[row][column(row)]));
        (0..4).for_each(|row| state[row][column(row)] = words[row]);
    }
    state
}

fn quarter_round([mut a, mut b, mut c, mut d]: Row) -> Row {
    for (turn_d, turn_b) in [(16, 12), (8, 7)] {
        a = a.wrapping_add(b);
        d = (d ^ a).rotate_left(turn_d);
        c = c.wrapping_add(d);
        b = (b ^ c).rotate_left(turn_b);
    }
    [a, b, c, d]
}

/// Nothing can be undone from one row, but each of its words is a sum: so these are their XOR
/// differences, and the sizes of their arithmetic ones.
fn features(pair: [Block; 2], _rounds: usize, words: &mut [u64]) {
    let [a, b] = pair.map(row);
    let distance: Row = from_fn(|i| a[i].wrapping_sub(b[i]));
    // In Gray code, a run of carries or borrows is marked only at its ends.
    let features = [xor(a, b), distance.map(|word| word ^ word << 1)];
    words.copy_from_slice(features.map(|row| row.map(u64::from)).as_flattened());
}

impl BlockCipher for ChaCha {
    fn encrypt(&self, blocks: &mut [Block]) {
        map_blocks(
            blocks,
            #[inline(always)]
            |input| swap_endianness(join(self.output(input)[0])),
        );
    }

    /// A stream cipher decrypts with the keystream that encrypted.
    fn decrypt(&self, blocks: &mut [Block]) {
        self.encrypt(blocks);
    }
}

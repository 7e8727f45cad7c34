//! ChaCha20's block function, in the byte order of RFC 8439. The input block is words 12 to 15.
//!
//! A round is a column round or a diagonal round. As in the NeuralCPA paper, fewer than 20 have no
//! feed-forward, so the whole output could be run backwards to the key. An oracle therefore
//! answers with its first four words only.

use std::array::from_fn;

use super::notation::block_from_bytes;
use super::word::{run_between, split, swap_endianness, xor};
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
type State = [u32; 16];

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
        let initial = self.state(row(input));
        let state = self.slants().fold(initial, |state, &is_diagonal| round(state, is_diagonal));
        let output = self.feed_forward(state, initial);
        from_fn(|i| output[i / 4].to_le_bytes()[i % 4])
    }

    #[inline(always)]
    fn state(&self, input: Row) -> State {
        from_fn(|i| if i < 12 { self.constant_and_key[i / 4][i % 4] } else { input[i - 12] })
    }

    /// Whether each round is a diagonal one.
    fn slants(&self) -> impl Iterator<Item = &bool> + Clone {
        [false, true].iter().cycle().take(self.rounds)
    }

    #[inline(always)]
    fn feed_forward<const N: usize>(&self, state: State, initial: [u32; N]) -> [u32; N] {
        from_fn(|i| state[i].wrapping_add(if self.rounds == FULL_ROUNDS { initial[i] } else { 0 }))
    }
}

fn row(block: Block) -> Row {
    split(swap_endianness(block))
}

#[inline(always)]
fn round(state: State, is_diagonal: bool) -> State {
    if is_diagonal { slanted::<1>(state) } else { slanted::<0>(state) }
}

#[inline(always)]
fn slanted<const SLANT: usize>(state: State) -> State {
    let quarter = |start: usize| from_fn(|row| state[4 * row + (start + SLANT * row) % 4]);
    let [a, b, c, d] = [quarter(0), quarter(1), quarter(2), quarter(3)];
    let quarters = [quarter_round(a), quarter_round(b), quarter_round(c), quarter_round(d)];
    from_fn(|i| quarters[(i % 4 + 4 - SLANT * (i / 4)) % 4][i / 4])
}

#[inline(always)]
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
        run_between(
            blocks,
            #[inline(always)]
            |input: Row| self.state(input.map(u32::swap_bytes)),
            self.slants(),
            round,
            #[inline(always)]
            |state| self.feed_forward(state, self.constant_and_key[0]).map(u32::swap_bytes),
        );
    }

    /// A stream cipher decrypts with the keystream that encrypted.
    fn decrypt(&self, blocks: &mut [Block]) {
        self.encrypt(blocks);
    }
}

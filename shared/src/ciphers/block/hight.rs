//! HIGHT (Hong et al., CHES 2006). Block: P7 to P0. Key: MK15 to MK0.
//!
//! At any round count the last round leaves its bytes unrotated, and both whitenings are kept.

use std::array::from_fn;
use std::iter::successors;

use super::word::{join, run_between, split, xor};
use super::{Block, BlockCipher, Features, LastRound, RoundKey, Spec};

pub static HIGHT: Spec = Spec {
    id: "hight",
    name: "HIGHT",
    block_bits: 64,
    key_bits: 128,
    full_rounds: 32,
    difference: 0x0000_8000_0000_0000,
    gohr_channels: 16,
    features: Features { words: 20, positions: 8, window: 3, extract: features },
    last_round: Some(LastRound {
        key_bits: 64,
        patterns: &EVERY_BYTE,
        stride: 8,
        starts: 1,
        undo: undo_last_round,
        partial: None,
        ladder: None,
    }),
    keystream: None,
    keyed: |key, rounds| Box::new(Hight::new(key, rounds)),
};

/// F0 and F1 spread each bit over its byte, so a search tries whole bytes.
const EVERY_BYTE: [RoundKey; 255] = {
    let (mut bytes, mut i) = ([0; 255], 0);
    while i < 255 {
        bytes[i] = i as RoundKey + 1;
        i += 1;
    }
    bytes
};

/// X7 first.
type State = [u8; 8];
type Subkeys = [u8; 4];

struct Hight {
    first_whitening: Subkeys,
    sk: Vec<Subkeys>,
    last_whitening: Subkeys,
}

impl Hight {
    fn new(key: &[u8], rounds: usize) -> Self {
        let mk = |i: usize| key[15 - i];
        let deltas = successors(Some(0x5a_u8), |d| Some(d >> 1 | ((d >> 3 ^ d) & 1) << 6));
        let subkey = |(n, delta): (usize, u8)| mk((n - n / 16) % 8 + (n & 8)).wrapping_add(delta);
        let sk: Vec<u8> = deltas.enumerate().map(subkey).take(4 * rounds).collect();
        Self {
            first_whitening: from_fn(|i| mk(12 + i)),
            sk: sk.as_chunks().0.to_vec(),
            last_whitening: from_fn(mk),
        }
    }
}

fn f0(x: u8) -> u8 {
    x.rotate_left(1) ^ x.rotate_left(2) ^ x.rotate_left(7)
}

fn f1(x: u8) -> u8 {
    x.rotate_left(3) ^ x.rotate_left(4) ^ x.rotate_left(6)
}

fn rotate(x: State) -> State {
    from_fn(|i| x[(i + 1) % 8])
}

fn unrotate(x: State) -> State {
    from_fn(|i| x[(i + 7) % 8])
}

/// Changes the odd bytes by the even ones. With subtraction for `add`, it is its own inverse.
fn mix([x7, x6, x5, x4, x3, x2, x1, x0]: State, sk: Subkeys, add: fn(u8, u8) -> u8) -> State {
    let (x7, x5) = (x7 ^ f0(x6).wrapping_add(sk[3]), add(x5, f1(x4) ^ sk[2]));
    let (x3, x1) = (x3 ^ f0(x2).wrapping_add(sk[1]), add(x1, f1(x0) ^ sk[0]));
    [x7, x6, x5, x4, x3, x2, x1, x0]
}

/// Changes the even bytes by the key. With subtraction for `add`, it is its own inverse.
fn whiten([x7, x6, x5, x4, x3, x2, x1, x0]: State, wk: Subkeys, add: fn(u8, u8) -> u8) -> State {
    [x7, x6 ^ wk[3], x5, add(x4, wk[2]), x3, x2 ^ wk[1], x1, add(x0, wk[0])]
}

fn round(x: State, sk: Subkeys) -> State {
    rotate(mix(x, sk, u8::wrapping_add))
}

fn unround(x: State, sk: Subkeys) -> State {
    mix(unrotate(x), sk, u8::wrapping_sub)
}

/// The key is the round's four subkeys, then the whitening that ends it.
fn undo_last_round(block: Block, key: RoundKey, _rounds: usize) -> Block {
    let [sk, wk] = split::<u32, 2>(key).map(u32::to_be_bytes);
    join(unrotate(unround(rotate(whiten(split(block), wk, u8::wrapping_sub)), sk)))
}

/// The last round's F functions, in value and difference, then the difference in each byte that
/// three rounds under a zero key undo. Its low bits come out right whatever the key.
fn features(pair: [Block; 2], _rounds: usize, words: &mut [u64]) {
    let outputs = |[_, x6, _, x4, _, x2, _, x0]: State| [f0(x6), f1(x4), f0(x2), f1(x0)];
    let [mut a, mut b] = pair.map(split);
    let (last, earlier) = words.split_at_mut(8);
    let values_and_differences = [outputs(a), outputs(xor(a, b))];
    last.copy_from_slice(values_and_differences.map(|bytes| bytes.map(u64::from)).as_flattened());

    [a, b] = [a, b].map(rotate);
    for words in earlier.chunks_mut(4) {
        [a, b] = [a, b].map(|x| unround(x, [0; 4]));
        let [d7, _, d5, _, d3, _, d1, _] = xor(a, b);
        words.copy_from_slice(&[d7, d5, d3, d1].map(u64::from));
    }
}

impl BlockCipher for Hight {
    fn encrypt(&self, blocks: &mut [Block]) {
        let enter = |p| whiten(p, self.first_whitening, u8::wrapping_add);
        let leave = |x| whiten(unrotate(x), self.last_whitening, u8::wrapping_add);
        run_between(blocks, enter, self.sk.iter(), round, leave);
    }

    fn decrypt(&self, blocks: &mut [Block]) {
        let enter = |c| rotate(whiten(c, self.last_whitening, u8::wrapping_sub));
        let leave = |x| whiten(x, self.first_whitening, u8::wrapping_sub);
        run_between(blocks, enter, self.sk.iter().rev(), unround, leave);
    }
}

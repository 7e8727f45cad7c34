//! What a cipher tells the `fast` model about its own structure. None of it involves a secret.

use super::word::Word;
use super::{Block, Key, Reduced, Spec};

/// What anyone can work out from two ciphertexts without the key: words, lined up so that bits
/// which meet inside the cipher share a position.
#[derive(Debug)]
pub struct Features {
    pub words: usize,
    /// The low bits of each word that are in use.
    pub positions: usize,
    /// How many neighbouring positions belong together: 3 where carries link them, else 1.
    pub window: usize,
    pub extract: fn(pair: [Block; 2], rounds: usize, words: &mut [u64]),
}

/// The key of one round, in whatever form [`LastRound::undo`] takes it.
pub type RoundKey = u128;

type Undo = fn(ciphertext: Block, key: RoundKey, rounds: usize) -> Block;

/// How to take the last round off a ciphertext, given a guess at that round's key.
#[derive(Debug)]
pub struct LastRound {
    pub key_bits: usize,
    /// A search changes the key by one of these patterns, at every multiple of `stride`.
    pub patterns: &'static [RoundKey],
    pub stride: usize,
    /// How many times a training searches, where one search can stop at a wrong key.
    pub starts: usize,
    /// With the right key, gives the ciphertext of the [`remainder`](Self::remainder).
    pub undo: Undo,
    /// For an `undo` that takes off only part of the round: the cipher that ends there.
    pub(super) partial: Option<&'static Spec>,
    pub ladder: Option<&'static Ladder>,
}

/// For a cipher whose whole key follows from its last few round keys, and whose first round is
/// free: its key enters after the non-linear step, so undoing it under a zero key gives plaintexts
/// that have any chosen difference after it.
#[derive(Debug)]
pub struct Ladder {
    /// The key schedule run backwards, from the last round's key and those before it.
    pub whole_key: fn(latest_first: [RoundKey; Ladder::RUNGS], rounds: usize) -> Key,
    pub front: Option<Differential>,
}

impl Ladder {
    pub const RUNGS: usize = 4;
}

/// A difference that, now and then, turns into the cipher's usual one a few rounds later.
#[derive(Debug)]
pub struct Differential {
    pub input: Block,
    pub rounds: usize,
    /// A pair that follows it mostly still does with any of these masks applied to both, surest
    /// first. No combination of them is `input`, which would only swap the pair.
    pub neutral: &'static [Block],
    /// Nearly always, some combination of these masks turns a pair into one that follows it.
    pub switches: &'static [Block],
}

impl LastRound {
    /// For a key that meets an adder, where a wrong bit can hide behind a wrong neighbour.
    pub(super) const fn bitwise(key_bits: usize, undo: Undo) -> Self {
        Self {
            key_bits,
            patterns: &[0b1, 0b11],
            stride: 1,
            starts: 1,
            undo,
            partial: None,
            ladder: None,
        }
    }

    /// What is left of `cipher` once this round is undone, if anything is.
    pub fn remainder(&self, cipher: Reduced) -> Option<Reduced> {
        match self.partial {
            Some(spec) => spec.reduced(cipher.rounds).ok(),
            None => cipher.spec.reduced(cipher.rounds - 1).ok(),
        }
    }

    /// Takes off a round for each key, the last round's first. Only for a cipher with a
    /// [`Ladder`], whose rounds are all alike.
    pub fn undo_all(&self, ciphertext: Block, keys: &[RoundKey]) -> Block {
        keys.iter().fold(ciphertext, |block, &key| (self.undo)(block, key, 1))
    }

    /// The plaintext that becomes `state` in the first round, but for that round's key. Only for a
    /// cipher with a [`Ladder`].
    pub fn before_free_round(&self, state: Block) -> Block {
        self.undo_all(state, &[0])
    }

    /// Every change that a search tries, lowest bits first.
    pub fn flips(&self) -> impl Iterator<Item = RoundKey> {
        (0..self.key_bits).step_by(self.stride).flat_map(move |shift| {
            let fits =
                move |pattern: &&RoundKey| shift + (pattern.ilog2() as usize) < self.key_bits;
            self.patterns.iter().filter(fits).map(move |pattern| pattern << shift)
        })
    }
}

/// The likeliest difference in one operand of an addition, from those in the sum and in the other
/// operand: a carry tends to differ where both did, one bit lower.
pub(super) fn operand_difference<W: Word>(sum: W, other: W) -> W {
    sum ^ other ^ (sum & other) << 1
}

//! Takes a last round off ciphertexts, where its key has been found.

use std::borrow::Cow;

use crate::ciphers::block::{Block, LastRound, Reduced, RoundKey};

#[derive(Clone, Copy)]
pub struct Peel {
    /// The cipher whose ciphertexts come out.
    pub remainder: Reduced,
    /// The round, its key and its number.
    round: Option<(&'static LastRound, RoundKey, usize)>,
}

impl Peel {
    /// With no key, ciphertexts stay as they are.
    pub fn new(cipher: Reduced, key: Option<RoundKey>) -> Self {
        let peeled = cipher.spec.last_round.as_ref().zip(key).and_then(|(round, key)| {
            Some(Self {
                remainder: round.remainder(cipher)?,
                round: Some((round, key, cipher.rounds)),
            })
        });
        peeled.unwrap_or(Self { remainder: cipher, round: None })
    }

    pub fn apply(self, pairs: &[[Block; 2]]) -> Cow<'_, [[Block; 2]]> {
        let Some((round, key, number)) = self.round else { return pairs.into() };
        pairs.iter().map(|pair| pair.map(|block| (round.undo)(block, key, number))).collect()
    }
}

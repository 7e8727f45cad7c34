//! Block ciphers at any number of rounds. To add one, write its file and list it in [`REGISTRY`].

mod aes;
mod analysis;
mod chacha;
mod custom;
mod hight;
mod katan;
mod lea;
mod message;
mod notation;
mod present;
mod simon;
mod speck;
mod tea;
mod word;

use std::fmt;

use rand::RngExt;
use serde::{Deserialize, Serialize};

pub use self::analysis::{Differential, Features, Ladder, LastRound, RoundKey};
pub(crate) use self::word::Word;
use super::{Cipher, CipherError};
use crate::Rng;

pub static REGISTRY: &[&Spec] = &[
    &simon::SIMON32,
    &simon::SIMON64,
    &simon::SIMON128,
    &speck::SPECK32,
    &speck::SPECK64,
    &speck::SPECK128,
    &lea::LEA,
    &hight::HIGHT,
    &tea::XTEA,
    &tea::TEA,
    &present::PRESENT,
    &aes::AES,
    &katan::KATAN32,
    &chacha::CHACHA20,
];

/// A block's hex string, read as one number.
pub type Block = u128;

/// A stream cipher's whole output for one input block.
type Keystream = [u8; 64];
type KeystreamFn = fn(key: &[u8], rounds: usize, input: Block) -> Keystream;

/// A key's bytes, in the order of its hex string. It has no `Debug`, to stay out of logs.
#[derive(Clone, PartialEq, Eq)]
pub struct Key(Vec<u8>);

/// A cipher with its key and rounds fixed. It works on many blocks at once, to use SIMD.
pub trait BlockCipher {
    fn encrypt(&self, blocks: &mut [Block]);
    fn decrypt(&self, blocks: &mut [Block]);
}

/// All that is public about a cipher.
#[derive(Debug)]
pub struct Spec {
    pub id: &'static str,
    pub name: &'static str,
    pub block_bits: usize,
    pub key_bits: usize,
    pub full_rounds: usize,
    /// The input difference in the NeuralCPA paper.
    pub difference: Block,
    /// The rows into which that paper cuts a pair's bits for Gohr's network.
    pub gohr_channels: usize,
    pub features: Features,
    /// Present where searching the last round's key beats learning from the features alone.
    pub last_round: Option<LastRound>,
    keystream: Option<KeystreamFn>,
    keyed: fn(key: &[u8], rounds: usize) -> Box<dyn BlockCipher>,
}

impl Spec {
    pub fn reduced(&'static self, rounds: usize) -> Result<Reduced, CipherError> {
        if (1..=self.full_rounds).contains(&rounds) {
            Ok(Reduced { spec: self, rounds })
        } else {
            Err(CipherError::Rounds { cipher: self.name, asked: rounds, full: self.full_rounds })
        }
    }

    /// Whether its blocks make keystream, and so have no inverse.
    pub fn is_stream(&self) -> bool {
        self.keystream.is_some()
    }

    /// A ciphertext with its bits in the order in which the NeuralCPA paper's networks read them:
    /// that of its hex string, except that keystream is read as 32-bit numbers.
    pub fn in_paper_order(&self, ciphertext: Block) -> Block {
        if self.is_stream() { word::swap_endianness(ciphertext) } else { ciphertext }
    }

    pub fn random_block(&self, rng: &mut Rng) -> Block {
        rng.random::<Block>() >> (Block::BITS as usize - self.block_bits)
    }

    pub fn random_key(&self, rng: &mut Rng) -> Key {
        Key((0..self.key_bits / 8).map(|_| rng.random()).collect())
    }
}

/// A cipher cut to a valid number of rounds.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(into = "Named", try_from = "Named")]
#[non_exhaustive]
pub struct Reduced {
    pub spec: &'static Spec,
    pub rounds: usize,
}

impl Reduced {
    pub fn keyed(self, key: &Key) -> Box<dyn BlockCipher> {
        (self.spec.keyed)(&key.0, self.rounds)
    }
}

impl fmt::Display for Reduced {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Spec { name, full_rounds, .. } = self.spec;
        match self.spec.is_custom() {
            true => write!(f, "{name}, {} rounds", self.rounds),
            false => write!(f, "{name}, {} of {full_rounds} rounds", self.rounds),
        }
    }
}

impl PartialEq for Reduced {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.spec, other.spec) && self.rounds == other.rounds
    }
}

/// A [`Reduced`] as files and messages spell it.
#[derive(Serialize, Deserialize)]
struct Named {
    cipher: String,
    rounds: usize,
    /// Of a custom cipher.
    #[serde(skip_serializing_if = "Option::is_none")]
    block_bits: Option<usize>,
}

impl From<Reduced> for Named {
    fn from(Reduced { spec, rounds }: Reduced) -> Self {
        Self {
            cipher: spec.id.to_owned(),
            rounds,
            block_bits: spec.is_custom().then_some(spec.block_bits),
        }
    }
}

impl TryFrom<Named> for Reduced {
    type Error = CipherError;

    fn try_from(Named { cipher, rounds, block_bits }: Named) -> Result<Self, CipherError> {
        block_bits.map_or_else(|| cipher.parse::<Cipher>()?.block(), Spec::custom)?.reduced(rounds)
    }
}

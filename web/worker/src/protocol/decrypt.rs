use cipherlens_core::Seed;
use cipherlens_core::ciphers::classical::{Classical, LetterMap};
use cipherlens_core::ucgan::{LearnedCipher, Losses, Translation, Verdict};
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

/// The visitor's cipher and key. The other two ciphers keep the paper's keys.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Keys {
    pub cipher: Classical,
    pub key: LetterMap,
}

impl Keys {
    /// `None` is plaintext.
    pub fn of(&self, domain: Option<Classical>) -> LetterMap {
        match domain {
            None => LetterMap::identity(),
            Some(cipher) if cipher == self.cipher => self.key.clone(),
            Some(other) => other.key(other.paper_key()).expect("the paper's keys are valid"),
        }
    }
}

#[derive(Serialize, Deserialize)]
pub struct Setup {
    /// For making the training traffic and scoring the model, which never sees them.
    pub keys: Keys,
    pub seed: Seed,
    /// With none, a model is trained here.
    pub weights: Option<ByteBuf>,
    /// A second model, to read the same message.
    pub beside: Option<ByteBuf>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Opening {
    pub last_step: u32,
    /// The start of a plaintext row and of a ciphertext row, if the model trains here.
    pub samples: Option<[String; 2]>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Query {
    pub step: u32,
    pub input: String,
    pub source: String,
    /// Whether the model is told the source.
    pub told: bool,
    pub target: String,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Frame {
    /// Short of the step asked for while training is still catching up.
    pub step: u32,
    pub output: String,
    /// For the first [`SHADED_LETTERS`] letters of the output.
    pub confidences: Vec<f32>,
    /// Each domain, with the chance that the input is in it.
    pub beliefs: Vec<(String, f32)>,
    pub source: String,
    pub is_language: bool,
    /// What a compact model has made of the visitor's cipher. The others have no such map.
    pub learned: Option<LearnedCipher>,
    /// On a held-out passage, after each step so far.
    pub accuracies: Vec<f32>,
    pub losses: Vec<Losses>,
    /// Only at the last step.
    pub verdict: Option<Verdict>,
    pub beside: Option<Translation>,
}

/// Drawing more letters one by one would hold up the page.
pub const SHADED_LETTERS: usize = 500;

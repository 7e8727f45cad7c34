use cipherlens_core::Seed;
use cipherlens_core::crack::{Hints, Reading};
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

/// A guess at how many steps a search will take, until there is a better one.
pub const USUAL_STEPS: u32 = 15;

#[derive(Serialize, Deserialize)]
pub struct Setup {
    pub ciphertext: String,
    pub hints: Hints,
    pub seed: Seed,
    /// A model of a language, in place of the English that the worker keeps.
    pub weights: Option<ByteBuf>,
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Frame {
    /// Short of the step asked for while the search is still catching up.
    pub step: u32,
    /// An estimate, until the search is over.
    pub last_step: u32,
    pub reading: Reading,
    /// At the last step only.
    pub ending: Option<Ending>,
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Ending {
    pub verdict: String,
    pub confident: bool,
    /// Counts letters only, from 0.
    pub unsettled: Vec<usize>,
    pub rivals: Vec<Reading>,
}

use cipherlens_core::Seed;
use cipherlens_core::ciphers::block::Reduced;
use cipherlens_core::neuralcpa::recovery::Snapshot;
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

/// A guess at how many steps a recovery will take, until there is a better one.
pub const USUAL_STEPS: u32 = 80;

#[derive(Serialize, Deserialize)]
pub struct Setup {
    pub cipher: Reduced,
    /// For the oracle alone.
    pub key: String,
    pub seed: Seed,
    /// The names of all the weights that there are, and the contents of those that it needs.
    pub shipped: Vec<String>,
    pub networks: Vec<ByteBuf>,
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Frame {
    /// Short of the step asked for while the attack is still catching up.
    pub step: u32,
    /// An estimate, until the attack is over.
    pub last_step: u32,
    pub snapshot: Snapshot,
    pub key: Option<String>,
    /// The message under `key` or, until there is one, with the rounds found so far undone.
    pub reading: String,
}

use cipherlens_core::Seed;
use cipherlens_core::ciphers::block::Reduced;
use cipherlens_core::neuralcpa::{Score, Target, Trial};
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

pub const STEPS: u32 = 40;
pub const BINS: usize = 32;

/// What a distinguisher trained on the spot gets: a few seconds' worth.
pub const TRAINING_PAIRS: u64 = 150_000;

#[derive(Serialize, Deserialize)]
pub struct Setup {
    pub player: Player,
    /// For the oracle. With none, the weights' demonstration key or a random one.
    pub key: Option<String>,
    pub seed: Seed,
    pub trials_per_step: usize,
}

#[derive(Serialize, Deserialize)]
pub enum Player {
    Trained(ByteBuf),
    Untrained(Reduced),
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Opening {
    pub target: Target,
    pub key: String,
    /// The first trials of the game, to be told one at a time.
    pub trials: Vec<Trial>,
    /// `[round][bit]`
    pub spread: Vec<Vec<f32>>,
    /// The scores at the two ends of the histograms.
    pub score_range: [f32; 2],
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Frame {
    /// Short of the step asked for while the game is still catching up.
    pub step: u32,
    /// After each step so far.
    pub scores: Vec<Score>,
    pub related: [u32; BINS],
    pub unrelated: [u32; BINS],
}

impl Frame {
    pub fn score(&self) -> Score {
        self.scores.last().copied().unwrap_or_default()
    }
}

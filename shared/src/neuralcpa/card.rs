//! What a distinguisher is for, and what its weights file says about it.

use serde::{Deserialize, Serialize};

use super::{Score, Settings};
use crate::ciphers::CipherError;
use crate::ciphers::block::{Block, LastRound, Reduced};
use crate::weights::{self, Provenance};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Card {
    pub model: Model,
    #[serde(flatten)]
    pub target: Target,
    /// A demonstration key that the trainer drew, for making test data only. Never a user's key.
    pub key: Option<String>,
    pub settings: Settings,
    /// Put to the oracle by the last stage of training.
    pub training_queries: u64,
    /// Of every stage, whether the oracle's or simulated.
    pub training_pairs: u64,
    pub score: Score,
    pub provenance: Provenance,
}

impl Card {
    /// How many related pairs its network usually needs to find 16 bits of a round key.
    pub fn pairs_for_a_key(&self) -> u64 {
        /// Evidence grows as the pairs times the square of the advantage, and this much suffices.
        const EVIDENCE: f64 = 400.0;
        let advantage = (self.score.accuracy().value - 0.5).max(0.02);
        (EVIDENCE / advantage.powi(2)) as u64
    }
}

impl weights::Card for Card {
    const KIND: &'static str = "neuralcpa";
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Model {
    /// Ours: a small network on what the cipher lets anyone undo.
    Fast,
    /// The paper's residual network, on raw bits.
    Gohr,
    /// The paper's dilated network, on raw bits.
    DBitNet,
}

impl Model {
    pub const ALL: [Self; 3] = [Self::Fast, Self::Gohr, Self::DBitNet];

    pub fn id(self) -> &'static str {
        match self {
            Self::Fast => "fast",
            Self::Gohr => "gohr",
            Self::DBitNet => "dbitnet",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Keying {
    /// One key throughout, as in the paper. The network may learn parts of it.
    Fixed,
    /// The key keeps changing, so the network serves for any.
    Any,
}

/// The problem that a distinguisher solves.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(into = "SpelledTarget", try_from = "SpelledTarget")]
pub struct Target {
    pub cipher: Reduced,
    pub difference: Block,
    pub keying: Keying,
}

impl Target {
    /// With the paper's difference.
    pub fn new(cipher: Reduced, keying: Keying) -> Self {
        Self { cipher, difference: cipher.spec.difference, keying }
    }

    /// If `model` searches for the last round's key here: that round, and the cipher without it.
    pub fn searchable_round(self, model: Model) -> Option<(&'static LastRound, Reduced)> {
        let searches = (model, self.keying) == (Model::Fast, Keying::Fixed);
        let last_round = self.cipher.spec.last_round.as_ref().filter(|_| searches)?;
        Some((last_round, last_round.remainder(self.cipher)?))
    }
}

#[derive(Serialize, Deserialize)]
struct SpelledTarget {
    #[serde(flatten)]
    cipher: Reduced,
    difference: String,
    keying: Keying,
}

impl From<Target> for SpelledTarget {
    fn from(Target { cipher, difference, keying }: Target) -> Self {
        Self { cipher, difference: cipher.spec.format_block(difference), keying }
    }
}

impl TryFrom<SpelledTarget> for Target {
    type Error = CipherError;

    fn try_from(spelled: SpelledTarget) -> Result<Self, CipherError> {
        let SpelledTarget { cipher, difference, keying } = spelled;
        if cipher.spec.is_custom() && keying == Keying::Any {
            return Err(CipherError::CustomKey);
        }
        Ok(Self { cipher, difference: cipher.spec.parse_difference(&difference)?, keying })
    }
}

//! What a UC-GAN's weights file says about it.

use serde::{Deserialize, Serialize};

use super::{Direction, Settings, Verdict};
use crate::weights::{self, Provenance};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Card {
    pub model: Model,
    pub domains: Vec<DomainCard>,
    pub settings: Settings,
    /// The file name of the training text, or none for text sampled from the built-in statistics.
    pub corpus: Option<String>,
    /// Accuracy on held-out rows, for the domains whose keys the trainer had.
    pub directions: Vec<Direction>,
    pub provenance: Provenance,
}

impl weights::Card for Card {
    const KIND: &'static str = "ucgan";
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Model {
    Compact,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct DomainCard {
    pub name: String,
    pub period: usize,
    pub verdict: Verdict,
    /// A demonstration key, for making test data only. Never a user's key.
    pub key: Option<String>,
}

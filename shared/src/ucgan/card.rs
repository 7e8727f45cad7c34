//! What a UC-GAN's weights file says about it.

use serde::{Deserialize, Serialize};

use super::{Direction, Settings, Verdict, paper};
use crate::weights::{self, Provenance};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Card {
    pub model: Model,
    pub domains: Vec<DomainCard>,
    pub settings: AnySettings,
    /// The file name of the training text, or none for text sampled from the built-in statistics.
    pub corpus: Option<String>,
    /// Accuracy on held-out rows, for the domains whose keys the trainer had.
    pub directions: Vec<Direction>,
    /// Accuracy as training went, on a few of those rows. It chose nothing.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub history: Vec<Measurement>,
    pub provenance: Provenance,
}

impl weights::Card for Card {
    const KIND: &'static str = "ucgan";
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Model {
    Compact,
    Paper,
    CipherGan,
    Pix2Pix,
}

impl Model {
    pub const ALL: [Self; 4] = [Self::Compact, Self::Paper, Self::CipherGan, Self::Pix2Pix];
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum AnySettings {
    Paper(paper::Settings),
    Compact(Settings),
}

impl AnySettings {
    pub fn model(&self) -> Model {
        match self {
            Self::Paper(settings) => settings.method.model(),
            Self::Compact(_) => Model::Compact,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Measurement {
    pub step: u64,
    pub epoch: f64,
    /// In the order of the card's `directions`.
    pub accuracies: Vec<f64>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct DomainCard {
    pub name: String,
    pub period: usize,
    pub verdict: Verdict,
    /// A demonstration key, for making test data only. Never a user's key.
    pub key: Option<String>,
}

//! What to train, at what size, and on what schedule.

use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};

use crate::text::Rows;
use crate::ucgan::{Domain, Model, ROW, UcganError};

/// Rows in a step, in the paper.
pub const BATCH: usize = 32;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "recipe", rename_all = "lowercase")]
pub enum Method {
    /// The paper's generator under losses of ours, less any changes named.
    Tuned { without: Vec<Change> },
    /// The paper's generator, discriminator and losses.
    Published,
    /// Two generators and two discriminators for one cipher.
    CipherGan,
    /// Supervised on pairs, for one cipher in one direction.
    Pix2Pix { direction: Way },
}

/// One thing that the tuned recipe does and the published one does not.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Change {
    /// Norms weigh every position alike, and the position table repeats with the period.
    Tying,
    /// Trigrams are judged one at a time, in place of the paper's discriminator.
    TrigramCritic,
    /// A penalty on letters that collapse together.
    CollapsePenalty,
    /// Reconstruction is cross-entropy from hard letters, in place of L1 from soft ones.
    HardLetters,
    /// The critic sees letter maps that are balanced to use each output letter once.
    Balancing,
    /// The critic's gradient is stronger for rare letters than their frequency would make it.
    Emphasis,
    /// A reward for doubt, which fades, so that rare letters are not settled too early.
    Doubt,
    /// Every row teaches every letter at every key position, even those that it lacks.
    Tables,
}

impl Change {
    pub const ALL: [Self; 8] = [
        Self::Tying,
        Self::TrigramCritic,
        Self::CollapsePenalty,
        Self::HardLetters,
        Self::Balancing,
        Self::Emphasis,
        Self::Doubt,
        Self::Tables,
    ];
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Way {
    Decrypt,
    Encrypt,
}

impl Way {
    pub const ALL: [Self; 2] = [Self::Decrypt, Self::Encrypt];

    /// Puts a plaintext thing and its cipher's in the order `[from, to]`.
    pub fn order<T>(self, plain: T, cipher: T) -> [T; 2] {
        match self {
            Self::Decrypt => [cipher, plain],
            Self::Encrypt => [plain, cipher],
        }
    }
}

impl Method {
    pub const TUNED: Self = Self::Tuned { without: Vec::new() };

    pub fn model(&self) -> Model {
        match self {
            Self::Tuned { .. } | Self::Published => Model::Paper,
            Self::CipherGan => Model::CipherGan,
            Self::Pix2Pix { .. } => Model::Pix2Pix,
        }
    }

    pub fn learns(&self, way: Way) -> bool {
        !matches!(self, Self::Pix2Pix { direction } if *direction != way)
    }

    pub fn check_cipher_count(&self, count: usize) -> Result<(), UcganError> {
        let is_baseline = self.model() != Model::Paper;
        if is_baseline && count != 1 { Err(UcganError::OneCipher(count)) } else { Ok(()) }
    }

    pub(super) fn makes(&self, change: Change) -> bool {
        matches!(self, Self::Tuned { without } if !without.contains(&change))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Size {
    /// Channels in the generator's residual blocks. Every other layer scales with it.
    pub width: usize,
    pub blocks: usize,
    /// Numbers for a letter, and as many again for its position.
    pub embedding: usize,
}

impl Size {
    pub const PAPER: Self = Self { width: 512, blocks: 5, embedding: 256 };
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Precision {
    #[default]
    Full,
    /// Matrix products in bfloat16, whose range needs no loss scaling, and all else in 32 bits.
    Mixed,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Settings {
    #[serde(flatten)]
    pub method: Method,
    #[serde(flatten)]
    pub size: Size,
    /// Rows in a step.
    pub batch: usize,
    /// Updates of the generator.
    pub steps: u64,
    /// The peak.
    pub learning_rate: f64,
    /// Steps until the peak.
    pub warmup: u64,
    pub precision: Precision,
}

impl Settings {
    /// At the method's own width, unless given another.
    pub fn usual(method: Method, width: Option<usize>) -> Self {
        let width =
            width.unwrap_or(if method == Method::CipherGan { 128 } else { Size::PAPER.width });
        // Under Adam, a layer's output moves in proportion to its width.
        let scaled_rate = 0.5 / width.max(128) as f64;
        let (batch, steps, learning_rate, warmup) = match method {
            Method::Tuned { .. } => (12, 1000, scaled_rate, 100),
            Method::Published => (BATCH, 138_000, 1.8e-4, 5000),
            Method::CipherGan => (BATCH, 138_000, 2e-4, 2500),
            Method::Pix2Pix { .. } => (8, 2000, scaled_rate / 5.0, 100),
        };
        let size = Size { width, ..Size::PAPER };
        Self { method, size, batch, steps, learning_rate, warmup, precision: Precision::Full }
    }

    /// Steps in which the generator is given as many rows as there are.
    pub fn steps_per_epoch(&self, plain: &Rows, domains: &[Domain]) -> u64 {
        let letters = match self.method.model() {
            Model::Paper => domains.iter().map(|domain| domain.rows.letter_count()).sum(),
            // The baselines draw a batch from each of their two domains.
            _ => 0,
        };
        (plain.letter_count() + letters).div_ceil(ROW * self.batch) as u64
    }

    /// Refuses sizes that make no network, or that would exhaust memory or a weights file.
    pub fn check(&self) -> Result<(), UcganError> {
        let within = |name, value, range: RangeInclusive<usize>| {
            let (least, most) = (*range.start(), *range.end());
            let error = UcganError::Setting { name, value, least, most };
            if range.contains(&value) { Ok(()) } else { Err(error) }
        };
        within("width", self.size.width, 8..=1024)?;
        within("number of blocks", self.size.blocks, 0..=16)?;
        within("embedding size", self.size.embedding, 1..=1024)?;
        within("batch", self.batch, 1..=512)
    }

    /// Every method warms up exponentially, from a hundredth of the peak. The published
    /// schedules then hold the peak; the short ones of ours fall to zero over their last third.
    pub fn learning_rate_at(&self, step: u64) -> f64 {
        let warming = self.warmup.saturating_sub(step) as f64 / self.warmup.max(1) as f64;
        let cooling = match self.method {
            Method::Published | Method::CipherGan => 1.0,
            Method::Tuned { .. } | Method::Pix2Pix { .. } => {
                (3.0 * (1.0 - step as f64 / self.steps as f64)).min(1.0)
            }
        };
        self.learning_rate * 0.01_f64.powf(warming) * cooling
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_published_rate_warms_up_exponentially_and_then_holds() {
        let settings = Settings::usual(Method::Published, None);
        for (step, rate) in [(0, 1.8e-6), (2500, 1.8e-5), (5000, 1.8e-4), (137_999, 1.8e-4)] {
            assert!((settings.learning_rate_at(step) / rate - 1.0).abs() < 1e-9, "step {step}");
        }
    }
}

//! The options that size a network and its training.

use anyhow::Result;
use cipherlens_core::ucgan::Settings;
use cipherlens_core::ucgan::paper::{self, Method, Precision, Size};
use clap::value_parser;

use super::lesson::Lesson;
use crate::arguments::learning_rate;
use crate::failure::refuse;

const MOST_STEPS: u64 = 1_000_000_000;

#[derive(Clone, clap::Args)]
pub struct Budget {
    /// Updates of the generator [default: by model and recipe]
    #[arg(long, value_parser = value_parser!(u64).range(1..=MOST_STEPS))]
    steps: Option<u64>,

    /// The generator's learning rate, at its peak [default: by model and recipe]
    #[arg(long, value_parser = learning_rate)]
    lr: Option<f64>,

    #[command(flatten)]
    pub network: Network,
}

#[derive(Clone, Default, PartialEq, clap::Args)]
#[command(next_help_heading = "The paper's networks (not --model compact)")]
pub struct Network {
    /// Passes over the rows, in place of --steps
    #[arg(long, conflicts_with = "steps", value_parser = value_parser!(u64).range(1..=10_000))]
    epochs: Option<u64>,

    /// Rows in a step [default: by model and recipe]
    #[arg(long)]
    pub batch: Option<usize>,

    /// Channels in the generator's blocks; all other layers scale with it [default: 512, or 128
    /// for CipherGAN]
    #[arg(long)]
    width: Option<usize>,

    /// Residual blocks [default: 5]
    #[arg(long)]
    blocks: Option<usize>,

    /// Numbers that stand for a letter, and for a position [default: 256]
    #[arg(long)]
    pub embedding: Option<usize>,

    /// Steps over which the learning rate rises [default: by model and recipe]
    #[arg(long, value_name = "STEPS")]
    warmup: Option<u64>,

    /// Multiply matrices in bfloat16, which is meant for a GPU
    #[arg(long)]
    mixed_precision: bool,
}

impl Budget {
    pub fn compact(&self) -> Result<Settings> {
        if self.network != Network::default() {
            refuse!(
                "The compact model has no size, batch or schedule to set. Leave out all but \
                 --steps and --lr, or add --model paper."
            );
        }
        let usual = Settings::default();
        Ok(Settings {
            steps: self.steps.unwrap_or(usual.steps),
            learning_rate: self.lr.unwrap_or(usual.learning_rate),
        })
    }

    pub fn paper(&self, method: Method, lesson: &Lesson) -> Result<paper::Settings> {
        let Network { epochs, batch, width, blocks, embedding, warmup, mixed_precision } =
            self.network;
        let usual = paper::Settings::usual(method, width);
        let mut settings = paper::Settings {
            size: Size {
                blocks: blocks.unwrap_or(usual.size.blocks),
                embedding: embedding.unwrap_or(usual.size.embedding),
                ..usual.size
            },
            batch: batch.unwrap_or(usual.batch),
            steps: self.steps.unwrap_or(usual.steps),
            learning_rate: self.lr.unwrap_or(usual.learning_rate),
            warmup: warmup.unwrap_or(usual.warmup),
            precision: if mixed_precision { Precision::Mixed } else { Precision::Full },
            ..usual
        };
        settings.check()?;
        if let Some(epochs) = epochs {
            settings.steps = epochs * settings.steps_per_epoch(&lesson.plain, &lesson.traffic);
        }
        Ok(settings)
    }
}

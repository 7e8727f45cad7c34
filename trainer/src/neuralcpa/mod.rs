//! NeuralCPA's commands.

pub mod eval;
pub mod instances;
mod plan;
pub mod play;
pub mod recipes;
pub mod recover;
pub mod score;
pub mod search;
pub mod sweep;
pub mod table;
mod team;
pub mod train;

use anyhow::Result;
use cipherlens_core::neuralcpa::{Card, Distinguisher, Keying, Model};
use cipherlens_core::weights::Weights;

use crate::devices::{Device, Workload};
use crate::inspect::Description;

/// Enough for an interval of ±0.002.
pub const TRIALS: u64 = 200_000;

/// The referee remembers every plaintext, so these bound its memory.
pub const MOST_TRIALS: u64 = 20_000_000;
const MOST_PAIRS: u64 = 100_000_000;

/// Of running a trained one. The CPU scores a million pairs with ours before a GPU has started.
fn workload(card: &Card) -> Workload {
    if card.model == Model::Fast { Workload::Light } else { Workload::Heavy }
}

pub fn describe(weights: &Weights) -> Result<Description> {
    let card: Card = weights.card()?;
    let model = Distinguisher::load(weights, &Device::cpu().processor)?;
    let cipher = card.target.cipher;
    let keying = if card.target.keying == Keying::Any { "any key" } else { "one key" };
    let (accuracy, wins) = (card.score.accuracy().value, card.score.success_rate().value);
    Ok(Description {
        parameters: model.parameters(),
        macs: model.macs(),
        target: format!("{}, {} rounds, {keying}", cipher.spec.name, cipher.rounds),
        result: format!("accuracy {accuracy:.3}, wins {wins:.3}"),
        card: serde_json::to_value(card)?,
    })
}

//! The UC-GAN's commands.

pub mod eval;
mod report;
pub mod train;
pub mod translate;

use std::path::Path;

use anyhow::Result;
use cipherlens_core::ucgan::{Card, Corpus, Translator};
use cipherlens_core::weights::Weights;

use crate::devices::{Backend, Device};
use crate::input::read_text;
use crate::inspect::Description;

fn read_corpus(path: Option<&Path>) -> Result<Corpus> {
    Ok(match path {
        Some(path) => Corpus::from_text(&read_text(path)?),
        None => Corpus::Sampled,
    })
}

pub async fn describe(weights: &Weights) -> Result<Description> {
    let card: Card = weights.card()?;
    let model = Translator::load::<Backend>(weights, &Device::cpu().inference).await?;
    let worst = card.directions.iter().map(|direction| direction.accuracy.value).reduce(f64::min);
    Ok(Description {
        parameters: model.parameters(),
        macs: model.macs(),
        target: Vec::from_iter(card.domains.iter().map(|domain| domain.name.as_str())).join(", "),
        result: worst
            .map_or("not measured".to_owned(), |worst| format!("accuracy {worst:.4} at worst")),
        card: serde_json::to_value(card)?,
    })
}

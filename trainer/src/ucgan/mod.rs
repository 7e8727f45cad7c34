//! The UC-GAN's commands.

pub mod eval;
pub mod experiment;
pub mod train;
pub mod translate;

mod budget;
mod curves;
mod dossier;
mod exam;
mod lesson;
mod report;
mod run;
mod trained;

use std::path::Path;

use anyhow::Result;
use cipherlens_core::ucgan::{AnyModel, Card, Corpus, Model};
use cipherlens_core::weights::Weights;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::devices::{Backend, Device, Workload};
use crate::input::read_text;
use crate::inspect::{Description, in_words};

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Recipe {
    /// Ours, which assumes that a cipher is a periodic permutation of letters
    Tuned,
    /// The paper's, which needs a GPU
    Published,
}

/// What weights files and JSON call a variant.
fn name_of(variant: impl Serialize) -> String {
    serde_json::to_value(variant).map_or_else(|_| String::new(), |name| in_words(&name))
}

/// Parses any of `variants` from that same name.
fn by_name<T>(variants: impl IntoIterator<Item = T>) -> impl TypedValueParser<Value = T>
where
    T: Serialize + DeserializeOwned + Clone + Send + Sync + 'static,
{
    PossibleValuesParser::new(variants.into_iter().map(name_of))
        .try_map(|name| serde_json::from_value(name.into()))
}

fn stem(path: &Path) -> String {
    path.file_stem().unwrap_or_default().to_string_lossy().into_owned()
}

fn read_corpus(path: Option<&Path>) -> Result<Corpus> {
    Ok(match path {
        Some(path) => Corpus::from_text(&read_text(path)?),
        None => Corpus::Sampled,
    })
}

/// The compact model is done before a GPU would have started.
fn workload(card: &Card) -> Workload {
    if card.model == Model::Compact { Workload::Light } else { Workload::Heavy }
}

pub async fn describe(weights: &Weights) -> Result<Description> {
    let card: Card = weights.card()?;
    let cost = AnyModel::<Backend>::load(weights, &Device::cpu().tensors).await?.cost();
    let worst = card.directions.iter().map(|direction| direction.accuracy.value).reduce(f64::min);
    Ok(Description {
        parameters: cost.parameters,
        macs: cost.macs,
        target: Vec::from_iter(card.domains.iter().map(|domain| domain.name.as_str())).join(", "),
        result: worst
            .map_or("not measured".to_owned(), |worst| format!("accuracy {worst:.4} at worst")),
        card: serde_json::to_value(card)?,
    })
}

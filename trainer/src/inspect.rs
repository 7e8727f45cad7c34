//! `inspect` and `models`.

use std::path::PathBuf;

use anyhow::Result;
use cipherlens_core::weights::{Card as _, Weights};
use serde::Serialize;
use serde_json::{Value, json};

use crate::context::Context;
use crate::output::columns;
use crate::{crack, neuralcpa, store, ucgan};

#[derive(clap::Args)]
pub struct Arguments {
    /// A weights file, or a shipped model's name
    #[arg(value_name = "W")]
    weights: PathBuf,
}

/// What each kind of model says about itself.
pub struct Description {
    /// The card from its file.
    pub card: Value,
    pub parameters: usize,
    pub macs: usize,
    /// What it attacks, and how well, in a few words each.
    pub target: String,
    pub result: String,
}

#[derive(Serialize)]
struct Entry {
    #[serde(flatten)]
    fields: serde_json::Map<String, Value>,
    #[serde(skip)]
    summary: [String; 5],
}

async fn describe(name: &str, weights: &Weights) -> Result<Entry> {
    let Description { card, parameters, macs, target, result } = match weights.kind() {
        cipherlens_core::ucgan::Card::KIND => ucgan::describe(weights).await?,
        cipherlens_core::crack::Card::KIND => crack::describe(weights)?,
        _ => neuralcpa::describe(weights)?,
    };
    // A field that this kind's card lacks stays null, so that scripts can rely on all of them.
    let common = json!({
        "name": name, "kind": weights.kind(), "model": null, "parameters": parameters, "macs": macs,
        "cipher": null, "rounds": null, "difference": null, "key": null,
    });
    let fields =
        [&common, &card].into_iter().filter_map(Value::as_object).flat_map(Clone::clone).collect();
    let summary =
        [name.to_owned(), weights.kind().to_owned(), parameters.to_string(), target, result];
    Ok(Entry { fields, summary })
}

const HEADINGS: [&str; 5] = ["name", "kind", "parameters", "attacks", "result"];

pub async fn one(arguments: &Arguments, context: &Context) -> Result<()> {
    let name = arguments.weights.file_stem().unwrap_or_default().to_string_lossy();
    let entry = describe(&name, &store::load(&arguments.weights)?).await?;
    let details = ["model", "macs", "difference", "key", "settings", "provenance"]
        .into_iter()
        .filter_map(|name| {
            Some([
                name.to_owned(),
                in_words(entry.fields.get(name).filter(|value| !value.is_null())?),
            ])
        });
    let summary =
        HEADINGS.iter().zip(&entry.summary).map(|(&name, value)| [name.to_owned(), value.clone()]);
    context.print_either(&entry, columns(summary.chain(details)))
}

pub async fn shipped(context: &Context) -> Result<()> {
    let mut models = Vec::new();
    for (name, bytes) in store::shipped() {
        models.push(describe(name, &Weights::from_bytes(bytes)?).await?);
    }
    let rows = [HEADINGS.map(str::to_owned)]
        .into_iter()
        .chain(models.iter().map(|entry| entry.summary.clone()));
    context.print_either(&json!({ "models": models }), columns(rows))
}

pub fn in_words(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        Value::Object(fields) => {
            Vec::from_iter(fields.iter().map(|(name, value)| format!("{name} {}", in_words(value))))
                .join(", ")
        }
        Value::Array(items) => {
            format!("[{}]", Vec::from_iter(items.iter().map(in_words)).join(", "))
        }
        other => other.to_string(),
    }
}

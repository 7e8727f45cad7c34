//! The table's rows, and their forms as text.

use anyhow::Result;
use cipherlens_core::neuralcpa::{Card, Model};
use comfy_table::Table;
use serde::Serialize;

use crate::neuralcpa::recipes::Paper;

#[derive(Serialize)]
pub struct Row {
    pub name: String,
    cipher: &'static str,
    rounds: usize,
    paper_rounds: usize,
    difference: String,
    model: Model,
    /// Whether training searched for the last round's key.
    round_key: bool,
    pairs: u64,
    trials: u64,
    pub accuracy: f64,
    accuracy_low: f64,
    accuracy_high: f64,
    pub success_rate: f64,
    success_rate_low: f64,
    success_rate_high: f64,
    pub paper_accuracy: f64,
    pub paper_success_rate: f64,
    /// Whether either of the paper's figures lies above our 95% interval.
    short: bool,
}

impl Row {
    pub fn new(name: &str, card: &Card, paper: Paper) -> Self {
        let (cipher, score) = (card.target.cipher, card.score);
        let [[accuracy_low, accuracy_high], [success_rate_low, success_rate_high]] =
            [score.accuracy(), score.success_rate()]
                .map(|rate| rate.interval().map(|end| (end * 1e6).round() / 1e6));
        Self {
            name: name.to_owned(),
            cipher: cipher.spec.id,
            rounds: cipher.rounds,
            paper_rounds: paper.rounds,
            difference: cipher.spec.format_block(card.target.difference),
            model: card.model,
            round_key: card.target.searchable_round(card.model).is_some(),
            pairs: card.training_pairs,
            trials: score.trials,
            accuracy: score.accuracy().value,
            accuracy_low,
            accuracy_high,
            success_rate: score.success_rate().value,
            success_rate_low,
            success_rate_high,
            paper_accuracy: paper.accuracy,
            paper_success_rate: paper.success_rate,
            short: paper.accuracy > accuracy_high || paper.success_rate > success_rate_high,
        }
    }
}

pub fn markdown(rows: &[Row]) -> String {
    let ours = |value: f64, low: f64, high: f64| format!("{value:.4} ({low:.4} to {high:.4})");
    let cells = |row: &Row| {
        [
            row.name.clone(),
            row.paper_rounds.to_string(),
            format!("{}{}", row.model.id(), if row.round_key { " + round key" } else { "" }),
            row.pairs.to_string(),
            row.trials.to_string(),
            ours(row.accuracy, row.accuracy_low, row.accuracy_high),
            format!("{:.3}", row.paper_accuracy),
            ours(row.success_rate, row.success_rate_low, row.success_rate_high),
            format!("{:.3}", row.paper_success_rate),
            if row.short { "**short**" } else { "met" }.to_owned(),
        ]
    };
    let header = [
        "Weights",
        "Paper's rounds",
        "Model",
        "Pairs",
        "Trials",
        "Accuracy (95%)",
        "Paper",
        "Success rate (95%)",
        "Paper",
        "Result",
    ];
    let mut table = Table::new();
    table
        .load_preset(comfy_table::presets::ASCII_MARKDOWN)
        .set_header(header)
        .add_rows(rows.iter().map(cells));
    format!("{table}\n")
}

pub fn csv(rows: &[Row]) -> Result<Vec<u8>> {
    let mut writer = csv::Writer::from_writer(Vec::new());
    rows.iter().try_for_each(|row| writer.serialize(row))?;
    Ok(writer.into_inner()?)
}

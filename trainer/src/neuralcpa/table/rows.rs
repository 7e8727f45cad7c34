//! The table's rows, and their forms as text.

use cipherlens_core::neuralcpa::{Card, Model};
use serde::Serialize;

use crate::neuralcpa::play;
use crate::neuralcpa::recipes::Paper;
use crate::output;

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
    play_success_rate: Option<f64>,
    play_trials: Option<u64>,
    play_instances: Option<usize>,
    play_training_queries: Option<u64>,
    play_means: Option<String>,
}

impl Row {
    pub fn new(name: &str, card: &Card, paper: Paper, play: Option<&play::Report>) -> Self {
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
            play_success_rate: play.map(|play| play.success_rate),
            play_trials: play.map(|play| play.trials),
            play_instances: play.map(|play| play.instances),
            play_training_queries: play.map(|play| play.training_queries),
            play_means: play.map(|play| play.means.clone()),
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
    let played = rows.iter().filter_map(|row| {
        Some([
            row.name.clone(),
            format!("{:.3}", row.paper_success_rate),
            format!("{:.4}", row.success_rate),
            format!("{:.4}", row.play_success_rate?),
            row.play_trials?.to_string(),
            row.play_instances?.to_string(),
            row.play_training_queries?.to_string(),
            row.play_means.clone()?,
        ])
    });
    let play_header = [
        "Weights",
        "Paper",
        "Like for like",
        "`play`",
        "Trials",
        "Instances",
        "Training queries",
        "Means",
    ];
    let mut tables = output::markdown(header, rows.iter().map(cells));
    if played.clone().next().is_some() {
        tables += &format!(
            "\nSuccess rates of the strongest adversary:\n\n{}",
            output::markdown(play_header, played)
        );
    }
    tables
}

//! What a sweep found at each round count.

use cipherlens_core::Rate;
use cipherlens_core::neuralcpa::{Score, Target};
use serde::{Deserialize, Serialize};

use crate::output;

/// How many standard errors above chance count as a distinguisher.
const CONVINCING: f64 = 5.0;

/// Under one key, at one round count.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Outcome {
    pub target: Target,
    /// Of the search for the difference, which all keys share.
    pub search_queries: u64,
    pub queries: u64,
    pub score: Score,
}

/// Each figure is a mean over the keys, with the lowest and the highest.
#[derive(Serialize, Deserialize)]
pub struct Row {
    pub rounds: usize,
    pub difference: String,
    pub keys: usize,
    pub trials: u64,
    pub queries: u64,
    pub accuracy: f64,
    pub accuracy_min: f64,
    pub accuracy_max: f64,
    pub success_rate: f64,
    pub success_rate_min: f64,
    pub success_rate_max: f64,
    pub result: String,
}

impl Row {
    /// Of at least one key.
    pub fn new(outcomes: &[Outcome]) -> Self {
        let Outcome { target, search_queries, .. } = outcomes[0];
        let scores = Vec::from_iter(outcomes.iter().map(|outcome| outcome.score));
        let spread = |rate: fn(Score) -> Rate| {
            let values = scores.iter().map(|&score| rate(score).value);
            let mean = values.clone().sum::<f64>() / scores.len() as f64;
            [mean, values.clone().fold(1.0, f64::min), values.fold(0.0, f64::max)]
        };
        let [accuracy, accuracy_min, accuracy_max] = spread(Score::accuracy);
        let [success_rate, success_rate_min, success_rate_max] = spread(Score::success_rate);
        let trials = scores.iter().map(|score| score.trials).sum();
        let is_found = success_rate - 0.5 > CONVINCING * 0.5 / (trials as f64).sqrt();
        Self {
            rounds: target.cipher.rounds,
            difference: target.cipher.spec.format_block(target.difference),
            keys: scores.len(),
            trials,
            queries: search_queries + outcomes.iter().map(|outcome| outcome.queries).sum::<u64>(),
            accuracy,
            accuracy_min,
            accuracy_max,
            success_rate,
            success_rate_min,
            success_rate_max,
            result: if is_found { "distinguished" } else { "none found with this budget" }
                .to_owned(),
        }
    }
}

pub fn markdown(rows: &[Row]) -> String {
    let spread = |mean: f64, min: f64, max: f64| format!("{mean:.4} ({min:.4} to {max:.4})");
    let header = [
        "Rounds",
        "Difference",
        "Accuracy (over keys)",
        "Success rate (over keys)",
        "Trials",
        "Queries",
        "Result",
    ];
    let cells = |row: &Row| {
        [
            row.rounds.to_string(),
            row.difference.clone(),
            spread(row.accuracy, row.accuracy_min, row.accuracy_max),
            spread(row.success_rate, row.success_rate_min, row.success_rate_max),
            row.trials.to_string(),
            row.queries.to_string(),
            row.result.clone(),
        ]
    };
    output::markdown(header, rows.iter().map(cells))
}

//! What a shard leaves for the merge: one file for each of its keys.

use std::path::{Path, PathBuf};

use anyhow::Result;
use cipherlens_core::Seed;
use serde::{Deserialize, Serialize};

use super::rows::Outcome;
use crate::context::Context;
use crate::failure::refuse;
use crate::input;

#[derive(Serialize, Deserialize)]
pub struct Record {
    /// In words.
    pub run: String,
    pub seed: Seed,
    pub device: String,
    /// One for each round count.
    pub outcomes: Vec<Outcome>,
}

/// Keys count from 0 here, and from 1 in their names.
pub fn path(folder: &Path, key: usize) -> PathBuf {
    folder.join(format!("key-{}.json", key + 1))
}

/// Those of the first `keys` keys, which must all be of this `run`, over `rows` round counts.
pub fn read(
    folder: &Path,
    keys: usize,
    (run, rows): (&str, usize),
    context: &Context,
) -> Result<Vec<Record>> {
    let mut records = Vec::<Record>::new();
    for path in (0..keys).map(|key| path(folder, key)) {
        let (text, path) = (input::read_text(&path).unwrap_or_default(), path.display());
        let record = match serde_json::from_str::<Record>(&text) {
            Ok(Record { run: other, .. }) if other != run => {
                refuse!("{path} is of another run, {other}. Merge with the shards' options.");
            }
            Ok(record) if record.is_whole(rows) => record,
            _ => refuse!("{path} is damaged or unreadable. Run its shard again, with --force."),
        };
        if !context.accepts(record.seed) || records.iter().any(|other| other.seed != record.seed) {
            let Seed(seed) = record.seed;
            refuse!("{path} has the seed {seed}. Give the shards and the merge the same --seed.");
        }
        records.push(record);
    }
    Ok(records)
}

impl Record {
    fn is_whole(&self, rows: usize) -> bool {
        self.outcomes.len() == rows && self.outcomes.iter().all(|outcome| outcome.score.trials > 0)
    }
}

//! `instances`: the multi-instance game.

use std::path::PathBuf;

use anyhow::Result;
use clap::value_parser;

use super::{MOST_TRIALS, TRIALS, eval};
use crate::context::Context;
use crate::{oracle, store};

#[derive(clap::Args)]
pub struct Arguments {
    /// Weights for one cipher and round count, each with a difference of its own
    #[arg(value_name = "W", required = true, num_args = 1..=8)]
    weights: Vec<PathBuf>,

    /// The key to play under [default: the weights' demonstration key, or ever new ones]
    #[arg(long, value_name = "HEX")]
    key: Option<String>,

    /// Games to play
    #[arg(long, default_value_t = TRIALS, value_parser = value_parser!(u64).range(1..=MOST_TRIALS))]
    trials: u64,

    #[command(flatten)]
    command: oracle::Command,
}

pub async fn run(arguments: Arguments, context: &Context) -> Result<()> {
    let team =
        arguments.weights.iter().map(|name| store::load(name)).collect::<Result<Vec<_>>>()?;
    eval::run(&team, arguments.key.as_deref(), &arguments.command, arguments.trials, context).await
}

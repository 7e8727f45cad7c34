//! `eval`, for whichever kind of weights it is given.

use std::path::PathBuf;

use anyhow::Result;
use cipherlens_core::weights::Card as _;

use crate::context::Context;
use crate::failure::refuse;
use crate::{neuralcpa, oracle, store, ucgan};

#[derive(clap::Args)]
pub struct Arguments {
    /// A weights file, or a shipped model's name
    #[arg(value_name = "W")]
    weights: PathBuf,

    /// The key that makes test data and scores the result; for a UC-GAN, [DOMAIN:]KEY, once for
    /// each domain [default: the demonstration key]
    #[arg(long)]
    key: Vec<String>,

    #[command(flatten)]
    ucgan: ucgan::eval::Options,

    /// NeuralCPA: games to play [default: 200000]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..=neuralcpa::MOST_TRIALS))]
    trials: Option<u64>,

    #[command(flatten)]
    command: oracle::Command,
}

pub async fn run(arguments: Arguments, context: &Context) -> Result<()> {
    let Arguments { weights: path, key, ucgan: options, trials, command } = arguments;
    let weights = store::load(&path)?;
    if weights.kind() == cipherlens_core::ucgan::Card::KIND {
        if trials.is_some() || command.oracle.is_some() {
            refuse!(
                "--trials and --oracle are for NeuralCPA weights, not a UC-GAN's. Leave them out."
            );
        }
        ucgan::eval::run(&path, &weights, &key, &options, context).await
    } else {
        if options.are_given() || key.len() > 1 {
            refuse!(
                "--corpus, --test-rows, --report and a second --key are for UC-GAN weights only. \
                 Leave them out."
            );
        }
        let trials = trials.unwrap_or(neuralcpa::TRIALS);
        neuralcpa::eval::run(&[weights], key.first().map(String::as_str), &command, trials, context)
            .await
    }
}

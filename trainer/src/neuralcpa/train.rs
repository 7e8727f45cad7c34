//! `train neuralcpa`. The key goes into a sealed oracle, and the training gets only that.

use anyhow::Result;
use cipherlens_core::ciphers::{Cipher, oracle};
use cipherlens_core::neuralcpa::{Card, Distinguisher, Keying, Model, Settings, Target, Training};
use cipherlens_core::weights::Weights;
use clap::value_parser;

use super::eval::measure;
use super::{MOST_PAIRS, MOST_TRIALS, TRIALS};
use crate::arguments::learning_rate;
use crate::context::Context;
use crate::devices::{Backend, Workload};
use crate::output::OutFile;
use crate::progress::drive;

#[derive(clap::Args)]
pub struct Arguments {
    /// A block cipher, such as speck32
    cipher: String,

    /// How many of its rounds to run
    #[arg(long)]
    rounds: usize,

    /// The XOR difference between related plaintexts [default: the paper's]
    #[arg(long, value_name = "HEX")]
    difference: Option<String>,

    /// The key to attack, which is not saved [default: a random one, which is]
    #[arg(long, value_name = "HEX")]
    key: Option<String>,

    /// Keep changing the key, so that the weights serve for any
    #[arg(long, conflicts_with = "key")]
    any_key: bool,

    /// The network
    #[arg(long, default_value = "fast", value_parser = ["fast"])]
    model: String,

    /// Training pairs, at two queries each
    #[arg(long, default_value_t = Settings::default().pairs, value_parser = value_parser!(u64).range(1..=MOST_PAIRS))]
    pairs: u64,

    /// Pairs in a step
    #[arg(long, default_value_t = Settings::default().batch as u32, value_parser = value_parser!(u32).range(1..=100_000))]
    batch: u32,

    /// The peak learning rate
    #[arg(long, default_value_t = Settings::default().learning_rate, value_parser = learning_rate)]
    lr: f64,

    /// Games to play afterwards
    #[arg(long, default_value_t = TRIALS, value_parser = value_parser!(u64).range(1..=MOST_TRIALS))]
    trials: u64,

    #[command(flatten)]
    out: OutFile,
}

pub async fn run(arguments: Arguments, context: &Context) -> Result<()> {
    let (spec, seed) = (arguments.cipher.parse::<Cipher>()?.block()?, context.seed());
    let keying = if arguments.any_key { Keying::Any } else { Keying::Fixed };
    let mut target = Target::new(spec.reduced(arguments.rounds)?, keying);
    if let Some(difference) = &arguments.difference {
        target.difference = spec.parse_difference(difference)?;
    }
    let key = match &arguments.key {
        Some(key) => spec.parse_key(key)?,
        None => spec.random_key(&mut seed.stream("key")),
    };
    arguments.out.check()?;
    let device = context.device(Workload::Heavy).await?;

    let settings = Settings {
        pairs: arguments.pairs,
        batch: arguments.batch as usize,
        learning_rate: arguments.lr,
    };
    let oracle = oracle::seal(target.cipher, &key, seed.stream("oracle"));
    let mut training = Training::<Backend>::new(
        target,
        oracle,
        settings,
        seed.stream("attack"),
        &device.training(),
    );
    drive(&mut training, "Training", |_, loss| format!("loss {loss:.4}")).await?;
    let (tensors, training_queries) = (training.tensors().await?, training.queries());
    drop(training);

    let player = Distinguisher::new(target, &tensors, &device.inference)?;
    let mut report = measure(player, &key, arguments.trials, &device, context).await?;
    report.queries += training_queries;

    let is_demonstration = arguments.key.is_none() && keying == Keying::Fixed;
    let card = Card {
        model: Model::Fast,
        target,
        key: is_demonstration.then(|| key.to_hex()),
        settings,
        training_queries,
        score: report.score,
        provenance: context.provenance(&device),
    };
    arguments.out.save(&Weights::new(&card, tensors).to_bytes())?;
    context.print(&report)
}

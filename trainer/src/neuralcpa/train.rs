//! `train neuralcpa`.

use std::path::PathBuf;

use anyhow::Result;
use cipherlens_core::neuralcpa::{Card, Keying, Model, Settings, Target};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::value_parser;

use super::plan::{Plan, Salvage};
use super::recipes::Recipe;
use super::{MOST_PAIRS, MOST_TRIALS, TRIALS};
use crate::arguments::learning_rate;
use crate::checkpoint::Checkpoint;
use crate::context::Context;
use crate::devices::Workload;
use crate::metrics::MetricsFolder;
use crate::oracle::{self, Tosser};
use crate::output::OutFile;
use crate::store;

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    attacked: oracle::AtRounds,

    /// The XOR difference between related plaintexts [default: the paper's]
    #[arg(long, value_name = "HEX")]
    difference: Option<String>,

    /// Keep changing the key, so that the weights serve for any
    #[arg(long, conflicts_with_all = ["key", "oracle"])]
    any_key: bool,

    /// The network: ours, or one of the paper's two [default: that of --from, or else fast]
    #[arg(long, value_parser = model())]
    model: Option<Model>,

    /// Start from these weights, made for fewer rounds of the same cipher
    #[arg(long, value_name = "W")]
    from: Option<PathBuf>,

    /// Pairs for the network to learn from [default: as for the shipped model, if any]
    #[arg(long, value_parser = value_parser!(u64).range(0..=MOST_PAIRS))]
    pairs: Option<u64>,

    /// Passes over those pairs [default: 1 for fast, else the paper's 20 or 40]
    #[arg(long, value_parser = value_parser!(u64).range(1..=10_000))]
    epochs: Option<u64>,

    /// Pairs in a step [default: 500 for fast, else the paper's 5000]
    #[arg(long, value_parser = value_parser!(u32).range(1..=100_000))]
    batch: Option<u32>,

    /// The peak learning rate [default: by model]
    #[arg(long, value_parser = learning_rate)]
    lr: Option<f64>,

    /// Pairs for finding the last round's key, where the fast model does that [default: likewise]
    #[arg(long, value_name = "PAIRS", value_parser = value_parser!(u64).range(1..=MOST_PAIRS))]
    search_pairs: Option<u64>,

    /// Games to play afterwards
    #[arg(long, default_value_t = TRIALS, value_parser = value_parser!(u64).range(1..=MOST_TRIALS))]
    trials: u64,

    #[command(flatten)]
    out: OutFile,

    #[command(flatten)]
    metrics: MetricsFolder,
}

fn model() -> impl TypedValueParser<Value = Model> {
    PossibleValuesParser::new(Model::ALL.map(Model::id))
        .try_map(|id| serde_json::from_value(id.into()))
}

impl Arguments {
    /// Also the stages that must come first, if it follows a recipe.
    fn plan<'a>(&self, checkpoint: &'a Checkpoint) -> Result<(Plan<'a>, Vec<&'static Recipe>)> {
        let spec = self.attacked.subject.spec()?;
        let keying = if self.any_key { Keying::Any } else { Keying::Fixed };
        let mut target = Target::new(self.attacked.cipher()?, keying);
        if let Some(difference) = &self.difference {
            target.difference = spec.parse_difference(difference)?;
        }

        let from = self.from.as_deref().map(store::load).transpose()?;
        let earlier: Option<Card> = from.as_ref().map(|weights| weights.card()).transpose()?;
        let model = self.model.or(earlier.map(|card| card.model)).unwrap_or(Model::Fast);

        let mut usual = Settings::usual(model, target.cipher, from.is_some());
        let mut stages = Vec::new();
        if let Some(recipe) = Recipe::for_target(target).filter(|_| model == Model::Fast) {
            usual.search_pairs = recipe.settings.search_pairs;
            if from.is_none() && self.pairs.is_none() {
                (usual, stages) = (recipe.settings, recipe.stages());
                stages.pop();
            }
        }
        let settings = Settings {
            pairs: self.pairs.unwrap_or(usual.pairs),
            epochs: self.epochs.unwrap_or(usual.epochs),
            batch: self.batch.map_or(usual.batch, |batch| batch as usize),
            learning_rate: self.lr.unwrap_or(usual.learning_rate),
            search_pairs: self.search_pairs.unwrap_or(usual.search_pairs),
        };
        let metrics = Some(self.metrics.open()?);
        let victim = self.attacked.subject.victim(Tosser::Us, checkpoint.seed())?;
        let checkpoint = Some((checkpoint, "training"));
        Ok((Plan { model, target, settings, victim, from, metrics, checkpoint }, stages))
    }
}

pub async fn run(arguments: Arguments, context: &Context) -> Result<()> {
    arguments.out.check()?;
    let run = format!("a distinguisher for {}", arguments.attacked.cipher()?);
    let checkpoint = Checkpoint::open(&arguments.out.path, run, context)?;
    let ((mut plan, stages), seed) = (arguments.plan(&checkpoint)?, checkpoint.seed());
    let device = context.device(Workload::Heavy).await?;
    for recipe in stages {
        let mut stage = recipe.guarded(plan.from, &checkpoint);
        let Settings { epochs, batch, learning_rate, .. } = plan.settings;
        stage.settings = Settings { epochs, batch, learning_rate, ..stage.settings };
        plan.from = Some(stage.train(recipe.seed(seed), &device).await?);
    }
    let outcome = plan.carry_out(arguments.trials, seed, &device).await;
    if let Some(Salvage(weights)) = outcome.as_ref().err().and_then(anyhow::Error::downcast_ref) {
        let path = arguments.out.save_beside("partial", &weights.to_bytes())?;
        eprintln!("Training so far is in {}. Go on from it with --from.", path.display());
        return checkpoint.remove().and(outcome.map(drop));
    }
    let (weights, report) = outcome?;
    arguments.out.save(&weights.to_bytes())?;
    checkpoint.remove()?;
    context.print(&report)
}

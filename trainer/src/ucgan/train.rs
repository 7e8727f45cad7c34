//! `train ucgan`.

use anyhow::Result;
use cipherlens_core::Job;
use cipherlens_core::ucgan::paper::{Change, Method, Way};
use cipherlens_core::ucgan::{AnySettings, Card, Losses, Model, Training};
use clap::value_parser;
use serde_json::json;

use super::budget::Budget;
use super::lesson::{Ciphers, Lesson, Text};
use super::report::Report;
use super::run::Run;
use super::trained::Trained;
use super::{Recipe, by_name, name_of};
use crate::checkpoint::Checkpoint;
use crate::context::Context;
use crate::devices::{Device, WithGradients, Workload};
use crate::failure::refuse;
use crate::metrics::MetricsFolder;
use crate::output::OutFile;
use crate::progress::drive;

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    text: Text,

    #[command(flatten)]
    ciphers: Ciphers,

    /// The network: ours, the paper's, or one of the paper's two baselines
    #[arg(long, default_value = "compact", value_parser = by_name(Model::ALL))]
    model: Model,

    #[command(flatten)]
    out: OutFile,

    #[command(flatten)]
    metrics: MetricsFolder,

    #[command(flatten)]
    budget: Budget,

    /// How --model paper is trained [default: tuned]
    #[arg(long)]
    recipe: Option<Recipe>,

    /// Undo one of the tuned recipe's changes
    #[arg(long, value_name = "CHANGE", value_parser = by_name(Change::ALL))]
    without: Vec<Change>,

    /// The one direction that Pix2Pix learns [default: decrypt]
    #[arg(long, value_parser = by_name(Way::ALL))]
    direction: Option<Way>,

    /// Stop here and leave a checkpoint, from which the same command continues
    #[arg(long, value_name = "STEP", value_parser = value_parser!(u64).range(1..))]
    pause_at: Option<u64>,
}

impl Arguments {
    /// None for the compact model.
    fn method(&self) -> Result<Option<Method>> {
        let Self { model, recipe, direction, .. } = *self;
        let is_tuned = model == Model::Paper && recipe != Some(Recipe::Published);
        for (option, is_misplaced, place) in [
            ("--recipe", recipe.is_some() && model != Model::Paper, "--model paper"),
            (
                "--without",
                !self.without.is_empty() && !is_tuned,
                "the tuned recipe of --model paper",
            ),
            ("--direction", direction.is_some() && model != Model::Pix2Pix, "--model pix2pix"),
            (
                "--pause-at",
                self.pause_at.is_some() && model == Model::Compact,
                "the paper's networks",
            ),
        ] {
            if is_misplaced {
                refuse!("{option} is only for {place}. Leave it out.");
            }
        }
        let without =
            Change::ALL.into_iter().filter(|change| self.without.contains(change)).collect();
        Ok(match model {
            Model::Compact => None,
            Model::Paper if is_tuned => Some(Method::Tuned { without }),
            Model::Paper => Some(Method::Published),
            Model::CipherGan => Some(Method::CipherGan),
            Model::Pix2Pix => {
                Some(Method::Pix2Pix { direction: direction.unwrap_or(Way::Decrypt) })
            }
        })
    }
}

pub async fn run(arguments: Arguments, context: &Context) -> Result<()> {
    let method = arguments.method()?;
    let Arguments { text, ciphers, out, metrics, budget, pause_at, .. } = &arguments;
    out.check()?;
    let checkpoint = checkpoint_beside(out, arguments.model, context)?;
    let path = checkpoint.path().display().to_string();
    let card = match method {
        None => Some(compact(&arguments, checkpoint, context).await?),
        Some(method) => {
            let plan = Plan { method, text, ciphers, budget, out, metrics };
            plan.carry_out(*pause_at, checkpoint, &context.device(Workload::Heavy).await?).await?
        }
    };
    match card {
        Some(card) => context.print(&Report::new(card.domains, card.directions, card.provenance)),
        None => context.print_either(
            &json!({ "paused": true, "checkpoint": path }),
            format!("Paused in {path}. Run this again without --pause-at to finish.\n"),
        ),
    }
}

pub fn checkpoint_beside(out: &OutFile, model: Model, context: &Context) -> Result<Checkpoint> {
    Checkpoint::open(&out.path, format!("a UC-GAN of --model {}", name_of(model)), context)
}

async fn compact(arguments: &Arguments, checkpoint: Checkpoint, context: &Context) -> Result<Card> {
    let settings = arguments.budget.compact()?;
    let lesson =
        Lesson::new(&arguments.text, &arguments.ciphers, Model::Compact, checkpoint.seed())?;
    let device = context.device(Workload::Light).await?;
    let mut training =
        Training::<WithGradients>::new(&lesson.plain, &lesson.traffic, settings, &device.tensors)?;
    let metrics = arguments.metrics.open()?;
    checkpoint.restore("training", |state| training.resume(state))?;
    let state = async |training: &Training<WithGradients>| Ok(training.checkpoint());
    let mut guarded = checkpoint.guard("training", training, state);
    drive(&mut guarded, "Training", |training, Losses { generator, critic }| {
        let losses = [("generator/adversarial", generator), ("discriminator/adversarial", critic)];
        metrics.record(training.progress().done, losses);
        format!("loss {generator:.4}")
    })
    .await?;

    let training = guarded.job;
    let trained = Trained {
        settings: AnySettings::Compact(settings),
        tensors: training.tensors().await?,
        domains: training.judge().await?,
        history: Vec::new(),
    };
    trained.save(&lesson, &arguments.out, checkpoint, &device).await
}

/// One training of one of the paper's networks.
pub struct Plan<'a> {
    pub method: Method,
    pub text: &'a Text,
    pub ciphers: &'a Ciphers,
    pub budget: &'a Budget,
    pub out: &'a OutFile,
    pub metrics: &'a MetricsFolder,
}

impl Plan<'_> {
    /// It gives no card if it paused.
    pub async fn carry_out(
        self,
        pause: Option<u64>,
        checkpoint: Checkpoint,
        device: &Device,
    ) -> Result<Option<Card>> {
        let lesson = Lesson::new(self.text, self.ciphers, self.method.model(), checkpoint.seed())?;
        let settings = self.budget.paper(self.method, &lesson)?;
        let run = Run::new(settings, &lesson, &checkpoint, self.metrics, device)?;
        let Some(trained) = run.advance(pause, &checkpoint).await? else { return Ok(None) };
        trained.save(&lesson, self.out, checkpoint, device).await.map(Some)
    }
}

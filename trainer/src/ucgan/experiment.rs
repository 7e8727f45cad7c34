//! `experiment`: several trainings of the paper's networks, and a table of their results.
//!
//! Weights hold their own measurements, so the files in the folder are all the state there is,
//! and running the command again resumes it.

use std::path::PathBuf;

use anyhow::Result;
use cipherlens_core::ciphers::classical::Classical;
use cipherlens_core::ucgan::paper::{self, Change, Method, Size, Way};
use cipherlens_core::ucgan::{AnySettings, Card};
use serde::Serialize;
use serde_json::json;

use super::budget::Budget;
use super::lesson::{Ciphers, Lesson, Text};
use super::train::{Plan, checkpoint_beside};
use super::{Recipe, curves, name_of};
use crate::context::Context;
use crate::devices::Device;
use crate::failure::refuse;
use crate::metrics::MetricsFolder;
use crate::output::{self, OutFile, columns};
use crate::shards::Shards;
use crate::store;

#[derive(clap::Args)]
pub struct Arguments {
    experiment: Experiment,

    /// Make only the runs whose names start so, such as pix2pix [default: all]
    #[arg(value_name = "NAME")]
    names: Vec<String>,

    /// A folder for the table, and for each run's weights, curves and metrics
    #[arg(long, value_name = "DIR")]
    out: PathBuf,

    /// Replace weights that had another budget, and an earlier table that differs
    #[arg(long)]
    force: bool,

    #[command(flatten)]
    shards: Shards,

    /// The recipe that table7 varies [default: tuned]
    #[arg(long)]
    recipe: Option<Recipe>,

    #[command(flatten)]
    text: Text,

    #[command(flatten)]
    budget: Budget,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Experiment {
    /// Pix2Pix, CipherGAN and both recipes of UC-GAN, in six directions
    Table8,
    /// A quarter and four times the batch, and half and twice the embedding
    Table7,
    /// The tuned recipe, whole and without each of its changes
    Ablation,
}

struct Entry {
    name: String,
    method: Method,
    ciphers: Ciphers,
    budget: Budget,
}

#[derive(Serialize)]
struct Row {
    run: String,
    from: String,
    to: String,
    accuracy: f64,
    interval_low: f64,
    interval_high: f64,
    letters: u64,
    /// Table 8's figure for this kind of model.
    paper: Option<f64>,
    seed: u64,
    device: String,
    version: String,
}

pub async fn run(arguments: Arguments, context: &Context) -> Result<()> {
    let is_done = |entry: &Entry| arguments.weights_of(entry).path.exists();
    let entries = arguments.shards.select(arguments.chosen()?, is_done)?;
    output::make_folder(&arguments.out)?;
    let rows = context.workers().await?.share_out(entries, async |entry, device| {
        let card = arguments.obtain(&entry, device, context).await?;
        arguments.write(&format!("{}.svg", entry.name), curves::svg(&card)?.as_bytes())?;
        Ok(Vec::from_iter(rows_of(&entry.name, &card)))
    })?;
    let rows = Vec::from_iter(rows.into_iter().flatten());

    let table = [arguments.experiment.name()].into_iter().chain(arguments.names.iter().cloned());
    let name = Vec::from_iter(table).join("-") + &arguments.shards.suffix() + ".csv";
    arguments.write(&name, &output::csv(&rows)?)?;
    context.print_either(&json!({ "rows": rows }), in_columns(&rows))
}

impl Experiment {
    fn name(self) -> String {
        clap::ValueEnum::to_possible_value(&self)
            .map_or_else(String::new, |value| value.get_name().to_owned())
    }
}

impl Arguments {
    fn chosen(&self) -> Result<Vec<Entry>> {
        if self.recipe.is_some() && self.experiment != Experiment::Table7 {
            refuse!("--recipe is only for table7. Leave it out.");
        }
        let mut entries = match self.experiment {
            Experiment::Table8 => self.comparison(),
            Experiment::Table7 => self.sweep(),
            Experiment::Ablation => self.ablation(),
        };
        let names = Vec::from_iter(entries.iter().map(|entry| entry.name.as_str()));
        if let Some(unknown) =
            self.names.iter().find(|&start| !names.iter().any(|name| name.starts_with(start)))
        {
            refuse!("No run is called {unknown:?}. Choose among: {}.", names.join(", "));
        }
        entries.retain(|entry| {
            self.names.is_empty() || self.names.iter().any(|start| entry.name.starts_with(start))
        });
        Ok(entries)
    }

    fn entry(&self, name: impl Into<String>, method: Method) -> Entry {
        Entry {
            name: name.into(),
            method,
            ciphers: Ciphers::default(),
            budget: self.budget.clone(),
        }
    }

    fn comparison(&self) -> Vec<Entry> {
        let baselines = Way::ALL
            .map(|direction| {
                (format!("pix2pix-{}", name_of(direction)), Method::Pix2Pix { direction })
            })
            .into_iter()
            .chain([("ciphergan".to_owned(), Method::CipherGan)]);
        let baselines = baselines.flat_map(|(name, method)| {
            Classical::ALL.map(|cipher| Entry {
                ciphers: Ciphers::of_paper(cipher),
                ..self.entry(format!("{name}-{}", cipher.id()), method.clone())
            })
        });
        baselines
            .chain([self.entry("published", Method::Published), self.entry("tuned", Method::TUNED)])
            .collect()
    }

    fn sweep(&self) -> Vec<Entry> {
        let method =
            if self.recipe == Some(Recipe::Published) { Method::Published } else { Method::TUNED };
        let batch = self.budget.network.batch.unwrap_or(paper::BATCH);
        let embedding = self.budget.network.embedding.unwrap_or(Size::PAPER.embedding);
        let variants = [
            (batch, embedding),
            (batch.div_ceil(4), embedding),
            (batch.saturating_mul(4), embedding),
            (batch, embedding.div_ceil(2)),
            (batch, embedding.saturating_mul(2)),
        ];
        Vec::from(variants.map(|(batch, embedding)| {
            let mut entry =
                self.entry(format!("batch{batch}-embedding{embedding}"), method.clone());
            (entry.budget.network.batch, entry.budget.network.embedding) =
                (Some(batch), Some(embedding));
            entry
        }))
    }

    fn ablation(&self) -> Vec<Entry> {
        let without = |change| {
            self.entry(
                format!("without-{}", name_of(change)),
                Method::Tuned { without: vec![change] },
            )
        };
        [self.entry("tuned", Method::TUNED)].into_iter().chain(Change::ALL.map(without)).collect()
    }

    fn weights_of(&self, entry: &Entry) -> OutFile {
        OutFile { path: self.out.join(format!("{}.safetensors", entry.name)), force: self.force }
    }

    /// The card of the weights that an earlier run left, or else of new ones.
    async fn obtain(&self, entry: &Entry, device: &Device, context: &Context) -> Result<Card> {
        let Entry { name, method, ciphers, budget } = entry;
        let out = &self.weights_of(entry);
        if out.path.exists() {
            let card: Card = store::load(&out.path)?.card()?;
            let lesson = Lesson::new(&self.text, ciphers, method.model(), card.provenance.seed)?;
            let settings = budget.paper(method.clone(), &lesson)?;
            if context.accepts(lesson.seed) && is_result_of(&card, settings, &lesson)? {
                return Ok(card);
            }
        }
        out.check()?;
        eprintln!("Training {name}");
        let metrics = &MetricsFolder { path: Some(self.out.join("metrics").join(name)) };
        let plan = Plan { method: method.clone(), text: &self.text, ciphers, budget, out, metrics };
        let checkpoint = checkpoint_beside(out, method.model(), context)?;
        let card = plan.carry_out(None, checkpoint, device).await?;
        Ok(card.expect("a run with no pause goes to its end"))
    }

    fn write(&self, name: &str, contents: &[u8]) -> Result<()> {
        OutFile { path: self.out.join(name), force: self.force }.save_if_changed(contents)
    }
}

fn is_result_of(card: &Card, settings: paper::Settings, lesson: &Lesson) -> Result<bool> {
    let steps_per_epoch = settings.steps_per_epoch(&lesson.plain, &lesson.traffic) as f64;
    // JSON may have changed the last bit of the card's learning rate.
    let as_saved = serde_json::from_str(&serde_json::to_string(&settings)?)?;
    Ok(card.settings == AnySettings::Paper(as_saved)
        && card.corpus == lesson.corpus
        && card.history.iter().all(|at| (at.step as f64 / at.epoch).round() == steps_per_epoch)
        && card.directions.iter().all(|way| way.accuracy.trials == lesson.exam.letters()))
}

fn rows_of(run: &str, card: &Card) -> impl Iterator<Item = Row> {
    card.directions.iter().map(move |direction| {
        let [interval_low, interval_high] = direction.accuracy.interval();
        Row {
            run: run.to_owned(),
            from: direction.from.clone(),
            to: direction.to.clone(),
            accuracy: direction.accuracy.value,
            interval_low,
            interval_high,
            letters: direction.accuracy.trials,
            paper: paper::table_8(card.model, &direction.from, &direction.to),
            seed: card.provenance.seed.0,
            device: card.provenance.device.clone(),
            version: card.provenance.version.clone(),
        }
    })
}

fn in_columns(rows: &[Row]) -> String {
    let headings = ["run", "direction", "accuracy", "95% interval", "paper"].map(str::to_owned);
    let lines = rows.iter().map(|row| {
        [
            row.run.clone(),
            format!("{} to {}", row.from, row.to),
            format!("{:.4}", row.accuracy),
            format!("{:.4} to {:.4}", row.interval_low, row.interval_high),
            row.paper.map_or_else(String::new, |figure| format!("{figure:.4}")),
        ]
    });
    columns([headings].into_iter().chain(lines))
}

//! `table`: follows the recipes, and sets their results beside the paper's.
//!
//! A weights file holds its own measurement, so the files that exist are all the state there is,
//! and running the command again resumes it.

mod plot;
mod rows;

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;
use cipherlens_core::neuralcpa::Card;
use cipherlens_core::weights::Weights;
use clap::value_parser;
use serde_json::json;

use self::rows::Row;
use super::recipes::{RECIPES, Recipe};
use super::{MOST_TRIALS, TRIALS, play};
use crate::context::Context;
use crate::devices::{Device, Workload};
use crate::failure::refuse;
use crate::oracle::Victim;
use crate::output::{self, OutFile};
use crate::store;

#[derive(clap::Args)]
pub struct Arguments {
    /// Make only these models, such as speck32-r7 [default: every row, and the any-key models]
    #[arg(value_name = "NAME", value_parser = recipe)]
    names: Vec<&'static Recipe>,

    /// A folder for the table as Markdown, CSV, JSON and a plot
    #[arg(long, value_name = "DIR")]
    out: PathBuf,

    /// A folder for the weights [default: models, under --out]
    #[arg(long, value_name = "DIR")]
    models: Option<PathBuf>,

    /// Where the JSON goes instead
    #[arg(long, value_name = "FILE")]
    results: Option<PathBuf>,

    /// Do the Ith of N shares of the work. A later run without it gathers them
    #[arg(long, value_name = "I/N", value_parser = shard)]
    shard: Option<(usize, usize)>,

    /// Games to play for each row
    #[arg(long, default_value_t = 1_000_000, value_parser = value_parser!(u64).range(1..=MOST_TRIALS))]
    trials: u64,

    /// Also run `play` on each row, for columns of its own
    #[arg(long)]
    play: bool,

    /// Replace weights that do not follow their recipe, and an earlier table that differs
    #[arg(long)]
    force: bool,
}

fn recipe(name: &str) -> Result<&'static Recipe, String> {
    Recipe::named(name).ok_or_else(|| {
        let names: Vec<&str> = RECIPES.iter().map(|recipe| &*recipe.name).collect();
        format!("use one of {}", names.join(", "))
    })
}

fn shard(text: &str) -> Result<(usize, usize), &'static str> {
    let numbers = text.split_once('/').and_then(|(i, n)| i.parse().ok().zip(n.parse().ok()));
    numbers.filter(|(i, n)| (1..=*n).contains(i)).ok_or("use I/N with I from 1 to N, such as 2/4")
}

pub async fn run(arguments: Arguments, context: &Context) -> Result<()> {
    let models = arguments.models.clone().unwrap_or_else(|| arguments.out.join("models"));
    output::make_folder(&arguments.out)?;
    output::make_folder(&models)?;
    let device = context.device(Workload::Heavy).await?;

    let mut rows = Vec::new();
    for recipe in arguments.chosen() {
        let mut latest = None;
        for stage in recipe.stages() {
            latest = Some(arguments.obtain(stage, latest, &models, &device, context).await?);
        }
        if let Some((paper, weights)) = recipe.paper.zip(latest) {
            let played = arguments.played(recipe, &device, context).await?;
            rows.push(Row::new(&recipe.name, &weights.card()?, paper, played.as_ref()));
        }
    }
    let markdown = rows::markdown(&rows);
    if !rows.is_empty() {
        arguments.write(&rows, &markdown)?;
    }
    context.print_either(&json!({ "rows": rows }), markdown)
}

impl Arguments {
    /// The table's rows come first, so that shards share them evenly.
    fn chosen(&self) -> Vec<&'static Recipe> {
        let is_named =
            |r: &&Recipe| self.names.is_empty() || self.names.iter().any(|n| n.name == r.name);
        let mut recipes: Vec<_> = RECIPES.iter().filter(is_named).collect();
        recipes.sort_by_key(|recipe| recipe.paper.is_none());
        let (share, shares) = self.shard.unwrap_or((1, 1));
        recipes.into_iter().skip(share - 1).step_by(shares).collect()
    }

    /// The weights that an earlier run left, or else new ones.
    async fn obtain(
        &self,
        recipe: &'static Recipe,
        from: Option<Weights>,
        folder: &Path,
        device: &Device,
        context: &Context,
    ) -> Result<Weights> {
        let trials = if recipe.paper.is_some() { self.trials } else { TRIALS };
        let path = folder.join(format!("{}.safetensors", recipe.name));
        if path.exists() {
            let follows_recipe = |weights: &Weights| {
                weights.card().is_ok_and(|card: Card| {
                    (card.target, card.settings, card.training_pairs, card.score.trials)
                        == (recipe.target, recipe.settings, recipe.pairs(), trials)
                })
            };
            match store::load(&path).ok().filter(follows_recipe) {
                Some(weights) => return Ok(weights),
                None if self.force => {}
                None => refuse!(
                    "{} was not made by its recipe with {trials} trials. Move it, or add --force to replace it.",
                    path.display()
                ),
            }
        }
        // Another shard may finish the same stage first.
        let file = OutFile { path, force: true };
        file.check()?;
        eprintln!("Training {}", recipe.name);
        let (weights, _) =
            recipe.plan(from).carry_out(trials, recipe.seed(context.seed()), device).await?;
        file.save(&weights.to_bytes())?;
        Ok(weights)
    }

    /// The result that an earlier run left, or else a new one.
    async fn played(
        &self,
        recipe: &Recipe,
        device: &Device,
        context: &Context,
    ) -> Result<Option<play::Report>> {
        let (cipher, seed) = (recipe.target.cipher, recipe.seed(context.seed()));
        let path = self.out.join(format!("play-{}-r{}.json", cipher.spec.id, cipher.rounds));
        let earlier = fs::read(&path).ok().and_then(|bytes| serde_json::from_slice(&bytes).ok());
        if earlier.is_some() || !self.play {
            return Ok(earlier);
        }
        let file = OutFile { path, force: self.force };
        file.check()?;
        eprintln!("Playing {cipher}");
        let (oracle, trials) =
            (Victim::Drawn.oracle(cipher, seed, "oracle"), play::TRIALS.min(self.trials));
        let report = play::play(cipher, oracle, play::INSTANCES, trials, seed, device).await?;
        file.save(&serde_json::to_vec(&report)?)?;
        Ok(Some(report))
    }

    fn write(&self, rows: &[Row], markdown: &str) -> Result<()> {
        let suffix = self.shard.map_or_else(String::new, |(i, n)| format!("-{i}-of-{n}"));
        let path = |extension| self.out.join(format!("table{suffix}.{extension}"));
        let json = serde_json::to_string_pretty(rows)? + "\n";
        let files = [
            (path("md"), markdown.into()),
            (path("csv"), output::csv(rows)?),
            (path("svg"), plot::svg(rows)?.into()),
            (self.results.clone().unwrap_or_else(|| path("json")), json.into()),
        ];
        for (path, contents) in files {
            OutFile { path, force: self.force }.save_if_changed(&contents)?;
        }
        Ok(())
    }
}

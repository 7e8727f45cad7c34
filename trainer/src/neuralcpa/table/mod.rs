//! `table`: follows the recipes, and sets their results beside the paper's.
//!
//! A weights file holds its own measurement, so the files that exist are all the state there is,
//! and running the command again resumes it.

mod plot;
mod rows;

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;

use anyhow::Result;
use cipherlens_core::neuralcpa::Card;
use cipherlens_core::weights::Weights;
use clap::value_parser;
use serde_json::json;

use self::rows::Row;
use super::recipes::{RECIPES, Recipe};
use super::{MOST_TRIALS, TRIALS, play};
use crate::checkpoint::Checkpoint;
use crate::context::Context;
use crate::devices::Device;
use crate::failure::refuse;
use crate::oracle::Victim;
use crate::output::{self, OutFile};
use crate::shards::Shards;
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

    #[command(flatten)]
    shards: Shards,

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

pub async fn run(arguments: Arguments, context: &Context) -> Result<()> {
    let is_done = |chain: &Vec<&Recipe>| chain.iter().all(|recipe| arguments.is_done(recipe));
    let chains = arguments.shards.select(arguments.chains(), is_done)?;
    output::make_folder(&arguments.out)?;
    output::make_folder(&arguments.models_folder())?;

    let workers = context.workers().await?;
    let follow = async |chain: Vec<_>, device: &_| arguments.follow(&chain, device, context).await;
    let mut rows = Vec::from_iter(workers.share_out(chains, follow)?.into_iter().flatten());
    rows.sort_by_key(|row| RECIPES.iter().position(|recipe| recipe.name == row.name));
    let markdown = rows::markdown(&rows);
    if !rows.is_empty() {
        arguments.write(&rows, &markdown)?;
    }
    context.print_either(&json!({ "rows": rows }), markdown)
}

impl Arguments {
    /// Recipes that share a first stage go together, so that no two workers train the same one.
    /// The longest chains come first, which evens out the workers' and the shards' loads.
    fn chains(&self) -> Vec<Vec<&'static Recipe>> {
        let is_named =
            |r: &&Recipe| self.names.is_empty() || self.names.iter().any(|n| n.name == r.name);
        let mut chains = BTreeMap::<_, Vec<_>>::new();
        for recipe in RECIPES.iter().filter(is_named) {
            chains.entry(&recipe.stages()[0].name).or_default().push(recipe);
        }
        let mut chains = Vec::from_iter(chains.into_values());
        chains.sort_by_key(|chain| Reverse(chain.iter().map(|r| r.pairs()).sum::<u64>()));
        chains
    }

    fn models_folder(&self) -> PathBuf {
        self.models.clone().unwrap_or_else(|| self.out.join("models"))
    }

    fn weights_path(&self, recipe: &Recipe) -> PathBuf {
        self.models_folder().join(format!("{}.safetensors", recipe.name))
    }

    fn play_path(&self, recipe: &Recipe) -> PathBuf {
        let cipher = recipe.target.cipher;
        self.out.join(format!("play-{}-r{}.json", cipher.spec.id, cipher.rounds))
    }

    fn is_done(&self, recipe: &Recipe) -> bool {
        let needs_play = self.play && recipe.paper.is_some();
        self.weights_path(recipe).exists() && (!needs_play || self.play_path(recipe).exists())
    }

    async fn follow(
        &self,
        chain: &[&'static Recipe],
        device: &Device,
        context: &Context,
    ) -> Result<Vec<Row>> {
        let mut rows = Vec::new();
        for recipe in chain {
            let mut latest = None;
            for stage in recipe.stages() {
                latest = Some(self.obtain(stage, latest, device, context).await?);
            }
            if let Some((paper, weights)) = recipe.paper.zip(latest) {
                let played = self.played(recipe, device, context).await?;
                rows.push(Row::new(&recipe.name, &weights.card()?, paper, played.as_ref()));
            }
        }
        Ok(rows)
    }

    /// The weights that an earlier run left, or else new ones.
    async fn obtain(
        &self,
        recipe: &'static Recipe,
        from: Option<Weights>,
        device: &Device,
        context: &Context,
    ) -> Result<Weights> {
        let trials = if recipe.paper.is_some() { self.trials } else { TRIALS };
        let path = self.weights_path(recipe);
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
        let file = OutFile { path, force: self.force };
        file.check()?;
        eprintln!("Training {}", recipe.name);
        let checkpoint =
            Checkpoint::open(&file.path, format!("{} in a table", recipe.name), context)?;
        let seed = recipe.seed(checkpoint.seed());
        let (weights, _) =
            recipe.guarded(from, &checkpoint).carry_out(trials, seed, device).await?;
        file.save(&weights.to_bytes())?;
        checkpoint.remove()?;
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
        let path = self.play_path(recipe);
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
        // Two rows of one cipher and round count share the file, and may finish in either order.
        OutFile { force: true, ..file }.save(&serde_json::to_vec(&report)?)?;
        Ok(Some(report))
    }

    fn write(&self, rows: &[Row], markdown: &str) -> Result<()> {
        let suffix = self.shards.suffix();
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

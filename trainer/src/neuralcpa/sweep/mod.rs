//! `sweep`: how many rounds of a cipher can be told from random, over several keys.

mod plot;
mod rows;

use std::ops::RangeInclusive;
use std::path::PathBuf;

use anyhow::Result;
use cipherlens_core::ciphers::block::{Reduced, Spec};
use cipherlens_core::ciphers::oracle::{Oracle, SharedOracle};
use cipherlens_core::neuralcpa::bias::Freedom;
use cipherlens_core::neuralcpa::{Keying, Model, Settings, Target};
use cipherlens_core::weights::Weights;
use cipherlens_core::{Seed, VERSION};
use clap::value_parser;
use rand::RngExt;
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;
use serde_json::json;

use self::rows::Row;
use super::eval::Report;
use super::plan::Plan;
use super::{MOST_PAIRS, MOST_TRIALS, search};
use crate::checkpoint::Checkpoint;
use crate::context::Context;
use crate::devices::{Device, Workers};
use crate::oracle::{self, Tosser, Victim};
use crate::output::{self, OutFile};

const PART: &str = "the sweep";

#[derive(clap::Args)]
#[command(mut_arg("key", |key| key.hide(true).conflicts_with("rounds")))]
pub struct Arguments {
    #[command(flatten)]
    subject: oracle::Arguments,

    /// The round counts to try, both ends included
    #[arg(long, value_name = "A..B", value_parser = range)]
    rounds: RangeInclusive<usize>,

    /// Keys to train and measure under, at each round count
    #[arg(long, default_value_t = 3, value_parser = value_parser!(u8).range(1..))]
    keys: u8,

    /// Pairs to train on, for each key and round count
    #[arg(long, default_value_t = 500_000, value_parser = value_parser!(u64).range(1..=MOST_PAIRS))]
    pairs: u64,

    /// Games to play, for each key and round count
    #[arg(long, default_value_t = 50_000, value_parser = value_parser!(u64).range(1..=MOST_TRIALS))]
    trials: u64,

    /// A folder for the table as Markdown, CSV and a plot, brought up to date after each row
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,

    /// Replace an earlier table
    #[arg(long)]
    force: bool,
}

fn range(text: &str) -> Result<RangeInclusive<usize>, &'static str> {
    let (first, last) = text.split_once("..").unwrap_or((text, text));
    let ends = first.parse().ok().zip(last.parse().ok());
    ends.filter(|(first, last)| first <= last).map(|(a, b)| a..=b).ok_or("use A..B, such as 5..9")
}

/// What a checkpoint holds.
#[derive(Serialize, Deserialize)]
struct Done {
    rows: Vec<Row>,
    /// For each key, the weights of the last row, from which the next is staged.
    stages: Vec<Option<ByteBuf>>,
}

pub async fn run(arguments: Arguments, context: &Context) -> Result<()> {
    let spec = arguments.subject.spec()?;
    let ciphers = arguments.rounds.clone().map(|rounds| spec.reduced(rounds));
    let ciphers = ciphers.collect::<Result<Vec<_>, _>>()?;
    let mut done = Done { rows: Vec::new(), stages: vec![None; arguments.keys.into()] };
    let checkpoint = arguments.checkpoint(spec, &mut done, context)?;
    let seed = checkpoint.as_ref().map_or_else(|| context.seed(), Checkpoint::seed);
    let files = arguments.out_files(!done.rows.is_empty())?;
    let (workers, victim) = (context.workers().await?, arguments.subject.victim(Tosser::Us, seed)?);

    for (index, cipher) in ciphers.into_iter().enumerate() {
        if index == done.rows.len() {
            eprintln!("Trying {cipher}");
            let seed = Seed(seed.stream(&format!("row {index}")).random());
            done.rows.push(arguments.row(cipher, &victim, &mut done.stages, seed, &workers).await?);
        }
        if let Some(checkpoint) = &checkpoint {
            checkpoint.keep(PART, &done);
            checkpoint.save()?;
        }
        let rows = &done.rows;
        let forms = [rows::markdown(rows).into(), output::csv(rows)?, plot::svg(rows)?.into()];
        files.iter().zip(forms).try_for_each(|(file, contents)| file.save(&contents))?;
    }
    checkpoint.map(Checkpoint::remove).transpose()?;
    let (rows, device) = (done.rows, &workers.first().id);
    let result = json!({ "rows": rows, "seed": seed, "device": device, "version": VERSION });
    context.print_either(&result, rows::markdown(&rows))
}

impl Arguments {
    /// Only a sweep with a folder has one.
    fn checkpoint(
        &self,
        Spec { name, block_bits, .. }: &Spec,
        done: &mut Done,
        context: &Context,
    ) -> Result<Option<Checkpoint>> {
        let Self { out: Some(folder), rounds, keys, pairs, trials, .. } = self else {
            return Ok(None);
        };
        output::make_folder(folder)?;
        let run = format!(
            "a sweep of {name} ({block_bits} bits) with --rounds {}..{} --keys {keys} \
             --pairs {pairs} --trials {trials}",
            rounds.start(),
            rounds.end(),
        );
        let checkpoint = Checkpoint::open(&folder.join("sweep"), run, context)?;
        checkpoint.restore(PART, |saved| {
            *done = saved;
            Ok(())
        })?;
        Ok(Some(checkpoint))
    }

    fn out_files(&self, is_resumed: bool) -> Result<Vec<OutFile>> {
        let Some(folder) = &self.out else { return Ok(Vec::new()) };
        let claim = |name| {
            let file = OutFile { path: folder.join(name), force: self.force || is_resumed };
            file.check().map(|()| OutFile { force: true, ..file })
        };
        ["sweep.md", "sweep.csv", "sweep.svg"].into_iter().map(claim).collect()
    }

    async fn row(
        &self,
        cipher: Reduced,
        victim: &Victim,
        stages: &mut [Option<ByteBuf>],
        seed: Seed,
        workers: &Workers,
    ) -> Result<Row> {
        let mut oracle = SharedOracle::new(victim.oracle(cipher, seed, "oracle"));
        let search = search::search(cipher, oracle.lend(), Freedom::Full, seed).await?;
        let target = Target { cipher, difference: search.ranking()[0], keying: Keying::Fixed };
        let search_queries = oracle.queries();

        let mut seeds = seed.stream("keys");
        let keys = stages.iter_mut().map(|stage| (stage, Seed(seeds.random())));
        let reports = if let Victim::Outside(_) = victim {
            // Another process holds one key at a time.
            oracle.set_rounds(cipher.rounds)?;
            let mut reports = Vec::new();
            for key in keys {
                oracle.rekey()?;
                reports.push(self.train(target, victim.clone(), key, workers.first()).await?);
            }
            reports
        } else {
            let train =
                async |key, device: &_| self.train(target, Victim::Drawn, key, device).await;
            workers.share_out(keys, train)?
        };
        let scores = Vec::from_iter(reports.iter().map(|report| report.score));
        let queries: u64 = reports.iter().map(|report| report.queries).sum();
        Ok(Row::new(target, &scores, search_queries + queries))
    }

    /// Under one key, starting from `stage` and then replacing it.
    async fn train(
        &self,
        target: Target,
        victim: Victim,
        (stage, seed): (&mut Option<ByteBuf>, Seed),
        device: &Device,
    ) -> Result<Report> {
        let (model, search_pairs) = (Model::Fast, self.pairs.div_ceil(5));
        let settings = Settings { pairs: self.pairs, search_pairs, ..Settings::default() };
        let from = stage.as_ref().map(|bytes| Weights::from_bytes(bytes)).transpose()?;
        let plan = Plan { model, target, settings, victim, from, metrics: None, checkpoint: None };
        let (weights, report) = plan.carry_out(self.trials, seed, device).await?;
        *stage = Some(weights.to_bytes().into());
        Ok(report)
    }
}

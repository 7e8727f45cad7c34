//! `sweep`: how many rounds of a cipher can be told from random, over several keys.

mod plot;
mod records;
mod rows;

use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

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

use self::records::Record;
use self::rows::{Outcome, Row};
use super::eval::Report;
use super::plan::Plan;
use super::{MOST_PAIRS, MOST_TRIALS, search};
use crate::checkpoint::Checkpoint;
use crate::context::Context;
use crate::devices::{Device, Workers};
use crate::failure::refuse;
use crate::oracle::{self, Tosser, Victim};
use crate::output::{self, OutFile};
use crate::shards::Shards;

const PART: &str = "the sweep";
const OUTCOMES: &str = "its keys";

#[derive(clap::Args)]
#[command(mut_arg("key", |key| key.hide(true).conflicts_with("rounds")))]
#[command(mut_arg("shard", |shard| shard.requires("out").conflicts_with("oracle")))]
#[command(mut_arg("merge", |merge| merge.requires("out").conflicts_with("oracle")))]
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

    #[command(flatten)]
    shards: Shards,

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
    let Arguments { subject, rounds, out, shards, .. } = &arguments;
    let spec = subject.spec()?;
    let ciphers = rounds.clone().map(|rounds| spec.reduced(rounds));
    let ciphers = ciphers.collect::<Result<Vec<_>, _>>()?;
    if shards.is_shard() && !context.has_seed() {
        refuse!("The shards of a sweep must find the same differences. Give them all one --seed.");
    }
    let is_done = |&key: &usize| out.iter().all(|folder| records::path(folder, key).exists());
    let keys = shards.select((0..arguments.keys.into()).collect(), is_done)?;
    let (rows, seed, device) = match out {
        Some(folder) if shards.is_merge() => arguments.merge(spec, folder, context)?,
        _ if keys.is_empty() => {
            (Vec::new(), context.seed(), context.workers().await?.first().id.clone())
        }
        _ => arguments.sweep(&ciphers, &keys, context).await?,
    };
    let result = json!({ "rows": rows, "seed": seed, "device": device, "version": VERSION });
    context.print_either(&result, rows::markdown(&rows))
}

/// The rows, and the seed and the device that made them.
type Swept = (Vec<Row>, Seed, String);

impl Arguments {
    async fn sweep(&self, ciphers: &[Reduced], keys: &[usize], context: &Context) -> Result<Swept> {
        let run = self.describe(ciphers[0].spec);
        let mut done = Done { rows: Vec::new(), stages: vec![None; keys.len()] };
        let mut outcomes = vec![Vec::new(); keys.len()];
        let checkpoint = self.out.as_ref().map(|folder| {
            output::make_folder(folder)?;
            let name = format!("sweep{}", self.shards.suffix());
            let checkpoint = Checkpoint::open(&folder.join(name), run.clone(), context)?;
            checkpoint.restore_into(PART, &mut done)?;
            checkpoint.restore_into(OUTCOMES, &mut outcomes)?;
            anyhow::Ok(checkpoint)
        });
        let checkpoint = checkpoint.transpose()?;
        let seed = checkpoint.as_ref().map_or_else(|| context.seed(), Checkpoint::seed);
        let files = self.out_files(keys, !done.rows.is_empty())?;
        let (workers, victim) = (context.workers().await?, self.subject.victim(Tosser::Us, seed)?);

        for (index, &cipher) in ciphers.iter().enumerate() {
            if index == done.rows.len() {
                eprintln!("Trying {cipher}");
                let seed = Seed(seed.stream(&format!("row {index}")).random());
                let row = self.row(cipher, &victim, keys, &mut done.stages, seed, &workers).await?;
                done.rows.push(Row::new(&row));
                outcomes.iter_mut().zip(row).for_each(|(so_far, outcome)| so_far.push(outcome));
            }
            if let Some(checkpoint) = &checkpoint {
                checkpoint.keep(PART, &done);
                if self.shards.is_shard() {
                    checkpoint.keep(OUTCOMES, &outcomes);
                }
                checkpoint.save()?;
            }
            if !self.shards.is_shard() {
                save_table(&done.rows, &files)?;
            }
        }
        let device = &workers.first().id;
        if self.shards.is_shard() {
            for (file, outcomes) in files.iter().zip(outcomes) {
                let record = Record { run: run.clone(), seed, device: device.clone(), outcomes };
                file.save(&serde_json::to_vec_pretty(&record)?)?;
            }
        }
        checkpoint.map(Checkpoint::remove).transpose()?;
        Ok((done.rows, seed, device.clone()))
    }

    fn merge(&self, spec: &Spec, folder: &Path, context: &Context) -> Result<Swept> {
        let (run, count) = (self.describe(spec), self.rounds.clone().count());
        let records = records::read(folder, self.keys.into(), (&run, count), context)?;
        let row = |at: usize| Row::new(&Vec::from_iter(records.iter().map(|key| key.outcomes[at])));
        let rows = Vec::from_iter((0..count).map(row));
        save_table(&rows, &self.out_files(&[], false)?)?;
        Ok((rows, records[0].seed, records[0].device.clone()))
    }

    fn describe(&self, Spec { name, block_bits, .. }: &Spec) -> String {
        let Self { rounds, keys, pairs, trials, .. } = self;
        format!(
            "a sweep of {name} ({block_bits} bits) with --rounds {}..{} --keys {keys} \
             --pairs {pairs} --trials {trials}",
            rounds.start(),
            rounds.end(),
        )
    }

    /// A shard's are the records of its `keys`, and any other run's are the table.
    fn out_files(&self, keys: &[usize], is_resumed: bool) -> Result<Vec<OutFile>> {
        let Some(folder) = &self.out else { return Ok(Vec::new()) };
        let claim = |path| {
            let file = OutFile { path, force: self.force || is_resumed };
            file.check().map(|()| OutFile { force: true, ..file })
        };
        if self.shards.is_shard() {
            return keys.iter().map(|&key| claim(records::path(folder, key))).collect();
        }
        ["sweep.md", "sweep.csv", "sweep.svg"].iter().map(|name| claim(folder.join(name))).collect()
    }

    async fn row(
        &self,
        cipher: Reduced,
        victim: &Victim,
        keys: &[usize],
        stages: &mut [Option<ByteBuf>],
        seed: Seed,
        workers: &Workers,
    ) -> Result<Vec<Outcome>> {
        let mut oracle = SharedOracle::new(victim.oracle(cipher, seed, "oracle"));
        let search = search::search(cipher, oracle.lend(), Freedom::Full, seed).await?;
        let target = Target { cipher, difference: search.ranking()[0], keying: Keying::Fixed };
        let search_queries = oracle.queries();

        let seeds = Vec::from_iter(seed.stream("keys").random_iter().take(self.keys.into()));
        let keys = stages.iter_mut().zip(keys).map(|(stage, &key)| (stage, Seed(seeds[key])));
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
        let outcome =
            |Report { queries, score, .. }| Outcome { target, search_queries, queries, score };
        Ok(reports.into_iter().map(outcome).collect())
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

fn save_table(rows: &[Row], files: &[OutFile]) -> Result<()> {
    let forms = [rows::markdown(rows).into(), output::csv(rows)?, plot::svg(rows)?.into()];
    files.iter().zip(forms).try_for_each(|(file, contents)| file.save(&contents))
}

//! `sweep`: how many rounds of a cipher can be told from random, over several keys.

mod plot;

use std::ops::RangeInclusive;
use std::path::PathBuf;

use anyhow::Result;
use cipherlens_core::ciphers::block::Reduced;
use cipherlens_core::ciphers::oracle::{Oracle, SharedOracle};
use cipherlens_core::neuralcpa::bias::Freedom;
use cipherlens_core::neuralcpa::{Keying, Model, Score, Settings, Target};
use cipherlens_core::weights::Weights;
use cipherlens_core::{Rate, Seed, VERSION};
use clap::value_parser;
use rand::RngExt;
use serde::Serialize;
use serde_json::json;

use super::plan::Plan;
use super::{MOST_PAIRS, MOST_TRIALS, search};
use crate::context::Context;
use crate::devices::{Device, Workload};
use crate::oracle::{self, Tosser, Victim};
use crate::output::{self, OutFile};

/// How many standard errors above chance count as a distinguisher.
const CONVINCING: f64 = 5.0;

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

/// Each figure is a mean over the keys, with the lowest and the highest.
#[derive(Serialize)]
struct Row {
    rounds: usize,
    difference: String,
    keys: usize,
    trials: u64,
    queries: u64,
    accuracy: f64,
    accuracy_min: f64,
    accuracy_max: f64,
    success_rate: f64,
    success_rate_min: f64,
    success_rate_max: f64,
    result: &'static str,
}

pub async fn run(arguments: Arguments, context: &Context) -> Result<()> {
    let (spec, seed) = (arguments.subject.spec()?, context.seed());
    let ciphers = arguments
        .rounds
        .clone()
        .map(|rounds| spec.reduced(rounds))
        .collect::<Result<Vec<_>, _>>()?;
    let files = arguments.out_files()?;
    let device = context.device(Workload::Heavy).await?;
    let mut oracle = SharedOracle::new(
        arguments.subject.victim(Tosser::Us, seed)?.oracle(ciphers[0], seed, "oracle"),
    );

    let (mut rows, mut stages) = (Vec::new(), vec![None; arguments.keys.into()]);
    let mut seeds = seed.stream("rows");
    for cipher in ciphers {
        eprintln!("Trying {cipher}");
        rows.push(
            arguments.row(cipher, &mut oracle, &mut stages, Seed(seeds.random()), &device).await?,
        );
        let forms = [markdown(&rows).into(), output::csv(&rows)?, plot::svg(&rows)?.into()];
        files.iter().zip(forms).try_for_each(|(file, contents)| file.save(&contents))?;
    }
    let result = json!({ "rows": rows, "seed": seed, "device": device.id, "version": VERSION });
    context.print_either(&result, markdown(&rows))
}

impl Arguments {
    fn out_files(&self) -> Result<Vec<OutFile>> {
        let Some(folder) = &self.out else { return Ok(Vec::new()) };
        output::make_folder(folder)?;
        let claim = |name| {
            let file = OutFile { path: folder.join(name), force: self.force };
            file.check().map(|()| OutFile { force: true, ..file })
        };
        ["sweep.md", "sweep.csv", "sweep.svg"].into_iter().map(claim).collect()
    }

    /// Each of `stages` is a network from the round count before, which this one's replaces.
    async fn row(
        &self,
        cipher: Reduced,
        oracle: &mut SharedOracle,
        stages: &mut [Option<Weights>],
        seed: Seed,
        device: &Device,
    ) -> Result<Row> {
        let earlier_queries = oracle.queries();
        let difference =
            search::search(cipher, oracle.lend(), Freedom::Full, seed).await?.ranking()[0];
        oracle.set_rounds(cipher.rounds)?;
        let target = Target { cipher, difference, keying: Keying::Fixed };
        let settings = Settings {
            pairs: self.pairs,
            search_pairs: self.pairs.div_ceil(5),
            ..Settings::default()
        };

        let (mut scores, mut seeds) = (Vec::new(), seed.stream("keys"));
        for stage in stages {
            oracle.rekey()?;
            let victim = Victim::Outside(oracle.clone());
            let plan = Plan {
                model: Model::Fast,
                target,
                settings,
                victim,
                from: stage.take(),
                metrics: None,
            };
            let (weights, report) =
                plan.carry_out(self.trials, Seed(seeds.random()), device).await?;
            scores.push(report.score);
            *stage = Some(weights);
        }
        Ok(Row::new(target, &scores, oracle.queries() - earlier_queries))
    }
}

impl Row {
    fn new(target: Target, scores: &[Score], queries: u64) -> Self {
        let spread = |rate: fn(Score) -> Rate| {
            let values = scores.iter().map(|&score| rate(score).value);
            let mean = values.clone().sum::<f64>() / scores.len() as f64;
            [mean, values.clone().fold(1.0, f64::min), values.fold(0.0, f64::max)]
        };
        let [accuracy, accuracy_min, accuracy_max] = spread(Score::accuracy);
        let [success_rate, success_rate_min, success_rate_max] = spread(Score::success_rate);
        let trials = scores.iter().map(|score| score.trials).sum();
        let is_found = success_rate - 0.5 > CONVINCING * 0.5 / (trials as f64).sqrt();
        Self {
            rounds: target.cipher.rounds,
            difference: target.cipher.spec.format_block(target.difference),
            keys: scores.len(),
            trials,
            queries,
            accuracy,
            accuracy_min,
            accuracy_max,
            success_rate,
            success_rate_min,
            success_rate_max,
            result: if is_found { "distinguished" } else { "none found with this budget" },
        }
    }
}

fn markdown(rows: &[Row]) -> String {
    let spread = |mean: f64, min: f64, max: f64| format!("{mean:.4} ({min:.4} to {max:.4})");
    let header = [
        "Rounds",
        "Difference",
        "Accuracy (over keys)",
        "Success rate (over keys)",
        "Trials",
        "Queries",
        "Result",
    ];
    let cells = |row: &Row| {
        [
            row.rounds.to_string(),
            row.difference.clone(),
            spread(row.accuracy, row.accuracy_min, row.accuracy_max),
            spread(row.success_rate, row.success_rate_min, row.success_rate_max),
            row.trials.to_string(),
            row.queries.to_string(),
            row.result.to_owned(),
        ]
    };
    output::markdown(header, rows.iter().map(cells))
}

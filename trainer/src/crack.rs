//! `crack`, and `train crack`, which builds its model of a language.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use anyhow::{Context as _, Result};
use cipherlens_core::crack::{Card, Family, Hints, Language, Pin, Reading, Solution, Solver};
use cipherlens_core::weights::Weights;
use cipherlens_core::{Seed, VERSION};
use serde::Serialize;

use crate::context::Context;
use crate::input::Input;
use crate::inspect::Description;
use crate::output::{OutFile, columns};
use crate::{progress, store};

const MOST_DOUBTFUL_WORDS: usize = 12;

#[derive(clap::Args)]
pub struct Arguments {
    /// The ciphertext [default: standard input]
    file: Option<PathBuf>,

    /// caesar, atbash, affine, vigenere, beaufort or substitution [default: whichever fits]
    #[arg(long, value_name = "NAME")]
    cipher: Option<Family>,

    /// x=e if every x stands for e, or 12=e for the 12th letter; repeat it, or use commas
    #[arg(long = "pin", value_name = "PIN", value_delimiter = ',')]
    pins: Vec<Pin>,

    /// A word or phrase that is somewhere in the message
    #[arg(long)]
    word: Option<String>,

    /// A model from `train crack`
    #[arg(long, value_name = "W", default_value = Language::ENGLISH)]
    weights: PathBuf,

    /// Text in the message's language, to build a model from on the spot
    #[arg(long, value_name = "FILE", conflicts_with = "weights")]
    corpus: Option<PathBuf>,
}

#[derive(clap::Args)]
pub struct TrainArguments {
    /// Running text in any language written in a to z [default: standard input]
    #[arg(long, value_name = "FILE")]
    corpus: Option<PathBuf>,

    #[command(flatten)]
    out: OutFile,
}

#[derive(Serialize)]
struct Outcome<'a> {
    #[serde(flatten)]
    solution: &'a Solution,
    verdict: String,
    seed: Seed,
    version: &'static str,
}

pub async fn run(arguments: Arguments, context: &Context) -> Result<()> {
    let Arguments { file, cipher, pins, word, weights, corpus } = arguments;
    let ciphertext = Input::open(file.as_deref())?.text()?;
    let language = match corpus {
        Some(corpus) => learn(Some(&corpus))?,
        None => Language::load(&store::load(&weights)?)
            .with_context(|| weights.display().to_string())?,
    };
    let (hints, seed) = (Hints { cipher, pins, word }, context.seed());
    let mut solver = Solver::new(&ciphertext, &hints, Rc::new(language), seed.stream("crack"))?;
    progress::drive(&mut solver, "Searching", |_, _| String::new()).await?;

    let solution = &solver.solution()?;
    let outcome = Outcome { solution, verdict: solution.verdict(), seed, version: VERSION };
    context.print_either(&outcome, in_words(solution))
}

fn in_words(solution: &Solution) -> String {
    let reading = &solution.reading;
    if reading.cipher.is_none() {
        return solution.verdict() + "\n";
    }
    let doubts = solution.doubtful_words();
    let doubts = (1..=MOST_DOUBTFUL_WORDS).contains(&doubts.len()).then(|| doubts.join(" "));
    let details = [
        ("cipher", Some(reading.method())),
        ("key", reading.key.clone()),
        ("in words", reading.spaced.clone()),
        ("in doubt", doubts),
    ];
    let details = details.into_iter().filter_map(|(name, value)| Some([name.to_owned(), value?]));
    let rival = |rival: &Reading| {
        [rival.glimpse(reading), rival.method(), rival.key.clone().unwrap_or_default()]
    };
    let rivals = match solution.rivals() {
        [] => String::new(),
        rivals => format!("\nOther readings:\n{}", columns(rivals.iter().map(rival))),
    };
    format!(
        "{}\n\n{}\n{}{rivals}",
        reading.plaintext.trim_end(),
        solution.verdict(),
        columns(details)
    )
}

pub fn train(arguments: &TrainArguments, context: &Context) -> Result<()> {
    arguments.out.check()?;
    let language = learn(arguments.corpus.as_deref())?;
    arguments.out.save(&language.to_weights().to_bytes())?;
    context.print_either(&language.card, format_args!("Learned {}.\n", contents(&language.card)))
}

fn learn(corpus: Option<&Path>) -> Result<Language> {
    Ok(Language::learn(&Input::open(corpus)?.text()?)?)
}

fn contents(Card { words, pairs, .. }: &Card) -> String {
    format!("{words} words and {pairs} pairs")
}

pub fn describe(weights: &Weights) -> Result<Description> {
    let language = Language::load(weights)?;
    Ok(Description {
        card: serde_json::to_value(&language.card)?,
        parameters: language.parameters(),
        macs: 0,
        target: "classical ciphers".to_owned(),
        result: contents(&language.card),
    })
}

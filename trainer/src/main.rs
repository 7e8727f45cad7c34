//! The command line: arguments, devices, files and progress around `cipherlens_core`.

mod arguments;
mod bench;
mod chart;
mod context;
mod crypt;
mod devices;
mod doctor;
mod eval;
mod failure;
mod input;
mod inspect;
mod language;
mod metrics;
mod neuralcpa;
mod oracle;
mod output;
mod progress;
mod store;
mod ucgan;

use std::process::ExitCode;

use anyhow::Result;
use clap::{Parser, Subcommand};

use context::Context;
use crypt::Way;

// Training frees and allocates the same large buffers at every step, and mimalloc keeps them.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

const EXAMPLES: &str = "\
Examples:
  echo 'Attack at dawn' | cipherlens encrypt vigenere --key defg | cipherlens decrypt --weights ucgan-compact
  cipherlens train ucgan --cipher vigenere:lemon --out lemon.safetensors
  cipherlens train neuralcpa simon32 --rounds 9 --out simon.safetensors";

/// Train and run neural attacks on classical and round-reduced ciphers.
#[derive(Parser)]
#[command(version, after_help = EXAMPLES)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    context: Context,
}

#[derive(Subcommand)]
enum Command {
    /// Encrypt with a key, or have a UC-GAN imitate a cipher
    Encrypt(crypt::Arguments),
    /// Decrypt with a key, or have a UC-GAN read a message without one
    Decrypt(crypt::Arguments),
    /// Train a model and save its weights
    #[command(subcommand)]
    Train(Train),
    /// Measure a model on fresh data
    Eval(eval::Arguments),
    /// Print a distinguisher's logit for each pair of ciphertexts
    Score(neuralcpa::score::Arguments),
    /// Play the game with several distinguishers at once, summing their scores
    Instances(neuralcpa::instances::Arguments),
    /// Play the chosen-plaintext game as strongly as we can
    Play(neuralcpa::play::Arguments),
    /// Find the whole key of round-reduced SIMON or SPECK
    Recover(oracle::AtRounds),
    /// Find good input differences
    Search(oracle::AtRounds),
    /// Search, train and measure a cipher round by round
    Sweep(neuralcpa::sweep::Arguments),
    /// Hold a key, and answer the requests of an attack's --oracle
    Oracle(oracle::serve::Arguments),
    /// Train and measure the NeuralCPA table, resuming where it stopped
    Table(neuralcpa::table::Arguments),
    /// Run the UC-GAN paper's comparison or sweep, or an ablation, resuming where it stopped
    Experiment(ucgan::experiment::Arguments),
    /// Describe one model
    Inspect(inspect::Arguments),
    /// List the shipped models
    Models,
    /// Measure how fast the networks and ciphers run here
    Bench(bench::Arguments),
    /// List the devices, and check each against the CPU's answers
    Doctor,
}

#[derive(Subcommand)]
enum Train {
    /// Learn classical ciphers from plaintext and ciphertext that are not paired
    Ucgan(ucgan::train::Arguments),
    /// Learn to recognise related ciphertexts of a round-reduced block cipher
    Neuralcpa(neuralcpa::train::Arguments),
    /// Count the letter statistics from which default training text is sampled
    Language(language::Arguments),
}

async fn run(command: Command, context: &Context) -> Result<()> {
    match command {
        Command::Encrypt(arguments) => crypt::run(Way::Encrypt, arguments, context).await,
        Command::Decrypt(arguments) => crypt::run(Way::Decrypt, arguments, context).await,
        Command::Train(Train::Ucgan(arguments)) => ucgan::train::run(arguments, context).await,
        Command::Train(Train::Neuralcpa(arguments)) => {
            neuralcpa::train::run(arguments, context).await
        }
        Command::Train(Train::Language(arguments)) => language::run(&arguments, context),
        Command::Eval(arguments) => eval::run(arguments, context).await,
        Command::Score(arguments) => neuralcpa::score::run(arguments, context).await,
        Command::Instances(arguments) => neuralcpa::instances::run(arguments, context).await,
        Command::Play(arguments) => neuralcpa::play::run(arguments, context).await,
        Command::Recover(arguments) => neuralcpa::recover::run(arguments, context).await,
        Command::Search(arguments) => neuralcpa::search::run(arguments, context).await,
        Command::Sweep(arguments) => neuralcpa::sweep::run(arguments, context).await,
        Command::Oracle(arguments) => oracle::serve::run(&arguments, context),
        Command::Table(arguments) => neuralcpa::table::run(arguments, context).await,
        Command::Experiment(arguments) => ucgan::experiment::run(arguments, context).await,
        Command::Inspect(arguments) => inspect::one(&arguments, context).await,
        Command::Models => inspect::shipped(context).await,
        Command::Bench(arguments) => bench::run(arguments, context).await,
        Command::Doctor => doctor::run(context).await,
    }
}

fn main() -> ExitCode {
    let Arguments { command, context } = Arguments::parse();
    pollster::block_on(run(command, &context)).map_or_else(failure::report, |()| ExitCode::SUCCESS)
}

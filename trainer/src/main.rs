//! The command line: arguments, devices, files and progress around `cipherlens_core`.

mod arguments;
mod bench;
mod chart;
mod checkpoint;
mod context;
mod crack;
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
mod shards;
mod store;
mod ucgan;

use std::io::{self, Write};
use std::process::ExitCode;

use anyhow::Result;
use cipherlens_core::ucgan::paper::Way;
use clap::{CommandFactory, Parser, Subcommand};

use context::Context;

// Training frees and allocates the same large buffers at every step, and mimalloc keeps them.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

const EXAMPLES: &str = "\
Examples:
  echo 'Dxygfo fz gebt' | cipherlens decrypt --weights ucgan-compact
  echo 'Wkh vhfuhw lv vdih' | cipherlens crack
  cipherlens train ucgan --cipher vigenere:lemon --out lemon.safetensors
  cipherlens train neuralcpa simon32 --rounds 9 --out simon.safetensors";

fn example(command: &str) -> String {
    format!("Example:\n  {command}")
}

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
    #[command(after_help = example("echo 'Attack at dawn' | cipherlens encrypt vigenere --key lemon"))]
    Encrypt(crypt::Arguments),
    /// Decrypt with a key, or have a UC-GAN read a message without one
    #[command(after_help = example("echo 'Dxygfo fz gebt' | cipherlens decrypt --weights ucgan-compact"))]
    Decrypt(crypt::Arguments),
    /// Solve one classical ciphertext, with no key and no cipher named
    #[command(after_help = example("echo 'Wkh vhfuhw lv vdih' | cipherlens crack"))]
    Crack(crack::Arguments),
    /// Train a model and save its weights
    #[command(subcommand)]
    Train(Train),
    /// Measure a model on fresh data
    #[command(after_help = example("cipherlens eval simon32-r9"))]
    Eval(eval::Arguments),
    /// Print a distinguisher's logit for each pair of ciphertexts
    #[command(after_help = example("echo 'c69be9bb 65656877' | cipherlens score --weights simon32-r9"))]
    Score(neuralcpa::score::Arguments),
    /// Play the game with several distinguishers at once, summing their scores
    #[command(after_help = example("cipherlens instances speck32-r5-any --trials 10000"))]
    Instances(neuralcpa::instances::Arguments),
    /// Play the chosen-plaintext game as strongly as we can
    #[command(after_help = example("cipherlens play speck32 --rounds 7"))]
    Play(neuralcpa::play::Arguments),
    /// Find the whole key of round-reduced SIMON or SPECK
    #[command(after_help = example("cipherlens recover speck32 --rounds 8 --key 0123456789abcdef"))]
    Recover(oracle::AtRounds),
    /// Find good input differences
    #[command(after_help = example("cipherlens search speck32 --rounds 5"))]
    Search(oracle::AtRounds),
    /// Search, train and measure a cipher round by round
    #[command(after_help = example("cipherlens sweep speck32 --rounds 5..8 --out speck"))]
    Sweep(neuralcpa::sweep::Arguments),
    /// Hold a key, and answer the requests of an attack's --oracle
    #[command(after_help = example("echo 6574694c | cipherlens oracle speck32 --rounds 8"))]
    Oracle(oracle::serve::Arguments),
    /// Train and measure the NeuralCPA table, resuming where it stopped
    #[command(after_help = example("cipherlens table aes-r2 aes-r3 --out aes"))]
    Table(neuralcpa::table::Arguments),
    /// Run the UC-GAN paper's comparison or sweep, or an ablation, resuming where it stopped
    #[command(after_help = example("cipherlens experiment table8 pix2pix --width 64 --out pix"))]
    Experiment(ucgan::experiment::Arguments),
    /// Describe one model
    #[command(after_help = example("cipherlens inspect ucgan-paper"))]
    Inspect(inspect::Arguments),
    /// List the shipped models
    Models,
    /// Measure how fast the networks and ciphers run here
    #[command(after_help = example("cipherlens bench fast --device cpu"))]
    Bench(bench::Arguments),
    /// List the devices, and check each against the CPU's answers
    Doctor,
    /// Print a script that teaches a shell these commands
    #[command(after_help = example("cipherlens completions bash > cipherlens.bash"))]
    Completions { shell: clap_complete::Shell },
}

#[derive(Subcommand)]
enum Train {
    /// Learn classical ciphers from plaintext and ciphertext that are not paired
    #[command(after_help = example("cipherlens train ucgan --cipher caesar:7 --out caesar.weights"))]
    Ucgan(ucgan::train::Arguments),
    /// Learn to recognise related ciphertexts of a round-reduced block cipher
    #[command(after_help = example("cipherlens train neuralcpa xtea --rounds 4 --out xtea.weights"))]
    Neuralcpa(neuralcpa::train::Arguments),
    /// Build the model of a language that `crack` searches under
    #[command(after_help = example("cipherlens train crack --corpus books.txt --out books.weights"))]
    Crack(crack::TrainArguments),
    /// Count the letter statistics from which default training text is sampled
    #[command(after_help = example("cipherlens train language novel.txt --out language.weights"))]
    Language(language::Arguments),
}

async fn run(command: Command, context: &Context) -> Result<()> {
    match command {
        Command::Encrypt(arguments) => crypt::run(Way::Encrypt, arguments, context).await,
        Command::Decrypt(arguments) => crypt::run(Way::Decrypt, arguments, context).await,
        Command::Crack(arguments) => crack::run(arguments, context).await,
        Command::Train(Train::Crack(arguments)) => crack::train(&arguments, context),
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
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Arguments::command(), "cipherlens", &mut script);
            Ok(io::stdout().write_all(&script)?)
        }
    }
}

fn main() -> ExitCode {
    let Arguments { command, context } = Arguments::parse();
    pollster::block_on(run(command, &context)).map_or_else(failure::report, |()| ExitCode::SUCCESS)
}

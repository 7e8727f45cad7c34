//! The oracle protocol, from both ends, and the choice of who holds the key.

mod process;
mod protocol;
pub mod serve;

use std::time::Duration;

use anyhow::Result;
use cipherlens_core::Seed;
use cipherlens_core::ciphers::Cipher;
use cipherlens_core::ciphers::block::{Key, Reduced, Spec};
use cipherlens_core::ciphers::oracle::{Oracle, SharedOracle, referee, seal, seal_for_queries};
use clap::value_parser;

use self::process::Process;
pub use self::process::Tosser;
use crate::failure::refuse;

/// A block cipher, and who holds its key.
#[derive(clap::Args)]
#[group(id = "subject")]
pub struct Arguments {
    /// A block cipher such as speck32, or custom for one that only the --oracle knows
    cipher: String,

    /// The block size of a custom cipher
    #[arg(long, value_name = "BITS", requires = "oracle")]
    block_bits: Option<usize>,

    /// The key to attack, which is not saved [default: a random one]
    #[arg(long, value_name = "HEX")]
    key: Option<String>,

    #[command(flatten)]
    command: Command,
}

/// The same, at one round count.
#[derive(clap::Args)]
pub struct AtRounds {
    #[command(flatten)]
    pub subject: Arguments,

    /// How many of its rounds are run
    #[arg(long)]
    rounds: usize,
}

impl AtRounds {
    pub fn cipher(&self) -> Result<Reduced> {
        Ok(self.subject.spec()?.reduced(self.rounds)?)
    }
}

#[derive(clap::Args)]
pub struct Command {
    /// A shell command that holds a block cipher's key, and answers requests one a line
    #[arg(long, value_name = "CMD", conflicts_with = "key")]
    pub oracle: Option<String>,

    /// How long to wait for the oracle's next reply
    #[arg(long, value_name = "SECONDS", default_value_t = 30, value_parser = value_parser!(u32).range(1..))]
    oracle_timeout: u32,
}

impl Command {
    /// Starts the oracle, if there is one.
    pub fn victim(
        &self,
        spec: &'static Spec,
        key: Option<&str>,
        tosser: Tosser,
        seed: Seed,
    ) -> Result<Victim> {
        Ok(match (&self.oracle, key) {
            (Some(command), _) => {
                let patience = Duration::from_secs(self.oracle_timeout.into());
                let process = Process::start(command, spec, tosser, patience)?;
                Victim::Outside(SharedOracle::new(referee(process, seed.stream("referee"))))
            }
            (None, Some(key)) => Victim::Given(spec.parse_key(key)?),
            (None, None) => Victim::Drawn,
        })
    }
}

impl Arguments {
    pub fn spec(&self) -> Result<&'static Spec> {
        match (self.cipher == Spec::CUSTOM, self.block_bits) {
            (true, Some(bits)) => Ok(Spec::custom(bits)?),
            (true, None) => refuse!("A custom cipher needs --block-bits and --oracle. Give both."),
            (false, Some(_)) => refuse!("--block-bits is for a custom cipher. Leave it out."),
            (false, None) => Ok(self.cipher.parse::<Cipher>()?.block()?),
        }
    }

    pub fn victim(&self, tosser: Tosser, seed: Seed) -> Result<Victim> {
        self.command.victim(self.spec()?, self.key.as_deref(), tosser, seed)
    }
}

/// Where the key under attack is.
#[derive(Clone)]
pub enum Victim {
    /// A demonstration key, drawn from the seed.
    Drawn,
    /// A user's key.
    Given(Key),
    Outside(SharedOracle),
}

impl Victim {
    pub fn demonstration_key(&self, spec: &Spec, seed: Seed) -> Option<Key> {
        matches!(self, Self::Drawn).then(|| drawn_key(spec, seed))
    }

    /// Every call gives one under the same key. `purpose` keeps their coins apart.
    pub fn oracle(&self, cipher: Reduced, seed: Seed, purpose: &str) -> Box<dyn Oracle> {
        match self {
            Self::Drawn => seal(cipher, &drawn_key(cipher.spec, seed), seed.stream(purpose)),
            Self::Given(key) => seal(cipher, key, seed.stream(purpose)),
            Self::Outside(oracle) => oracle.lend(),
        }
    }

    /// One that need take no challenge.
    pub fn teacher(&self, cipher: Reduced, seed: Seed) -> Box<dyn Oracle> {
        let key = match self {
            Self::Drawn => &drawn_key(cipher.spec, seed),
            Self::Given(key) => key,
            Self::Outside(oracle) => return oracle.lend(),
        };
        seal_for_queries(cipher, key, seed.stream("oracle"))
    }
}

fn drawn_key(spec: &Spec, seed: Seed) -> Key {
    spec.random_key(&mut seed.stream("key"))
}

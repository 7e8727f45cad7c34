//! `play`: the strongest adversary that we can field.

use std::fmt;

use anyhow::Result;
use cipherlens_core::Seed;
use cipherlens_core::ciphers::block::Reduced;
use cipherlens_core::ciphers::oracle::{Oracle, SharedOracle};
use cipherlens_core::neuralcpa::{Game, Keying, Target};
use cipherlens_core::weights::Provenance;
use clap::value_parser;
use serde::{Deserialize, Serialize};

use super::team::Team;
use super::{MOST_TRIALS, eval};
use crate::context::Context;
use crate::devices::{Device, Workload};
use crate::failure::refuse;
use crate::oracle::{self, Tosser};
use crate::output::{columns, with_interval};

pub const INSTANCES: u8 = 64;
pub const TRIALS: u64 = 20_000;

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    attacked: oracle::AtRounds,

    /// Games to play
    #[arg(long, default_value_t = TRIALS, value_parser = value_parser!(u64).range(1..=MOST_TRIALS))]
    trials: u64,

    /// The most extra queries for each of a game's two messages
    #[arg(long, value_name = "K", default_value_t = INSTANCES, value_parser = value_parser!(u8).range(1..=64))]
    instances: u8,
}

pub async fn run(arguments: Arguments, context: &Context) -> Result<()> {
    let Arguments { attacked, trials, instances } = arguments;
    let (cipher, seed) = (attacked.cipher()?, context.seed());
    let most = MOST_TRIALS / u64::from(instances);
    if trials > most {
        refuse!(
            "{trials} trials would not fit in memory. Ask for {most} or fewer, or for fewer --instances."
        );
    }
    let oracle = attacked.subject.victim(Tosser::Oracle, seed)?.oracle(cipher, seed, "oracle");
    let device = context.device(Workload::Light).await?;
    context.print(&play(cipher, oracle, instances, trials, seed, &device).await?)
}

pub async fn play(
    cipher: Reduced,
    oracle: Box<dyn Oracle>,
    instances: u8,
    trials: u64,
    seed: Seed,
    device: &Device,
) -> Result<Report> {
    let oracle = SharedOracle::new(oracle);
    let team = Team::strongest(cipher, &oracle, instances.into(), trials, seed, device).await?;
    let (training_queries, instances) = (oracle.queries(), team.players.len());
    let target = Target::new(team.cipher, Keying::Fixed);
    let game =
        Game::for_team(target, team.players, team.oracle.lend(), trials, seed.stream("player"));
    let game = game.weighted(team.weights).within(team.region);
    let measured = eval::measure(game, target, seed, device).await?;
    let wins = measured.score.success_rate();
    Ok(Report {
        cipher,
        means: team.means.join(", "),
        instances,
        won: measured.score.won,
        trials,
        success_rate: wins.value,
        success_rate_interval: wins.interval(),
        training_queries,
        queries: oracle.queries(),
        provenance: measured.provenance,
    })
}

#[derive(Serialize, Deserialize)]
pub struct Report {
    #[serde(flatten)]
    cipher: Reduced,
    pub means: String,
    /// The extra queries that it made for each message.
    pub instances: usize,
    won: u64,
    pub trials: u64,
    pub success_rate: f64,
    success_rate_interval: [f64; 2],
    pub training_queries: u64,
    queries: u64,
    #[serde(flatten)]
    provenance: Provenance,
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let wins = cipherlens_core::Rate::new(self.won, self.trials);
        f.write_str(&columns([
            ["cipher", &self.cipher.to_string()],
            ["means", &self.means],
            ["instances", &self.instances.to_string()],
            ["won", &format!("{} of {}", self.won, self.trials)],
            ["success rate", &with_interval(wins)],
            ["queries", &format!("{}, {} before the game", self.queries, self.training_queries)],
            ["seed", &self.provenance.seed.0.to_string()],
        ]))
    }
}

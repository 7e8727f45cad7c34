//! `play`: the strongest adversary that we can field.

use std::fmt;

use anyhow::Result;
use cipherlens_core::Seed;
use cipherlens_core::ciphers::block::Reduced;
use cipherlens_core::ciphers::oracle::{Oracle, SharedOracle, simulate};
use cipherlens_core::neuralcpa::bias::{Freedom, Tallying};
use cipherlens_core::neuralcpa::{
    Distinguisher, Game, Keying, Model, Peel, Player, Settings, Target,
};
use cipherlens_core::weights::Provenance;
use clap::value_parser;
use serde::{Deserialize, Serialize};

use super::plan::Plan;
use super::recipes::Recipe;
use super::{MOST_TRIALS, eval, recover, search};
use crate::context::Context;
use crate::devices::{Device, Workload};
use crate::failure::refuse;
use crate::oracle::{self, Tosser, Victim};
use crate::output::{columns, with_interval};
use crate::progress::drive;
use crate::store;

pub const INSTANCES: u8 = 64;
pub const TRIALS: u64 = 20_000;

/// The paper's 10^7 pairs.
const TRAINING_QUERIES: u64 = 20_000_000;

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
    let team = match whole_key(cipher, &oracle, seed, device).await? {
        Some(team) => team,
        None => distinguishers(cipher, &oracle, instances.into(), seed, device).await?,
    };
    let (training_queries, instances) = (oracle.queries(), team.players.len());
    let target = Target::new(team.cipher, Keying::Fixed);
    let game =
        Game::for_team(target, team.players, team.oracle.lend(), trials, seed.stream("player"));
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

struct Team {
    players: Vec<Player>,
    /// What they take the cipher for, and an oracle to match.
    cipher: Reduced,
    oracle: SharedOracle,
    means: Vec<&'static str>,
}

async fn whole_key(
    cipher: Reduced,
    oracle: &SharedOracle,
    seed: Seed,
    device: &Device,
) -> Result<Option<Team>> {
    let Ok(route) = recover::route(cipher) else { return Ok(None) };
    let recovery = recover::recover(route, oracle.lend(), seed, device).await?;
    Ok(recovery.key().map(|key| Team {
        players: vec![Player::Decrypter(cipher.keyed(key))],
        cipher,
        oracle: oracle.clone(),
        means: vec!["whole key"],
    }))
}

/// A network for the paper's difference, if one is known to work, and tallies for many others.
async fn distinguishers(
    whole: Reduced,
    counted: &SharedOracle,
    instances: usize,
    seed: Seed,
    device: &Device,
) -> Result<Team> {
    let (cipher, oracle) = counted.past_free_round(whole).unwrap_or((whole, counted.clone()));
    let network = match network_plan(Target::new(cipher, Keying::Fixed), &oracle)? {
        Some(plan) => {
            Some(Distinguisher::load(&plan.train(seed, device).await?, &device.processor)?)
        }
        None => None,
    };
    let peel = Peel::new(cipher, network.as_ref().and_then(Distinguisher::round_key));
    let mut players = Vec::from_iter(network.map(Player::from));
    let has_network = !players.is_empty();

    if players.len() < instances {
        let (practice, freedom) = match cipher.spec.is_custom() {
            true => (oracle.lend(), Freedom::QueriesOnly),
            false => (simulate(peel.remainder, &mut seed.stream("practice")), Freedom::Full),
        };
        let mut differences =
            search::search(peel.remainder, practice, freedom, seed).await?.ranking();
        differences.retain(|&found| players.iter().all(|player| player.difference() != found));
        differences.truncate(instances - players.len());
        let queries = TRAINING_QUERIES.saturating_sub(counted.queries());
        let mut tallying =
            Tallying::new(peel, oracle.lend(), differences, queries, seed.stream("tallies"));
        drive(&mut tallying, "Counting", |_, ()| String::new()).await?;
        players.extend(tallying.tallies.into_iter().map(Player::Tally));
    }
    let means = [
        (cipher != whole, "free round"),
        (peel.remainder != cipher, "round key"),
        (has_network, "network"),
        (players.len() > usize::from(has_network), "tallies"),
        (players.is_empty(), "none found with this budget"),
    ];
    let means = means.into_iter().filter_map(|(is_used, name)| is_used.then_some(name)).collect();
    Ok(Team { players, cipher, oracle, means })
}

fn network_plan(target: Target, oracle: &SharedOracle) -> Result<Option<Plan<'static>>> {
    let shorter =
        target.searchable_round(Model::Fast).map(|(_, cipher)| Target::new(cipher, Keying::Any));
    let plan = match (Recipe::for_target(target), shorter.and_then(Recipe::for_target)) {
        (Some(recipe), _) => {
            let from = recipe.from.as_ref().map(|name| store::load(name.as_ref()));
            recipe.plan(from.transpose()?)
        }
        (None, Some(shipped)) => {
            let settings = Settings { pairs: 0, ..Settings::default() };
            Plan { target, settings, ..shipped.plan(Some(store::load(shipped.name.as_ref())?)) }
        }
        (None, None) => return Ok(None),
    };
    Ok(Some(Plan { victim: Victim::Outside(oracle.clone()), ..plan }))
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

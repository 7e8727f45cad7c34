//! All that `play` does before the game.

use anyhow::Result;
use cipherlens_core::Seed;
use cipherlens_core::ciphers::block::{Block, Reduced};
use cipherlens_core::ciphers::oracle::{Oracle, SharedOracle, simulate};
use cipherlens_core::neuralcpa::bias::{Freedom, RegionSearch, Tallying};
use cipherlens_core::neuralcpa::{
    Card, Distinguisher, Keying, Model, Peel, Player, Region, Rehearsal, Settings, Target,
};

use super::plan::Plan;
use super::recipes::Recipe;
use super::{recover, search};
use crate::devices::Device;
use crate::oracle::Victim;
use crate::progress::drive;
use crate::store;

/// The paper's 10^7 pairs.
const TRAINING_QUERIES: u64 = 20_000_000;
/// For a round key. More would leave too few queries for the tallies.
const MOST_SEARCH_PAIRS: u64 = 1_000_000;

pub struct Team {
    pub players: Vec<Player>,
    pub weights: Vec<f32>,
    /// Where they choose their messages.
    pub region: Option<Region>,
    /// What they take the cipher for, and an oracle to match.
    pub cipher: Reduced,
    pub oracle: SharedOracle,
    pub means: Vec<&'static str>,
}

impl Team {
    /// Of at most `instances` players, for a game of `trials`.
    pub async fn strongest(
        cipher: Reduced,
        oracle: &SharedOracle,
        instances: usize,
        trials: u64,
        seed: Seed,
        device: &Device,
    ) -> Result<Self> {
        match whole_key(cipher, oracle, seed, device).await? {
            Some(team) => Ok(team),
            None => distinguishers(cipher, oracle, instances, trials, seed, device).await,
        }
    }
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
        weights: vec![1.0],
        region: None,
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
    trials: u64,
    seed: Seed,
    device: &Device,
) -> Result<Team> {
    let (cipher, oracle) = counted.past_free_round(whole).unwrap_or((whole, counted.clone()));
    let plan = network_plan(Target::new(cipher, Keying::Fixed))?;
    let mut differences = ranked_differences(cipher, &oracle, seed).await?;

    let lead = cipher.spec.difference;
    // Random queries repeat, so this many plaintexts leave enough unseen ones for the game.
    let size = TRAINING_QUERIES / 2 + 4 * trials * (instances as u64 + 1);
    let found = best_region(cipher, size, &oracle, seed).await?;
    let region = found.unwrap_or(Region::everywhere(cipher.spec));

    let (mut players, mut peels) = (Vec::new(), vec![Peel::new(cipher, None)]);
    if let Some(mut plan) = plan {
        plan.victim = Victim::Outside(oracle.preparing(move |block| region.place(block, lead)));
        plan.settings.search_pairs = plan.settings.search_pairs.min(MOST_SEARCH_PAIRS);
        let network = Distinguisher::load(&plan.train(seed, device).await?, &device.processor)?;
        peels.extend(network.round_key().map(|key| Peel::new(cipher, Some(key))));
        differences.retain(|&difference| difference != lead);
        players.push(Player::from(network));
    }
    let networks = players.len();

    differences.truncate(instances - networks);
    let spent = counted.queries() + Rehearsal::queries(instances);
    let (queries, rng) = (TRAINING_QUERIES.saturating_sub(spent), seed.stream("tallies"));
    let mut tallying = Tallying::new(&peels, region, oracle.lend(), differences, queries, rng);
    drive(&mut tallying, "Counting", |_, ()| String::new()).await?;
    players.extend(tallying.tallies.into_iter().map(Player::Tally));

    let mut rehearsal = Rehearsal::new(&players, region, oracle.lend(), seed.stream("rehearsal"));
    drive(&mut rehearsal, "Rehearsing", |_, ()| String::new()).await?;
    let weights = rehearsal.weights();

    let means = [
        (cipher != whole, "free round"),
        (found.is_some() && !players.is_empty(), "chosen bits"),
        (peels.len() > 1, "round key"),
        (networks > 0, "network"),
        (players.len() > networks, "tallies"),
        (players.is_empty(), "none found with this budget"),
    ];
    let means = means.into_iter().filter_map(|(is_used, name)| is_used.then_some(name)).collect();
    Ok(Team { players, weights, region: found, cipher, oracle, means })
}

/// Best first. Only a custom cipher's cost queries.
async fn ranked_differences(
    cipher: Reduced,
    oracle: &SharedOracle,
    seed: Seed,
) -> Result<Vec<Block>> {
    if cipher.spec.is_custom() {
        return Ok(search::search(cipher, oracle.lend(), Freedom::QueriesOnly, seed)
            .await?
            .ranking());
    }
    let practise = |cipher| {
        search::search(cipher, simulate(cipher, &mut seed.stream("practice")), Freedom::Full, seed)
    };
    let search = practise(cipher).await?;
    // Where nothing shows through the last round, the hope is to take that round off.
    let mut ranking =
        match cipher.spec.last_round.as_ref().and_then(|round| round.remainder(cipher)) {
            Some(shorter) if !search.has_found() => practise(shorter).await?.ranking(),
            _ => search.ranking(),
        };
    // The region is chosen to suit the paper's.
    ranking.retain(|&difference| difference != cipher.spec.difference);
    ranking.insert(0, cipher.spec.difference);
    Ok(ranking)
}

/// A custom cipher has none, as it cannot be practised on.
async fn best_region(
    cipher: Reduced,
    size: u64,
    oracle: &SharedOracle,
    seed: Seed,
) -> Result<Option<Region>> {
    if cipher.spec.is_custom() {
        return Ok(None);
    }
    let mut search = RegionSearch::new(
        cipher,
        cipher.spec.difference,
        size,
        oracle.lend(),
        seed.stream("region"),
    )?;
    drive(&mut search, "Choosing bits", |_, ()| String::new()).await?;
    Ok(search.found())
}

fn network_plan(target: Target) -> Result<Option<Plan<'static>>> {
    let shorter =
        target.searchable_round(Model::Fast).map(|(_, cipher)| Target::new(cipher, Keying::Any));
    Ok(match (Recipe::for_target(target), shorter.and_then(Recipe::for_target)) {
        (Some(recipe), _) => {
            let from = recipe.from.as_ref().map(|name| store::load(name.as_ref()));
            Some(recipe.plan(from.transpose()?))
        }
        (None, Some(shipped)) => {
            let (from, usual) = (store::load(shipped.name.as_ref())?, Settings::default());
            // There is only one attempt, so it takes more pairs than usually suffice.
            let search_pairs = usual.search_pairs.max(4 * from.card::<Card>()?.pairs_for_a_key());
            let settings = Settings { pairs: 0, search_pairs, ..usual };
            Some(Plan { target, settings, ..shipped.plan(Some(from)) })
        }
        (None, None) => None,
    })
}

//! `eval` for a distinguisher, and the measurement that ends its training.

use std::fmt;

use anyhow::{Context as _, Result};
use cipherlens_core::ciphers::block::{Key, Reduced};
use cipherlens_core::ciphers::oracle;
use cipherlens_core::neuralcpa::{Card, Distinguisher, Game, Keying, Score, Target};
use cipherlens_core::weights::{Provenance, Weights};
use cipherlens_core::{Seed, VERSION};
use serde::Serialize;

use super::MOST_TRIALS;
use crate::context::Context;
use crate::devices::{Backend, Device, Workload};
use crate::failure::refuse;
use crate::output::{columns, with_interval};
use crate::progress::drive;

pub async fn run(
    weights: &Weights,
    key: Option<&str>,
    trials: u64,
    context: &Context,
) -> Result<()> {
    play(std::slice::from_ref(weights), key, trials, context).await
}

/// With more than one set of weights, this is the multi-instance game.
pub async fn play(
    team: &[Weights],
    key: Option<&str>,
    trials: u64,
    context: &Context,
) -> Result<()> {
    let cards = team.iter().map(Weights::card).collect::<Result<Vec<Card>, _>>()?;
    check_team(&cards, trials)?;
    let spec = cards[0].target.cipher.spec;
    let one_key = key.map_or_else(|| demonstration_key(&cards), |key| Ok(Some(key)))?;
    let key = match one_key {
        Some(key) => spec.parse_key(key)?,
        None => spec.random_key(&mut context.seed().stream("key")),
    };
    let device = context.device(Workload::Heavy).await?;
    let mut players = Vec::new();
    for weights in team {
        let player = Distinguisher::load(weights, &device.inference)?;
        players.push(if one_key.is_some() { player.against_one_key() } else { player });
    }
    context.print(&measure(players, &key, trials, context.seed(), &device).await?)
}

fn check_team(cards: &[Card], trials: u64) -> Result<()> {
    let describe = |cipher: Reduced| format!("{} at {} rounds", cipher.spec.id, cipher.rounds);
    for (index, Card { target, .. }) in cards.iter().enumerate() {
        if target.cipher != cards[0].target.cipher {
            let [first, other] = [cards[0].target.cipher, target.cipher].map(describe);
            refuse!("Some weights are for {first} and some for {other}. Choose one of the two.");
        }
        if cards[..index].iter().any(|card| card.target.difference == target.difference) {
            let difference = target.cipher.spec.format_block(target.difference);
            refuse!("Two sets of weights have the difference {difference}. Leave one out.");
        }
    }
    let most = MOST_TRIALS / cards.len() as u64;
    if trials > most {
        refuse!("{trials} trials of this game would not fit in memory. Ask for {most} or fewer.");
    }
    Ok(())
}

/// `None` if all the weights serve for any key.
fn demonstration_key(cards: &[Card]) -> Result<Option<&str>> {
    let fixed = cards.iter().filter(|card| card.target.keying == Keying::Fixed);
    let mut keys: Vec<Option<&str>> = fixed.map(|card| card.key.as_deref()).collect();
    keys.dedup();
    match keys[..] {
        [] => Ok(None),
        [Some(key)] => Ok(Some(key)),
        _ if keys.contains(&None) => refuse!(
            "These weights were trained on a key that they do not hold. Give it with --key."
        ),
        _ => refuse!("These weights were trained on different keys. Train them with one --key."),
    }
}

/// Plays the game with the sum of the players' scores. The first names the target.
pub async fn measure(
    players: Vec<Distinguisher<Backend>>,
    key: &Key,
    trials: u64,
    seed: Seed,
    device: &Device,
) -> Result<Report> {
    let mut players = players.into_iter();
    let first = players.next().context("A game needs a player")?;
    let target = first.target();
    let referee = oracle::seal(target.cipher, key, seed.stream("referee"));
    let mut game =
        players.fold(Game::new(first, referee, trials, seed.stream("player")), Game::joined_by);
    drive(&mut game, "Playing", |game, _| format!("wins {:.3}", game.score().success_rate().value))
        .await?;

    let score = game.score();
    Ok(Report {
        target,
        accuracy: score.accuracy().value,
        accuracy_interval: score.accuracy().interval(),
        success_rate: score.success_rate().value,
        success_rate_interval: score.success_rate().interval(),
        score,
        queries: game.queries(),
        provenance: Provenance { seed, device: device.id.clone(), version: VERSION.to_owned() },
    })
}

#[derive(Serialize)]
pub struct Report {
    #[serde(flatten)]
    target: Target,
    accuracy: f64,
    accuracy_interval: [f64; 2],
    success_rate: f64,
    success_rate_interval: [f64; 2],
    #[serde(flatten)]
    pub score: Score,
    /// All that this command made.
    pub queries: u64,
    #[serde(flatten)]
    pub provenance: Provenance,
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let cipher = self.target.cipher;
        f.write_str(&columns([
            [
                "cipher",
                &format!(
                    "{}, {} of {} rounds",
                    cipher.spec.name, cipher.rounds, cipher.spec.full_rounds
                ),
            ],
            ["accuracy", &with_interval(self.score.accuracy())],
            ["success rate", &with_interval(self.score.success_rate())],
            ["trials", &self.score.trials.to_string()],
            ["queries", &self.queries.to_string()],
            ["seed", &self.provenance.seed.0.to_string()],
            ["device", &self.provenance.device],
        ]))
    }
}

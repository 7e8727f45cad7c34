//! `eval` for a distinguisher, and the measurement that ends its training.

use std::fmt;

use anyhow::Result;
use cipherlens_core::Seed;
use cipherlens_core::ciphers::block::Reduced;
use cipherlens_core::neuralcpa::{Card, Distinguisher, Game, Keying, Score, Target};
use cipherlens_core::weights::{Provenance, Weights};
use serde::Serialize;

use super::MOST_TRIALS;
use crate::context::Context;
use crate::devices::Device;
use crate::failure::refuse;
use crate::oracle::{Command, Tosser, Victim};
use crate::output::{columns, with_interval};
use crate::progress::drive;

/// With more than one set of weights, this is the multi-instance game.
pub async fn run(
    team: &[Weights],
    key: Option<&str>,
    command: &Command,
    trials: u64,
    context: &Context,
) -> Result<()> {
    let cards = team.iter().map(Weights::card).collect::<Result<Vec<Card>, _>>()?;
    check_team(&cards, trials)?;
    let spec = cards[0].target.cipher.spec;
    let key =
        if key.is_some() || command.oracle.is_some() { key } else { demonstration_key(&cards)? };
    let victim = command.victim(spec, key, Tosser::Us, context.seed())?;
    let keying = if matches!(victim, Victim::Drawn) { Keying::Any } else { Keying::Fixed };
    let (target, seed) = (Target { keying, ..cards[0].target }, context.seed());

    let device = context.device(super::workload(&cards[0])).await?;
    let load = |weights| Ok(Distinguisher::load(weights, &device.processor)?.into());
    let players = team.iter().map(load).collect::<Result<_>>()?;
    let referee = victim.oracle(target.cipher, seed, "referee");
    let game = Game::for_team(target, players, referee, trials, seed.stream("player"));
    context.print(&measure(game, target, seed, &device).await?)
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
            "These weights were trained on a key that they do not hold. Give --key or --oracle."
        ),
        _ => refuse!("These weights were trained on different keys. Train them with one --key."),
    }
}

pub async fn measure(
    mut game: Game,
    target: Target,
    seed: Seed,
    device: &Device,
) -> Result<Report> {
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
        provenance: device.provenance(seed),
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
            ["cipher", &cipher.to_string()],
            ["accuracy", &with_interval(self.score.accuracy())],
            ["success rate", &with_interval(self.score.success_rate())],
            ["trials", &self.score.trials.to_string()],
            ["queries", &self.queries.to_string()],
            ["seed", &self.provenance.seed.0.to_string()],
            ["device", &self.provenance.device],
        ]))
    }
}

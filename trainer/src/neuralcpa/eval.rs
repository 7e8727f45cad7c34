//! `eval` for a distinguisher, and the measurement that ends its training.

use std::fmt;

use anyhow::{Context as _, Result};
use cipherlens_core::ciphers::block::Key;
use cipherlens_core::ciphers::oracle;
use cipherlens_core::neuralcpa::{Card, Distinguisher, Game, Keying, Score, Target};
use cipherlens_core::weights::{Provenance, Weights};
use cipherlens_core::{Seed, VERSION};
use serde::Serialize;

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
    let card: Card = weights.card()?;
    let mut target = card.target;
    let spec = target.cipher.spec;
    let key = match key.or(card.key.as_deref()) {
        Some(key) => {
            target.keying = Keying::Fixed;
            spec.parse_key(key)?
        }
        None if target.keying == Keying::Any => spec.random_key(&mut context.seed().stream("key")),
        None => refuse!(
            "These weights were trained on a key that they do not hold. Give it with --key."
        ),
    };
    let device = context.device(Workload::Heavy).await?;
    let player =
        Distinguisher::with_model(card.model, target, &weights.tensors, &device.inference)?;
    context.print(&measure(vec![player], &key, trials, context.seed(), &device).await?)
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

//! One training from start to finish. The attack gets only an oracle, never the key.

use anyhow::Result;
use cipherlens_core::neuralcpa::{
    Card, Distinguisher, Game, Keying, Model, Score, Settings, Target, Training,
};
use cipherlens_core::weights::Weights;
use cipherlens_core::{Error, Job, Seed};

use super::eval::{Report, measure};
use crate::checkpoint::Checkpoint;
use crate::devices::Device;
use crate::failure::refuse;
use crate::metrics::Metrics;
use crate::oracle::Victim;
use crate::progress::drive;

pub struct Plan<'a> {
    pub model: Model,
    pub target: Target,
    pub settings: Settings,
    pub victim: Victim,
    /// An earlier stage.
    pub from: Option<Weights>,
    pub metrics: Option<Metrics>,
    /// With the name of this training's part of it.
    pub checkpoint: Option<(&'a Checkpoint, &'a str)>,
}

/// What had been learned when the oracle failed.
#[derive(Debug, thiserror::Error)]
#[error("Training was cut short")]
pub struct Salvage(pub Weights);

impl Plan<'_> {
    /// Trains, and then measures over `trials` games.
    pub async fn carry_out(
        &self,
        trials: u64,
        seed: Seed,
        device: &Device,
    ) -> Result<(Weights, Report)> {
        let weights = self.train(seed, device).await?;
        let player = Distinguisher::load(&weights, &device.processor)?;
        let referee = self.victim.oracle(self.target.cipher, seed, "referee");
        let game = Game::new(player, referee, trials, seed.stream("player"));
        let measured = measure(game, self.target, seed, device).await;
        let mut report = measured.map_err(|error| salvage(error, &weights))?;
        let card = Card { score: report.score, ..weights.card()? };
        report.queries += card.training_queries;
        Ok((Weights::new(&card, weights.tensors), report))
    }

    /// The weights have no score yet.
    pub async fn train(&self, seed: Seed, device: &Device) -> Result<Weights> {
        let Self { model, target, settings, .. } = *self;
        let earlier_pairs = self.earlier_stage()?.map_or(0, |card| card.training_pairs);
        let (oracle, rng) = (self.victim.teacher(target.cipher, seed), seed.stream("attack"));
        let mut training =
            Training::with_model(model, target, oracle, settings, rng, &device.processor);
        if let Some(earlier) = &self.from {
            training = training.staged_from(&earlier.tensors)?;
        }
        let outcome = match self.checkpoint {
            None => self.run(&mut training).await,
            Some((checkpoint, part)) => {
                checkpoint.restore(part, |state| training.resume(state))?;
                let mut guarded = checkpoint.guard(part, training, Training::checkpoint);
                let outcome = self.run(&mut guarded).await;
                training = guarded.job;
                // A later stage's saves must not send this one back.
                checkpoint.keep(part, &training.checkpoint().await?);
                outcome
            }
        };

        let key = self.victim.demonstration_key(target.cipher.spec, seed);
        let card = Card {
            model,
            target,
            key: key.filter(|_| target.keying == Keying::Fixed).map(|key| key.to_hex()),
            settings,
            training_queries: training.queries(),
            training_pairs: earlier_pairs.saturating_add(training.pairs()),
            score: Score::default(),
            provenance: device.provenance(seed),
        };
        let weights = Weights::new(&card, training.tensors().await?);
        outcome.map_err(|error| salvage(error, &weights))?;
        Ok(weights)
    }

    async fn run(&self, training: &mut impl Job<Report = f32>) -> Result<()> {
        let note = |done, loss: f32| {
            // The key search has no loss.
            if loss.is_nan() {
                return String::new();
            }
            if let Some(metrics) = &self.metrics {
                metrics.record(done, [("loss", loss)]);
            }
            format!("loss {loss:.4}")
        };
        drive(training, "Training", |training, loss| note(training.progress().done, loss)).await
    }

    fn earlier_stage(&self) -> Result<Option<Card>> {
        let Some(weights) = &self.from else {
            if self.settings.pairs == 0 {
                refuse!("With --pairs 0 nothing would be learned. Give more, or add --from.");
            }
            return Ok(None);
        };
        let card: Card = weights.card()?;
        let (found, needed) = (card.target.cipher, self.target.cipher);
        if !std::ptr::eq(found.spec, needed.spec) {
            let (found, needed) = (found.spec.id, needed.spec.id);
            refuse!(
                "The --from weights are for {found}, not {needed}. Choose weights for {needed}."
            );
        }
        if card.model != self.model {
            let (found, needed) = (card.model.id(), self.model.id());
            refuse!("The --from weights are a {found} model, not {needed}. Use --model {found}.");
        }
        if found.rounds > needed.rounds {
            let (found, needed) = (found.rounds, needed.rounds);
            refuse!(
                "The --from weights are for {found} rounds. Choose weights for {needed} or fewer."
            );
        }
        let task = |target: Target| {
            let shorter = target.searchable_round(self.model).map(|(_, shorter)| shorter);
            (shorter.unwrap_or(target.cipher), target.difference)
        };
        if self.settings.pairs == 0 && task(card.target) != task(self.target) {
            refuse!(
                "The --from network was trained for other rounds or another difference than this \
                 needs, so --pairs 0 will not do. Give it pairs to learn from."
            );
        }
        Ok(Some(card))
    }
}

fn salvage(error: anyhow::Error, weights: &Weights) -> anyhow::Error {
    match error.downcast_ref() {
        Some(Error::Oracle(_)) => error.context(Salvage(weights.clone())),
        _ => error,
    }
}

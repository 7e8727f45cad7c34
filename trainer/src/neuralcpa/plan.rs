//! One training from start to finish. The key goes into a sealed oracle, and the attack gets only
//! that.

use anyhow::Result;
use cipherlens_core::Seed;
use cipherlens_core::ciphers::block::Key;
use cipherlens_core::ciphers::oracle;
use cipherlens_core::neuralcpa::{Card, Distinguisher, Keying, Model, Settings, Target, Training};
use cipherlens_core::weights::Weights;

use super::eval::{Report, measure};
use crate::devices::{Backend, Device};
use crate::failure::refuse;
use crate::progress::drive;

pub struct Plan {
    pub model: Model,
    pub target: Target,
    pub settings: Settings,
    /// A user's key. Without one, a demonstration key is drawn.
    pub key: Option<Key>,
    /// An earlier stage.
    pub from: Option<Weights>,
    pub trials: u64,
}

impl Plan {
    pub async fn carry_out(self, seed: Seed, device: &Device) -> Result<(Weights, Report)> {
        let Self { model, target, settings, .. } = self;
        let earlier_pairs = self.earlier_stage()?.map_or(0, |card| card.training_pairs);
        let is_demonstration = self.key.is_none() && target.keying == Keying::Fixed;
        let key =
            self.key.unwrap_or_else(|| target.cipher.spec.random_key(&mut seed.stream("key")));

        let oracle = oracle::seal(target.cipher, &key, seed.stream("oracle"));
        let rng = seed.stream("attack");
        let mut training = Training::<Backend>::with_model(
            model,
            target,
            oracle,
            settings,
            rng,
            &device.training(),
        );
        if let Some(earlier) = &self.from {
            training = training.staged_from(&earlier.tensors)?;
        }
        drive(&mut training, "Training", |_, loss| match loss.is_nan() {
            true => String::new(),
            false => format!("loss {loss:.4}"),
        })
        .await?;
        let tensors = training.tensors().await?;
        let (training_queries, pairs) = (training.queries(), training.pairs());
        drop(training);

        let player = Distinguisher::with_model(model, target, &tensors, &device.inference)?;
        let mut report = measure(vec![player], &key, self.trials, seed, device).await?;
        report.queries += training_queries;
        let card = Card {
            model,
            target,
            key: is_demonstration.then(|| key.to_hex()),
            settings,
            training_queries,
            training_pairs: earlier_pairs.saturating_add(pairs),
            score: report.score,
            provenance: report.provenance.clone(),
        };
        Ok((Weights::new(&card, tensors), report))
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
        if found.spec.id != needed.spec.id {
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

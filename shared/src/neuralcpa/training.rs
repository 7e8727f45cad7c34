//! From an oracle to a distinguisher.
//!
//! Most trainings learn from the oracle's pairs. Under a fixed key, where the cipher can undo its
//! last round, the `fast` model instead learns one round fewer on keys of its own, and asks the
//! oracle only in order to find that round's key.

use rand::SeedableRng;
use serde::{Deserialize, Serialize};

use super::descent::Descent;
use super::key_search::KeySearch;
use super::pairs::Pairs;
use super::{Distinguisher, Keying, Model, Settings, Target};
use crate::ciphers::oracle::{Oracle, simulate};
use crate::engine::{Network, NetworkState};
use crate::weights::Tensors;
use crate::{Error, Job, Processor, Progress, Result, Rng};

/// What the network has learned so far. A key search is short, and starts again.
#[derive(Serialize, Deserialize)]
pub struct Checkpoint {
    model: Model,
    target: Target,
    settings: Settings,
    earlier_stage: Option<u32>,
    pairs_done: u64,
    fingerprint: Option<u32>,
    network: NetworkState,
}

/// Trains a distinguisher. Each step reports its batch's loss, or NaN if it searched for a key.
pub struct Training {
    learner: Distinguisher,
    descent: Descent,
    search: Option<KeySearch>,
    /// A checksum of the tensors that it started from.
    earlier_stage: Option<u32>,
    processor: Processor,
}

impl Training {
    /// Of the `fast` model.
    pub fn new(
        target: Target,
        oracle: Box<dyn Oracle>,
        settings: Settings,
        rng: Rng,
        processor: &Processor,
    ) -> Self {
        Self::with_model(Model::Fast, target, oracle, settings, rng, processor)
    }

    pub fn with_model(
        model: Model,
        target: Target,
        oracle: Box<dyn Oracle>,
        settings: Settings,
        mut rng: Rng,
        processor: &Processor,
    ) -> Self {
        let network = Network::random(&model.design(target.cipher.spec), &mut rng, processor);
        let bought = Pairs::new(target, oracle, Rng::from_rng(&mut rng));
        let (pairs, search) = match target.searchable_round(model) {
            Some((last_round, cipher)) => {
                let simulator = simulate(cipher, &mut rng);
                let mut fork = || Rng::from_rng(&mut rng);
                let shorter = Target { cipher, keying: Keying::Any, ..target };
                let search = KeySearch::new(last_round, bought, settings.search_pairs, fork());
                (Pairs::new(shorter, simulator, fork()), Some(search))
            }
            None => (bought, None),
        };
        let round_key = search.as_ref().map(KeySearch::key);
        Self {
            learner: Distinguisher { model, target, network, round_key },
            descent: Descent::new(model, pairs, settings, rng),
            search,
            earlier_stage: None,
            processor: processor.clone(),
        }
    }

    /// Starts from an earlier training of the same model and cipher, with nothing frozen.
    pub fn staged_from(mut self, earlier: &Tensors) -> Result<Self> {
        let design = self.learner.model.design(self.learner.target.cipher.spec);
        self.learner.network = Network::load(&design, earlier, &self.processor)?;
        Ok(Self { earlier_stage: Some(earlier.crc32()), ..self })
    }

    pub async fn checkpoint(&self) -> Result<Checkpoint> {
        Ok(Checkpoint {
            model: self.learner.model,
            target: self.learner.target,
            settings: self.descent.settings,
            earlier_stage: self.earlier_stage,
            pairs_done: self.descent.progress.done,
            fingerprint: self.descent.fingerprint,
            network: self.learner.network.state().await?,
        })
    }

    /// Given the same random stream and key, it continues bit for bit, after asking the oracle the
    /// same again. The learning rate may have been lowered, as after a divergence.
    pub fn resume(&mut self, saved: Checkpoint) -> Result<()> {
        let (Distinguisher { model, target, .. }, settings) =
            (&self.learner, self.descent.settings);
        let learning_rate = settings.learning_rate.min(saved.settings.learning_rate);
        if (saved.model, saved.target, saved.earlier_stage) != (*model, *target, self.earlier_stage)
            || settings != (Settings { learning_rate, ..saved.settings })
        {
            return Err(Error::Checkpoint("it is of a run with other settings".to_owned()));
        }
        let design = model.design(target.cipher.spec);
        self.learner.network = Network::restore(&design, saved.network, &self.processor)?;
        self.descent.catch_up(saved.pairs_done, saved.fingerprint)
    }

    /// Put to the oracle so far.
    pub fn queries(&self) -> u64 {
        self.search.as_ref().map_or_else(|| self.descent.pairs.queries(), KeySearch::queries)
    }

    /// Used so far, whether the oracle's or simulated.
    pub fn pairs(&self) -> u64 {
        (self.descent.pairs.queries() + self.search.as_ref().map_or(0, KeySearch::queries)) / 2
    }

    pub async fn tensors(&self) -> Result<Tensors> {
        self.learner.tensors().await
    }
}

impl Job for Training {
    type Report = f32;

    async fn step(&mut self) -> Result<f32> {
        if !self.descent.progress.is_finished() {
            return self.descent.step(&mut self.learner.network).await;
        }
        if !self.progress().is_finished()
            && let Some(search) = &mut self.search
        {
            search.step(&self.learner).await?;
            self.learner.round_key = Some(search.key());
        }
        Ok(f32::NAN)
    }

    fn progress(&self) -> Progress {
        let search = self.search.as_ref().map(KeySearch::progress).unwrap_or_default();
        let descent = self.descent.progress;
        Progress { done: descent.done + search.done, total: descent.total + search.total }
    }
}

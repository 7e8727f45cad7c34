//! From an oracle to a distinguisher.
//!
//! Most trainings learn from the oracle's pairs. Under a fixed key, where the cipher can undo its
//! last round, the `fast` model instead learns one round fewer on keys of its own, and asks the
//! oracle only in order to find that round's key.

use burn::module::{AutodiffModule, Module};
use burn::tensor::backend::AutodiffBackend;
use rand::SeedableRng;

use super::descent::Descent;
use super::key_search::KeySearch;
use super::networks::Network;
use super::pairs::Pairs;
use super::{Distinguisher, Keying, Model, Settings, Target};
use crate::ciphers::oracle::{Oracle, simulate};
use crate::weights::Tensors;
use crate::{Job, Progress, Result, Rng};

/// Trains a distinguisher. Each step reports its batch's loss, or NaN if it searched for a key.
pub struct Training<B: AutodiffBackend> {
    target: Target,
    descent: Descent<B>,
    search: Option<KeySearch>,

    device: B::Device,
}

impl<B: AutodiffBackend> Training<B> {
    /// Of the `fast` model.
    pub fn new(
        target: Target,
        oracle: Box<dyn Oracle>,
        settings: Settings,
        rng: Rng,
        device: &B::Device,
    ) -> Self {
        Self::with_model(Model::Fast, target, oracle, settings, rng, device)
    }

    pub fn with_model(
        model: Model,
        target: Target,
        oracle: Box<dyn Oracle>,
        settings: Settings,
        mut rng: Rng,
        device: &B::Device,
    ) -> Self {
        let spec = target.cipher.spec;
        let network = Network::new(model, spec, &mut rng, device);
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
        let descent = Descent::new(network, pairs, settings, rng);
        Self { target, descent, search, device: device.clone() }
    }

    /// Starts from an earlier training of the same model and cipher, with nothing frozen.
    pub fn staged_from(mut self, earlier: &Tensors) -> Result<Self> {
        self.descent.network = earlier.load_into(self.descent.network)?;
        Ok(self)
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
        self.distinguisher().tensors().await
    }

    fn distinguisher(&self) -> Distinguisher<B::InnerBackend> {
        let network = self.descent.network.valid();
        Distinguisher {
            target: self.target,
            round_key: self.search.as_ref().map(KeySearch::key),
            // Not `self.device`, which under some backends tracks gradients.
            device: network.devices().swap_remove(0),
            network,
        }
    }
}

impl<B: AutodiffBackend> Job for Training<B> {
    type Report = f32;

    async fn step(&mut self) -> Result<f32> {
        if !self.descent.progress.is_finished() {
            return self.descent.step(&self.device).await;
        }
        if !self.progress().is_finished() {
            let judge = self.distinguisher();
            if let Some(search) = &mut self.search {
                search.step(&judge).await?;
            }
        }
        Ok(f32::NAN)
    }

    fn progress(&self) -> Progress {
        let search = self.search.as_ref().map(KeySearch::progress).unwrap_or_default();
        let descent = self.descent.progress;
        Progress { done: descent.done + search.done, total: descent.total + search.total }
    }
}

//! A trained network in use.

use super::{Card, Model, Peel, Target};
use crate::ciphers::block::{Block, RoundKey};
use crate::engine::Network;
use crate::weights::{Tensors, Weights};
use crate::{Processor, Result};

/// The array that holds a searched round key, one bit a value, lowest first.
const ROUND_KEY: &str = "round_key";

/// A trained network, ready to score ciphertext pairs.
pub struct Distinguisher {
    pub(super) model: Model,
    pub(super) target: Target,
    pub(super) network: Network,
    /// If present, the last round is undone with it, and the network knows one round fewer.
    pub(super) round_key: Option<RoundKey>,
}

impl Distinguisher {
    /// From the tensors of a `fast` model.
    pub fn new(target: Target, tensors: &Tensors, processor: &Processor) -> Result<Self> {
        Self::with_model(Model::Fast, target, tensors, processor)
    }

    pub fn with_model(
        model: Model,
        target: Target,
        tensors: &Tensors,
        processor: &Processor,
    ) -> Result<Self> {
        let network = Network::load(&model.design(target.cipher.spec), tensors, processor)?;
        let round_key = match target.searchable_round(model) {
            Some((last_round, _)) => {
                let bits = tensors.get(ROUND_KEY, &[last_round.key_bits])?;
                Some(bits.iter().rfold(0, |key, &bit| key << 1 | RoundKey::from(bit > 0.5)))
            }
            None => None,
        };
        Ok(Self { model, target, network, round_key })
    }

    pub fn load(weights: &Weights, processor: &Processor) -> Result<Self> {
        let card: Card = weights.card()?;
        Self::with_model(card.model, card.target, &weights.tensors, processor)
    }

    pub async fn tensors(&self) -> Result<Tensors> {
        let mut tensors = self.network.tensors().await?;
        if let (Some(key), Some(last_round)) = (self.round_key, &self.target.cipher.spec.last_round)
        {
            let bits: Vec<f32> =
                (0..last_round.key_bits).map(|bit| (key >> bit & 1) as f32).collect();
            tensors.insert(ROUND_KEY, &[bits.len()], &bits);
        }
        Ok(tensors)
    }

    pub fn target(&self) -> Target {
        self.target
    }

    /// The last round's key as far as training found it, if it searched for one.
    pub fn round_key(&self) -> Option<RoundKey> {
        self.round_key
    }

    pub fn parameters(&self) -> usize {
        self.network.parameters()
    }

    /// Multiply-adds for one pair.
    pub fn macs(&self) -> usize {
        self.network.macs()
    }

    /// One logit a pair, above zero for a related one.
    pub async fn score(&self, pairs: &[[Block; 2]]) -> Result<Vec<f32>> {
        self.score_under(self.round_key, pairs).await
    }

    pub(super) async fn score_under(
        &self,
        round_key: Option<RoundKey>,
        pairs: &[[Block; 2]],
    ) -> Result<Vec<f32>> {
        /// Enough to fill a GPU, and few enough for the smallest one's buffers.
        const BATCH: usize = 5120;
        let peel = Peel::new(self.target.cipher, round_key);
        let mut logits = Vec::with_capacity(pairs.len());
        for pairs in pairs.chunks(BATCH) {
            let batch = self.model.batch(peel.remainder, &peel.apply(pairs), |&pair| (pair, false));
            logits.extend(self.network.logits(&batch).await?);
        }
        Ok(logits)
    }
}

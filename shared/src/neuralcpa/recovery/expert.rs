//! A key-independent network, as a judge of round keys.

use super::route::{Lead, Route, Rung};
use super::sample::Sample;
use crate::ciphers::block::{Block, LastRound, RoundKey};
use crate::neuralcpa::key_search::Judge;
use crate::neuralcpa::{Card, Distinguisher, Keying, Target};
use crate::weights::{Weights, WeightsError};
use crate::{Processor, Result};

pub struct Expert {
    pub network: Distinguisher,
    pub round: &'static LastRound,
    /// How many related pairs it usually needs to find a key.
    pub pairs: u64,
}

impl Expert {
    pub fn load(
        route: &Route,
        rung: Rung,
        weights: &Weights,
        processor: &Processor,
    ) -> Result<Self> {
        /// Evidence grows as the pairs times the square of the advantage, and this much suffices.
        const EVIDENCE: f64 = 400.0;
        let card: Card = weights.card()?;
        if card.target != Target::new(route.cipher.spec.reduced(rung.known)?, Keying::Any) {
            return Err(WeightsError::damaged("they are not what their name says").into());
        }
        let advantage = (card.score.accuracy().value - 0.5).max(0.02);
        let dilution = if let Lead::Front(front) = rung.lead { front.one_in as u64 } else { 1 };
        let breadth = if route.turns() { 4 } else { 1 };
        let pairs = breadth * dilution * (EVIDENCE / advantage.powi(2)) as u64;
        Ok(Self { network: Distinguisher::load(weights, processor)?, round: route.round, pairs })
    }

    /// For ciphertexts whose later rounds have the keys `later`.
    pub fn judge<Pair: Copy + Into<Sample>>(&self, later: &[RoundKey]) -> impl Judge<Pair> {
        async move |key, pairs: &[Pair]| {
            let keys = [later, &[key]].concat();
            let undo = |Sample { pair, is_turned }| {
                Sample { pair: pair.map(|block| self.round.undo_all(block, &keys)), is_turned }
                    .turned()
            };
            self.network.score(&Vec::from_iter(pairs.iter().map(|&pair| undo(pair.into())))).await
        }
    }

    pub fn undo(&self, keys: &[RoundKey], pairs: &[[Block; 2]]) -> Vec<[Block; 2]> {
        pairs.iter().map(|pair| pair.map(|block| self.round.undo_all(block, keys))).collect()
    }
}

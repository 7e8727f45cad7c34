//! A key-independent network, as a judge of round keys.

use std::rc::Rc;

use super::route::{Route, Rung};
use super::sample::Sample;
use crate::ciphers::block::{Block, LastRound, RoundKey};
use crate::neuralcpa::key_search::Judge;
use crate::neuralcpa::{Card, Distinguisher, Keying, Target};
use crate::weights::{Weights, WeightsError};
use crate::{Processor, Result};

pub struct Expert {
    /// Several rungs may share one.
    pub network: Rc<Distinguisher>,
    pub round: &'static LastRound,
    /// How many related pairs it usually needs to find 16 bits of a key.
    pub pairs: u64,
}

impl Expert {
    /// One for each of the route's rungs.
    pub fn load_all(
        route: &Route,
        weights: &[Weights],
        processor: &Processor,
    ) -> Result<Vec<Self>> {
        let load = |weights: &Weights| {
            Ok((weights.card::<Card>()?, Rc::new(Distinguisher::load(weights, processor)?)))
        };
        let networks = weights.iter().map(load).collect::<Result<Vec<_>>>()?;
        let expert = |rung: &Rung| {
            let target = Target::new(route.cipher.spec.reduced(rung.known)?, Keying::Any);
            let Some((card, network)) = networks.iter().find(|(card, _)| card.target == target)
            else {
                return Err(WeightsError::damaged("they are not what their name says").into());
            };
            Ok(Self { network: network.clone(), round: route.round, pairs: card.pairs_for_a_key() })
        };
        route.rungs.iter().map(expert).collect()
    }

    /// For ciphertexts whose later rounds have the keys `later`.
    pub fn judge<Pair: Copy + Into<Sample>>(&self, later: &[RoundKey]) -> impl Judge<Pair> {
        async move |key, pairs: &[Pair]| {
            self.network.score(&self.undo(&[later, &[key]].concat(), pairs)).await
        }
    }

    /// The pairs as the network should see them, once a round is undone for each key.
    pub fn undo(&self, keys: &[RoundKey], pairs: &[impl Copy + Into<Sample>]) -> Vec<[Block; 2]> {
        let undo = |Sample { pair, turn }| {
            let pair = pair.map(|block| self.round.undo_all(block, keys));
            Sample { pair, turn }.turned_back(self.round.key_bits)
        };
        pairs.iter().map(|&pair| undo(pair.into())).collect()
    }
}

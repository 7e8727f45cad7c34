//! Which network finds each round key, and from what plaintexts.

use std::array::from_fn;

use super::sample::Sample;
use super::{RecoveryError, buy};
use crate::ciphers::block::{Block, Differential, Ladder, LastRound, REGISTRY, Reduced, Spec};
use crate::ciphers::oracle::Oracle;
use crate::{Result, Rng};

/// The plan of an attack, which depends on nothing secret.
#[derive(Clone, Copy)]
pub struct Route {
    pub cipher: Reduced,
    pub round: &'static LastRound,
    pub(super) ladder: &'static Ladder,
    /// From the last round backwards.
    pub(super) rungs: [Rung; Ladder::RUNGS],
}

#[derive(Clone, Copy)]
pub(super) struct Rung {
    /// The rounds that its network knows.
    pub known: usize,
    pub lead: Lead,
}

/// What makes up the gap between the rounds that a network knows and those that are left.
#[derive(Clone, Copy)]
pub(super) enum Lead {
    /// Too few are left, so the attacker runs this many first, under keys of their own.
    Simulated(usize),
    FreeRound,
    /// The free round, and then a differential that only some pairs follow.
    Front(&'static Differential),
}

impl Route {
    pub fn ciphers() -> impl Iterator<Item = &'static Spec> {
        REGISTRY.iter().copied().filter(|spec| ladder(spec).is_some())
    }

    /// `has` says whether there are weights of a name.
    pub fn plan(cipher: Reduced, has: impl Fn(&str) -> bool) -> Result<Self, RecoveryError> {
        let Reduced { spec, rounds, .. } = cipher;
        let (round, ladder) = ladder(spec).ok_or(RecoveryError::Unsupported(spec.id))?;
        if rounds < Ladder::RUNGS {
            return Err(RecoveryError::TooFewRounds(rounds));
        }
        let known = Vec::from_iter((1..=spec.full_rounds).filter(|&r| has(&network(spec, r))));
        let rung = |index: usize| {
            let left = rounds - 1 - index;
            let direct = known.iter().find(|&&known| known + 1 >= left).map(|&known| Rung {
                known,
                lead: known.checked_sub(left).map_or(Lead::FreeRound, Lead::Simulated),
            });
            let fronted = ladder.front.as_ref().and_then(|front| {
                let needed = left.checked_sub(1 + front.rounds)?;
                known.contains(&needed).then_some(Rung { known: needed, lead: Lead::Front(front) })
            });
            // Behind a differential, a strong network beats the deepest, which is weak.
            match direct {
                Some(rung) if index == 0 || known.last() != Some(&rung.known) => direct,
                _ => fronted.or(direct),
            }
        };
        let [Some(a), Some(b), Some(c), Some(d)] = from_fn(rung) else {
            let front = ladder.front.as_ref().map_or(0, |front| front.rounds);
            let deepest = known.last().map_or(0, |known| 1 + front + known + 1);
            return Err(RecoveryError::TooManyRounds { cipher: spec.name, asked: rounds, deepest });
        };
        Ok(Self { cipher, round, ladder, rungs: [a, b, c, d] })
    }

    /// The name of each rung's weights.
    pub fn networks(&self) -> [String; Ladder::RUNGS] {
        self.rungs.map(|rung| network(self.cipher.spec, rung.known))
    }

    /// The differential on which the first two rungs rest, if they do.
    pub(super) fn front(&self) -> Option<&'static Differential> {
        match self.rungs[0].lead {
            Lead::Front(front) => Some(front),
            _ => None,
        }
    }

    /// Whether half of its samples are [turned](Sample::turned).
    pub(super) fn turns(&self) -> bool {
        self.round.key_bits == 64
    }

    /// The plaintexts that become `states` in the first round, but for its key.
    pub(super) fn before_free_round(&self, states: [Block; 2]) -> [Block; 2] {
        states.map(|state| self.round.undo_all(state, &[0]))
    }

    pub(super) fn samples(
        &self,
        lead: Lead,
        count: usize,
        oracle: &mut dyn Oracle,
        rng: &mut Rng,
    ) -> Result<Vec<Sample>> {
        const PAIRS_PER_KEY: usize = 32;
        let spec = self.cipher.spec;
        let difference = if let Lead::Front(front) = lead { front.input } else { spec.difference };
        let firsts = (0..count).map(|_| spec.random_block(rng));
        let mut pairs = Vec::from_iter(firsts.map(|first| [first, first ^ difference]));
        if let Lead::Simulated(rounds @ 1..) = lead {
            for pairs in pairs.chunks_mut(PAIRS_PER_KEY) {
                spec.reduced(rounds)?
                    .keyed(&spec.random_key(rng))
                    .encrypt(pairs.as_flattened_mut());
            }
        }
        let sample =
            |(pair, index): (_, usize)| Sample { pair, is_turned: self.turns() && index % 2 == 1 };
        let plaintexts = pairs.into_iter().zip(0..).map(sample).map(|sample| match lead {
            Lead::Simulated(_) => sample.turned(),
            _ => self.before_free_round(sample.turned()),
        });
        Ok(buy(oracle, &Vec::from_iter(plaintexts))?.into_iter().zip(0..).map(sample).collect())
    }
}

fn ladder(spec: &'static Spec) -> Option<(&'static LastRound, &'static Ladder)> {
    let round = spec.last_round.as_ref()?;
    Some((round, round.ladder?))
}

fn network(spec: &Spec, rounds: usize) -> String {
    format!("{}-r{rounds}-any", spec.id)
}

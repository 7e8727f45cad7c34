//! Which network finds each round key, and from what plaintexts.

use std::array::from_fn;
use std::collections::BTreeSet;

use super::RecoveryError;
use super::sample::Sample;
use crate::ciphers::block::{Differential, Ladder, LastRound, REGISTRY, Reduced, Spec};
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
    /// The free round, and then a differential. A hunt finds the few pairs that follow it.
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
        let direct = |left: usize| {
            let &known = known.iter().find(|&&known| known + 1 >= left)?;
            Some(Rung {
                known,
                lead: known.checked_sub(left).map_or(Lead::FreeRound, Lead::Simulated),
            })
        };
        let fronted = |left: usize| {
            let front = ladder.front.as_ref()?;
            let needed = left.checked_sub(1 + front.rounds)?;
            known.contains(&needed).then_some(Rung { known: needed, lead: Lead::Front(front) })
        };
        let needs_front = direct(rounds - 1).is_none();
        // A hunt takes two rungs. After it, its pairs serve better than the deepest network, which is weak.
        let is_strong = |index, rung: &Rung| index >= 2 && known.last() != Some(&rung.known);
        let rung = |index: usize| {
            let left = rounds - 1 - index;
            direct(left)
                .filter(|rung| !needs_front || is_strong(index, rung))
                .or_else(|| fronted(left))
        };
        let [Some(a), Some(b), Some(c), Some(d)] = from_fn(rung) else {
            let front = ladder.front.as_ref().map_or(0, |front| front.rounds);
            let deepest = known.last().map_or(0, |known| 1 + front + known + 1);
            return Err(RecoveryError::TooManyRounds { cipher: spec.name, asked: rounds, deepest });
        };
        Ok(Self { cipher, round, ladder, rungs: [a, b, c, d] })
    }

    /// The names of the weights that it needs, each once.
    pub fn networks(&self) -> Vec<String> {
        let known = BTreeSet::from(self.rungs.map(|rung| rung.known));
        known.into_iter().map(|rounds| network(self.cipher.spec, rounds)).collect()
    }

    /// The differential on which the first two rungs rest, if they do.
    pub(super) fn front(&self) -> Option<&'static Differential> {
        match self.rungs[0].lead {
            Lead::Front(front) => Some(front),
            _ => None,
        }
    }

    /// A pair tells of only some bits of a key, so the longest need this many times the pairs.
    pub(super) fn breadth(&self) -> usize {
        if self.round.key_bits > 32 { 4 } else { 1 }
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
        let firsts = (0..count).map(|_| spec.random_block(rng));
        let mut pairs = Vec::from_iter(firsts.map(|first| [first, first ^ spec.difference]));
        if let Lead::Simulated(rounds @ 1..) = lead {
            for pairs in pairs.chunks_mut(PAIRS_PER_KEY) {
                spec.reduced(rounds)?
                    .keyed(&spec.random_key(rng))
                    .encrypt(pairs.as_flattened_mut());
            }
        }
        // One difference reaches all of a 16-bit word.
        let turns = if self.round.key_bits > 16 { self.round.key_bits } else { 1 };
        let sample = |(index, pair)| Sample { pair, turn: index % turns };
        let states = pairs.into_iter().enumerate().map(sample);
        let states = states.map(|sample| sample.turned(self.round.key_bits));
        let plaintexts = Vec::from_iter(states.map(|states| match lead {
            Lead::Simulated(_) => states,
            _ => states.map(|state| self.round.before_free_round(state)),
        }));
        Ok(oracle.query_pairs(&plaintexts)?.into_iter().enumerate().map(sample).collect())
    }
}

fn ladder(spec: &'static Spec) -> Option<(&'static LastRound, &'static Ladder)> {
    let round = spec.last_round.as_ref()?;
    Some((round, round.ladder?))
}

fn network(spec: &Spec, rounds: usize) -> String {
    format!("{}-r{rounds}-any", spec.id)
}

//! Gohr's attack on the last two round keys (CRYPTO 2019).
//!
//! Few pairs follow the differential in front, but neutral bits turn each pair into a structure of
//! many that all do, or all don't. The hunt keeps visiting the most promising
//! structure, until one yields a last round key and then a good one before it.

use burn::prelude::*;
use foldhash::HashSet;

use super::expert::Expert;
use super::response::Response;
use super::stage::{Findings, Stage};
use super::{Route, buy};
use crate::ciphers::block::{Block, Differential, RoundKey};
use crate::ciphers::oracle::Oracle;
use crate::{Progress, Result, Rng};

/// With 64 structures, this keeps a wave within Gohr's 12,800 plaintexts.
const PAIRS_A_STRUCTURE: usize = 96;
const VISITS_A_WAVE: u64 = 1000;
const WAVES: u64 = 3;

// Scores are log likelihood ratios.
/// What each visit that finds nothing takes off a structure's promise.
const DISAPPOINTMENT: f32 = 3.0;
const PROMISING_LAST_KEY: f32 = 3.0;
const PROMISING_SECOND_KEY: f32 = 20.0;
const CONVINCING: f32 = 65.0;

struct Structure {
    pairs: Vec<[Block; 2]>,
    best: f32,
    visits: u32,
    /// Last round keys whose round before has been searched.
    followed: HashSet<RoundKey>,
}

pub struct Hunt {
    route: Route,
    front: &'static Differential,
    responses: Vec<Response>,
    structures: Vec<Structure>,
    visits: Progress,
    /// A find must beat this, so that none is offered twice.
    bar: f32,
    /// A promising pair of keys, being climbed from.
    polish: Option<Stage>,
}

impl Hunt {
    pub fn new(route: Route, front: &'static Differential) -> Self {
        let visits = Progress::new(WAVES * VISITS_A_WAVE);
        let (responses, structures) = Default::default();
        Self { route, front, responses, structures, visits, bar: CONVINCING, polish: None }
    }

    pub fn progress(&self) -> Progress {
        self.visits
    }

    pub fn is_exhausted(&self) -> bool {
        self.visits.is_finished() && self.polish.is_none()
    }

    /// Each structure's best score so far.
    pub fn scores(&self) -> Vec<f32> {
        self.structures.iter().map(|structure| structure.best).collect()
    }

    /// Gives the last two round keys, if this step found them.
    pub async fn step<B: Backend>(
        &mut self,
        experts: &[Expert<B>],
        oracle: &mut dyn Oracle,
        rng: &mut Rng,
    ) -> Result<Option<Findings>> {
        for (index, expert) in experts[..2].iter().enumerate() {
            if index == self.responses.len() {
                self.responses.push(Response::new(&self.route, expert, rng).await?);
            }
            if !self.responses[index].progress().is_finished() {
                return self.responses[index].study(expert).await.map(|()| None);
            }
        }
        if let Some(polish) = &mut self.polish {
            // A structure is so small that many changes can be tried in the time of one visit.
            for _ in 0..256 {
                if !polish.progress().is_finished() {
                    polish.step(&experts[1]).await?;
                }
            }
            let polished = self.polish.take_if(|polish| polish.progress().is_finished());
            let find = polished.filter(|polished| polished.score() > Some(self.bar));
            self.bar = find.as_ref().and_then(Stage::score).unwrap_or(self.bar);
            return Ok(find.map(|find| find.findings()));
        }
        if self.visits.done.is_multiple_of(VISITS_A_WAVE) {
            self.buy_wave(oracle, rng)?;
        }
        self.visit(experts, rng).await.map(|()| None)
    }

    fn buy_wave(&mut self, oracle: &mut dyn Oracle, rng: &mut Rng) -> Result<()> {
        for first in variants(self.route.cipher.spec.random_block(rng), self.front.switches) {
            let states = variants(first, self.front.neutral).take(PAIRS_A_STRUCTURE);
            let pairs = states.map(|state| self.route.before_free_round(state, self.front.input));
            let pairs = buy(oracle, &Vec::from_iter(pairs))?;
            let followed = HashSet::default();
            self.structures.push(Structure { pairs, best: f32::MIN, visits: 0, followed });
        }
        Ok(())
    }

    async fn visit<B: Backend>(&mut self, experts: &[Expert<B>], rng: &mut Rng) -> Result<()> {
        self.visits.advance(1);

        let priority = |s: &Structure| match s.visits {
            0 => f32::MAX,
            visits => s.best - DISAPPOINTMENT * visits as f32,
        };
        let chosen = self.structures.iter_mut().max_by(|a, b| priority(a).total_cmp(&priority(b)));
        let structure = chosen.expect("a wave is bought before the first visit");

        let tried = self.responses[0].search(&experts[0], &structure.pairs, rng).await?;
        structure.visits += 1;
        structure.best = structure.best.max(tried[0].0);
        let mut promising = tried.into_iter().take_while(|&(score, _)| score > PROMISING_LAST_KEY);
        let Some((_, last)) = promising.find(|&(_, key)| structure.followed.insert(key)) else {
            return Ok(());
        };

        let undone = experts[0].undo(&[last], &structure.pairs);
        let (score, second) = self.responses[1].search(&experts[1], &undone, rng).await?[0];
        if score > PROMISING_SECOND_KEY {
            let found = Findings { keys: vec![last], doubts: self.route.round.flips().collect() };
            self.polish = Some(Stage::new(&experts[1], structure.pairs.clone(), found, second));
        }
        Ok(())
    }
}

/// `value` with every combination of `masks` applied.
pub fn variants(value: u128, masks: &[u128]) -> impl Iterator<Item = u128> {
    (0..1 << masks.len()).map(move |choice: usize| {
        let chosen = masks.iter().enumerate().filter(|(index, _)| choice >> index & 1 == 1);
        chosen.fold(value, |value, (_, mask)| value ^ mask)
    })
}

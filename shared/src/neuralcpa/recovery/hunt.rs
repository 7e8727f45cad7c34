//! Gohr's attack on the last two round keys (CRYPTO 2019).
//!
//! Few pairs follow the differential in front, but neutral bits turn each pair into a structure of
//! many that all do, or all don't. The hunt keeps visiting the most promising
//! structure, until one yields a last round key and then a good one before it.

use super::expert::Expert;
use super::response::{KEYS, Response};
use super::stage::{Findings, Stage};
use super::{Route, buy};
use crate::ciphers::block::{Block, Differential, RoundKey};
use crate::ciphers::oracle::Oracle;
use crate::neuralcpa::key_search::Climb;
use crate::{Progress, Result, Rng};

/// With 64 structures, this keeps a wave within Gohr's 12,800 plaintexts.
const PAIRS_A_STRUCTURE: usize = 96;
const VISITS_A_WAVE: u64 = 640;
const WAVES: u64 = 2;

// Scores are log likelihood ratios.

const DISAPPOINTMENT: f32 = 3.0;

const PROMISING_SECOND_KEY: f32 = 15.0;
const CONVINCING: f32 = 60.0;

struct Structure {
    pairs: Vec<[Block; 2]>,
    /// Infinite until the first visit, so that each gets one.
    best: f32,
    visits: u32,
}

/// A last round key that scored well, but for its top two bits, which only the round before shows.
struct Suspect {
    structure: usize,
    key: RoundKey,
    score: f32,
    /// How many values of those two bits have been followed.
    tries: u32,
}

pub struct Hunt {
    route: Route,
    front: &'static Differential,
    responses: Vec<Response>,
    structures: Vec<Structure>,
    suspects: Vec<Suspect>,
    visits: Progress,
    /// A find must beat this, so that none is offered twice.
    bar: f32,
    /// A promising pair of keys, being climbed from.
    polish: Option<Stage>,
}

impl Hunt {
    pub fn new(route: Route, front: &'static Differential) -> Self {
        let visits = Progress::new(WAVES * VISITS_A_WAVE);
        let (responses, structures, suspects) = Default::default();
        Self {
            route,
            front,
            responses,
            structures,
            suspects,
            visits,
            bar: CONVINCING,
            polish: None,
        }
    }

    pub fn progress(&self) -> Progress {
        self.visits
    }

    pub fn is_exhausted(&self) -> bool {
        self.visits.is_finished() && self.polish.is_none()
    }

    /// Each structure's best score so far.
    pub fn scores(&self) -> Vec<f32> {
        self.structures.iter().map(|s| if s.visits > 0 { s.best } else { 0.0 }).collect()
    }

    /// Gives the last two round keys, if this step found them.
    pub async fn step(
        &mut self,
        experts: &[Expert],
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
        self.visit(&experts[0], rng).await?;
        for _ in 0..2 {
            if self.polish.is_none() {
                self.follow(&experts[1], rng).await?;
            }
        }
        Ok(None)
    }

    fn buy_wave(&mut self, oracle: &mut dyn Oracle, rng: &mut Rng) -> Result<()> {
        for first in variants(self.route.cipher.spec.random_block(rng), self.front.switches) {
            let states = variants(first, self.front.neutral).take(PAIRS_A_STRUCTURE);
            let pairs =
                states.map(|state| self.route.before_free_round([state, state ^ self.front.input]));
            let pairs = buy(oracle, &Vec::from_iter(pairs))?;

            self.structures.push(Structure { pairs, best: f32::INFINITY, visits: 0 });
        }
        Ok(())
    }

    /// Searches the most promising structure for a last round key.
    async fn visit(&mut self, expert: &Expert, rng: &mut Rng) -> Result<()> {
        self.visits.advance(1);
        let index = most_promising(self.structures.iter().map(|s| Some((s.best, s.visits))));
        let index = index.expect("a wave is bought before the first visit");
        let structure = &mut self.structures[index];

        let (_, start) = self.responses[0].search(expert, &structure.pairs, rng).await?;
        let mut climb = Climb::new(expert.round, start);
        while !climb.progress().is_finished() {
            climb.step(&structure.pairs, expert.judge(&[])).await?;
        }
        let score = climb.score(&structure.pairs, expert.judge(&[])).await?;
        structure.best = if structure.visits == 0 { score } else { score.max(structure.best) };
        structure.visits += 1;

        let key = climb.key() % KEYS as RoundKey;
        if !self.suspects.iter().any(|known| (known.structure, known.key) == (index, key)) {
            self.suspects.push(Suspect { structure: index, key, score, tries: 0 });
        }
        Ok(())
    }

    /// Searches the round before the most promising last round key, where the signal is far stronger.
    async fn follow(&mut self, expert: &Expert, rng: &mut Rng) -> Result<()> {
        let open = self.suspects.iter().map(|s| (s.tries < 4).then_some((s.score, s.tries)));
        let Some(index) = most_promising(open) else { return Ok(()) };
        let suspect = &mut self.suspects[index];
        let last = suspect.key + KEYS as RoundKey * RoundKey::from(suspect.tries);
        suspect.tries += 1;

        let pairs = &self.structures[suspect.structure].pairs;
        let (score, second) =
            self.responses[1].search(expert, &expert.undo(&[last], pairs), rng).await?;
        if score > PROMISING_SECOND_KEY {
            let found = Findings { keys: vec![last], doubts: self.route.round.flips().collect() };
            self.polish = Some(Stage::new(
                expert,
                pairs.iter().map(|&pair| pair.into()).collect(),
                found,
                second,
            ));
        }
        Ok(())
    }
}

/// The index of the best score, less what its fruitless tries have taken off it.
fn most_promising(options: impl Iterator<Item = Option<(f32, u32)>>) -> Option<usize> {
    let promise = |(score, tries)| score - DISAPPOINTMENT * tries as f32;
    let open = options.enumerate().filter_map(|(index, option)| Some((index, promise(option?))));
    open.max_by(|a, b| a.1.total_cmp(&b.1)).map(|(index, _)| index)
}

/// `value` with every combination of `masks` applied.
pub fn variants(value: u128, masks: &[u128]) -> impl Iterator<Item = u128> {
    (0..1 << masks.len()).map(move |choice: usize| {
        let chosen = masks.iter().enumerate().filter(|(index, _)| choice >> index & 1 == 1);
        chosen.fold(value, |value, (_, mask)| value ^ mask)
    })
}

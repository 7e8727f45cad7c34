//! Gohr's attack on the last two round keys (CRYPTO 2019).
//!
//! Few pairs follow the differential in front, but neutral bits turn each pair into a structure of
//! many that all do, or all don't. The hunt keeps visiting the most promising structure, until one
//! yields a last round key and then a good one before it.
//!
//! Unlike Gohr's, its structures start small, and grow at each visit. More pairs raise the score of
//! a right structure and sink that of a wrong one, so the queries go where they decide something.

use super::Route;
use super::expert::Expert;
use super::response::{KEYS, Response};
use super::sample::Sample;
use super::stage::{Findings, Stage};
use crate::ciphers::block::{Block, Differential, RoundKey};
use crate::ciphers::oracle::Oracle;
use crate::neuralcpa::key_search::Climb;
use crate::{Progress, Result, Rng};

/// Gohr's 12,800 plaintexts.
const PAIRS_A_WAVE: usize = 6400;
const PAIRS_A_VISIT: usize = 32;
/// Later pairs rest on bits that are less often neutral, and the round before needs no more.
const PAIRS_TO_FOLLOW: usize = 96;
const VISITS_A_WAVE: u64 = 400;
const WAVES: u64 = 2;

// Scores are log likelihood ratios.

const DISAPPOINTMENT: f32 = 3.0;
const PROMISING_LAST_KEY: f32 = 12.0;
const CONVINCING: f32 = 35.0;

/// Just above the best that wrong keys score in the round before the last.
fn promising_second_key(pairs: usize) -> f32 {
    10.0 - 0.3 * pairs as f32
}

struct Structure {
    /// The state after the free round, from which the neutral bits make the others.
    origin: Block,
    pairs: Vec<[Block; 2]>,
    suspects: Vec<Suspect>,
    /// Since it last grew.
    visits: u32,
}

impl Structure {
    /// Of its best suspect, once it has had a visit.
    fn score(&self) -> Option<f32> {
        self.suspects.iter().map(|suspect| suspect.score).reduce(f32::max)
    }
}

/// A last round key that scored well, but for its top two bits, which only the round before shows.
struct Suspect {
    key: RoundKey,
    /// On all of its structure's pairs.
    score: f32,
    /// How many values of those two bits have been followed.
    tries: u32,
}

/// What a hunt ends in.
pub struct Catch {
    /// The last two round keys.
    pub findings: Findings,
    /// They follow the differential, and so serve for the round before too.
    pub pairs: Vec<Sample>,
    /// Made by then.
    pub queries: u64,
}

pub struct Hunt {
    route: Route,
    front: &'static Differential,
    responses: Vec<Response>,
    structures: Vec<Structure>,
    visits: Progress,
    /// How many more this wave may buy.
    pairs_left: usize,
    /// A find must beat this, so that none is offered twice.
    bar: f32,
    /// A promising pair of keys, being climbed from.
    polish: Option<Stage>,
}

impl Hunt {
    pub fn new(route: Route, front: &'static Differential) -> Self {
        let visits = Progress::new(WAVES * VISITS_A_WAVE);
        let (responses, structures, pairs_left, polish) = Default::default();
        Self { route, front, responses, structures, visits, pairs_left, bar: CONVINCING, polish }
    }

    pub fn progress(&self) -> Progress {
        self.visits
    }

    pub fn is_exhausted(&self) -> bool {
        self.visits.is_finished() && self.polish.is_none()
    }

    /// Each structure's best score so far.
    pub fn scores(&self) -> Vec<f32> {
        self.structures.iter().map(|s| s.score().unwrap_or(0.0)).collect()
    }

    pub async fn step(
        &mut self,
        experts: &[Expert],
        oracle: &mut dyn Oracle,
        rng: &mut Rng,
    ) -> Result<Option<Catch>> {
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
            return Ok(find.map(|find| Catch {
                findings: find.findings(),
                pairs: find.into_pairs(),
                queries: oracle.queries(),
            }));
        }
        if self.visits.done.is_multiple_of(VISITS_A_WAVE) {
            self.start_wave(rng);
        }
        self.visit(&experts[0], oracle, rng).await?;
        for _ in 0..2 {
            if self.polish.is_none() {
                self.follow(&experts[1], rng).await?;
            }
        }
        Ok(None)
    }

    fn start_wave(&mut self, rng: &mut Rng) {
        let origins = variants(self.route.cipher.spec.random_block(rng), self.front.switches);
        let structure =
            |origin| Structure { origin, pairs: Vec::new(), suspects: Vec::new(), visits: 0 };
        self.structures = origins.map(structure).collect();
        self.pairs_left = PAIRS_A_WAVE;
    }

    /// Adds pairs to the most promising structure, as far as its neutral bits and the wave's budget
    /// allow, and searches it for a last round key.
    async fn visit(
        &mut self,
        expert: &Expert,
        oracle: &mut dyn Oracle,
        rng: &mut Rng,
    ) -> Result<()> {
        self.visits.advance(1);
        let standing = |s: &Structure| promise(s.score().unwrap_or(f32::INFINITY), s.visits);
        let structure =
            self.structures.iter_mut().max_by(|a, b| standing(a).total_cmp(&standing(b)));
        let Structure { origin, pairs, suspects, visits } =
            structure.expect("a wave starts before the first visit");

        let (round, judge) = (expert.round, expert.judge(&[]));
        let states = variants(*origin, self.front.neutral).skip(pairs.len());
        let pair = |state| [state, state ^ self.front.input].map(|s| round.before_free_round(s));
        let plaintexts = Vec::from_iter(states.take(PAIRS_A_VISIT.min(self.pairs_left)).map(pair));
        *visits += 1;
        if !plaintexts.is_empty() {
            let bought = oracle.query_pairs(&plaintexts)?;
            for suspect in suspects.iter_mut() {
                suspect.score += judge(suspect.key, &bought).await?.iter().sum::<f32>();
            }
            pairs.extend(bought);
            (self.pairs_left, *visits) = (self.pairs_left - plaintexts.len(), 0);
        }

        let (_, start) = self.responses[0].search(expert, pairs, rng).await?;
        let mut climb = Climb::hasty(round.flips(), start);
        while !climb.progress().is_finished() {
            climb.step(pairs, judge).await?;
        }
        let (key, score) = (climb.key(), climb.score(pairs, judge).await?);
        if suspects.iter().all(|known| !(known.key ^ key).is_multiple_of(KEYS as RoundKey)) {
            suspects.push(Suspect { key, score, tries: 0 });
        }
        Ok(())
    }

    /// Searches the round before the most promising last round key, where the signal is far stronger.
    async fn follow(&mut self, expert: &Expert, rng: &mut Rng) -> Result<()> {
        let all = self.structures.iter_mut().flat_map(|Structure { pairs, suspects, .. }| {
            let pairs = &pairs[..PAIRS_TO_FOLLOW.min(pairs.len())];
            suspects.iter_mut().map(move |suspect| (suspect, pairs))
        });
        let is_strong = |suspect: &Suspect, pairs: &[_]| {
            pairs.len() == PAIRS_TO_FOLLOW && suspect.score > PROMISING_LAST_KEY
        };
        // While there are pairs to buy, they are the cheaper test of a weak suspect.
        let open =
            all.filter(|(s, pairs)| s.tries < 4 && (is_strong(s, pairs) || self.pairs_left == 0));
        let standing = |suspect: &Suspect| promise(suspect.score, suspect.tries);
        let Some((suspect, pairs)) = open.max_by(|a, b| standing(a.0).total_cmp(&standing(b.0)))
        else {
            return Ok(());
        };
        let last = suspect.key ^ (KEYS as RoundKey * RoundKey::from(suspect.tries));
        suspect.tries += 1;

        let (score, second) =
            self.responses[1].search(expert, &expert.undo(&[last], pairs), rng).await?;
        // A last key that is wrong in a bit or two scores well itself, but spoils the round before.
        if is_strong(suspect, pairs) || score > promising_second_key(pairs.len()) {
            let found = Findings { keys: vec![last], doubts: expert.round.flips().collect() };
            let pairs = pairs.iter().map(|&pair| pair.into()).collect();
            self.polish = Some(Stage::new(expert, pairs, found, second));
        }
        Ok(())
    }
}

/// A score, less what fruitless tries have taken off it.
fn promise(score: f32, tries: u32) -> f32 {
    score - DISAPPOINTMENT * tries as f32
}

/// `value` with every combination of `masks` applied.
pub fn variants(value: u128, masks: &[u128]) -> impl Iterator<Item = u128> {
    (0..1 << masks.len()).map(move |choice: usize| {
        let chosen = masks.iter().enumerate().filter(|(index, _)| choice >> index & 1 == 1);
        chosen.fold(value, |value, (_, mask)| value ^ mask)
    })
}

//! Recovers a whole key: a network finds the last round's key, that round is undone, and so on
//! until the key schedule can be run backwards. A key is reported only once fresh queries agree.

mod expert;
mod hunt;
mod response;
mod route;
mod sample;
mod stage;

use rand::{RngExt, SeedableRng};
use serde::{Deserialize, Serialize};

use self::expert::Expert;
use self::hunt::{Catch, Hunt, variants};
use self::route::Lead;
pub use self::route::Route;
use self::sample::Sample;
use self::stage::{Findings, Stage};
use super::key_search::Screen;
use crate::ciphers::block::{Key, Ladder, RoundKey};
use crate::ciphers::oracle::Oracle;
use crate::weights::Weights;
use crate::{Job, Processor, Progress, Result, Rng};

/// How many times the usual pairs each attempt buys.
const EFFORTS: [u64; 3] = [1, 3, 9];
const CONFIRMING_QUERIES: usize = 16;

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum RecoveryError {
    #[error("The whole key of {0} cannot be recovered here. Choose a size of SIMON or SPECK.")]
    Unsupported(&'static str),

    #[error("{0} rounds do not use the whole key, so it cannot be found. Choose 4 or more.")]
    TooFewRounds(usize),

    #[error(
        "After {asked} rounds of {cipher}, no network here can tell a right guess at the last \
         round's key from a wrong one, so there is nothing to steer by. Choose {deepest} or fewer."
    )]
    TooManyRounds { cipher: &'static str, asked: usize, deepest: usize },
}

/// What a recovery is doing, and all that it believes so far.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Snapshot {
    pub activity: Activity,
    pub attempt: usize,
    /// The last round's first. While climbing, the newest is still moving.
    pub round_keys: Vec<RoundKey>,
    /// While climbing, by how many standard errors each bit of the newest key beats its opposite,
    /// lowest first. While hunting, each structure's best score.
    pub scores: Vec<f32>,
    pub queries: u64,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Activity {
    Hunting,
    #[default]
    Collecting,
    Climbing,
    Confirmed,
    Failed,
}

enum Phase {
    Hunting,
    Collecting(Screen<Sample>),
    Climbing(Box<Stage>),
    Over(Option<Key>),
}

pub struct Recovery {
    route: Route,
    experts: Vec<Expert>,
    oracle: Box<dyn Oracle>,
    rng: Rng,
    hunt: Option<Hunt>,
    catch: Option<Catch>,
    attempt: usize,
    findings: Findings,
    phase: Phase,
}

impl Recovery {
    /// `weights` are those that [`Route::networks`] names.
    pub fn new(
        route: Route,
        weights: &[Weights],
        oracle: Box<dyn Oracle>,
        rng: Rng,
        processor: &Processor,
    ) -> Result<Self> {
        let mut recovery = Self {
            experts: Expert::load_all(&route, weights, processor)?,
            hunt: route.front().map(|front| Hunt::new(route, front)),
            catch: None,
            attempt: 0,
            findings: Findings::default(),
            phase: Phase::Over(None),
            route,
            oracle,
            rng,
        };
        recovery.phase = recovery.next_attempt();
        Ok(recovery)
    }

    pub fn key(&self) -> Option<&Key> {
        if let Phase::Over(key) = &self.phase { key.as_ref() } else { None }
    }

    /// Counted from 1.
    pub fn attempt(&self) -> usize {
        self.attempt
    }

    pub fn queries(&self) -> u64 {
        self.oracle.queries()
    }

    /// In Gohr's attack, the queries that had been made when the last two round keys were found.
    pub fn queries_to_hunt(&self) -> Option<u64> {
        self.catch.as_ref().map(|catch| catch.queries)
    }

    pub fn snapshot(&self) -> Snapshot {
        let mut round_keys = self.findings.keys.clone();
        let (activity, scores) = match &self.phase {
            Phase::Hunting => {
                (Activity::Hunting, self.hunt.iter().flat_map(Hunt::scores).collect())
            }
            Phase::Collecting(_) => (Activity::Collecting, Vec::new()),
            Phase::Climbing(stage) => {
                round_keys = stage.findings().keys;
                let bits =
                    stage.climb().margins().iter().filter(|margin| margin.flip.is_power_of_two());
                (Activity::Climbing, bits.map(|margin| margin.standard_errors).collect())
            }
            Phase::Over(Some(_)) => (Activity::Confirmed, Vec::new()),
            Phase::Over(None) => (Activity::Failed, Vec::new()),
        };
        Snapshot { activity, attempt: self.attempt, round_keys, scores, queries: self.queries() }
    }

    fn next_attempt(&mut self) -> Phase {
        if self.attempt == EFFORTS.len() {
            return Phase::Over(None);
        }
        self.attempt += 1;
        // A hunt takes long, so its catch gets a second chance before it goes on.
        let catch = self.catch.as_ref().filter(|_| self.attempt < EFFORTS.len());
        self.findings = catch.map(|catch| catch.findings.clone()).unwrap_or_default();
        if self.hunt.is_some() && catch.is_none() { Phase::Hunting } else { self.next_rung() }
    }

    fn next_rung(&mut self) -> Phase {
        let rung = self.findings.keys.len();
        let expert = &self.experts[rung];
        if let (Lead::Front(_), Some(catch)) = (self.route.rungs[rung].lead, &self.catch) {
            // The pairs are the same at each attempt, so the start is not.
            let start = self.rng.random_range(0..1 << expert.round.key_bits);
            let stage = Stage::new(expert, catch.pairs.clone(), self.findings.clone(), start);
            return Phase::Climbing(Box::new(stage));
        }
        let screen =
            Screen::new(EFFORTS[self.attempt - 1] * expert.pairs, Rng::from_rng(&mut self.rng));
        Phase::Collecting(screen.widened(self.route.breadth()))
    }

    /// No later stage can settle the last doubts, but known plaintext can.
    fn confirm(&mut self) -> Result<Phase> {
        let cipher = self.route.cipher;
        let plaintexts = [(); CONFIRMING_QUERIES].map(|()| cipher.spec.random_block(&mut self.rng));
        let ciphertexts = self.oracle.query(&plaintexts)?;
        let Findings { keys, doubts } = &mut self.findings;
        for newest in variants(keys[Ladder::RUNGS - 1], doubts) {
            keys[Ladder::RUNGS - 1] = newest;
            let key =
                (self.route.ladder.whole_key)(std::array::from_fn(|i| keys[i]), cipher.rounds);
            let mut blocks = plaintexts;
            cipher.keyed(&key).encrypt(&mut blocks);
            if blocks[..] == ciphertexts {
                return Ok(Phase::Over(Some(key)));
            }
        }
        Ok(self.next_attempt())
    }
}

impl Job for Recovery {
    type Report = ();

    async fn step(&mut self) -> Result<()> {
        let (rung, oracle) = (self.findings.keys.len(), self.oracle.as_mut());
        match (&mut self.phase, &mut self.hunt) {
            (Phase::Hunting, Some(hunt)) if !hunt.is_exhausted() => {
                if let Some(catch) = hunt.step(&self.experts, oracle, &mut self.rng).await? {
                    self.findings = catch.findings.clone();
                    self.catch = Some(catch);
                    self.phase = self.next_rung();
                }
            }
            (Phase::Hunting, _) => self.phase = Phase::Over(None),
            (Phase::Collecting(screen), _) => {
                let (expert, lead) = (&self.experts[rung], self.route.rungs[rung].lead);
                let pairs = |count| self.route.samples(lead, count, oracle, &mut self.rng);
                screen.step(pairs, expert.judge(&self.findings.keys)).await?;
                if screen.progress().is_finished() {
                    let stage =
                        Stage::new(expert, screen.kept().to_vec(), self.findings.clone(), 0);
                    self.phase = Phase::Climbing(Box::new(stage));
                }
            }
            (Phase::Climbing(stage), _) => {
                stage.step(&self.experts[rung]).await?;
                if stage.is_lost() {
                    self.phase = self.next_attempt();
                } else if stage.progress().is_finished() {
                    self.findings = stage.findings();
                    let is_top = rung + 1 == Ladder::RUNGS;
                    self.phase = if is_top { self.confirm()? } else { self.next_rung() };
                }
            }
            (Phase::Over(_), _) => {}
        }
        Ok(())
    }

    /// Of the present attempt, in thousandths.
    fn progress(&self) -> Progress {
        let rungs = self.findings.keys.len() as f64
            + match &self.phase {
                Phase::Hunting => {
                    self.hunt.as_ref().map_or(0.0, |hunt| 2.0 * hunt.progress().fraction())
                }
                Phase::Collecting(screen) => 0.1 * screen.progress().fraction(),
                Phase::Climbing(stage) => 0.1 + 0.89 * stage.progress().fraction(),
                Phase::Over(_) => Ladder::RUNGS as f64,
            };
        Progress { done: 1000.min((1000.0 * rungs) as u64 / Ladder::RUNGS as u64), total: 1000 }
    }
}

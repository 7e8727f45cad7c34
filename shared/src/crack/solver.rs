//! Which search runs when, and when to stop.

use std::iter;
use std::rc::Rc;

use super::hints::{Clues, Hints};
use super::key::{Family, Key};
use super::language::Language;
use super::looks::Look;
use super::odds::Odds;
use super::pool::Pool;
use super::puzzle::Puzzle;
use super::reading::Reading;
use super::search::{self, Annealer, Shapes};
use super::solution::Solution;
use super::{CrackError, LONGEST_TEXT};
use crate::{Job, Progress, Result, Rng, text};

/// The likelier layout gets this many rounds of search at the least and at the most. If that reads
/// nothing, the other gets a quarter as many.
const FEWEST_ROUNDS: usize = 4;
const MOST_ROUNDS: usize = 20;
/// Each round tries this many new shapes of repeating key, and the likeliest few again.
const NEW_SHAPES: usize = 8;
const FAVOURITE_SHAPES: usize = 4;
/// And the shape of the best key so far, this often: one run can leave a few neighbouring key
/// letters wrong together, which no single change mends.
const RERUNS: usize = 5;
/// Texts up to this many letters get the most searching, and the dictionary from the start.
const SHORT: usize = 80;
/// Up to this many, words are matched by pattern if the first round has left a doubt.
const SHORT_FOR_PATTERNS: usize = 200;
/// The likeliest keys by patterns of words are completed by a few sweeps of annealing.
const PATTERN_KEYS: usize = 300;
const FINISHING_SWEEPS: usize = 3;
/// Each round also has this many runs of annealing, at the least and at the most.
const FEWEST_RUNS: usize = 4;
const MOST_RUNS: usize = 16;
/// After a round, the pool looks around this many readings.
const EXPLORED: usize = 6;
/// A key is taken as the best once so many searches have ended at it, if it is convincing
/// and if it is not.
const CONSENSUS: usize = 3;
const UNSURE_CONSENSUS: usize = 16;

pub struct Solver(State);

enum State {
    Unsearched(Solution),
    Searching(Box<Search>),
}

struct Search {
    pool: Pool,
    rng: Rng,
    rounds: usize,
    progress: Progress,
    /// For the layout in hand.
    searchers: Option<(Shapes, Annealer)>,
}

impl Solver {
    pub fn new(ciphertext: &str, hints: &Hints, language: Rc<Language>, rng: Rng) -> Result<Self> {
        if text::require(ciphertext)?.chars().nth(LONGEST_TEXT).is_some() {
            return Err(CrackError::LongText.into());
        }
        let puzzle = Puzzle::new(ciphertext);
        if let Some(look) = Look::of_encoding(&puzzle) {
            return Ok(Self(State::Unsearched(Solution::unsearched(ciphertext, look))));
        }
        let clues = Clues::new(hints, &puzzle)?;
        let pool = Pool::new(language, puzzle, clues);
        let rounds = how_many(&pool, FEWEST_ROUNDS, MOST_ROUNDS);
        let progress = Progress::new((1 + rounds + (pool.layouts.len() - 1) * rounds / 4) as u64);
        let search = Search { pool, rng, rounds, progress, searchers: None };
        Ok(Self(State::Searching(Box::new(search))))
    }

    /// The best so far. There may be none until a key turns up that fits the hints.
    pub fn solution(&self) -> Result<Solution> {
        match &self.0 {
            State::Unsearched(solution) => Ok(solution.clone()),
            State::Searching(search) => {
                Ok(Odds::of(&search.pool).ok_or(CrackError::NothingFits)?.solution())
            }
        }
    }
}

impl Job for Solver {
    /// The ever better readings that the step passed through, for someone who is watching.
    type Report = Vec<Reading>;

    async fn step(&mut self) -> Result<Vec<Reading>> {
        Ok(match &mut self.0 {
            State::Searching(search) if !search.progress.is_finished() => search.step(),
            _ => Vec::new(),
        })
    }

    fn progress(&self) -> Progress {
        match &self.0 {
            State::Unsearched(_) => Progress::new(0),
            State::Searching(search) => search.progress,
        }
    }
}

impl Search {
    fn step(&mut self) -> Vec<Reading> {
        let step = self.progress.done as usize;
        let passed = match step.checked_sub(1) {
            None => {
                self.try_every_affine_key();
                Vec::new()
            }
            Some(round) if round < self.rounds => self.round(0, round),
            Some(round) => self.round(1, round - self.rounds),
        };
        self.pool.explore(if step > 0 { EXPLORED } else { 0 });
        self.progress.advance(1);

        let is_over = |odds: Odds| match odds.best.key.family() {
            _ if step == self.rounds && odds.is_language() => true,
            Family::Substitution if odds.is_confident() => odds.best.finds >= CONSENSUS,
            Family::Substitution => {
                step >= FEWEST_ROUNDS && odds.is_language() && odds.best.finds >= UNSURE_CONSENSUS
            }
            Family::Vigenere | Family::Beaufort => {
                step > 1 && odds.is_confident() && odds.best.finds >= CONSENSUS
            }
            // A key that is nearly affine could pass for one, until the others have had a round.
            _ => odds.is_confident() && step > 0,
        };
        if Odds::of(&self.pool).is_some_and(is_over) {
            self.progress.total = self.progress.done;
        }
        passed
    }

    fn try_every_affine_key(&mut self) {
        for layout in 0..self.pool.layouts.len() {
            // The simplest are judged however they read, since they have the least to pay.
            let (simple, rest) =
                Key::every_affine().partition(|key| key.family() != Family::Affine);
            let judged = how_many(&self.pool, 3, 27);
            self.pool.admit(simple, layout, judged, 0);
            self.pool.admit(rest, layout, judged, 0);
        }
    }

    fn round(&mut self, layout: usize, round: usize) -> Vec<Reading> {
        let (scene, letters) = (self.pool.scene(layout), self.pool.puzzle.letters.len());
        let runs = how_many(&self.pool, FEWEST_RUNS, MOST_RUNS);
        let (mut repeating, mut by_patterns, mut annealed) = (Vec::new(), Vec::new(), Vec::new());
        if round == 0 {
            self.searchers = None;
            if letters <= SHORT {
                repeating.extend(search::by_dictionary_key(scene).into_iter().map(|key| vec![key]));
            }
        }
        let (shapes, annealer) =
            self.searchers.get_or_insert_with(|| (Shapes::survey(scene), Annealer::new(scene)));

        let new = FAVOURITE_SHAPES + round * NEW_SHAPES;
        let leader = self.pool.best().and_then(|best| shapes.rank_of(best.key.shape()?));
        let reruns = leader.into_iter().flat_map(|rank| iter::repeat_n(rank, RERUNS));
        let ranks = (0..FAVOURITE_SHAPES).chain(new..new + NEW_SHAPES).chain(reruns);
        repeating.extend(shapes.run(ranks, scene, &mut self.rng));

        if scene.clues.allow_family(Family::Substitution) {
            let is_their_turn = round == usize::from(letters > SHORT);
            if is_their_turn && scene.layout.is_spaced && letters <= SHORT_FOR_PATTERNS {
                let partials = search::by_word_patterns(scene).into_iter().take(PATTERN_KEYS);
                by_patterns.extend(
                    partials
                        .map(|it| annealer.complete(&it, FINISHING_SWEEPS, scene, &mut self.rng)),
                );
            }
            annealed.extend((0..runs).filter_map(|_| annealer.run(scene, &mut self.rng)));
        }

        let records = self
            .pool
            .records(repeating.iter().chain(&annealed).chain(&by_patterns).flatten(), layout);
        let passed =
            records.into_iter().map(|key| Reading::under(key, &self.pool.puzzle)).collect();
        for (paths, polished) in [(by_patterns, 2), (annealed, 4), (repeating, 2)] {
            let ends = paths.into_iter().filter_map(|mut path| path.pop()).collect();
            self.pool.admit(ends, layout, usize::MAX, polished);
        }
        passed
    }
}

/// A short text is both quicker and harder to search, so it gets more of everything.
fn how_many(pool: &Pool, fewest: usize, most: usize) -> usize {
    (SHORT * most / pool.puzzle.letters.len()).clamp(fewest, most)
}

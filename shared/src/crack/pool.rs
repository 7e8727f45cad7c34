//! Every reading that has been judged. The cheapest is the answer, and the rest say how sure it is.

use std::rc::Rc;

use foldhash::HashMap;

use super::hints::Clues;
use super::key::Key;
use super::language::{Cost, Language, NAT};
use super::layout::Layout;
use super::puzzle::Puzzle;
use super::search::Scene;
use crate::text::{LETTERS, Letter};

/// Words are slow to judge, so a neighbour must first come this near by its letters.
const NEAR: Cost = 14 * NAT;
const MOST_NEIGHBOURS: usize = 32;
/// A reading this far behind the best is not worth a look around, nor a thought.
const HOPELESS: Cost = 16 * NAT;

pub struct Candidate {
    pub key: Key,
    pub layout: usize,
    /// At the layout's places.
    pub plain: Vec<Letter>,
    pub text_cost: Cost,
    /// Of the text and the key together.
    pub cost: Cost,
    /// How many separate searches have ended here.
    pub finds: usize,
    /// The cheapest of its neighbours and itself, once they have been judged.
    downhill: Option<usize>,
}

pub struct Pool {
    language: Rc<Language>,
    pub puzzle: Puzzle,
    clues: Clues,
    pub layouts: Vec<Layout>,
    /// What the text costs as no language at all.
    pub noise_cost: Cost,
    candidates: Vec<Candidate>,
    numbers: HashMap<(usize, Vec<Letter>), usize>,
}

impl Pool {
    pub fn new(language: Rc<Language>, puzzle: Puzzle, clues: Clues) -> Self {
        let layouts = Layout::plausible(&puzzle);
        let noise_cost = noise_cost(layouts[0].places.iter().map(|&place| puzzle.letters[place]));
        let (candidates, numbers) = Default::default();
        Self { language, puzzle, clues, layouts, noise_cost, candidates, numbers }
    }

    pub fn scene(&self, layout: usize) -> Scene<'_> {
        let Self { language, puzzle, clues, .. } = self;
        Scene { language, puzzle, clues, layout: &self.layouts[layout] }
    }

    pub fn best(&self) -> Option<&Candidate> {
        self.candidates.iter().min_by_key(|candidate| candidate.cost)
    }

    /// Those with any chance, cheapest first.
    pub fn contenders(&self) -> Vec<&Candidate> {
        Vec::from_iter(self.ranked().into_iter().map(|number| &self.candidates[number]))
    }

    fn ranked(&self) -> Vec<usize> {
        let bar = self.best().map_or(0, |best| best.cost + HOPELESS);
        let numbers = 0..self.candidates.len();
        let mut numbers = Vec::from_iter(numbers.filter(|&it| self.candidates[it].cost < bar));
        numbers.sort_by_key(|&number| self.candidates[number].cost);
        numbers
    }

    /// Each of `keys` that, at a glance, beats the best so far and every key before it.
    pub fn records<'a>(&self, keys: impl Iterator<Item = &'a Key>, layout: usize) -> Vec<&'a Key> {
        let cost =
            |key: &Key| self.letter_cost(key, layout) + key.cost(&self.puzzle, &self.language);
        let mut record = self.best().map_or(Cost::MAX, |best| cost(&best.key));
        let is_record = |key: &&Key| {
            let before = record;
            record = record.min(cost(key));
            record < before
        };
        keys.filter(is_record).collect()
    }

    /// Judges the `judged` most promising of `keys`, and polishes the `polished` best of those.
    pub fn admit(&mut self, keys: Vec<Key>, layout: usize, judged: usize, polished: usize) {
        let keys = self.promising(keys, layout, Cost::MAX, judged);
        let mut numbers = Vec::from_iter(keys.into_iter().map(|key| self.judge(key, layout)));
        numbers.sort_by_key(|&number| self.candidates[number].cost);
        for same in numbers.chunk_by(|a, b| a == b).take(polished) {
            // No polish turns a text that is far worse than noise into the language.
            if self.candidates[same[0]].text_cost < self.noise_cost + HOPELESS {
                let end = self.descend(same[0]);
                self.candidates[end].finds += same.len();
            }
        }
    }

    /// Looks around the best readings, to get past a dip that no single change escapes.
    pub fn explore(&mut self, steps: usize) {
        for _ in 0..steps {
            let is_new = |&number: &usize| self.candidates[number].downhill.is_none();
            let Some(number) = self.ranked().into_iter().find(is_new) else { return };
            self.downhill(number);
        }
    }

    fn descend(&mut self, mut number: usize) -> usize {
        loop {
            match self.downhill(number) {
                next if self.candidates[next].cost < self.candidates[number].cost => number = next,
                _ => return number,
            }
        }
    }

    fn downhill(&mut self, number: usize) -> usize {
        self.candidates[number].downhill.unwrap_or_else(|| {
            let Candidate { ref key, layout, ref plain, .. } = self.candidates[number];
            let bar = self.layouts[layout].letter_cost(plain, &self.language) + NEAR;
            let keys = self.promising(key.neighbours(&self.puzzle), layout, bar, MOST_NEIGHBOURS);
            let judged = Vec::from_iter(keys.into_iter().map(|key| self.judge(key, layout)));
            let cheapest = judged.into_iter().min_by_key(|&other| self.candidates[other].cost);
            *self.candidates[number].downhill.insert(cheapest.unwrap_or(number))
        })
    }

    /// Up to `most` of the keys that the clues allow and whose letters cost less than `bar`.
    fn promising(&self, keys: Vec<Key>, layout: usize, bar: Cost, most: usize) -> Vec<Key> {
        let costed = keys.into_iter().map(|key| (self.letter_cost(&key, layout), key));
        let mut costed = Vec::from_iter(costed.filter(|&(cost, _)| cost < bar));
        costed.sort_by_key(|&(cost, _)| cost);
        let keys = costed.into_iter().map(|(_, key)| key);
        keys.filter(|key| self.clues.allow(key, &self.puzzle)).take(most).collect()
    }

    fn letter_cost(&self, key: &Key, layout: usize) -> Cost {
        self.layouts[layout].letter_cost(&self.read(key, layout), &self.language)
    }

    fn read(&self, key: &Key, layout: usize) -> Vec<Letter> {
        key.read(&self.puzzle, self.layouts[layout].places.iter().copied())
    }

    /// Of two keys that read alike, the simpler is kept.
    fn judge(&mut self, key: Key, layout: usize) -> usize {
        let (plain, key_cost) = (self.read(&key, layout), key.cost(&self.puzzle, &self.language));
        let fresh = self.candidates.len();
        let number = *self.numbers.entry((layout, plain.clone())).or_insert(fresh);
        if number == fresh {
            let text_cost = self.layouts[layout].text_cost(&plain, &self.language);
            let cost = text_cost + key_cost;
            self.candidates.push(Candidate {
                key,
                layout,
                plain,
                text_cost,
                cost,
                finds: 0,
                downhill: None,
            });
        } else if let old = &mut self.candidates[number]
            && old.text_cost + key_cost < old.cost
        {
            (old.key, old.cost, old.downhill) = (key, old.text_cost + key_cost, None);
        }
        number
    }
}

/// As letters drawn evenly or, if that is cheaper, drawn with the frequencies that they have.
fn noise_cost(letters: impl ExactSizeIterator<Item = Letter>) -> Cost {
    let even = letters.len() as f32 * (LETTERS as f32).ln();
    let mut counts = [0.0; LETTERS];
    let uneven = letters.zip(LETTERS..).map(|(letter, total)| {
        counts[usize::from(letter)] += 1.0;
        (total as f32 / counts[usize::from(letter)]).ln()
    });
    (uneven.sum::<f32>().min(even) * NAT as f32) as Cost
}

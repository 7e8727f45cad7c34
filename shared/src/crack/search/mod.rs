//! Ways to propose keys. They only have to come near, as the pool polishes what they find.

mod anneal;
mod patterns;
mod repeating;

pub use anneal::Annealer;
pub use patterns::by_word_patterns;
pub use repeating::{Shapes, by_dictionary_key};

use std::iter;

use super::gaps::Gap;
use super::hints::{Clues, Partial};
use super::key::Key;
use super::language::{Cost, Language, ORDER, SPACE};
use super::layout::Layout;
use super::puzzle::Puzzle;
use crate::text::LETTERS;

/// The keys that one run passed through. The last is its result.
pub type Path = Vec<Key>;

/// All that a search may look at.
#[derive(Clone, Copy)]
pub struct Scene<'a> {
    pub language: &'a Language,
    pub puzzle: &'a Puzzle,
    pub clues: &'a Clues,
    pub layout: &'a Layout,
}

impl Scene<'_> {
    /// The first `letters` of the text, as the letter model reads it: each item is a place in the
    /// puzzle, or `None` for a space. It starts with the spaces that come before any text.
    fn opening(self, letters: usize) -> Vec<Option<usize>> {
        let gaps = &self.layout.gaps;
        let with_gap = |(place, gap): (usize, &Gap)| {
            gap.symbols(0).map(move |symbol| (symbol != SPACE).then_some(place))
        };
        let text = gaps.iter().enumerate().take(letters).flat_map(with_gap);
        let end = (self.layout.is_spaced && letters >= gaps.len()).then_some(None);
        iter::repeat_n(None, ORDER - 1).chain(text).chain(end).collect()
    }

    /// What the clues settle of a substitution, as the reading of each cipher letter.
    fn partial_alphabets(self) -> Vec<Partial> {
        let Self { language, puzzle, .. } = self;
        // A start is likelier if it reads the commonest cipher letters as common letters.
        let rank = |partial: &Partial| {
            let (mut taken, mut cost) = (0_u32, 0);
            for (&count, &reads) in puzzle.counts.iter().zip(partial) {
                let Some(reads) = reads else { continue };
                if taken & 1 << reads != 0 {
                    return None;
                }
                taken |= 1 << reads;
                let expected = puzzle.letters.len() as f32 * language.letter_chance(reads);
                cost += (10.0 * (expected.sqrt() - (count as f32).sqrt()).powi(2)) as Cost;
            }
            Some(cost)
        };
        let implied = |place: usize, letter| (usize::from(puzzle.letters[place]), letter);
        self.clues.partial_keys(self.layout, LETTERS, implied, rank)
    }
}

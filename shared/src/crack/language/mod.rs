//! What the solver knows of a language: runs of four letters to search by, and words to judge by.

mod grams;
mod learn;
mod lexicon;
mod pairs;
mod words;

use serde::{Deserialize, Serialize};

pub(super) use grams::{Grams, ORDER, SPACE, SYMBOLS};
pub(super) use lexicon::{LONGEST_WORD, Lexicon, Word};
use pairs::Pairs;

use crate::text::Letter;
use crate::weights::{self, Tensors, Weights, WeightsError};

/// Minus the log of a chance, in steps fine enough for a search and coarse enough for a byte.
pub(super) type Cost = i32;
pub(super) const NAT: Cost = 8;

/// The cost of a chance, as the byte that a file holds.
fn stored_cost(chance: f64) -> u8 {
    (-chance.ln() * f64::from(NAT)).round() as u8
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Card {
    pub corpus_letters: usize,
    pub words: usize,
    pub pairs: usize,
    /// The cost of meeting a word that is not listed, before it is spelled.
    unknown_word: u8,
}

impl weights::Card for Card {
    const KIND: &'static str = "crack";
}

pub struct Language {
    pub card: Card,
    /// Running text without its spaces, and with them.
    unspaced: Grams,
    spaced: Grams,
    /// Counts each word once, so that it spells rare words and names rather than "the".
    spelling: Grams,
    pub(super) lexicon: Lexicon,
    pairs: Pairs,
}

impl Language {
    /// The name of the shipped model.
    pub const ENGLISH: &str = "english";

    pub fn load(weights: &Weights) -> Result<Self, WeightsError> {
        let (card, tensors): (Card, _) = (weights.card()?, &weights.tensors);
        Ok(Self {
            unspaced: Grams::load(tensors, "unspaced")?,
            spaced: Grams::load(tensors, "spaced")?,
            spelling: Grams::load(tensors, "spelling")?,
            lexicon: Lexicon::load(tensors, card.words)?,
            pairs: Pairs::load(tensors, card.words, card.pairs)?,
            card,
        })
    }

    pub fn to_weights(&self) -> Weights {
        let mut tensors = Tensors::default();
        self.unspaced.save(&mut tensors, "unspaced");
        self.spaced.save(&mut tensors, "spaced");
        self.spelling.save(&mut tensors, "spelling");
        self.lexicon.save(&mut tensors);
        self.pairs.save(&mut tensors);
        Weights::new(&self.card, tensors)
    }

    /// How many costs it holds.
    pub fn parameters(&self) -> usize {
        3 * Grams::LEN + 3 * self.card.words + self.card.pairs
    }

    /// The cost of a letter with nothing known of those before it.
    pub(super) fn letter_cost(&self, letter: Letter) -> Cost {
        self.unspaced.cost(Grams::shift(Grams::START, letter))
    }

    pub(super) fn letter_chance(&self, letter: Letter) -> f32 {
        (-self.letter_cost(letter) as f32 / NAT as f32).exp()
    }

    pub(super) fn grams(&self, is_spaced: bool) -> &Grams {
        if is_spaced { &self.spaced } else { &self.unspaced }
    }
}

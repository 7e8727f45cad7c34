//! A ciphertext taken apart: its letters, and how far a key has moved at each.

use serde::{Deserialize, Serialize};

use crate::text::{self, LETTERS, Letter};

/// Which characters use up a letter of a repeating key. Encoders disagree.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Stepping {
    Letters,
    Spaces,
    Characters,
    Accents,
}

impl Stepping {
    const ALL: [Self; 4] = [Self::Letters, Self::Spaces, Self::Characters, Self::Accents];

    /// Whether a character other than a to z moves the key.
    fn moves_on(self, character: char) -> bool {
        match self {
            Self::Letters => false,
            Self::Spaces => matches!(character, ' ' | '\u{a0}'),
            // Windows line ends and separate accents come from the copying, not from the encoder.
            Self::Characters => !matches!(character, '\r' | '\u{300}'..='\u{36f}'),
            Self::Accents => character.is_alphabetic(),
        }
    }

    /// How it differs from the textbook cipher.
    pub fn variant(self) -> Option<&'static str> {
        match self {
            Self::Letters => None,
            Self::Spaces => Some("spaces use up key letters"),
            Self::Characters => Some("spaces, digits and punctuation use up key letters"),
            Self::Accents => Some("accented letters use up key letters"),
        }
    }

    fn clock(self, text: &str) -> Vec<u32> {
        let is_letter = |index| text::letter_at(text, index).is_some();
        let ticks = text.char_indices().filter(|&(index, c)| is_letter(index) || self.moves_on(c));
        ticks.zip(0..).filter(|&((index, _), _)| is_letter(index)).map(|(_, tick)| tick).collect()
    }
}

pub struct Puzzle {
    pub text: String,
    pub letters: Vec<Letter>,
    pub counts: [usize; LETTERS],
    clocks: [Vec<u32>; Stepping::ALL.len()],
}

impl Puzzle {
    pub fn new(text: &str) -> Self {
        let (letters, mut counts) = (Vec::from_iter(text::letters(text)), [0; LETTERS]);
        letters.iter().for_each(|&letter| counts[usize::from(letter)] += 1);
        // White space before the text comes from the pasting, and would turn the key.
        let clocks = Stepping::ALL.map(|stepping| stepping.clock(text.trim_start()));
        Self { text: text.to_owned(), letters, counts, clocks }
    }

    /// For each letter, how many key letters were used before it.
    pub fn clock(&self, stepping: Stepping) -> &[u32] {
        &self.clocks[stepping as usize]
    }

    /// Those that make a difference to this text.
    pub fn steppings(&self) -> impl Iterator<Item = Stepping> {
        let is_new =
            |&this: &Stepping| !self.clocks[..this as usize].contains(&self.clocks[this as usize]);
        Stepping::ALL.into_iter().filter(is_new)
    }

    pub fn distinct_letters(&self) -> usize {
        self.counts.iter().filter(|&&count| count > 0).count()
    }

    /// The pairs of cipher letters whose readings can be exchanged to some effect.
    pub fn swaps(&self) -> impl Iterator<Item = [usize; 2]> {
        let pairs = (0..LETTERS).flat_map(|a| (0..a).map(move |b| [a, b]));
        pairs.filter(|&[a, b]| self.counts[a] + self.counts[b] > 0)
    }
}

//! Caesar, Vigenère and substitution. Each is a [`LetterMap`]; they differ only in their keys.

use std::array;

use rand::RngExt;
use rand::seq::SliceRandom;
use serde::{Deserialize, Serialize};

use super::CipherError;
use crate::Rng;
use crate::text::{self, ALPHABET, LETTERS, Letter};

/// What each of the 26 letters becomes.
pub type Alphabet = [Letter; LETTERS];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Classical {
    Caesar,
    Vigenere,
    Substitution,
}

impl Classical {
    pub const ALL: [Self; 3] = [Self::Caesar, Self::Vigenere, Self::Substitution];

    pub fn id(self) -> &'static str {
        match self {
            Self::Caesar => "caesar",
            Self::Vigenere => "vigenere",
            Self::Substitution => "substitution",
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Caesar => "Caesar",
            Self::Vigenere => "Vigenère",
            Self::Substitution => "substitution",
        }
    }

    /// The key in the UC-GAN paper's experiments.
    pub fn paper_key(self) -> &'static str {
        match self {
            Self::Caesar => "3",
            Self::Vigenere => "defg",
            Self::Substitution => "qwertyuiopasdfghjklzxcvbnm",
        }
    }

    /// The map that encrypts under `key`.
    pub fn key(self, key: &str) -> Result<LetterMap, CipherError> {
        let key = key.trim();
        Ok(LetterMap(match self {
            Self::Caesar => {
                let shift = key.parse().ok().filter(|&shift| usize::from(shift) < LETTERS);
                vec![shifted(shift.ok_or_else(|| CipherError::Shift(key.to_owned()))?)]
            }
            Self::Vigenere => self.key_letters(key)?.into_iter().map(shifted).collect(),
            Self::Substitution => vec![permutation(&self.key_letters(key)?)?],
        }))
    }

    pub fn random_key(self, rng: &mut Rng) -> String {
        match self {
            Self::Caesar => rng.random_range(1..LETTERS).to_string(),
            Self::Vigenere => {
                let length = rng.random_range(3..=12);
                text::spell((0..length).map(|_| rng.random_range(0..LETTERS as Letter)))
            }
            Self::Substitution => {
                let mut alphabet = ALPHABET;
                alphabet.shuffle(rng);
                text::spell(alphabet)
            }
        }
    }

    /// The traditional ways to make a key that can be remembered: the sum of a phrase's letters,
    /// the letters themselves, or the letters followed by the rest of the alphabet.
    pub fn key_from_phrase(self, phrase: &str) -> String {
        let letters = text::letters(phrase);
        match self {
            Self::Caesar => (1 + letters.map(usize::from).sum::<usize>() % 25).to_string(),
            Self::Vigenere => text::spell(letters),
            Self::Substitution => {
                let mut unused = [true; LETTERS];
                let is_new = |letter: &Letter| std::mem::take(&mut unused[usize::from(*letter)]);
                text::spell(letters.chain(ALPHABET).filter(is_new))
            }
        }
    }

    fn key_letters(self, key: &str) -> Result<Vec<Letter>, CipherError> {
        let cipher = self.name();
        match key.chars().zip(1..).find(|(character, _)| !character.is_ascii_alphabetic()) {
            Some((found, position)) => Err(CipherError::KeyLetter { cipher, found, position }),
            None if key.is_empty() => {
                Err(CipherError::EmptyKey { cipher, example: self.paper_key() })
            }
            None => Ok(text::letters(key).collect()),
        }
    }
}

fn shifted(shift: Letter) -> Alphabet {
    ALPHABET.map(|letter| (letter + shift) % LETTERS as Letter)
}

fn permutation(letters: &[Letter]) -> Result<Alphabet, CipherError> {
    let alphabet = letters.try_into().map_err(|_| CipherError::AlphabetLength(letters.len()))?;
    let used = |times: fn(usize) -> bool| {
        let uses = |letter: &Letter| letters.iter().filter(|&other| other == letter).count();
        ALPHABET.into_iter().find(|letter| times(uses(letter))).map(text::character)
    };
    match used(|times| times > 1).zip(used(|times| times == 0)) {
        Some((repeated, missing)) => Err(CipherError::AlphabetRepeat { repeated, missing }),
        None => Ok(alphabet),
    }
}

/// Permutations of the alphabet, applied in turn to successive letters.
#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct LetterMap(Vec<Alphabet>);

impl LetterMap {
    pub fn identity() -> Self {
        Self(vec![ALPHABET])
    }

    pub(crate) fn new(alphabets: Vec<Alphabet>) -> Self {
        Self(alphabets)
    }

    pub fn period(&self) -> usize {
        self.0.len()
    }

    /// The alphabet in use at a letter's position in its message.
    pub fn at(&self, position: usize) -> &Alphabet {
        &self.0[position % self.period()]
    }

    pub fn inverse(&self) -> Self {
        let invert = |alphabet: &Alphabet| {
            let mut inverse = array::from_fn(|letter| letter as Letter);
            inverse.sort_by_key(|&letter| alphabet[usize::from(letter)]);
            inverse
        };
        Self(self.0.iter().map(invert).collect())
    }

    pub fn apply_to_letters(&self, message: &[Letter]) -> impl Iterator<Item = Letter> {
        let alphabets = self.0.iter().cycle();
        message.iter().zip(alphabets).map(|(&letter, alphabet)| alphabet[usize::from(letter)])
    }

    /// Keeps case. Whatever is not a letter passes through and does not move the key.
    pub fn apply(&self, message: &str) -> String {
        let mut alphabets = self.0.iter().cycle();
        text::rewrite(message, |letter| {
            alphabets.next().map_or(letter, |alphabet| alphabet[usize::from(letter)])
        })
    }
}

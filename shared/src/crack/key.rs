//! The ciphers that the solver knows, and what it costs to believe in a key.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use super::gaps::Gap;
use super::language::{Cost, Language, NAT};
use super::puzzle::{Puzzle, Stepping};
use super::{CrackError, LONGEST_KEY};
use crate::ciphers::classical::{Alphabet, LetterMap};
use crate::text::{self, ALPHABET, LETTERS, Letter};

const MODULUS: Letter = LETTERS as Letter;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Family {
    /// The text is not encrypted.
    None,
    Caesar,
    Atbash,
    Affine,
    Vigenere,
    Beaufort,
    Substitution,
}

impl Family {
    pub const CIPHERS: [Self; 6] = [
        Self::Caesar,
        Self::Atbash,
        Self::Affine,
        Self::Vigenere,
        Self::Beaufort,
        Self::Substitution,
    ];

    /// For scripts, and for people.
    fn names(self) -> [&'static str; 2] {
        match self {
            Self::None => ["none", "Not encrypted"],
            Self::Caesar => ["caesar", "Caesar"],
            Self::Atbash => ["atbash", "Atbash"],
            Self::Affine => ["affine", "Affine"],
            Self::Vigenere => ["vigenere", "Vigenère"],
            Self::Beaufort => ["beaufort", "Beaufort"],
            Self::Substitution => ["substitution", "Substitution"],
        }
    }

    pub fn id(self) -> &'static str {
        self.names()[0]
    }

    pub fn name(self) -> &'static str {
        self.names()[1]
    }

    /// The letter that one letter of a repeating key reads `cipher` as.
    pub(super) fn read(self, cipher: Letter, key: Letter) -> Letter {
        let (a, b) = if self == Self::Beaufort { (key, cipher) } else { (cipher, key) };
        if a < b { a + MODULUS - b } else { a - b }
    }

    /// The letter of a repeating key that reads `cipher` as `plain`.
    pub(super) fn key_letter(self, cipher: Letter, plain: Letter) -> Letter {
        if self == Self::Beaufort { (cipher + plain) % MODULUS } else { self.read(cipher, plain) }
    }
}

impl FromStr for Family {
    type Err = CrackError;

    fn from_str(id: &str) -> Result<Self, CrackError> {
        let found = Self::CIPHERS.into_iter().find(|family| family.id().eq_ignore_ascii_case(id));
        found.ok_or_else(|| CrackError::Cipher(id.to_owned()))
    }
}

/// All of a repeating key but its letters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Shape {
    pub family: Family,
    pub stepping: Stepping,
    pub period: usize,
}

impl Shape {
    /// Which letter of the key reads the puzzle's letter at `place`.
    pub fn phase(self, puzzle: &Puzzle, place: usize) -> usize {
        (puzzle.clock(self.stepping)[place] % self.period as u32) as usize
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Key {
    /// Letter x is written as ax + b. It keeps the inverse too.
    Affine {
        a: Letter,
        b: Letter,
        reads: Alphabet,
    },
    Repeating(Shape, Vec<Letter>),
    /// What each cipher letter is read as.
    Substitution(Alphabet),
}

impl Key {
    pub fn every_affine() -> impl Iterator<Item = Self> {
        let multipliers = (1..MODULUS).filter(|&a| num_integer::gcd(a, MODULUS) == 1);
        multipliers.flat_map(|a| {
            (0..MODULUS).map(move |b| {
                let write = |x| ((u32::from(a) * u32::from(x) + u32::from(b)) % 26) as Letter;
                Self::Affine { a, b, reads: inverse(ALPHABET.map(write)) }
            })
        })
    }

    pub fn family(&self) -> Family {
        match self {
            Self::Affine { a: 1, b: 0, .. } => Family::None,
            Self::Affine { a: 1, .. } => Family::Caesar,
            Self::Affine { a: 25, b: 25, .. } => Family::Atbash,
            Self::Affine { .. } => Family::Affine,
            Self::Repeating(shape, _) => shape.family,
            Self::Substitution(_) => Family::Substitution,
        }
    }

    pub fn shape(&self) -> Option<Shape> {
        if let Self::Repeating(shape, _) = self { Some(*shape) } else { None }
    }

    /// The plaintext at `places`, which count the puzzle's letters.
    pub fn read(&self, puzzle: &Puzzle, places: impl Iterator<Item = usize>) -> Vec<Letter> {
        match self {
            Self::Affine { reads, .. } | Self::Substitution(reads) => {
                places.map(|place| reads[usize::from(puzzle.letters[place])]).collect()
            }
            Self::Repeating(shape, key) => {
                let read = |place: usize| {
                    shape.family.read(puzzle.letters[place], key[shape.phase(puzzle, place)])
                };
                places.map(read).collect()
            }
        }
    }

    pub fn read_all(&self, puzzle: &Puzzle) -> Vec<Letter> {
        self.read(puzzle, 0..puzzle.letters.len())
    }

    /// The keys one change away.
    pub fn neighbours(&self, puzzle: &Puzzle) -> Vec<Self> {
        match self {
            Self::Affine { reads, .. } | Self::Substitution(reads) => {
                let swapped = |[a, b]: [usize; 2]| {
                    let mut reads = *reads;
                    reads.swap(a, b);
                    Self::Substitution(reads)
                };
                puzzle.swaps().map(swapped).collect()
            }
            &Self::Repeating(shape, ref key) => {
                let changed = |(phase, letter): (usize, Letter)| {
                    let mut key = key.clone();
                    key[phase] = letter;
                    Self::Repeating(shape, key)
                };
                let changes = (0..key.len()).flat_map(|phase| ALPHABET.map(|to| (phase, to)));
                let shorter =
                    (2..key.len()).filter(|&period| key.len().is_multiple_of(period)).map(
                        |period| Self::Repeating(Shape { period, ..shape }, key[..period].to_vec()),
                    );
                let restepped = (puzzle.steppings())
                    .map(|stepping| Self::Repeating(Shape { stepping, ..shape }, key.clone()));
                shorter
                    .chain(restepped)
                    .chain(changes.map(changed))
                    .filter(|key| key != self)
                    .collect()
            }
        }
    }

    /// What it takes to name this key among all others. It is why the simplest cipher wins: a
    /// longer key reads anything a little better, but has to pay for it.
    pub fn cost(&self, puzzle: &Puzzle, language: &Language) -> Cost {
        let one_in = |count: usize| (count as f32).ln() * NAT as f32;
        let cost = match (self, self.family()) {
            (_, Family::None) => 0.0,
            (_, Family::Atbash) => one_in(10),
            (_, Family::Caesar) => one_in(25),
            (Self::Affine { .. }, _) => one_in(10 * 286),
            (Self::Repeating(shape, key), family) => {
                let rarity = if family == Family::Beaufort { 6 } else { 1 }
                    * if shape.stepping == Stepping::Letters { 2 } else { 12 };
                let as_letters = one_in(LONGEST_KEY) + key.len() as f32 * one_in(LETTERS);
                // People choose words for keys more often than not.
                let as_words = language.word_cost(key, &vec![Gap::Open; key.len()]) as f32;
                one_in(rarity) + as_letters.min(as_words + one_in(4))
            }
            (Self::Substitution(_), _) => {
                (0..puzzle.distinct_letters()).map(|taken| one_in(LETTERS - taken)).sum()
            }
        };
        cost as Cost
    }
}

fn inverse(alphabet: Alphabet) -> Alphabet {
    *LetterMap::new(vec![alphabet]).inverse().at(0)
}

/// As `encrypt --key` takes it, for the ciphers that it has.
impl fmt::Display for Key {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match (self, self.family()) {
            (_, Family::None | Family::Atbash) => Ok(()),
            (Self::Affine { b, .. }, Family::Caesar) => write!(out, "{b}"),
            (Self::Affine { a, b, .. }, _) => write!(out, "a={a},b={b}"),
            (Self::Repeating(_, key), _) => out.write_str(&text::spell(key.iter().copied())),
            (Self::Substitution(reads), _) => out.write_str(&text::spell(inverse(*reads))),
        }
    }
}

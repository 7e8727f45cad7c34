//! What the user knows: the cipher, some letters, or a word.

use std::collections::BTreeSet;
use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use super::gaps::Gap;
use super::key::{Family, Key};
use super::language::Cost;
use super::layout::Layout;
use super::puzzle::Puzzle;
use super::{CrackError, LONGEST_KNOWN_WORD};
use crate::text::{self, Letter};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Hints {
    pub cipher: Option<Family>,
    pub pins: Vec<Pin>,
    /// A word or phrase that is somewhere in the message.
    pub word: Option<String>,
}

/// Spelled `x=e` for every x of the ciphertext, or `12=e` for its twelfth letter.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Pin {
    pub target: Target,
    pub reads: Letter,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Target {
    Every(Letter),
    /// Counts letters only, from 0.
    Place(usize),
}

impl Pin {
    /// Any number of them, with commas or spaces between.
    pub fn list(pins: &str) -> Result<Vec<Self>, CrackError> {
        let joined = Vec::from_iter(pins.split('=').map(str::trim)).join("=");
        joined.split([',', ' ']).filter(|pin| !pin.is_empty()).map(str::parse).collect()
    }

    pub fn covers(self, place: usize, cipher: Letter) -> bool {
        self.target == Target::Every(cipher) || self.target == Target::Place(place)
    }
}

impl FromStr for Pin {
    type Err = CrackError;

    fn from_str(pin: &str) -> Result<Self, CrackError> {
        let letter = |part: &str| text::letters(part).next().filter(|_| part.len() == 1);
        let parse = |(target, reads): (&str, &str)| {
            let place = || target.trim().parse::<usize>().ok()?.checked_sub(1).map(Target::Place);
            let target = letter(target.trim()).map(Target::Every).or_else(place)?;
            Some(Self { target, reads: letter(reads.trim())? })
        };
        pin.split_once('=').and_then(parse).ok_or_else(|| CrackError::Pin(pin.to_owned()))
    }
}

impl fmt::Display for Pin {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let reads = text::character(self.reads);
        match self.target {
            Target::Every(cipher) => write!(out, "{}={reads}", text::character(cipher)),
            Target::Place(place) => write!(out, "{}={reads}", place + 1),
        }
    }
}

/// The parts of a key that are settled before a search starts.
pub type Partial = Vec<Option<Letter>>;

/// A known word is looked for this far into the text, and tried at this many places.
const WORD_REACH: usize = 1000;
const PLACINGS: usize = 48;
/// So many letters mostly give themselves away, wherever the word is.
const PLENTY: usize = 120;

/// [`Hints`] as they bear on one puzzle.
pub struct Clues {
    cipher: Option<Family>,
    /// Plaintext letters, by their places in the puzzle.
    pinned: Vec<(usize, Letter)>,
    word: Vec<Letter>,
}

impl Clues {
    pub fn new(hints: &Hints, puzzle: &Puzzle) -> Result<Self, CrackError> {
        let letters = puzzle.letters.len();
        let mut pinned = vec![None; letters];
        for &pin in &hints.pins {
            let mut places =
                (0..letters).filter(|&at| pin.covers(at, puzzle.letters[at])).peekable();
            places.peek().ok_or(CrackError::PinMisses(pin))?;
            for place in places {
                if pinned[place].replace(pin.reads).is_some_and(|other| other != pin.reads) {
                    return Err(CrackError::PinsClash(pin));
                }
            }
        }
        let pinned =
            pinned.into_iter().enumerate().filter_map(|(at, pin)| Some((at, pin?))).collect();

        let word = Vec::from_iter(hints.word.iter().flat_map(|word| text::letters(word)));
        let most = letters.min(LONGEST_KNOWN_WORD);
        if hints.word.is_some() && !(1..=most).contains(&word.len()) {
            return Err(CrackError::WordLength { found: word.len(), most });
        }
        Ok(Self { cipher: hints.cipher, pinned, word })
    }

    /// A cipher's name covers its special cases, such as Caesar for Vigenère.
    pub fn allow_family(&self, family: Family) -> bool {
        use Family::{Affine, Atbash, Beaufort, Caesar, Substitution, Vigenere};
        self.cipher.is_none_or(|named| {
            named == family
                || matches!(
                    (named, family),
                    (_, Family::None)
                        | (Vigenere | Affine | Substitution, Caesar)
                        | (Beaufort | Affine | Substitution, Atbash)
                        | (Substitution, Affine)
                )
        })
    }

    pub fn allow(&self, key: &Key, puzzle: &Puzzle) -> bool {
        let at_pins = key.read(puzzle, self.pinned.iter().map(|&(place, _)| place));
        let has_word = |plain: Vec<_>| plain.windows(self.word.len()).any(|part| part == self.word);
        self.allow_family(key.family())
            && self.pinned.iter().map(|&(_, letter)| letter).eq(at_pins)
            && (self.word.is_empty() || has_word(key.read_all(puzzle)))
    }

    /// Where to start searching for a key of `slots` parts, best first; none if the clues rule it
    /// out. `implied` gives the slot and value that a plaintext letter at a place would settle, and
    /// `rank` gives the cost of a possible start.
    pub fn partial_keys(
        &self,
        layout: &Layout,
        slots: usize,
        implied: impl Fn(usize, Letter) -> (usize, Letter),
        rank: impl Fn(&Partial) -> Option<Cost>,
    ) -> Vec<Partial> {
        let settle = |mut partial: Partial, (place, letter)| {
            let (slot, value) = implied(place, letter);
            (*partial[slot].get_or_insert(value) == value).then_some(partial)
        };
        let by_pins = self.pinned.iter().copied().try_fold(vec![None; slots], settle);
        let Some(by_pins) = by_pins.filter(|partial| rank(partial).is_some()) else {
            return Vec::new();
        };
        if self.word.is_empty() {
            return vec![by_pins];
        }

        let starts = 0..WORD_REACH.min(layout.gaps.len() + 1 - self.word.len());
        let with_word = |start: usize| {
            let partial = (start..).zip(self.word.clone()).try_fold(by_pins.clone(), settle)?;
            Some((rank(&partial)?, partial))
        };
        let starts = starts.filter(|&start| layout.gaps[start] != Gap::Joined);
        let ranked = BTreeSet::from_iter(starts.filter_map(with_word));
        let mut partials =
            Vec::from_iter(ranked.into_iter().take(PLACINGS).map(|(_, partial)| partial));
        if layout.gaps.len() > PLENTY {
            partials.insert(0, by_pins);
        }
        partials
    }
}

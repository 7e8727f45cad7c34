//! What stands between one letter and the next.

use std::mem;

use super::language::SPACE;
use crate::text::{self, Letter};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Gap {
    /// Nothing, in a text whose spaces are real.
    Joined,
    /// Anything that parts two words.
    Space,
    Apostrophe,
    /// The text does not say.
    Open,
}

impl Gap {
    pub fn parts_words(self) -> bool {
        matches!(self, Self::Space | Self::Apostrophe)
    }

    /// This gap and the letter after it, as the letter model sees them.
    pub fn symbols(self, letter: Letter) -> impl Iterator<Item = u8> {
        [SPACE, letter].into_iter().skip(usize::from(!self.parts_words()))
    }
}

/// Each letter, with the byte at which it starts and the gap before it.
pub fn marked(text: &str) -> impl Iterator<Item = (usize, Letter, Gap)> {
    let mut gap = Gap::Space;
    text.char_indices().filter_map(move |(index, character)| {
        let Some(letter) = text::letter_at(text, index) else {
            let is_apostrophe = gap == Gap::Joined && matches!(character, '\'' | '’');
            gap = if is_apostrophe { Gap::Apostrophe } else { Gap::Space };
            return None;
        };
        Some((index, letter, mem::replace(&mut gap, Gap::Joined)))
    })
}

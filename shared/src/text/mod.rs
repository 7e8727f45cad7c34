//! Letters out of text and back in, with case and everything else kept.

mod model;
mod rows;
mod trigrams;

pub use model::LetterModel;
pub use rows::Rows;
pub use trigrams::{TRIGRAMS, Trigrams};

use crate::{Error, Result};

/// 0 for a, to 25 for z.
pub type Letter = u8;

pub const LETTERS: usize = 26;

pub const ALPHABET: [Letter; LETTERS] =
    [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25];

/// Refuses text with nothing in it but white space.
pub fn require(text: &str) -> Result<&str> {
    if text.trim().is_empty() { Err(Error::EmptyInput) } else { Ok(text) }
}

/// The letter that starts at byte `index`, if it is one of a to z. An `e` followed by a combining
/// accent, which is how macOS may spell `è`, is no more one of them than `è` is.
pub fn letter_at(text: &str, index: usize) -> Option<Letter> {
    let letter = (text.as_bytes()[index] | 0x20).wrapping_sub(b'a');
    let accented = || matches!(text.as_bytes()[index + 1..], [0xcc, ..] | [0xcd, ..=0xaf, ..]);
    (usize::from(letter) < LETTERS && !accented()).then_some(letter)
}

pub fn letters(text: &str) -> impl Iterator<Item = Letter> {
    (0..text.len()).filter_map(move |index| letter_at(text, index))
}

/// Each line with its ending, which may be LF, CRLF or a bare CR.
pub fn lines(text: &str) -> impl Iterator<Item = &str> {
    let mut rest = text;
    std::iter::from_fn(move || {
        let ending = |at: usize| at + if rest[at..].starts_with("\r\n") { 2 } else { 1 };
        let line;
        (line, rest) = rest.split_at(rest.find(['\n', '\r']).map_or(rest.len(), ending));
        (!line.is_empty()).then_some(line)
    })
}

/// Replaces each letter in turn, keeping its case.
pub fn rewrite(text: &str, mut replace: impl FnMut(Letter) -> Letter) -> String {
    let bytes = text.bytes().enumerate().map(|(index, byte)| match letter_at(text, index) {
        Some(letter) => byte - letter + replace(letter),
        None => byte,
    });
    String::from_utf8(bytes.collect()).expect("only ASCII letters changed")
}

pub fn character(letter: Letter) -> char {
    char::from(b'a' + letter)
}

pub fn spell(letters: impl IntoIterator<Item = Letter>) -> String {
    letters.into_iter().map(character).collect()
}

//! What a text looks like, when it is not one that the solver can read.

use serde::Serialize;

use super::language::Language;
use super::puzzle::Puzzle;
use crate::text::{ALPHABET, LETTERS, Letter};

/// Fewer letters than this are too few for their counts to tell what they are.
const FEW: usize = 40;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Look {
    Binary,
    Numbers,
    Hex,
    Morse,
    Base64,
    NoLetters,
    Token,
    TooShort,
    FewSymbols,
    Transposition,
    Uneven,
    Random,
}

impl Look {
    /// For a text that is plainly no classical cipher of letters, and is not searched.
    pub(super) fn of_encoding(puzzle: &Puzzle) -> Option<Self> {
        let is_separator = |c: &char| c.is_whitespace() || ",:".contains(*c);
        let marks =
            String::from_iter(puzzle.text.replace("0x", "").chars().filter(|c| !is_separator(c)));
        let all = |test: fn(char) -> bool| !marks.is_empty() && marks.chars().all(test);
        let digits = marks.chars().filter(char::is_ascii_digit).count();
        let letters = puzzle.letters.len();
        Some(match marks.len() {
            8.. if all(|c| "01".contains(c)) => Self::Binary,
            _ if all(|c| ".-_/|·–—".contains(c)) => Self::Morse,
            _ if all(|c| c.is_ascii_digit() || "-./".contains(c)) => Self::Numbers,
            6.. if all(|c| c.is_ascii_hexdigit())
                && (digits > 0 || (8..FEW).contains(&letters)) =>
            {
                Self::Hex
            }
            length if is_base64(&puzzle.text) && marks.ends_with('=') && length % 4 == 0 => {
                Self::Base64
            }
            _ if letters <= marks.chars().filter(|c| c.is_alphabetic()).count() / 2 => {
                Self::NoLetters
            }
            _ if letters >= FEW && puzzle.distinct_letters() <= 6 => Self::FewSymbols,
            _ => return None,
        })
    }

    /// For a text that the search could not read.
    pub(super) fn of_unsolved(puzzle: &Puzzle, language: &Language) -> Self {
        let letters = puzzle.letters.len();
        let has = |test: fn(&u8) -> bool| puzzle.text.as_bytes().iter().any(test);
        let is_mixed = has(u8::is_ascii_digit)
            || (has(u8::is_ascii_lowercase) && is_capital_heavy(&puzzle.text));
        // Of the language's own letters over letters drawn evenly.
        let log_odds = |letter: Letter| {
            let odds = LETTERS as f32 * language.letter_chance(letter);
            puzzle.counts[usize::from(letter)] as f32 * odds.ln()
        };
        let pairs =
            puzzle.counts.iter().map(|count| count * count.saturating_sub(1)).sum::<usize>();
        let coincidence = (LETTERS * pairs) as f32 / (letters * letters) as f32;
        match letters {
            8.. if is_base64(&puzzle.text) && is_mixed => Self::Token,
            ..FEW => Self::TooShort,
            _ if ALPHABET.map(log_odds).iter().sum::<f32>() > 0.2 * letters as f32 => {
                Self::Transposition
            }
            _ if coincidence > 1.4 => Self::Uneven,
            _ => Self::Random,
        }
    }

    pub fn words(self) -> &'static str {
        match self {
            Self::Binary => "This looks like binary. Decode it first.",
            Self::Numbers => {
                "This looks like numbers. If they stand for letters, write those instead."
            }
            Self::Hex => {
                "This looks like hex: encoded bytes, a hash or a modern cipher. Decode it first."
            }
            Self::Morse => "This looks like Morse code. Decode it first.",
            Self::Base64 => "This looks like Base64. Decode it first.",
            Self::NoLetters => {
                "This has few or no letters from a to z, which are all that these ciphers change."
            }
            Self::Token => "This looks like Base64, a password or a random token.",
            Self::TooShort => "This is too short to tell one reading from another.",
            Self::FewSymbols => {
                "With so few different letters, this looks like a code such as Bacon’s or ADFGVX."
            }
            Self::Transposition => {
                "Its letters are as common as in plain text, so this looks like a transposition, or another language."
            }
            Self::Uneven => {
                "Some letters are far commoner than others, so this looks like a substitution that is too short to read, or one in another language."
            }
            Self::Random => {
                "This looks like random letters, or a cipher with a longer key or of another kind."
            }
        }
    }
}

/// Lines of its alphabet, with no spaces in them.
fn is_base64(text: &str) -> bool {
    let body = text.trim().trim_end_matches('=');
    body.chars().all(|c| c.is_ascii_alphanumeric() || "+/\r\n".contains(c))
}

fn is_capital_heavy(text: &str) -> bool {
    4 * text.chars().filter(char::is_ascii_uppercase).count() > text.len()
}

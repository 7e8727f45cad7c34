//! One classical ciphertext, with no key and no cipher named.
//!
//! Quick searches propose keys by the statistics of letters. A pool judges each of those keys
//! by the words that it reads and by what the key itself costs to name, and the [`Solver`] takes
//! turns between them until more searching would change nothing.

mod gaps;
mod hints;
mod key;
mod language;
mod layout;
mod looks;
mod odds;
mod pool;
mod puzzle;
mod reading;
mod search;
mod solution;
mod solver;

pub use hints::{Hints, Pin, Target};
pub use key::Family;
pub use language::{Card, Language};
pub use looks::Look;
pub use puzzle::Stepping;
pub use reading::Reading;
pub use solution::Solution;
pub use solver::Solver;

/// In characters.
pub const LONGEST_TEXT: usize = 100_000;
/// In letters, as are the rest.
pub const LONGEST_KEY: usize = 30;
pub const LONGEST_KNOWN_WORD: usize = 100;
pub const FEWEST_CORPUS_LETTERS: usize = 10_000;

#[derive(Debug, PartialEq, thiserror::Error)]
pub enum CrackError {
    #[error(
        "The text is over {LONGEST_TEXT} characters. Its first page is enough to find the key."
    )]
    LongText,

    #[error("The solver has no cipher called {0:?}. Choose one of: {all}.", all = Family::CIPHERS.map(Family::id).join(", "))]
    Cipher(String),

    #[error("{0:?} is not a pin. Write x=e if every x stands for e, or 12=e for the 12th letter.")]
    Pin(String),

    #[error("The pin {0} names no letter of this text. Correct it, or leave it out.")]
    PinMisses(Pin),

    #[error("The pin {0} contradicts an earlier one. Leave one of them out.")]
    PinsClash(Pin),

    #[error("The known word has {found} letters from a to z. Give one of 1 to {most}.")]
    WordLength { found: usize, most: usize },

    #[error("No key was found that fits the pins, known word and cipher given. Leave one out.")]
    NothingFits,

    #[error("The corpus has {0} letters from a to z. Give one of {FEWEST_CORPUS_LETTERS} or more.")]
    SmallCorpus(usize),

    #[error("The corpus has too few different words. Give running text, with its spaces.")]
    WordlessCorpus,
}

//! The compact UC-GAN: one model learns several ciphers, in both directions, from plaintext and
//! ciphertext that are not paired.
//!
//! It keeps the UC-GAN paper's task and adversarial training, but assumes what the paper does not:
//! that a cipher is a periodic permutation of letters, whose period classical statistics can find.

mod card;
mod corpus;
mod evaluation;
mod networks;
mod period;
mod training;
mod translator;
mod verdict;

pub use card::{Card, DomainCard, Model};
pub use corpus::{Corpus, Domain, PAPER_ROWS, Parts};
pub use evaluation::{Direction, decryption_accuracy, evaluate};
pub use period::LONGEST_PERIOD;
pub use training::{Losses, Settings, Training};
pub use translator::{LearnedCipher, Reading, Translator};
pub use verdict::Verdict;

use crate::ciphers::classical::LetterMap;

/// The name of the plaintext domain.
pub const PLAIN: &str = "plain";

/// Letters in a row of a corpus, as in the paper.
pub const ROW: usize = 100;

const MOST_DOMAINS: usize = 16;

#[derive(Debug, PartialEq, thiserror::Error)]
pub enum UcganError {
    #[error(
        "The corpus has {letters} letters from a to z, and this needs {needed}. Give a longer text."
    )]
    SmallCorpus { letters: usize, needed: usize },

    #[error(
        "{0} has no message of three letters or more, so there is nothing to learn from. Give more ciphertext."
    )]
    EmptyDomain(String),

    #[error("The name {0:?} is taken. Give each cipher or ciphertext file a name of its own.")]
    RepeatedDomain(String),

    #[error("One model learns 1 to {MOST_DOMAINS} ciphers, not {0}. Train several models.")]
    DomainCount(usize),

    #[error("These weights know no cipher called {name:?}. Choose one of: {known}.")]
    UnknownDomain { name: String, known: String },

    #[error(
        "The key has {0} letters, and the model finds periods up to {LONGEST_PERIOD}. Use a shorter key."
    )]
    LongKey(usize),
}

/// Refuses, before any training, a key whose period the model could not find.
pub fn learnable(key: LetterMap) -> Result<LetterMap, UcganError> {
    if key.period() <= LONGEST_PERIOD { Ok(key) } else { Err(UcganError::LongKey(key.period())) }
}

pub fn check_domain_count(count: usize) -> Result<(), UcganError> {
    if (1..=MOST_DOMAINS).contains(&count) { Ok(()) } else { Err(UcganError::DomainCount(count)) }
}

//! UC-GAN: one model learns several ciphers, in both directions, from plaintext and
//! ciphertext that are not paired.
//!
//! The compact model here keeps the paper's task and adversarial training, but assumes what the
//! paper does not: that a cipher is a periodic permutation of letters, whose period classical
//! statistics can find. The [`paper`] module has the paper's own networks, and [`AnyModel`] runs
//! weights of either sort.

pub mod paper;

mod any_model;
mod card;
mod confusion;
mod corpus;
mod evaluation;
mod learner;
mod networks;
mod period;
mod training;
mod translator;
mod verdict;

pub use any_model::{AnyModel, Translation};
pub use card::{AnySettings, Card, DomainCard, Measurement, Model};
pub use confusion::{Confusion, Scores};
pub use corpus::{Corpus, Domain, PAPER_ROWS, Parts};
pub use evaluation::{Direction, decryption_accuracy, evaluate};
pub use period::LONGEST_PERIOD;
pub use training::{Checkpoint, Losses, Settings, Training};
pub use translator::{LearnedCipher, Reading, Translator};
pub use verdict::Verdict;

use crate::ciphers::classical::LetterMap;
use crate::weights::WeightsError;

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

    #[error(
        "The keys start again together only after {0} letters, and this network sees {ROW} at a \
         time. Train several models, or use --model compact."
    )]
    LongCommonPeriod(usize),

    #[error("The {name} is {value}. Choose {least} to {most}.")]
    Setting { name: &'static str, value: usize, least: usize, most: usize },

    #[error("CipherGAN and Pix2Pix learn one cipher a run, not {0}. Name one with --cipher.")]
    OneCipher(usize),

    #[error(
        "Pix2Pix learns from pairs, and these rows are not paired. Name the cipher with --cipher."
    )]
    Unpaired,

    #[error("These Pix2Pix weights learned only the other direction. Train one with --direction.")]
    OneWay,

    #[error("This needs a compact model's weights. Choose another model.")]
    NotCompact,

    #[error("This device has no bfloat16. Leave out --mixed-precision.")]
    NoMixedPrecision,
}

/// Refuses, before any training, a key whose period the model could not find.
pub fn learnable(key: LetterMap) -> Result<LetterMap, UcganError> {
    if key.period() <= LONGEST_PERIOD { Ok(key) } else { Err(UcganError::LongKey(key.period())) }
}

pub fn check_domain_count(count: usize) -> Result<(), UcganError> {
    if (1..=MOST_DOMAINS).contains(&count) { Ok(()) } else { Err(UcganError::DomainCount(count)) }
}

fn check_domains(domains: &[Domain]) -> Result<(), UcganError> {
    check_domain_count(domains.len())?;
    for (index, Domain { name, rows }) in domains.iter().enumerate() {
        if name == PLAIN || domains[..index].iter().any(|earlier| earlier.name == *name) {
            return Err(UcganError::RepeatedDomain(name.clone()));
        }
        if rows.iter().all(|row| row.len() < 3) {
            return Err(UcganError::EmptyDomain(name.clone()));
        }
    }
    Ok(())
}

/// Refuses what no training could have written, before it is used to size a network.
fn check_cards(domains: &[DomainCard]) -> Result<(), WeightsError> {
    let is_possible = check_domain_count(domains.len()).is_ok()
        && domains.iter().all(|domain| (1..=LONGEST_PERIOD).contains(&domain.period));
    if is_possible {
        Ok(())
    } else {
        Err(WeightsError::damaged("its list of ciphers is impossible"))
    }
}

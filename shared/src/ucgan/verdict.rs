//! Whether training worked, judged without a key.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::LearnedCipher;
use crate::text::{Letter, LetterModel, Trigrams};

/// Below this many letters for each key position, rare letters are often wrong.
const FEWEST_LETTERS: u32 = 2000;

/// The generator's mean confidence must reach this at every key position.
const DECIDED: f32 = 0.9;

/// A reading's context gain must reach this share of the plaintext's own, which leaves room for
/// text of another genre.
const SHARE_OF_PLAIN_GAIN: f32 = 0.5;

/// Shuffled letters gain nothing from context, and matching them would prove nothing.
const LEAST_GAIN: f32 = 0.1;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    Converged,
    TooLittleCiphertext,
    Undecided,
    NotLanguage,
}

impl Verdict {
    pub(super) fn of(
        cipher: &LearnedCipher,
        traffic: &Trigrams,
        plain: &Trigrams,
        language: &LetterModel,
    ) -> Self {
        let plain_gain = mean(plain, 0, |trigram| language.context_gain(trigram));
        let needed_gain = LEAST_GAIN.max(SHARE_OF_PLAIN_GAIN * plain_gain);
        let confidence =
            |phase| mean(traffic, phase, |[first, ..]| cipher.confidence(phase, first));
        let gain = |phase| {
            mean(traffic, phase, |trigram| {
                let read = |i: usize| cipher.decryption.at(phase + i)[usize::from(trigram[i])];
                language.context_gain([0, 1, 2].map(read))
            })
        };

        let phases = || 0..traffic.period();
        if phases().any(|phase| traffic.total(phase) < FEWEST_LETTERS) {
            Self::TooLittleCiphertext
        } else if phases().any(|phase| gain(phase) < needed_gain) {
            Self::NotLanguage
        } else if phases().any(|phase| confidence(phase) < DECIDED) {
            Self::Undecided
        } else {
            Self::Converged
        }
    }
}

fn mean(trigrams: &Trigrams, phase: usize, value: impl Fn([Letter; 3]) -> f32) -> f32 {
    let sum: f32 = trigrams.seen(phase).map(|(trigram, count)| count as f32 * value(trigram)).sum();
    sum / trigrams.total(phase).max(1) as f32
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Converged => write!(f, "Converged."),
            Self::TooLittleCiphertext => write!(
                f,
                "Too little ciphertext to trust the result. Give at least {FEWEST_LETTERS} \
                 letters for each letter of the key."
            ),
            Self::Undecided => {
                write!(f, "Not converged: it is still unsure. Train for more steps.")
            }
            Self::NotLanguage => write!(
                f,
                "Not converged: its readings are not like the plaintext. Check that the language \
                 matches and that the key restarts on each line, or train for more steps."
            ),
        }
    }
}

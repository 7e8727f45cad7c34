//! Scores a model against the true key, on rows that it has not seen.

use serde::{Deserialize, Serialize};

use super::{Confusion, PLAIN, Translator};
use crate::Rate;
use crate::ciphers::classical::LetterMap;
use crate::text::{self, Rows};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Direction {
    pub from: String,
    pub to: String,
    /// The share of letters that are right.
    pub accuracy: Rate,
}

/// Decryption and then encryption, for the domain that `key` makes.
pub fn evaluate(model: &Translator, domain: usize, key: &LetterMap, test: &Rows) -> [Direction; 2] {
    let cipher = &model.ciphers()[domain];
    let encryption = cipher.encryption();
    let encrypting =
        accuracy(test, |plaintext| [encryption.apply(&plaintext), key.apply(&plaintext)]);
    let direction = |from: &str, to: &str, accuracy| Direction {
        from: from.to_owned(),
        to: to.to_owned(),
        accuracy,
    };
    [
        direction(&cipher.name, PLAIN, decryption_accuracy(model, key, test)),
        direction(PLAIN, &cipher.name, encrypting),
    ]
}

/// The model is not told the cipher: it must recognise that of each row.
pub fn decryption_accuracy(model: &Translator, key: &LetterMap, test: &Rows) -> Rate {
    accuracy(test, |plaintext| [model.decrypt(&key.apply(&plaintext), None).text, plaintext])
}

/// `attempt` gives the model's answer for a row, and the right one.
fn accuracy(test: &Rows, attempt: impl Fn(String) -> [String; 2]) -> Rate {
    let mut confusion = Confusion::default();
    for row in test.iter() {
        let [got, wanted] = attempt(text::spell(row.iter().copied()));
        confusion.add(&wanted, &got);
    }
    confusion.accuracy()
}

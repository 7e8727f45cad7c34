//! Scores a model against the true key, on rows that it has not seen.

use serde::{Deserialize, Serialize};

use super::{PLAIN, Translator};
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

/// Decryption, in which each row's cipher must be recognised, and then encryption.
pub fn evaluate(model: &Translator, domain: usize, key: &LetterMap, test: &Rows) -> [Direction; 2] {
    let cipher = &model.ciphers()[domain];
    let encryption = cipher.encryption();
    let agreeing =
        |a: &str, b: &str| a.bytes().zip(b.bytes()).filter(|(a, b)| a == b).count() as u64;

    let (mut decrypted, mut encrypted) = (0, 0);
    for row in test.iter() {
        let plaintext = text::spell(row.iter().copied());
        let ciphertext = key.apply(&plaintext);
        decrypted += agreeing(&model.decrypt(&ciphertext, None).text, &plaintext);
        encrypted += agreeing(&encryption.apply(&plaintext), &ciphertext);
    }
    let direction = |from: &str, to: &str, right| Direction {
        from: from.to_owned(),
        to: to.to_owned(),
        accuracy: Rate::new(right, test.letter_count() as u64),
    };
    [direction(&cipher.name, PLAIN, decrypted), direction(PLAIN, &cipher.name, encrypted)]
}

//! The solver's answer, and the words for it.

use foldhash::HashSet;
use serde::Serialize;

use super::key::Family;
use super::looks::Look;
use super::reading::Reading;
use crate::text;

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Solution {
    #[serde(flatten)]
    pub reading: Reading,
    pub confident: bool,
    /// The letters that the text does not settle, counting letters only and from 0.
    pub unsettled: Vec<usize>,
    /// If no reading is much like the language.
    pub looks_like: Option<Look>,
    /// The best readings, this one first, unless it is confident.
    pub candidates: Vec<Reading>,
}

impl Solution {
    pub(super) fn unsearched(text: &str, look: Look) -> Self {
        Self { reading: Reading::untouched(text), looks_like: Some(look), ..Self::default() }
    }

    /// The candidates other than the best.
    pub fn rivals(&self) -> &[Reading] {
        self.candidates.get(1..).unwrap_or_default()
    }

    /// The words with an unsettled letter, each once, with brackets around those letters.
    pub fn doubtful_words(&self) -> Vec<String> {
        let (mut words, mut place) = (Vec::new(), 0);
        let mut seen = HashSet::default();
        for word in self.reading.text().split_whitespace() {
            let mut marked = String::new();
            for (index, character) in word.char_indices() {
                let is_letter = text::letter_at(word, index).is_some();
                if is_letter && self.unsettled.binary_search(&place).is_ok() {
                    marked.extend(['[', character, ']']);
                } else {
                    marked.push(character);
                }
                place += usize::from(is_letter);
            }
            if marked != word && seen.insert(marked.clone()) {
                words.push(marked);
            }
        }
        words
    }

    /// How it went, in a sentence or two that give away neither key nor message.
    pub fn verdict(&self) -> String {
        match (self.reading.cipher, self.looks_like) {
            (None, look) => look.map_or("", Look::words).to_owned(),
            (_, Some(look @ Look::TooShort)) => format!("Not sure. {}", look.words()),
            (_, Some(look)) => format!("No reading is convincing. {}", look.words()),
            (Some(Family::None), _) if self.confident => "This text is not encrypted.".to_owned(),
            _ if self.confident => "Solved.".to_owned(),
            _ => "Not sure: the text does not rule out other readings. A pinned letter or a known word would help.".to_owned(),
        }
    }
}

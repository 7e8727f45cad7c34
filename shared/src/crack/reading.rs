//! A ciphertext under one key, as people would read it.

use serde::{Deserialize, Serialize};

use super::gaps::{self, Gap};
use super::key::{Family, Key};
use super::pool::{Candidate, Pool};
use super::puzzle::{Puzzle, Stepping};
use crate::text;

/// In characters.
const GLIMPSE: usize = 60;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Reading {
    /// With the ciphertext's case, spaces and punctuation.
    pub plaintext: String,
    /// With word breaks, if the ciphertext has no real ones.
    pub spaced: Option<String>,
    /// These two are `None` for a text that was not searched.
    pub cipher: Option<Family>,
    pub key: Option<String>,
    /// Which characters use up the letters of a repeating key.
    pub stepping: Option<Stepping>,
}

impl Reading {
    /// Under no key at all.
    pub fn untouched(text: &str) -> Self {
        Self { plaintext: text.to_owned(), ..Self::default() }
    }

    pub(super) fn under(key: &Key, puzzle: &Puzzle) -> Self {
        let mut letters = key.read_all(puzzle).into_iter();
        Self {
            plaintext: text::rewrite(&puzzle.text, |old| letters.next().unwrap_or(old)),
            spaced: None,
            cipher: Some(key.family()),
            key: Some(key.to_string()).filter(|key| !key.is_empty()),
            stepping: key.shape().map(|shape| shape.stepping),
        }
    }

    pub(super) fn with_word_breaks(candidate: &Candidate, pool: &Pool) -> Self {
        let (reading, scene) =
            (Self::under(&candidate.key, &pool.puzzle), pool.scene(candidate.layout));
        if scene.layout.is_spaced {
            return reading;
        }
        let plain = Vec::from_iter(text::letters(&reading.plaintext));
        let breaks = scene.language.word_breaks(&plain, &vec![Gap::Open; plain.len()]);
        let spaced = respace(&reading.plaintext, &breaks);
        Self { spaced: (spaced != reading.plaintext.trim()).then_some(spaced), ..reading }
    }

    /// The easiest to read.
    pub fn text(&self) -> &str {
        self.spaced.as_deref().unwrap_or(&self.plaintext)
    }

    /// One line of it, from the start or from shortly before it first differs from `best`.
    pub fn glimpse(&self, best: &Self) -> String {
        let mut pairs = text::letters(self.text()).zip(text::letters(best.text()));
        let mut alike = pairs.position(|(ours, theirs)| ours != theirs).unwrap_or_default();
        let is_skipped = |word: &&str| {
            alike = alike.saturating_sub(text::letters(word).count());
            alike > GLIMPSE / 2
        };
        let words = Vec::from_iter(self.text().split_whitespace());
        let skipped = words.iter().copied().take_while(is_skipped).count();
        let line = if skipped > 0 { "…" } else { "" }.to_owned() + &words[skipped..].join(" ");
        match line.char_indices().nth(GLIMPSE) {
            Some((end, _)) => format!("{}…", &line[..end]),
            None => line,
        }
    }

    /// The cipher and how it was used, without the key.
    pub fn method(&self) -> String {
        let name = self.cipher.map_or("", Family::name);
        let variant = self.stepping.and_then(Stepping::variant);
        variant.map_or(name.to_owned(), |variant| format!("{name} ({variant})"))
    }
}

/// Replaces the white space of `text` with `breaks`, which has one for each letter.
fn respace(text: &str, breaks: &[Gap]) -> String {
    let (mut spaced, mut copied) = (String::new(), 0);
    for ((index, ..), gap) in gaps::marked(text).zip(breaks) {
        let between = squeeze(&text[copied..index]);
        let mark = match gap {
            _ if copied == 0 || between.ends_with(['\'', '’', '-', '_', '{', '(']) => "",
            Gap::Space => " ",
            Gap::Apostrophe => "'",
            _ => "",
        };
        // A number is a word of its own, where punctuation clings to the word before it.
        let lead =
            if copied > 0 && between.starts_with(|c: char| c.is_ascii_digit()) { mark } else { "" };
        spaced.extend([lead, &between, mark, &text[index..=index]]);
        copied = index + 1;
    }
    spaced + &squeeze(&text[copied..])
}

/// White space that parts numbers is real, even where that between letters is not.
fn squeeze(between_letters: &str) -> String {
    let has_words = between_letters.contains(char::is_alphanumeric);
    Vec::from_iter(between_letters.split_whitespace()).join(if has_words { " " } else { "" })
}

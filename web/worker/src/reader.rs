//! Trained UC-GAN weights of any kind, as a reader of the visitor's message.

use burn::prelude::Backend;
use cipherlens_core::ciphers::classical::LetterMap;
use cipherlens_core::text::{self, Rows};
use cipherlens_core::ucgan::{AnyModel, Confusion, PLAIN, Translation};

use crate::protocol::decrypt::{Query, SHADED_LETTERS};
use crate::protocol::{Problem, Result};

/// The paper's generator spends millions of operations on a letter.
const MOST_LETTERS: usize = 3000;
const TEST_ROWS: usize = 5;

pub struct Reader<B: Backend> {
    model: AnyModel<B>,
    latest: Option<(Query, Translation)>,
}

impl<B: Backend> Reader<B> {
    pub fn new(model: AnyModel<B>) -> Self {
        Self { model, latest: None }
    }

    pub async fn read(&mut self, query: &Query) -> Result<Translation> {
        let query = Query { step: 0, ..query.clone() };
        if let Some((_, translation)) = self.latest.as_ref().filter(|(asked, _)| *asked == query) {
            return Ok(translation.clone());
        }
        if matches!(self.model, AnyModel::Paper(_))
            && text::letters(&query.input).count() > MOST_LETTERS
        {
            return Err(Problem(format!(
                "Here this model reads {MOST_LETTERS} letters at most. Use the command line."
            )));
        }
        let mut input = query.input.clone();
        if query.source != PLAIN && query.target != PLAIN {
            input = self.model.translate(&input, PLAIN).await?.text;
        }
        let mut translation = self.model.translate(&input, &query.target).await?;
        translation.confidences.truncate(SHADED_LETTERS);
        self.latest = Some((query, translation.clone()));
        Ok(translation)
    }

    /// The share of letters that it decrypts rightly, unless it only encrypts.
    pub async fn accuracy(&self, key: &LetterMap, test: &Rows) -> Option<f32> {
        let mut confusion = Confusion::default();
        for row in test.iter().take(TEST_ROWS) {
            let reading =
                self.model.translate(&text::spell(key.apply_to_letters(row)), PLAIN).await.ok()?;
            confusion.add(&text::spell(row.iter().copied()), &reading.text);
        }
        Some(confusion.accuracy().value as f32)
    }
}

//! Scores a model against true keys, on rows that it has not seen. It is never told the source.

use anyhow::Result;
use cipherlens_core::text;
use cipherlens_core::ucgan::{AnyModel, Confusion, Corpus, Direction, PLAIN, ROW};
use clap::value_parser;

use super::lesson::Keyed;
use crate::devices::Backend;

/// Besides whole rows, messages of these many letters are tried.
const SHORT_LENGTHS: [usize; 2] = [50, 20];
const SHORT_MESSAGES: usize = 400;
const SAMPLES: usize = 2;

#[derive(Clone, Copy, clap::Args)]
pub struct TestRows {
    /// UC-GAN: measure on at most this many of the test rows [default: all]
    #[arg(long = "test-rows", id = "test_rows", value_name = "N", value_parser = value_parser!(u32).range(1..))]
    pub most: Option<u32>,
}

pub struct Exam {
    pub keys: Vec<Keyed>,
    rows: Vec<String>,
}

/// How a model did in one direction, on messages of one length.
pub struct Outcome {
    pub from: String,
    pub to: String,
    pub length: usize,
    pub confusion: Confusion,
    pub samples: Vec<Sample>,
}

pub struct Sample {
    pub given: String,
    pub wanted: String,
    pub got: String,
}

impl Outcome {
    pub fn direction(&self) -> Direction {
        Direction {
            from: self.from.clone(),
            to: self.to.clone(),
            accuracy: self.confusion.accuracy(),
        }
    }
}

impl Exam {
    pub fn new(keys: Vec<Keyed>, corpus: &Corpus, limit: TestRows) -> Result<Self> {
        let rows = corpus.test_rows()?;
        let rows = Vec::from_iter(rows.iter().map(|row| text::spell(row.iter().copied())));
        let most = limit.most.map_or(usize::MAX, |most| most as usize);
        Ok(Self { keys, rows: spread(&rows, most).cloned().collect() })
    }

    pub fn letters(&self) -> u64 {
        (self.rows.len() * ROW) as u64
    }

    /// Every direction, on at most `rows` whole rows.
    pub async fn whole_rows(
        &self,
        model: &AnyModel<Backend>,
        rows: usize,
    ) -> cipherlens_core::Result<Vec<Outcome>> {
        self.openings(model, rows, ROW).await
    }

    pub async fn short_messages(&self, model: &AnyModel<Backend>) -> Result<Vec<Outcome>> {
        let mut outcomes = Vec::new();
        for length in SHORT_LENGTHS {
            outcomes.extend(self.openings(model, SHORT_MESSAGES, length).await?);
        }
        Ok(outcomes)
    }

    async fn openings(
        &self,
        model: &AnyModel<Backend>,
        rows: usize,
        length: usize,
    ) -> cipherlens_core::Result<Vec<Outcome>> {
        let plain = Vec::from_iter(spread(&self.rows, rows).map(|row| &row[..length]));
        let mut outcomes = Vec::new();
        for Keyed { name, map, .. } in &self.keys {
            let secret = Vec::from_iter(plain.iter().map(|message| map.apply(message)));
            let secret = Vec::from_iter(secret.iter().map(String::as_str));
            for way in model.ways() {
                let ([from, to], [given, wanted]) =
                    (way.order(PLAIN, name), way.order(&plain, &secret));
                let got = model.rewrite_each(given, model.find(to)?).await?;
                let mut confusion = Confusion::default();
                wanted.iter().zip(&got).for_each(|(wanted, got)| confusion.add(wanted, got));
                let samples = given.iter().zip(wanted).zip(got).take(SAMPLES).map(
                    |((&given, &wanted), got)| Sample {
                        given: given.to_owned(),
                        wanted: wanted.to_owned(),
                        got,
                    },
                );
                let samples = samples.collect();
                outcomes.push(Outcome {
                    from: from.to_owned(),
                    to: to.to_owned(),
                    length,
                    confusion,
                    samples,
                });
            }
        }
        Ok(outcomes)
    }
}

/// At most `most` rows from all over the text, since its parts may differ in genre.
fn spread(rows: &[String], most: usize) -> impl Iterator<Item = &String> {
    let count = most.min(rows.len());
    (0..count).map(move |index| &rows[index * rows.len() / count])
}

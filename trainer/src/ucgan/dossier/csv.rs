//! One figure a line, with columns that say what it is a figure of.

use anyhow::Result;
use cipherlens_core::text::{self, ALPHABET};
use cipherlens_core::ucgan::{ROW, Scores};
use serde::Serialize;

use super::Dossier;
use crate::output;
use crate::ucgan::exam::Outcome;

#[derive(Clone, Default, Serialize)]
struct Figure {
    measure: &'static str,
    from: String,
    to: String,
    /// Letters in a message.
    length: Option<usize>,
    epoch: Option<f64>,
    letter: Option<char>,
    written_as: Option<char>,
    value: f64,
}

impl Figure {
    fn about(from: &str, to: &str, length: usize) -> Self {
        Self { from: as_text(from), to: as_text(to), length: Some(length), ..Self::default() }
    }

    fn of(&self, measure: &'static str, value: f64) -> Self {
        Self { measure, value, ..self.clone() }
    }

    fn scores(&self, Scores { precision, recall, f1, support }: Scores) -> [Self; 4] {
        [("precision", precision), ("recall", recall), ("f1", f1), ("letters", support as f64)]
            .map(|(measure, value)| self.of(measure, value))
    }
}

pub fn figures(dossier: &Dossier) -> Result<Vec<u8>> {
    let sizes = dossier.sizes().into_iter();
    let mut figures =
        Vec::from_iter(sizes.map(|(measure, value)| Figure::default().of(measure, value as f64)));
    figures.extend(dossier.whole_rows.iter().chain(dossier.short_messages).flat_map(summary));
    for point in &dossier.card.history {
        for (direction, &accuracy) in dossier.card.directions.iter().zip(&point.accuracies) {
            let figure = Figure {
                epoch: Some(point.epoch),
                ..Figure::about(&direction.from, &direction.to, ROW)
            };
            figures.push(figure.of("accuracy in training", accuracy));
        }
    }
    figures.extend(dossier.whole_rows.iter().flat_map(by_letter));

    output::csv(&figures)
}

fn summary(Outcome { from, to, length, confusion, .. }: &Outcome) -> Vec<Figure> {
    let (about, accuracy) = (Figure::about(from, to, *length), confusion.accuracy());
    let [low, high] = accuracy.interval();
    let rates = [("accuracy", accuracy.value), ("interval low", low), ("interval high", high)];
    let rates = rates.map(|(measure, value)| about.of(measure, value));
    rates.into_iter().chain(about.scores(confusion.weighted())).collect()
}

fn by_letter(Outcome { from, to, length, confusion, .. }: &Outcome) -> Vec<Figure> {
    let mut figures = Vec::new();
    for (letter, counts) in ALPHABET.into_iter().zip(confusion.0) {
        let about =
            Figure { letter: Some(text::character(letter)), ..Figure::about(from, to, *length) };
        figures.extend(about.scores(confusion.of_letter(letter.into())));
        figures.extend(ALPHABET.into_iter().zip(counts).filter(|&(_, count)| count > 0).map(
            |(written, count)| Figure {
                written_as: Some(text::character(written)),
                ..about.of("count", count as f64)
            },
        ));
    }
    figures
}

/// A domain is named after a user's file, and a spreadsheet would run `=name` as a formula.
fn as_text(name: &str) -> String {
    if name.starts_with(['=', '+', '-', '@', '\t', '\r']) {
        format!("'{name}")
    } else {
        name.to_owned()
    }
}

//! The report as a page that needs no other file. maud escapes all that is put into it.

use anyhow::Result;
use cipherlens_core::text::{self, ALPHABET};
use cipherlens_core::ucgan::paper::{self, Method};
use cipherlens_core::ucgan::{AnySettings, Scores};
use maud::{DOCTYPE, Markup, PreEscaped, html};

use super::Dossier;
use crate::inspect::in_words;
use crate::output::with_interval;
use crate::ucgan::exam::{Outcome, Sample};
use crate::ucgan::{curves, name_of};

pub fn page(dossier: &Dossier) -> Result<String> {
    let Dossier { name, card, whole_rows, .. } = dossier;
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width";
                title { (name) " | Cipherlens report" }
                style { (PreEscaped(include_str!("style.css"))) }
            }
            body {
                h1 { (name) }
                p { (assumptions(&card.settings)) }
                section { h2 { "Model" } (model(dossier)?) }
                section { h2 { "Accuracy" } (accuracy(dossier)) }
                @if !card.history.is_empty() {
                    section {
                        h2 { "Accuracy by epoch" }
                        p { "Measured during training, on a few test rows of the training corpus." }
                        (PreEscaped(curves::svg(card)?))
                    }
                }
                @for outcome in *whole_rows {
                    section {
                        h2 { (outcome.from) " to " (outcome.to) }
                        @for sample in &outcome.samples { (sample_rows(sample)) }
                        (confusion(outcome))
                    }
                }
            }
        }
    };
    Ok(page.into_string())
}

fn assumptions(settings: &AnySettings) -> &'static str {
    match settings {
        AnySettings::Compact(_)
        | AnySettings::Paper(paper::Settings { method: Method::Tuned { .. }, .. }) => {
            "Trained without pairs or keys. Unlike the UC-GAN paper, this training assumes that \
             each cipher permutes letters, with a period that classical statistics can find."
        }
        AnySettings::Paper(paper::Settings { method: Method::Pix2Pix { .. }, .. }) => {
            "Trained on pairs of plaintext and ciphertext. It is a supervised baseline, not an attack."
        }
        AnySettings::Paper(_) => "Trained without pairs or keys.",
    }
}

fn model(dossier: &Dossier) -> Result<Markup> {
    let card = dossier.card;
    Ok(html! {
        table {
            tr { th { "model" } td { (name_of(card.model)) } }
            tr { th { "settings" } td { (in_words(&serde_json::to_value(&card.settings)?)) } }
            tr { th { "provenance" } td { (in_words(&serde_json::to_value(&card.provenance)?)) } }
            tr { th { "trained on" } td { (card.corpus.as_deref().unwrap_or("sampled English")) } }
            tr { th { "tested on" } td { (dossier.corpus.as_deref().unwrap_or("the built-in passage")) } }
            @for (measure, value) in dossier.sizes() {
                tr { th { (measure) } td { (value) } }
            }
        }
    })
}

fn accuracy(dossier: &Dossier) -> Markup {
    html! {
        p {
            "The share of letters right. Precision, recall and F1 are means over letters, weighted \
             by frequency. The paper's figure is from its Table 8, on Brown, under its own keys."
        }
        table {
            (headings(["direction", "length", "accuracy", "paper", "letters", "precision", "recall", "F1"]))
            @for outcome in dossier.whole_rows {
                (accuracy_line(outcome, paper::table_8(dossier.card.model, &outcome.from, &outcome.to)))
            }
            @for outcome in dossier.short_messages { (accuracy_line(outcome, None)) }
        }
    }
}

fn accuracy_line(outcome: &Outcome, paper: Option<f64>) -> Markup {
    html! {
        tr {
            th { (outcome.from) " to " (outcome.to) }
            td { (outcome.length) }
            td { (with_interval(outcome.confusion.accuracy())) }
            td { @if let Some(paper) = paper { (format!("{paper:.4}")) } }
            (score_cells(outcome.confusion.weighted()))
        }
    }
}

fn sample_rows(Sample { given, wanted, got }: &Sample) -> Markup {
    html! {
        table {
            tr { th { "given" } td { code { (given) } } }
            tr { th { "right" } td { code { (wanted) } } }
            tr { th { "model" } td { code {
                @for (got, wanted) in got.chars().zip(wanted.chars()) {
                    @if got == wanted { (got) } @else { mark { (got) } }
                }
            } } }
        }
    }
}

fn confusion(Outcome { confusion, .. }: &Outcome) -> Markup {
    let letters = ALPHABET.map(|letter| text::character(letter).to_string());
    let names = [""].into_iter().chain(letters.iter().map(String::as_str));
    html! {
        p { "Each line is a right letter, and each column what the model wrote for it." }
        table.confusion {
            (headings(names.chain(["letters", "precision", "recall", "F1"])))
            @for (index, (letter, counts)) in letters.iter().zip(confusion.0).enumerate() {
                @let scores = confusion.of_letter(index);
                tr {
                    th { (letter) }
                    @for count in counts {
                        @if count == 0 { td {} } @else {
                            td style=(format!("--share: {:.2}", count as f64 / scores.support as f64)) { (count) }
                        }
                    }
                    (score_cells(scores))
                }
            }
        }
    }
}

fn score_cells(Scores { precision, recall, f1, support }: Scores) -> Markup {
    html! {
        td { (support) }
        @for score in [precision, recall, f1] { td { (format!("{score:.4}")) } }
    }
}

fn headings<'a>(names: impl IntoIterator<Item = &'a str>) -> Markup {
    html! { tr { @for name in names { th { (name) } } } }
}

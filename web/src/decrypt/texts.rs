//! The message three times: as typed, as the model gets it, and as the model reads it.

use cipherlens_core::text;
use cipherlens_core::ucgan::{Reading, Verdict};
use leptos::prelude::*;

use super::controls::model_title;
use super::demo::{Demo, Exercise, domain_id};
use super::title;
use crate::link::Flag;
use crate::ui::MessageField;
use cipherlens_worker::protocol::decrypt::{Frame, SHADED_LETTERS};

#[component]
pub fn Texts(demo: Demo) -> impl IntoView {
    let exercise = move || demo.exercise.get().ok();
    let input = Memo::new(move |_| exercise().map(|exercise| exercise.input).unwrap_or_default());
    let output_title = move || match exercise().and_then(|exercise| exercise.to) {
        None => "What the model reads".to_owned(),
        Some(cipher) => format!("What the model writes in {}", cipher.name()),
    };
    let has_untouched = move || pieces(&input.read()).any(|(_, kind)| kind == Kind::Untouched);

    view! {
        <MessageField />
        <h2>"What the model gets"</h2>
        <p id="ciphertext" class="text" tabindex="0">{move || shade(&input.read(), &[])}</p>
        <h2>{output_title}</h2>
        <div class="readings">
            <p id="result" class="text" tabindex="0">{move || demo.shown(|frame| shade(&frame.output, &frame.confidences))}</p>
            <Beside demo />
        </div>
        <p class="key-to-marks">
            <span><span class="letter unsure">"Faint"</span> " letters are guesses."</span>
            <span hidden=move || !has_untouched()>
                <mark>"Marked"</mark> " characters were never encrypted."
            </span>
        </p>
        <Outcome demo />
    }
}

#[component]
fn Beside(demo: Demo) -> impl IntoView {
    let model = demo.stage.watch(|link| link.beside.filter(|model| model.asset().is_some()));
    let reading = move || {
        demo.shown(|frame| {
            frame.beside.as_ref().map(|beside| shade(&beside.text, &beside.confidences))
        })
    };
    move || {
        model.get().map(|model| {
            view! {
                <div>
                    <p id="beside" class="text" tabindex="0">{reading}</p>
                    <p class="caption">"Beside it: " {model_title(model)}</p>
                </div>
            }
        })
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Letter,
    /// It carries meaning, but the cipher leaves it alone, so it must not pass for decrypted.
    Untouched,
    Other,
}

/// One piece for each character up to a limit, then all the rest as one.
fn pieces(text: &str) -> impl Iterator<Item = (&str, Kind)> {
    let end = text.char_indices().nth(SHADED_LETTERS).map_or(text.len(), |(index, _)| index);
    let piece = move |(index, character): (usize, char)| {
        let is_punctuation = character.is_whitespace()
            || character.is_ascii_punctuation()
            || ('‐'..='…').contains(&character);
        let kind = match text::letter_at(text, index) {
            Some(_) => Kind::Letter,
            None if is_punctuation => Kind::Other,
            None => Kind::Untouched,
        };
        (&text[index..index + character.len_utf8()], kind)
    };
    text[..end]
        .char_indices()
        .map(piece)
        .chain([(&text[end..], Kind::Other)])
        .filter(|(piece, _)| !piece.is_empty())
}

fn shade(text: &str, confidences: &[f32]) -> Vec<AnyView> {
    let mut confidences = confidences.iter();
    let piece = |(piece, kind): (&str, Kind)| {
        let piece = piece.to_owned();
        match (kind, (kind == Kind::Letter).then(|| confidences.next()).flatten()) {
            (Kind::Untouched, _) => view! { <mark>{piece}</mark> }.into_any(),
            (_, Some(sure)) => {
                view! { <span class="letter" style=format!("--sure:{sure:.4}")>{piece}</span> }
                    .into_any()
            }
            (_, None) => piece.into_any(),
        }
    };
    pieces(text).map(piece).collect()
}

/// Once the run is over, says how it went and, if badly, why.
#[component]
fn Outcome(demo: Demo) -> impl IntoView {
    let stage = demo.stage;
    let judged = Memo::new(move |_| {
        let exercise = demo.exercise.get().ok()?;
        let is_shipped = stage.link.read().ucgan_assets()[0].is_some();
        demo.shown(|frame| {
            (frame.step == demo.playback.last()).then(|| judge(frame, &exercise, is_shipped))
        })
    });
    let tell = move |_| stage.edit(|link| link.told = Some(Flag::On));
    view! {
        <p id="outcome" role="status">
            {move || judged.get().map(|(words, _)| words)}
            <Show when=move || judged.read().as_ref().is_some_and(|(_, would_telling_help)| *would_telling_help)>
                <button on:click=tell>"Tell it the cipher"</button>
            </Show>
        </p>
    }
}

/// The words, and whether naming the cipher would help.
fn judge(frame: &Frame, exercise: &Exercise, is_shipped: bool) -> (String, bool) {
    let letters = text::letters(&exercise.answer).count();
    let right = text::letters(&frame.output)
        .zip(text::letters(&exercise.answer))
        .filter(|(a, b)| a == b)
        .count();
    let tally = format!("{right} of {letters} letters are right.");
    let knows_the_key = frame.accuracies.last().is_some_and(|&accuracy| accuracy > 0.9);
    match frame.verdict {
        _ if letters == 0 => {
            ("There are no letters from a to z here, so nothing was encrypted.".to_owned(), false)
        }
        Some(verdict) if verdict != Verdict::Converged => (format!("{tally} {verdict}"), false),
        _ if right == letters => (format!("{tally} The model was never shown the key."), false),
        _ if !knows_the_key && is_shipped => (
            format!("{tally} This model learned another key. Choose “Learns now” for yours."),
            false,
        ),
        _ if knows_the_key && frame.source != domain_id(exercise.from) => {
            let guess = title(&frame.source);
            (
                format!(
                    "{tally} With so little English to go on, the model took this for {guess}."
                ),
                !exercise.told && frame.learned.is_some(),
            )
        }
        _ if !frame.is_language => (format!("{tally} {}", Reading::NOT_LANGUAGE), false),
        _ => (tally, false),
    }
}

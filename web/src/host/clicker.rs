//! A presenter's clicker, which is a keyboard with two keys.

use leptos::ev::{self, KeyboardEvent};
use leptos::prelude::*;
use web_sys::Element;

use crate::link::Secret;
use crate::stage::{Stage, use_stage};

/// A view as a sequence that a speaker walks through. Each move is false at its end.
pub trait Beats: Copy + 'static {
    /// What this view can hide.
    const SECRETS: &[Secret];

    fn forward(self) -> bool;
    fn back(self) -> bool;
}

/// Steps through the view, then reveals what is hidden, then leaves the slide. Outside a talk,
/// these keys keep their usual job of scrolling.
pub fn follow_clicker<B: Beats>(beats: B) {
    let stage = use_stage();
    let link = stage.link.get_untracked();
    if !link.is_embed() && !link.starts_paused() {
        return;
    }
    let secrets: Vec<_> =
        link.hidden().into_iter().filter(|secret| B::SECRETS.contains(secret)).collect();
    let listener = window_event_listener(ev::keydown, move |event| {
        let Some(is_forward) = direction(&event) else { return };
        event.prevent_default();
        if is_forward && !beats.forward() && !reveal_next(stage, &secrets) {
            leave_slide("next");
        } else if !is_forward && !hide_again(stage, &secrets) && !beats.back() {
            leave_slide("prev");
        }
    });
    on_cleanup(move || listener.remove());
}

fn direction(event: &KeyboardEvent) -> Option<bool> {
    let is_editing = event_target::<Element>(event).matches("input, textarea, select") == Ok(true);
    match event.key().as_str() {
        _ if event.alt_key() || event.ctrl_key() || event.meta_key() => None,
        "PageDown" => Some(true),
        "PageUp" => Some(false),
        "ArrowRight" | "ArrowDown" if !is_editing => Some(true),
        "ArrowLeft" | "ArrowUp" if !is_editing => Some(false),
        _ => None,
    }
}

fn reveal_next(stage: Stage, secrets: &[Secret]) -> bool {
    secrets
        .iter()
        .find(|&&secret| stage.hides(secret))
        .map(|&secret| stage.reveal(secret))
        .is_some()
}

fn hide_again(stage: Stage, secrets: &[Secret]) -> bool {
    let revealed = secrets.iter().rfind(|&&secret| !stage.hides(secret));
    revealed.map(|&secret| stage.hidden.write().push(secret)).is_some()
}

/// reveal.js obeys the message. Any other deck gets the keyboard back, and moves on the next press.
fn leave_slide(method: &str) {
    if let Ok(Some(deck)) = window().parent() {
        _ = deck.post_message(&format!(r#"{{"method":"{method}","args":[]}}"#).into(), "*");
        _ = deck.focus();
    }
}

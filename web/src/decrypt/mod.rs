//! The `decrypt` view: a UC-GAN learns the visitor's key while they watch.

mod controls;
mod demo;
mod letter_map;
mod panels;
mod texts;

use cipherlens_core::ciphers::classical::Classical;
use leptos::prelude::*;

use super::host::follow_clicker;
use super::playback::Transport;
use super::stage::use_stage;
use super::ui::{Alert, BackendBadge, OpenWeights};
pub use demo::COMPACT_WEIGHTS;
use demo::Demo;

#[component]
pub fn DecryptView() -> impl IntoView {
    let demo = Demo::start(use_stage());
    follow_clicker(demo.playback);
    view! {
        <div class="intro">
            <h1>"Watch a neural network break your cipher"</h1>
            <p>
                "Choose a key. The network gets a pile of English, and a pile of other English "
                "encrypted with your key. From those alone it learns to read your message."
            </p>
        </div>
        <controls::Controls demo />
        <Alert />
        <div class="board decrypt" class:opaque=move || demo.shown(|frame| frame.learned.is_none())>
            <section class="panel texts">
                <texts::Texts demo />
                <Transport playback=demo.playback label=|step, last| format!("Step {step} of {last}") />
            </section>
            <letter_map::LetterMapPanel demo />
            <panels::Accuracy demo />
            <panels::Losses demo />
            <panels::Beliefs demo />
            <panels::Diagram demo />
        </div>
        <div class="colophon"><BackendBadge /> <OpenWeights /></div>
        <p class="small-print">
            "“Learns now” and “Already trained” are a compact UC-GAN. Unlike the model in the UC-GAN paper, it "
            "assumes that the cipher swaps letters in a repeating pattern, whose length it finds by counting letters. "
            "“Paper’s network” is that paper’s generator, trained by a quicker recipe of ours that uses the same length."
        </p>
    }
}

/// A domain's name for people. One that is not built in keeps the name it has.
pub fn title(domain: &str) -> String {
    match Classical::ALL.into_iter().find(|cipher| cipher.id() == domain) {
        Some(Classical::Substitution) => "Substitution".to_owned(),
        Some(cipher) => cipher.name().to_owned(),
        None if domain == cipherlens_core::ucgan::PLAIN => "Plain text".to_owned(),
        None => domain.to_owned(),
    }
}

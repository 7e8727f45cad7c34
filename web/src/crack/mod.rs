//! The `crack` view: a search reads a classical ciphertext that the visitor found somewhere else.

mod demo;
mod hints;
mod panels;
mod texts;

use leptos::prelude::*;

use super::host::follow_clicker;
use super::stage::use_stage;
use super::ui::{Alert, BackendBadge, OpenWeights};
use demo::Demo;

#[component]
pub fn CrackView() -> impl IntoView {
    let demo = Demo::start(use_stage());
    follow_clicker(demo.playback);
    view! {
        <div class="intro">
            <h1>"Paste a ciphertext and get it read"</h1>
            <p>
                "From a puzzle, an exercise or a geocache. A search tries Caesar, Atbash, affine, Vigenère, "
                "Beaufort and substitution keys, and keeps the simplest one that makes it English."
            </p>
        </div>
        <hints::HintFields demo />
        <Alert />
        <div class="board crack">
            <texts::Texts demo />
            <panels::FoundKey demo />
            <panels::Rivals demo />
        </div>
        <div class="colophon"><BackendBadge /> <OpenWeights /></div>
        <p class="small-print">
            "One message is far too little to train a network on. This view judges keys by counts of "
            "English letters, words and pairs of words."
        </p>
    }
}

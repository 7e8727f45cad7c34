//! The `recover` view: networks find the visitor's key a round at a time, and read their message.

mod demo;
mod panels;

use cipherlens_core::ciphers::block::Ladder;
use cipherlens_core::neuralcpa::recovery::Route;
use leptos::prelude::*;

use super::host::follow_clicker;
use super::stage::use_stage;
use super::ui::{Alert, BackendBadge, BlockFields, Settings};
use demo::Demo;

#[component]
pub fn RecoverView() -> impl IntoView {
    let demo = Demo::start(use_stage());
    follow_clicker(demo.playback);
    let default_key = demo.stage.watch(|link| link.example_key().unwrap_or_default()).into();
    view! {
        <div class="intro">
            <h1>"Watch it find your key"</h1>
            <p>
                "A modern cipher, cut short, under a key of your own. A network asks for blocks of its "
                "choosing to be encrypted, guesses the last round’s key, peels that round off, and goes on."
            </p>
        </div>
        <Settings>
            <BlockFields specs=Route::ciphers().collect() cipher=demo.cipher fewest_rounds=Ladder::RUNGS default_key />
        </Settings>
        <Alert />
        <div class="board recover">
            <panels::Texts demo />
            <panels::RoundKeys demo />
            <panels::Candidates demo />
        </div>
        <div class="colophon"><BackendBadge /></div>
    }
}

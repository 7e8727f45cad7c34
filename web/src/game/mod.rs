//! The `game` view: a distinguisher plays the chosen-plaintext game, once slowly and then in bulk.

mod controls;
mod demo;
mod player;
mod story;
mod tournament;

use leptos::prelude::*;

use super::host::follow_clicker;
use super::stage::use_stage;
use super::ui::{Alert, BackendBadge, OpenWeights};
use demo::Demo;

#[component]
pub fn GameView() -> impl IntoView {
    let demo = Demo::start(use_stage());
    follow_clicker(demo);
    view! {
        <div class="intro">
            <h1>"Which message was encrypted?"</h1>
            <p>
                "Against a good cipher, nobody can answer better than a coin toss. Cut the cipher "
                "short, and a neural network can. Add rounds back, and watch its edge disappear."
            </p>
        </div>
        <controls::Controls demo />
        <Alert />
        <div class="board game">
            <story::Story demo />
            <tournament::SuccessRate demo />
            <tournament::Scores demo />
            <tournament::Spread demo />
        </div>
        <div class="colophon"><BackendBadge /> <OpenWeights /></div>
    }
}

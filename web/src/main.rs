//! The page: a link goes in, and a view of it comes out.

mod crack;
mod decrypt;
mod game;
mod host;
mod layout;
mod link;
mod playback;
mod recover;
mod results;
mod share;
mod stage;
mod task;
mod ui;

use leptos::ev;
use leptos::prelude::*;

use host::Engine;
use layout::Layout;
use link::{Link, View};
use stage::{Stage, Status};

fn main() {
    console_error_panic_hook::set_once();
    if let Some(placeholder) = document().get_element_by_id("placeholder") {
        placeholder.remove();
    }
    mount_to_body(App);
}

/// Workers outlive links, and everything else starts afresh with each.
#[component]
fn App() -> impl IntoView {
    let (engine, visible) = (Engine::new(), host::visibility());
    let opened = RwSignal::new(Link::current());
    window_event_listener(ev::hashchange, move |_| opened.set(Link::current()));

    move || {
        let link = opened.get();
        untrack(|| {
            let stage = Stage::new(link.clone().unwrap_or_default(), engine, visible);
            provide_context(stage);
            let content = move || match link.map(|link| link.view) {
                Ok(View::Decrypt) => decrypt::DecryptView().into_any(),
                Ok(View::Game) => game::GameView().into_any(),
                Ok(View::Recover) => recover::RecoverView().into_any(),
                Ok(View::Crack) => crack::CrackView().into_any(),
                Ok(View::Results) => results::ResultsView().into_any(),
                Err(problem) => {
                    stage.status.set(Status::Failed(problem));
                    view! { <h1>"This link does not work"</h1> <ui::Alert /> }.into_any()
                }
            };
            view! { <Layout>{content()}</Layout> }
        })
    }
}

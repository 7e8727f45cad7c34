//! What surrounds a view. An embed has none of it.

use leptos::prelude::*;

use super::link::View;
use super::share::Share;
use super::stage::use_stage;

const TABS: [(View, &str); 5] = [
    (View::Decrypt, "Decrypt"),
    (View::Crack, "Crack"),
    (View::Game, "Game"),
    (View::Recover, "Recover"),
    (View::Results, "Results"),
];

#[component]
pub fn Layout(children: Children) -> impl IntoView {
    let stage = use_stage();
    let link = stage.link.get_untracked();
    let tab = move |(view, name): (View, &'static str)| {
        let address = format!("#{}", link.for_view(view).fragment());
        view! { <a href=address aria-current=(view == link.view).then_some("page")>{name}</a> }
    };
    let header = view! {
        <header>
            <span class="brand">"Cipherlens"</span>
            <nav aria-label="Views">{TABS.map(tab)}</nav>
            <Share />
        </header>
    };
    let footer = view! {
        <footer>
            <p>
                "These are classical ciphers, and modern ones cut down to a few rounds. "
                "Full AES is not broken, and nor is any other full cipher here."
            </p>
            <p>"Everything is computed in your browser. Nothing that you type is sent anywhere."</p>
        </footer>
    };
    view! {
        {(!stage.is_embed).then_some(header)}
        <main>{children()}</main>
        {(!stage.is_embed).then_some(footer)}
    }
}

//! The cipher, its rounds and its key.

use cipherlens_core::ciphers::block::REGISTRY;
use leptos::prelude::*;

use super::demo::Demo;
use crate::ui::{BlockFields, Settings};

#[component]
pub fn Controls(demo: Demo) -> impl IntoView {
    let linked = demo.stage.watch(|link| link.reduced().ok());
    // The visitor's own weights bring their own cipher.
    let cipher =
        Memo::new(move |_| demo.opened(|opening| Some(opening.target.cipher)).or(linked.get()));
    let default_key = Signal::derive(move || demo.opened(|opening| opening.key.clone()));
    view! {
        <Settings>
            <BlockFields specs=REGISTRY.to_vec() cipher fewest_rounds=1 default_key />
        </Settings>
    }
}

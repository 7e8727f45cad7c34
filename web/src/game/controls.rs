//! The cipher, its rounds and its key.

use cipherlens_core::ciphers::block::REGISTRY;
use leptos::prelude::*;

use super::demo::Demo;
use crate::link::{Link, Secret};
use crate::ui::{Choice, Dice, Settings, Veil};

#[component]
pub fn Controls(demo: Demo) -> impl IntoView {
    let stage = demo.stage;
    let linked = stage.watch(|link| link.reduced().ok());
    // The visitor's own weights bring their own cipher.
    let cipher =
        Memo::new(move |_| demo.opened(|opening| Some(opening.target.cipher)).or(linked.get()));
    let spec = move || cipher.get().map_or(REGISTRY[0], |cipher| cipher.spec);
    let rounds = move || cipher.get().map_or(1, |cipher| cipher.rounds);
    let choose = move |cipher: String, rounds: Option<usize>| {
        let key = stage.link.get().key.filter(|_| cipher == spec().id);
        stage.own_weights.set(None);
        stage.edit(|link| *link = Link { cipher: Some(cipher), rounds, key, ..link.clone() });
    };

    view! {
        <Settings>
            <Choice
                label="Cipher"
                options=Vec::from_iter(REGISTRY.iter().map(|spec| (spec.id, spec.name.to_owned())))
                value=Signal::derive(move || spec().id)
                on_choose=move |cipher| choose(cipher, None)
            />
            <label class="field rounds">
                <span>{move || format!("Rounds: {} of {}", rounds(), spec().full_rounds)}</span>
                <input
                    id="rounds"
                    type="range"
                    min="1"
                    prop:max=move || spec().full_rounds
                    prop:value=move || {
                        cipher.track();
                        rounds()
                    }
                    on:input:target=move |event| choose(spec().id.to_owned(), Some(event.target().value_as_number() as usize))
                />
            </label>
            <Veil secret=Secret::Key>
                <div class="field key">
                    <label for="key">"The referee’s key, in hex"</label>
                    <div class="row">
                        <input
                            id="key"
                            autocomplete="off"
                            autocapitalize="off"
                            spellcheck="false"
                            placeholder=move || demo.opened(|opening| opening.key.clone())
                            prop:value=move || stage.link.get().key.unwrap_or_default()
                            on:input:target=move |event| stage.edit(|link| link.key = Some(event.target().value()))
                        />
                        <Dice draw_key=move |rng| spec().random_key(rng).to_hex() />
                    </div>
                </div>
            </Veil>
        </Settings>
    }
}

//! The inputs that edit the link in more than one view.

use cipherlens_core::Rng;
use cipherlens_core::ciphers::block::{Reduced, Spec};
use leptos::prelude::*;

use super::{Choice, Icon, IconButton, Veil};
use crate::host::fresh_seed;
use crate::link::{Link, Secret};
use crate::stage::use_stage;

#[component]
pub fn MessageField() -> impl IntoView {
    let stage = use_stage();
    let message = stage.watch(|link| link.message().to_owned());
    view! {
        <h2 id="message-title">"Your message"</h2>
        <Veil secret=Secret::Message>
            <textarea
                id="message"
                aria-labelledby="message-title"
                rows="2"
                spellcheck="false"
                prop:value=message
                on:input:target=move |event| stage.edit(|link| link.text = Some(event.target().value()))
            />
        </Veil>
    }
}

#[component]
pub fn KeyField(
    label: &'static str,
    #[prop(into)] value: Signal<String>,
    #[prop(into, default = String::new().into())] placeholder: Signal<String>,
    draw_key: impl Fn(&mut Rng) -> String + 'static,
) -> impl IntoView {
    let stage = use_stage();
    let set = move |key| stage.edit(|link| link.key = Some(key));
    // The dice owe nothing to the link's seed, which the attack's randomness comes from.
    let roll = move || set(draw_key(&mut fresh_seed().stream("dice")));
    view! {
        <div class="field key">
            <label for="key">{label}</label>
            <div class="row">
                <input
                    id="key"
                    autocomplete="off"
                    autocapitalize="off"
                    spellcheck="false"
                    placeholder=placeholder
                    prop:value=value
                    on:input:target=move |event| set(event.target().value())
                />
                <IconButton icon=Icon::DICE on_press=roll />
            </div>
        </div>
    }
}

/// A block cipher, its rounds and its key. `default_key` is the one in use while none is typed.
#[component]
pub fn BlockFields(
    specs: Vec<&'static Spec>,
    cipher: Memo<Option<Reduced>>,
    fewest_rounds: usize,
    default_key: Signal<String>,
) -> impl IntoView {
    let (stage, first) = (use_stage(), specs[0]);
    let spec = move || cipher.get().map_or(first, |cipher| cipher.spec);
    let rounds = move || cipher.get().map_or(fewest_rounds, |cipher| cipher.rounds);
    let choose = move |cipher: String, rounds: Option<usize>| {
        let key = stage.link.get().key.filter(|_| cipher == spec().id);
        stage.own_weights.set(None);
        stage.edit(|link| *link = Link { cipher: Some(cipher), rounds, key, ..link.clone() });
    };
    view! {
        <Choice
            label="Cipher"
            options=Vec::from_iter(specs.iter().map(|spec| (spec.id, spec.name.to_owned())))
            value=Signal::derive(move || spec().id)
            on_choose=move |cipher| choose(cipher, None)
        />
        <label class="field rounds">
            <span>{move || format!("Rounds: {} of {}", rounds(), spec().full_rounds)}</span>
            <input
                id="rounds"
                type="range"
                min=fewest_rounds
                prop:max=move || spec().full_rounds
                prop:value=rounds
                on:input:target=move |event| choose(spec().id.to_owned(), Some(event.target().value_as_number() as usize))
            />
        </label>
        <Veil secret=Secret::Key>
            <KeyField
                label="The secret key, in hex"
                value=stage.watch(|link| link.key.clone().unwrap_or_default())
                placeholder=default_key
                draw_key=move |rng| spec().random_key(rng).to_hex()
            />
        </Veil>
    }
}

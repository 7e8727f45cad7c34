//! Where the visitor says what they know: the cipher, a word, or single letters.

use cipherlens_core::crack::{Family, Pin, Target};
use cipherlens_core::text::{self, Letter};
use leptos::html::Input;
use leptos::prelude::*;

use super::demo::Demo;
use crate::link::{Link, Secret};
use crate::stage::use_stage;
use crate::ui::{Choice, Settings, Veil};

fn unless_empty(typed: String) -> Option<String> {
    (!typed.is_empty()).then_some(typed)
}

#[component]
pub fn HintFields(demo: Demo) -> impl IntoView {
    let stage = demo.stage;
    let ciphers = Family::CIPHERS.map(|family| (family.id(), family.name()));
    let options = [("", "Whichever fits")].into_iter().chain(ciphers);
    let named = |link: &Link| link.cipher.as_ref()?.parse().ok().map(Family::id);
    view! {
        <Settings>
            <Choice
                label="Cipher"
                options=Vec::from_iter(options.map(|(id, name)| (id, name.to_owned())))
                value=stage.watch(move |link| named(link).unwrap_or_default())
                on_choose=move |id| stage.edit(|link| link.cipher = unless_empty(id))
            />
            <Veil secret=Secret::Message>
                <Hint label="Known word" example="If any" get=|link| &link.word set=|link| &mut link.word />
                <Hint label="Pinned letters" example="Such as x=e, 12=t" get=|link| &link.pins set=|link| &mut link.pins />
            </Veil>
        </Settings>
    }
}

#[component]
fn Hint(
    label: &'static str,
    example: &'static str,
    get: fn(&Link) -> &Option<String>,
    set: fn(&mut Link) -> &mut Option<String>,
) -> impl IntoView {
    let stage = use_stage();
    view! {
        <label class="field">
            <span>{label}</span>
            <input
                autocomplete="off"
                autocapitalize="off"
                spellcheck="false"
                placeholder=example
                prop:value=stage.watch(move |link| get(link).clone().unwrap_or_default())
                on:change:target=move |event| stage.edit(|link| *set(link) = unless_empty(event.target().value()))
            />
        </label>
    }
}

/// Asks what the picked letter stands for.
#[component]
pub fn PinPrompt(demo: Demo, place: usize, cipher: Letter) -> impl IntoView {
    let is_repeating = demo.frame.read_untracked().reading.stepping.is_some();
    let target = if is_repeating { Target::Place(place) } else { Target::Every(cipher) };
    let pin = move |reads: Option<Letter>| {
        let others = demo.pins().into_iter().filter(|pin| !pin.covers(place, cipher));
        let pins = others.chain(reads.map(|reads| Pin { target, reads }));
        let pins = Vec::from_iter(pins.map(|pin| pin.to_string())).join(", ");
        demo.stage.edit(|link| link.pins = unless_empty(pins));
        demo.picked.set(None);
    };
    let is_pinned = move || demo.pins().iter().any(|pin| pin.covers(place, cipher));
    let input = NodeRef::<Input>::new();
    input.on_load(|input| _ = input.focus());
    let which = if is_repeating { "This" } else { "Every" };
    view! {
        <div class="row pin-prompt">
            <label class="row">
                {format!("{which} {} stands for", text::character(cipher).to_ascii_uppercase())}
                <input
                    node_ref=input
                    autocomplete="off"
                    on:input:target=move |event| _ = text::letters(&event.target().value()).last().map(|reads| pin(Some(reads)))
                />
            </label>
            <button hidden=move || !is_pinned() on:click=move |_| pin(None)>"Unpin"</button>
            <button on:click=move |_| demo.picked.set(None)>"Cancel"</button>
        </div>
    }
}

//! The ciphertext, and the best reading so far with its doubts marked.

use cipherlens_core::text;
use leptos::ev::MouseEvent;
use leptos::prelude::*;
use web_sys::Element;

use super::demo::Demo;
use super::hints::PinPrompt;
use crate::link::Link;
use crate::playback::Transport;

/// Each of these is an element, so the rest of a longer text is left plain.
const MARKED_LETTERS: usize = 2000;

#[component]
pub fn Texts(demo: Demo) -> impl IntoView {
    let Demo { stage, frame, picked, ciphertext, .. } = demo;
    // Pins belong to the text that they were made for.
    let replace = move |text| {
        picked.set(None);
        stage.edit(|link| *link = Link { text: Some(text), pins: None, ..link.clone() });
    };
    let pick = move |event: MouseEvent| {
        let place = event_target::<Element>(&event).get_attribute("data-place");
        picked.set(place.and_then(|place| place.parse().ok()));
    };
    let has_breaks = Memo::new(move |_| frame.read().reading.spaced.is_some());
    let spaced = move || frame.read().reading.spaced.as_ref().map(|spaced| marked(spaced, demo));
    let prompt = move || {
        let place = picked.get()?;
        let cipher = text::letters(&ciphertext.read()).nth(place)?;
        Some(view! { <PinPrompt demo place cipher /> })
    };
    let outcome = move || match &*frame.read() {
        frame if frame.step == 0 => String::new(),
        frame => frame.ending.as_ref().map_or("Searching…", |ending| &ending.verdict).to_owned(),
    };
    let is_solved = move || frame.read().ending.as_ref().is_some_and(|ending| ending.confident);

    view! {
        <section class="panel texts" class:solved=is_solved>
            <h2 id="ciphertext-title">"Your ciphertext"</h2>
            <textarea
                id="ciphertext"
                aria-labelledby="ciphertext-title"
                rows="3"
                spellcheck="false"
                prop:textContent=ciphertext
                prop:value=ciphertext
                on:input:target=move |event| replace(event.target().value())
            />
            <h2>"The best reading"</h2>
            <p id="result" class="text" tabindex="0" on:click=pick>{move || marked(&frame.read().reading.plaintext, demo)}</p>
            <Show when=move || has_breaks.get()>
                <h2>"With likely word breaks"</h2>
                <p id="spaced" class="text" tabindex="0" on:click=pick>{spaced}</p>
            </Show>
            {prompt}
            <p class="key-to-marks">
                <span>"The text does not settle " <span class="unsettled">"marked"</span> " letters."</span>
                <span>"Click any letter to " <span class="pinned">"pin"</span> " it."</span>
            </p>
            <p id="outcome" role="status">{outcome}</p>
            <Transport playback=demo.playback label=|step, _| format!("Step {step}") />
        </section>
    }
}

fn marked(reading: &str, demo: Demo) -> Vec<AnyView> {
    let (frame, pins, picked) = (demo.frame.read(), demo.pins(), demo.picked.get());
    let unsettled = frame.ending.as_ref().map_or(&[][..], |ending| &ending.unsettled);
    let indices = (0..reading.len()).filter(|&index| text::letter_at(reading, index).is_some());
    let ciphertext = demo.ciphertext.read();

    let (mut pieces, mut copied) = (Vec::new(), 0);
    for ((index, cipher), place) in indices.zip(text::letters(&ciphertext)).zip(0..MARKED_LETTERS) {
        let class = match place {
            _ if picked == Some(place) => Some("picked"),
            _ if pins.iter().any(|pin| pin.covers(place, cipher)) => Some("pinned"),
            _ => unsettled.binary_search(&place).is_ok().then_some("unsettled"),
        };
        let (before, letter) = (&reading[copied..index], reading[index..=index].to_owned());
        pieces.extend((!before.is_empty()).then(|| before.to_owned().into_any()));
        pieces.push(view! { <span class=class data-place=place>{letter}</span> }.into_any());
        copied = index + 1;
    }
    pieces.extend((copied < reading.len()).then(|| reading[copied..].to_owned().into_any()));
    pieces
}

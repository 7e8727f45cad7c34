//! The key behind the reading, and the readings that came close.

use cipherlens_core::crack::Reading;
use cipherlens_core::text::{self, ALPHABET};
use leptos::prelude::*;

use super::demo::Demo;
use crate::link::Secret;
use crate::ui::{Panel, Veil};

#[component]
pub fn FoundKey(demo: Demo) -> impl IntoView {
    let frame = demo.frame;
    let alphabet = move || {
        let (reading, ciphertext) = (&frame.read().reading, demo.ciphertext.read());
        let mut reads = [' '; ALPHABET.len()];
        if reading.cipher.is_some() {
            for (cipher, plain) in text::letters(&ciphertext).zip(text::letters(&reading.plaintext))
            {
                reads[usize::from(cipher)] = text::character(plain);
            }
        }
        let cell = |(cipher, plain): (char, char)| view! { <li>{cipher} <b>{plain}</b></li> };
        ('A'..='Z').zip(reads).map(cell).collect_view()
    };
    view! {
        <Panel title="The cipher and its key" class:found-key=true>
            <p id="method">{move || frame.read().reading.method()}</p>
            <Veil secret=Secret::Key>
                <code id="recovered-key">{move || frame.read().reading.key.clone()}</code>
                <div hidden=move || frame.read().reading.stepping.is_some()>
                    <p class="caption">"What each cipher letter stands for."</p>
                    <ol id="alphabet">{alphabet}</ol>
                </div>
            </Veil>
        </Panel>
    }
}

#[component]
pub fn Rivals(demo: Demo) -> impl IntoView {
    let rivals = Memo::new(move |_| {
        demo.frame.read().ending.as_ref().map(|ending| ending.rivals.clone()).unwrap_or_default()
    });
    let row = move |rival: &Reading| {
        let glimpse = rival.glimpse(&demo.frame.read().reading);
        view! { <li><code>{glimpse}</code> <span class="caption">{rival.method()}</span></li> }
    };
    view! {
        <Show when=move || !rivals.read().is_empty()>
            <Panel title="Other readings" class:rivals=true>
                <ol id="rivals" tabindex="0">{move || rivals.read().iter().map(row).collect_view()}</ol>
            </Panel>
        </Show>
    }
}

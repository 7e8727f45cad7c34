//! The generator's letter map, against the true key.

use cipherlens_core::ciphers::classical::Classical;
use cipherlens_core::text::{self, ALPHABET};
use leptos::prelude::*;

use super::demo::Demo;
use crate::link::Secret;
use crate::ui::{Heatmap, Legend, Panel, cells};

#[component]
pub fn LetterMapPanel(demo: Demo) -> impl IntoView {
    let period = Memo::new(move |_| demo.learned(|learned| learned.maps.len()));
    let chosen = RwSignal::new(0);
    let position = Memo::new(move |_| chosen.get() % period.get().max(1));

    // Shades are stretched while even the best guess is faint.
    let rows = Memo::new(move |_| {
        let map =
            demo.learned(|learned| learned.maps.get(position.get()).copied()).unwrap_or_default();
        let scale =
            map.as_flattened().iter().fold(f32::EPSILON, |best, &chance| best.max(chance)).sqrt();
        map.iter().map(|row| row.iter().map(|chance| chance / scale).collect()).collect()
    });
    let truth = Memo::new(move |_| match demo.keys.get() {
        Ok(keys) if !demo.stage.hides(Secret::Key) => {
            cells(keys.key.at(position.get()).iter().map(|&cipher| usize::from(cipher)).zip(0..))
        }
        _ => String::new(),
    });
    let alphabet = || ALPHABET.map(|letter| text::character(letter).to_string()).to_vec();

    // Under Vigenère, the letter that decrypts to `a` is the key's own letter.
    let key_letter = move |at| match demo.stage.hides(Secret::Key) {
        true => '?',
        false => demo.learned(|learned| text::character(learned.encryption().at(at)[0])),
    };
    let button = move |at: usize| {
        view! {
            <button
                title=format!("Key position {}", at + 1)
                aria-pressed=move || (position.get() == at).to_string()
                on:click=move |_| chosen.set(at)
            >
                {move || key_letter(at)}
            </button>
        }
    };
    let is_vigenere =
        move || demo.keys.read().as_ref().is_ok_and(|keys| keys.cipher == Classical::Vigenere);

    view! {
        <Panel title="The letter map it is learning" class:map=true>
            <p class="caption">"Each row is an encrypted letter. Each column is what it might mean."</p>
            <Heatmap
                description="How likely the model thinks each plain letter is, for each encrypted letter"
                rows
                marks=truth
                x_labels=alphabet()
                y_labels=alphabet()
            />
            <Legend entries=&[("model", "The model’s guess"), ("truth", "The true key")] />
            <div id="learned-key" role="group" aria-label="Key positions" hidden=move || !is_vigenere()>
                <span>"Its key so far"</span>
                {move || (0..period.get()).map(button).collect_view()}
            </div>
        </Panel>
    }
}

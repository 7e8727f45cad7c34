//! The message, the round keys and the scores behind them.

use cipherlens_core::ciphers::block::Ladder;
use cipherlens_core::neuralcpa::recovery::{Activity, Snapshot};
use leptos::prelude::*;

use super::demo::Demo;
use crate::playback::Transport;
use crate::ui::{MessageField, Panel, Plot, Series, count};

/// In standard errors, the lead at which a bit is drawn as certain.
const CERTAIN: f32 = 3.0;

#[component]
pub fn Texts(demo: Demo) -> impl IntoView {
    let frame = demo.frame;
    view! {
        <section class="panel texts">
            <MessageField />
            <h2>"Encrypted"</h2>
            <p id="ciphertext" class="text" tabindex="0">{move || demo.ciphertext.get().ok()}</p>
            <h2>{move || if frame.read().key.is_some() { "Decrypted with the key that it found" } else { "With the rounds found so far undone" }}</h2>
            <p id="result" class="text" tabindex="0" class:solved=move || frame.read().key.is_some()>
                {move || frame.read().reading.clone()}
            </p>
            <p id="outcome" role="status">{move || demo.cipher.get().filter(|_| frame.read().snapshot.attempt > 0).map(|cipher| doing(&frame.read().snapshot, cipher.rounds))}</p>
            <Transport playback=demo.playback label=|step, _| format!("Step {step}") />
        </section>
    }
}

fn doing(snapshot: &Snapshot, rounds: usize) -> String {
    let round = rounds.saturating_sub(snapshot.round_keys.len());
    let words = match snapshot.activity {
        Activity::Hunting => {
            "Looking for a batch of pairs that gives away the last two rounds.".to_owned()
        }
        Activity::Collecting => format!("Asking for pairs that tell of round {round}."),
        Activity::Climbing => format!("Trying changes to the key of round {}.", round + 1),
        Activity::Confirmed => {
            return "Fresh queries confirm the key. The network was never shown it.".to_owned();
        }
        Activity::Failed => {
            return "No key that it found matched fresh queries. Try fewer rounds.".to_owned();
        }
    };
    if snapshot.attempt > 1 { format!("Attempt {}. {words}", snapshot.attempt) } else { words }
}

#[component]
pub fn RoundKeys(demo: Demo) -> impl IntoView {
    let row = move |rung: usize| {
        let round = move || {
            demo.cipher.get().map(|cipher| format!("Round {}", cipher.rounds.saturating_sub(rung)))
        };
        let bits = move || {
            let width = demo.cipher.get().map_or(0, |cipher| cipher.spec.block_bits / 2);
            let Snapshot { round_keys, activity, scores, .. } = &demo.frame.read().snapshot;
            let is_moving = *activity == Activity::Climbing && rung + 1 == round_keys.len();
            let bit = |bit: usize| {
                let value = round_keys.get(rung).map(|key| key >> bit & 1);
                let sure = scores
                    .get(bit)
                    .filter(|_| is_moving)
                    .map_or(1.0, |lead| (lead / CERTAIN).min(1.0));
                let style = format!("--sure:{:.2}", if value.is_some() { sure } else { 0.0 });
                view! { <span class="letter" style=style>{value.map_or("·", |value| ["0", "1"][value as usize])}</span> }
            };
            (0..width).rev().map(bit).collect_view()
        };
        view! { <li><span class="caption">{round}</span> <code>{bits}</code></li> }
    };
    view! {
        <Panel title="The round keys" class:round-keys=true>
            <p class="caption">"Faint bits are still in doubt. The last four round keys give the whole key."</p>
            <ol id="round-keys">{(0..Ladder::RUNGS).map(row).collect_view()}</ol>
            <p class="whole-key">
                <span class="caption">"Whole key"</span>
                <code id="recovered-key">{move || demo.frame.read().key.clone().unwrap_or("?".to_owned())}</code>
            </p>
        </Panel>
    }
}

#[component]
pub fn Candidates(demo: Demo) -> impl IntoView {
    let is_hunting = move || demo.frame.read().snapshot.activity == Activity::Hunting;
    let series = move || {
        let scores = &demo.frame.read().snapshot.scores;
        let tallest = scores.iter().fold(2.0 * CERTAIN, |tallest, &score| tallest.max(score));
        let heights = Vec::from_iter(scores.iter().rev().map(|&score| f64::from(score / tallest)));
        vec![Series::bars("model area", &heights)]
    };
    let caption = move || match is_hunting() {
        true => "The best score that any key has had on each batch of pairs.",
        false => "How clearly the best guess beats each rival that differs from it in one bit.",
    };
    view! {
        <Panel title="The candidates" class:candidates=true>
            <p class="caption">{caption}</p>
            <Plot description="The candidates’ scores" series=Signal::derive(series) x_labels=Vec::new() />
            <p class="headline">
                <span id="queries" class="figure">{move || count(demo.frame.read().snapshot.queries)}</span>
                <span>"blocks encrypted on request"</span>
            </p>
        </Panel>
    }
}

//! Thousands of trials, and why they come out as they do.

use cipherlens_core::neuralcpa::Score;
use leptos::prelude::*;

use super::demo::{Demo, TRIALS_PER_STEP};
use crate::link::Secret;
use crate::playback::Transport;
use crate::ui::{Heatmap, Legend, Panel, Plot, Series, count, percent, time_left};
use cipherlens_worker::protocol::game::{BINS, STEPS};

fn trials(step: u32) -> String {
    count((step * TRIALS_PER_STEP).into())
}

#[component]
pub fn SuccessRate(demo: Demo) -> impl IntoView {
    let rate = Memo::new(move |_| {
        Some(demo.frame.read().score().success_rate()).filter(|rate| rate.trials > 0)
    });
    let in_words = move || {
        let [low, high] = rate.get()?.interval();
        let verdict = if low > 0.5 { "better than a coin" } else { "no edge over a coin is shown" };
        Some(format!("95% interval {} to {}: {verdict}.", percent(low), percent(high)))
    };
    let contest = move || {
        demo.opened(|opening| {
            let cipher = opening.target.cipher;
            let key = if demo.stage.hides(Secret::Key) {
                String::new()
            } else {
                format!(", key {}", opening.key)
            };
            format!("{cipher}{key}. ")
        })
    };
    let player = move || match &*demo.stage.own_weights.read() {
        Some(own) => Some(format!("The player is {}.", own.name)),
        None => demo.origin.get().map(|origin| origin.describe()),
    };
    // A slight edge would vanish on the full scale.
    let half_range = Memo::new(move |_| match demo.frame.read().scores.first() {
        Some(score) if score.success_rate().value < 0.57 => 0.1,
        _ => 0.5,
    });

    view! {
        <Panel title="Thousands of trials" class:success=true>
            <p id="player" class="caption">{contest} {player}</p>
            <TrainingProgress demo />
            <p class="headline">
                <span id="result" class="figure">{move || rate.get().map_or("–".to_owned(), |rate| percent(rate.value))}</span>
                <span>"won"</span>
                <span id="interval" class="caption">{in_words}</span>
            </p>
            <Plot
                description="The success rate and its interval as trials are added, against 50%"
                series=Signal::derive(move || success_series(&demo.frame.read().scores, half_range.get()))
                x_labels=vec![trials(1), format!("{} trials", trials(STEPS))]
                y_labels=Signal::derive(move || {
                    [1.0, 0.0, -1.0].map(|side| format!("{:.0}%", 50.0 + 100.0 * side * half_range.get())).to_vec()
                })
            />
            <Transport playback=demo.playback label=|step, _| format!("{} trials", trials(step)) />
        </Panel>
    }
}

fn success_series(scores: &[Score], half_range: f64) -> Vec<Series> {
    let line = |pick: fn(&Score) -> f64| {
        let point = move |(step, score)| {
            (step as f64 / f64::from(STEPS - 1), 0.5 + (pick(score) - 0.5) / half_range / 2.0)
        };
        scores.iter().enumerate().map(point)
    };
    let [low, high] = [
        line(|score| score.success_rate().interval()[0]),
        line(|score| score.success_rate().interval()[1]),
    ];
    vec![
        Series::line("chance", [(0.0, 0.5), (1.0, 0.5)]),
        Series::line("model band", low.chain(high.rev())),
        Series::line("model", line(|score| score.success_rate().value)),
    ]
}

#[component]
fn TrainingProgress(demo: Demo) -> impl IntoView {
    let stopped = demo.training_is_stopped;
    let progress = Memo::new(move |_| {
        demo.warmup
            .read()
            .as_ref()
            .map(|warmup| (warmup.fraction, warmup.spent))
            .filter(|&(fraction, _)| fraction > 0.0)
    });
    let estimate =
        move || progress.get().map(|(fraction, spent)| time_left(spent / fraction - spent));
    view! {
        <div id="training" class="row" hidden=move || progress.get().is_none()>
            <progress aria-label="Training" value=move || progress.get().map(|(fraction, _)| fraction) />
            <span>"Training" {estimate}</span>
            <button on:click=move |_| stopped.set(!stopped.get())>{move || if stopped.get() { "Continue" } else { "Stop" }}</button>
        </div>
    }
}

#[component]
pub fn Scores(demo: Demo) -> impl IntoView {
    let series = move || {
        let frame = demo.frame.read();
        let tallest =
            frame.related.iter().chain(&frame.unrelated).max().map_or(1, |&most| most.max(1));
        let heights = |bins: [u32; BINS]| bins.map(|count| f64::from(count) / f64::from(tallest));
        vec![
            Series::histogram("rival area", &heights(frame.unrelated)),
            Series::histogram("model area", &heights(frame.related)),
        ]
    };
    let ends = move || {
        demo.opened(|opening| opening.score_range.map(|score| format!("{score:+.1}")).to_vec())
    };
    view! {
        <Panel title="The network’s scores" class:scores=true>
            <p class="caption">"The less the two piles overlap, the more often it wins."</p>
            <Plot description="Histograms of the scores for the chosen message and for the other" series=Signal::derive(series) x_labels=Signal::derive(ends) />
            <Legend entries=&[("model", "Chosen message"), ("rival", "Other message")] />
        </Panel>
    }
}

#[component]
pub fn Spread(demo: Demo) -> impl IntoView {
    let rows = Memo::new(move |_| demo.opened(|opening| opening.spread.clone()));
    view! {
        <Panel title="How a small change spreads" class:spread=true>
            <p class="caption">"How often each bit differs between a message and its near copy. An even row shows no trace."</p>
            <Heatmap
                description="For each round, how often each bit of the two ciphertexts differs"
                rows
                x_labels=["first bit", "last bit"].map(String::from).to_vec()
                y_labels=Signal::derive(move || vec!["round 1".to_owned(), rows.read().len().to_string()])
            />
            <Legend entries=&[("none", "Never"), ("model half", "Half the time"), ("model", "Always")] />
        </Panel>
    }
}

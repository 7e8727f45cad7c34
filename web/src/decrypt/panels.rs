//! The small pictures beside the message.

use leptos::prelude::*;

use super::demo::Demo;
use super::title;
use crate::ui::{Legend, Panel, Plot, Series, percent};

fn step_labels(demo: Demo) -> Signal<Vec<String>> {
    Signal::derive(move || vec!["0".to_owned(), format!("{} steps", demo.playback.last())])
}

/// A line through one value a step, from step `first`.
fn by_step(
    demo: Demo,
    class: &'static str,
    first: u32,
    values: impl Iterator<Item = f32>,
) -> Series {
    let last = f64::from(demo.playback.last().max(1));
    Series::line(
        class,
        (first..).zip(values).map(|(step, value)| (f64::from(step) / last, value.into())),
    )
}

fn is_trained(demo: Demo) -> bool {
    demo.session.read().as_ref().is_some_and(|(_, opening)| opening.samples.is_none())
}

#[component]
pub fn Accuracy(demo: Demo) -> impl IntoView {
    let series = move || {
        demo.shown(|frame| vec![by_step(demo, "model", 0, frame.accuracies.iter().copied())])
    };
    let latest =
        move || demo.shown(|frame| frame.accuracies.last().map(|&share| percent(share.into())));
    view! {
        <Panel title="Accuracy" class:accuracy=true>
            <p class="caption">"Letters right in a story that it never trains on."</p>
            <p id="accuracy" class="figure">{move || latest().unwrap_or("–".to_owned())}</p>
            <Plot
                description="Accuracy at each training step"
                series=Signal::derive(series)
                x_labels=step_labels(demo)
                y_labels=["100%", "50%", "0"].map(String::from).to_vec()
                attr:hidden=move || is_trained(demo)
            />
        </Panel>
    }
}

#[component]
pub fn Losses(demo: Demo) -> impl IntoView {
    let series = move || {
        demo.shown(|frame| {
            let generator =
                by_step(demo, "model", 1, frame.losses.iter().map(|losses| losses.generator));
            vec![
                generator,
                by_step(demo, "rival", 1, frame.losses.iter().map(|losses| losses.critic)),
            ]
        })
    };
    let caption = move || match is_trained(demo) {
        true => "This model was trained earlier. Choose “Learns now” to watch the contest.",
        false => "A critic tries to tell its readings from English. At 0.5 it is fooled.",
    };
    view! {
        <Panel title="The contest" class:losses=true>
            <p class="caption">{caption}</p>
            <Plot
                description="The reader’s and the critic’s loss at each training step"
                series=Signal::derive(series)
                x_labels=step_labels(demo)
                y_labels=["1", "0.5", "0"].map(String::from).to_vec()
            />
            <Legend entries=&[("model", "Reader’s loss"), ("rival", "Critic’s loss")] />
        </Panel>
    }
}

#[component]
pub fn Beliefs(demo: Demo) -> impl IntoView {
    let bar = |(domain, chance): (String, f32)| {
        view! {
            <li style=format!("--share:{chance:.3}")>
                <span>{title(&domain)}</span>
                <span>{format!("{:.0}%", 100.0 * chance)}</span>
            </li>
        }
    };
    view! {
        <Panel title="Which cipher is it?" class:beliefs=true>
            <p class="caption">"It learns all three, and picks the reading most like English."</p>
            <ul id="beliefs">{move || demo.shown(|frame| frame.beliefs.clone()).into_iter().map(bar).collect_view()}</ul>
        </Panel>
    }
}

#[component]
pub fn Diagram(demo: Demo) -> impl IntoView {
    let sample = move |pile: usize| {
        demo.session.with(|session| Some(session.as_ref()?.1.samples.as_ref()?[pile].clone()))
    };
    view! {
        <Panel title="What it learns from" class:diagram=true>
            <div class="piles">
                <p>"English-like text" <code>{move || sample(0)}</code></p>
                <p>"Other, encrypted" <code>{move || sample(1)}</code></p>
            </div>
            <p class="learner">"The model"</p>
            <p class="caption">"Never shown in training:"</p>
            <ul class="withheld">
                <li>"the key"</li>
                <li>"your message"</li>
                <li>"any text in both forms"</li>
            </ul>
        </Panel>
    }
}

//! The `results` view: both papers' figures beside ours, which the visitor can measure again.

mod neuralcpa;
mod ucgan;

use cipherlens_worker::protocol::Result;
use leptos::prelude::*;

use super::decrypt::COMPACT_WEIGHTS;
use super::host::{Beats, follow_clicker, load_json};
use super::link::Secret;
use super::stage::{Status, use_stage};
use super::task::follow;
use super::ui::{Alert, BackendBadge};

const NEURALCPA_ROWS: &str = "results.json";
const UCGAN_ROWS: &str = "ucgan-results.json";

/// What is being measured. A worker does one thing at a time, so a new request ends the last.
#[derive(Clone, PartialEq)]
enum Subject {
    Ucgan,
    Distinguisher(String),
}

#[derive(Clone, Copy)]
struct Bench {
    subject: RwSignal<Option<Subject>>,
}

impl Bench {
    /// Runs `measure` whenever the visitor asks for `subject`.
    fn offer<Task>(self, subject: Subject, measure: impl Fn() -> Task + 'static) -> impl IntoView
    where
        Task: Future<Output = Result<()>> + 'static,
    {
        let stage = use_stage();
        let subject = StoredValue::new(subject);
        let is_running =
            Memo::new(move |_| self.subject.read().as_ref() == Some(&subject.read_value()));
        follow(move || {
            let task = (is_running.get() && stage.visible.get()).then(&measure)?;
            Some(async move {
                stage.status.set(Status::Working);
                let outcome = task.await;
                self.rest();
                outcome
            })
        });
        let toggle = move |_| {
            if is_running.get() { self.rest() } else { self.subject.set(Some(subject.get_value())) }
        };

        view! { <button on:click=toggle>{move || if is_running.get() { "Stop" } else { "Measure" }}</button> }
    }

    fn rest(self) {
        self.subject.set(None);
    }
}

/// A table has nothing to step through, so a clicker goes straight on to the next slide.
impl Beats for Bench {
    const SECRETS: &[Secret] = &[];

    fn forward(self) -> bool {
        false
    }

    fn back(self) -> bool {
        false
    }
}

#[component]
pub fn ResultsView() -> impl IntoView {
    let stage = use_stage();
    let bench = Bench { subject: RwSignal::new(None) };
    follow_clicker(bench);
    Effect::new(move || {
        if bench.subject.read().is_none() && stage.status.get_untracked() == Status::Working {
            stage.status.set(Status::Done);
        }
    });

    let tables = RwSignal::new(None);
    follow(move || {
        Some(async move {
            let (rows, report): (Vec<neuralcpa::Row>, ucgan::Report) =
                (load_json(NEURALCPA_ROWS).await?, load_json(UCGAN_ROWS).await?);
            let files = [NEURALCPA_ROWS, UCGAN_ROWS, COMPACT_WEIGHTS].map(str::to_owned);
            stage.assets.set(rows.iter().map(neuralcpa::Row::weights).chain(files).collect());
            tables.set(Some((rows, report)));
            stage.status.set(Status::Done);
            Ok(())
        })
    });
    let show = move |(rows, report)| view! { <neuralcpa::Table bench rows /> <ucgan::Table bench report /> };

    view! {
        <div class="intro">
            <h1>"Our results, beside the papers’"</h1>
            <p>"There is no need to take them on trust. Each button measures the same weights again, in your browser."</p>
        </div>
        <Alert />
        <div class="board results">{move || tables.get().map(show)}</div>
        <Show when=move || stage.backend.get().is_some()>
            <div class="colophon"><BackendBadge /></div>
        </Show>
    }
}

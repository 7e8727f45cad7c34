//! Play, pause, step and scrub, for any run that has numbered steps.

use gloo_timers::future::TimeoutFuture;
use js_sys::Date;
use leptos::prelude::*;

use super::host::Beats;
use super::link::Secret;
use super::stage::{Stage, Status, use_stage};
use super::ui::{Icon, IconButton, time_left};
use cipherlens_worker::protocol::Result;

/// Steps can be computed faster than anyone could follow them.
const MILLISECONDS_A_STEP: f64 = 65.0;
const SLOW_MOTION: f64 = 6.0;

#[derive(Clone, Copy)]
pub struct Playback {
    /// The step that should be on screen. The worker may still be on its way there.
    step: RwSignal<u32>,
    last: RwSignal<u32>,
    pub paused: RwSignal<bool>,
    slow: RwSignal<bool>,
    /// A running mean of what a step takes to compute, in milliseconds.
    cost: RwSignal<f64>,
    stage: Stage,
}

impl Playback {
    pub fn new(stage: Stage) -> Self {
        Self {
            step: RwSignal::new(0),
            last: RwSignal::new(0),
            paused: RwSignal::new(stage.link.read_untracked().starts_paused()),
            slow: RwSignal::new(false),
            cost: RwSignal::new(0.0),
            stage,
        }
    }

    pub fn start(self, last: u32) {
        self.last.set(last);
        self.step.set(0);
    }

    /// For a run whose length is only known once it is over.
    pub fn resize(self, last: u32) {
        if last != self.last.get_untracked() {
            self.last.set(last);
            self.step.update(|step| *step = last.min(*step));
        }
    }

    pub fn last(self) -> u32 {
        self.last.get()
    }

    /// The task that puts the wanted step on screen and, if playing, moves on. `show` says which
    /// step it reached. Out of sight there is no task, and so no work.
    pub fn task(
        self,
        show: impl AsyncFn(u32) -> Result<u32> + 'static,
    ) -> Option<impl Future<Output = Result<()>> + 'static> {
        let (step, last, paused) = (self.step.get(), self.last.get(), self.paused.get());
        self.stage.visible.get().then_some(async move {
            self.stage.status.set(Status::Working);
            let started = Date::now();
            while show(step).await? < step.min(self.last.get_untracked()) {}
            if self.last.get_untracked() != last {
                // A new task is on its way.
            } else if step == last {
                self.stage.status.set(Status::Done);
            } else if !paused {
                let spent = Date::now() - started;
                self.cost.update(|cost| *cost += (spent - *cost) / 4.0);
                let pace =
                    MILLISECONDS_A_STEP * if self.slow.get_untracked() { SLOW_MOTION } else { 1.0 };
                TimeoutFuture::new((pace - spent) as u32).await;
                self.step.set(step + 1);
            }
            Ok(())
        })
    }

    fn go_to(self, step: u32) {
        self.paused.set(true);
        self.step.set(step.min(self.last.get_untracked()));
    }

    fn replay(self) {
        self.step.set(0);
        self.paused.set(false);
    }
}

impl Beats for Playback {
    const SECRETS: &[Secret] = &Secret::ALL;

    /// Plays, or else skips to the end.
    fn forward(self) -> bool {
        let last = self.last.get_untracked();
        if self.step.get_untracked() == last && self.stage.status.get_untracked() != Status::Loading
        {
            return false;
        }
        if self.paused.get_untracked() {
            self.paused.set(false)
        } else {
            self.step.set(last)
        }
        true
    }

    /// Goes back to the start.
    fn back(self) -> bool {
        let had_started = self.step.get_untracked() > 0;
        self.go_to(0);
        had_started
    }
}

/// `label` words a step, such as "Step 3 of 60".
#[component]
pub fn Transport(playback: Playback, label: fn(u32, u32) -> String) -> impl IntoView {
    let Playback { step, last, paused, slow, cost, .. } = playback;
    let is_over = move || step.get() == last.get();
    let is_playing = Memo::new(move |_| !paused.get() && !is_over());
    let toggle = move || if is_over() { playback.replay() } else { paused.set(!paused.get()) };
    let status = use_stage().status;
    let estimate = move || {
        let is_running = is_playing.get() && status.get() == Status::Working;
        is_running.then(|| time_left(cost.get() * f64::from(last.get() - step.get())))
    };

    view! {
        <div class="transport" role="group" aria-label="Playback" hidden=move || last.get() == 0>
            <IconButton
                icon=Signal::derive(move || if is_playing.get() { Icon::PAUSE } else { Icon::PLAY })
                on_press=toggle
                class:primary=true
            />
            <IconButton icon=Icon::STEP on_press=move || playback.go_to(step.get() + 1) />
            <IconButton icon=Icon::REPLAY on_press=move || playback.replay() />
            <button aria-pressed=move || slow.get().to_string() on:click=move |_| slow.set(!slow.get())>
                "Slow"
            </button>
            <input
                type="range"
                aria-label="Timeline"
                max=move || last.get()
                prop:value=move || step.get()
                on:input:target=move |event| playback.go_to(event.target().value_as_number() as u32)
            />
            <span id="position">{move || label(step.get(), last.get())} {estimate}</span>
        </div>
    }
}

//! One trial, told a beat at a time, with a chance for the visitor to guess before the model.

use cipherlens_core::ciphers::block::Block;
use cipherlens_core::neuralcpa::Trial;
use gloo_timers::future::TimeoutFuture;
use leptos::prelude::*;

use super::demo::Demo;
use crate::task::follow;
use crate::ui::{Panel, cells};

const NAMES: [&str; 2] = ["A", "B"];
const MILLISECONDS_A_BEAT: u32 = 600;

#[derive(Clone, Copy, Default, PartialEq, PartialOrd)]
enum Beat {
    #[default]
    Messages,
    Coin,
    Challenge,
    Queries,
    Scores,
    Guess,
}

const BEATS: [Beat; 6] =
    [Beat::Messages, Beat::Coin, Beat::Challenge, Beat::Queries, Beat::Scores, Beat::Guess];

#[derive(Clone, Copy, Default)]
pub struct Telling {
    trial: RwSignal<usize>,
    beat: RwSignal<Beat>,
    /// `(trial, guess)`, for the trials in which the visitor competed.
    guesses: RwSignal<Vec<(usize, usize)>>,
}

impl Telling {
    pub fn restart(self) {
        self.trial.set(0);
        self.beat.set(Beat::Messages);
        self.guesses.set(Vec::new());
    }

    pub fn forward(self) -> bool {
        self.shift(1)
    }

    pub fn back(self) -> bool {
        self.shift(-1)
    }

    fn shift(self, by: isize) -> bool {
        let index = (self.beat.get_untracked() as usize).checked_add_signed(by);
        index.and_then(|index| BEATS.get(index)).map(|&beat| self.beat.set(beat)).is_some()
    }

    fn visitors_guess(self) -> Option<usize> {
        let latest = self.guesses.read().last().copied();
        latest.filter(|&(trial, _)| trial == self.trial.get()).map(|(_, guess)| guess)
    }
}

impl Demo {
    fn trial(self, index: usize) -> Option<Trial> {
        self.opened(|opening| opening.trials.iter().cycle().nth(index).copied())
    }

    /// The trial being told, once the telling has come to `beat`.
    fn told(self, beat: Beat) -> Option<Trial> {
        self.trial(self.telling.trial.get()).filter(|_| self.telling.beat.get() >= beat)
    }

    fn hex(self, block: Block) -> String {
        self.opened(|opening| opening.target.cipher.spec.format_block(block))
    }
}

#[component]
pub fn Story(demo: Demo) -> impl IntoView {
    // Outside a talk it tells itself, up to the point where the visitor may guess.
    follow(move || {
        let is_early =
            demo.told(Beat::Messages).is_some() && demo.telling.beat.get() < Beat::Queries;
        (is_early && !demo.playback.paused.get()).then_some(async move {
            TimeoutFuture::new(MILLISECONDS_A_BEAT).await;
            demo.telling.forward();
            Ok(())
        })
    });

    let both = move |beat, show: fn(Demo, &Trial, usize) -> AnyView| {
        let side = move |side: usize| {
            view! { <div><b>{NAMES[side]}</b> {move || demo.told(beat).map(|trial| show(demo, &trial, side))}</div> }
        };
        view! { <div class="both">{[0, 1].map(side)}</div> }
    };
    let coin = move || demo.told(Beat::Guess).map_or("?", |trial| NAMES[trial.coin]);
    view! {
        <Panel title="One trial, step by step" class:story=true>
            <ol>
                <Line demo beat=Beat::Messages words="The player picks two messages.">
                    {both(Beat::Messages, message)}
                </Line>
                <Line demo beat=Beat::Coin words="The referee tosses a hidden coin to choose one.">
                    <span id="coin">{coin}</span>
                </Line>
                <Line demo beat=Beat::Challenge words="It encrypts that one. This is the challenge:">
                    <code id="ciphertext">{move || demo.told(Beat::Challenge).map(|trial| demo.hex(trial.challenge))}</code>
                </Line>
                <Line
                    demo
                    beat=Beat::Queries
                    words="The player asks for a near copy of each to be encrypted. Lit bits differ from the challenge."
                >
                    {both(Beat::Queries, partner)}
                </Line>
                <Line demo beat=Beat::Scores words="The network scores how related to the challenge each looks.">
                    {both(Beat::Scores, score)}
                </Line>
                <Line demo beat=Beat::Guess words="It guesses the higher.">
                    <strong id="guess">{move || demo.told(Beat::Guess).map(|trial| verdict(&trial, demo.telling.visitors_guess()))}</strong>
                </Line>
            </ol>
            <Moves demo />
        </Panel>
    }
}

#[component]
fn Line(demo: Demo, beat: Beat, words: &'static str, children: Children) -> impl IntoView {
    view! {
        <li class:ahead=move || demo.told(beat).is_none() aria-current=move || (demo.telling.beat.get() == beat).then_some("step")>
            <span>{words}</span>
            {children()}
        </li>
    }
}

fn message(demo: Demo, trial: &Trial, side: usize) -> AnyView {
    view! { <code class="message">{demo.hex(trial.messages[side])}</code> }.into_any()
}

fn partner(demo: Demo, trial: &Trial, side: usize) -> AnyView {
    const WIDTH: usize = 32;
    let bits = demo.opened(|opening| opening.target.cipher.spec.block_bits);
    let difference = trial.challenge ^ trial.partners[side];
    let lit = (0..bits).filter(|bit| difference >> (bits - 1 - bit) & 1 == 1);
    view! {
        <code class="partner">{demo.hex(trial.partners[side])}</code>
        <svg class="bits" viewBox=format!("0 0 {WIDTH} {}", bits / WIDTH) preserveAspectRatio="none" aria-hidden="true">
            <path d=cells(lit.map(|bit| (bit / WIDTH, bit % WIDTH))) />
        </svg>
    }
    .into_any()
}

fn score(_: Demo, trial: &Trial, side: usize) -> AnyView {
    let logit = trial.scores[side];
    view! { <data class="score" value=logit class:higher=trial.guess == side>{format!("{logit:+.2}")}</data> }.into_any()
}

fn verdict(trial: &Trial, visitors: Option<usize>) -> String {
    let said = |who, guess: usize| {
        format!("{who} {}: {}.", NAMES[guess], if guess == trial.coin { "right" } else { "wrong" })
    };
    let yours = visitors.map(|guess| said(" You said", guess));
    said("It says", trial.guess) + &yours.unwrap_or_default()
}

/// The buttons for this beat, and the score between visitor and model.
#[component]
fn Moves(demo: Demo) -> impl IntoView {
    let telling = demo.telling;
    let is_over = move || telling.beat.get() == Beat::Guess;
    let may_guess = move || {
        demo.told(Beat::Queries).is_some()
            && telling.beat.get() == Beat::Queries
            && telling.visitors_guess().is_none()
    };
    let guess_button = move |guess: usize| {
        let compete = move |_| {
            telling.guesses.write().push((telling.trial.get(), guess));
            telling.beat.set(Beat::Guess);
        };
        view! { <button class="primary" disabled=move || !may_guess() on:click=compete>"I guess " {NAMES[guess]}</button> }
    };
    let advance = move |_| {
        if !telling.forward() {
            *telling.trial.write() += 1;
            telling.beat.set(Beat::Queries);
        }
    };
    let tally = move || {
        let guesses = telling.guesses.get();
        let played = guesses.iter().filter_map(|&(index, guess)| Some((demo.trial(index)?, guess)));
        let yours = played.clone().filter(|(trial, guess)| *guess == trial.coin).count();
        let models = played.filter(|(trial, _)| trial.guess == trial.coin).count();
        (!guesses.is_empty()).then(|| format!("You {yours}, model {models}, of {}", guesses.len()))
    };
    view! {
        <div class="row moves">
            {[0, 1].map(guess_button)}
            <button on:click=advance>{move || if is_over() { "Another trial" } else { "Next" }}</button>
            <span id="tally" role="status">{tally}</span>
        </div>
    }
}

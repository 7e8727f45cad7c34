use cipherlens_core::Rate;
use cipherlens_core::ciphers::Cipher;
use cipherlens_core::neuralcpa::Score;
use cipherlens_worker::protocol::game::{Player, STEPS, Setup};
use cipherlens_worker::protocol::{Problem, Reply, Request, Result};
use leptos::prelude::*;
use serde::Deserialize;

use super::{Bench, Subject};
use crate::host::{Work, fresh_seed, load_asset};
use crate::stage::{Stage, use_stage};
use crate::ui::{Panel, count};

const TRIALS: u64 = 100_000;

/// As `cipherlens table` writes it.
#[derive(Clone, Deserialize)]
pub struct Row {
    name: String,
    cipher: String,
    rounds: usize,
    difference: String,
    round_key: bool,
    trials: u64,
    accuracy: f64,
    success_rate: f64,
    paper_accuracy: f64,
    paper_success_rate: f64,
    short: bool,
    play_success_rate: Option<f64>,
    play_instances: Option<u64>,
    play_training_queries: Option<u64>,
}

impl Row {
    pub fn weights(&self) -> String {
        format!("{}.safetensors", self.name)
    }
}

#[component]
pub fn Table(bench: Bench, rows: Vec<Row>) -> impl IntoView {
    let trials = rows.iter().map(|row| row.trials).min().unwrap_or_default();
    let caption = format!(
        "Accuracy is how often a pair of ciphertexts is rightly called related or not, and wins are \
         in the game. Chance is 0.5. Ours are from {} fresh trials; yours will be from {}.",
        count(trials),
        count(TRIALS),
    );
    view! {
        <Panel title="NeuralCPA: block ciphers cut short">
            <p class="caption">{caption}</p>
            <div class="scroller" tabindex="0" role="group" aria-label="NeuralCPA results">
                <table id="neuralcpa">
                    <thead>
                        <tr>
                            {["Cipher", "Rounds", "Paper’s accuracy", "Our accuracy", "Paper’s wins", "Our wins", "Your accuracy", "Your wins", "Check", "All-out wins", "Its queries"]
                                .map(|heading| view! { <th scope="col">{heading}</th> })}
                        </tr>
                    </thead>
                    <tbody>{rows.into_iter().map(|row| line(bench, row)).collect_view()}</tbody>
                </table>
            </div>
            <p class="caption">
                "† The model also worked out the last round’s key from its training pairs. "
                "‡ With another reading of the paper’s difference. ▼ Short of the paper. ± is the 95% interval. "
                "All-out is our strongest player, not like for like: its queries are those before play, plus those in each game."
            </p>
        </Panel>
    }
}

fn line(bench: Bench, row: Row) -> impl IntoView {
    let (stage, weights) = (use_stage(), row.weights());
    let spec = row.cipher.parse().and_then(Cipher::block).ok();
    let is_other_reading =
        spec.is_some_and(|spec| spec.format_block(spec.difference) != row.difference);
    let marks = [(row.round_key, " †"), (is_other_reading, " ‡"), (row.short, " ▼")];
    let marks: String =
        marks.into_iter().filter(|&(applies, _)| applies).map(|(_, mark)| mark).collect();

    let measured = RwSignal::new(None);
    let button = bench.offer(Subject::Distinguisher(row.name.clone()), move || {
        measure(stage, weights.clone(), measured)
    });
    let yours = move |pick: fn(Score) -> Rate| {
        let words = move |rate: Rate| {
            format!("{:.3} ± {:.3}", rate.value, (rate.interval()[1] - rate.interval()[0]) / 2.0)
        };
        view! { <td class="yours">{move || measured.get().map(pick).map(words)}</td> }
    };
    let figures = [
        ("", row.paper_accuracy),
        ("ours", row.accuracy),
        ("", row.paper_success_rate),
        ("ours", row.success_rate),
    ];
    let name = spec.map_or("", |spec| spec.name);
    view! {
        <tr id=row.name class:short=row.short>
            <th scope="row">
                <a href=format!("#view=game&cipher={}&rounds={}", row.cipher, row.rounds)>{name}</a>
                {marks}
            </th>
            <td>{format!("{} of {}", row.rounds, spec.map_or(0, |spec| spec.full_rounds))}</td>
            {figures.map(|(class, figure)| view! { <td class=class>{format!("{figure:.3}")}</td> })}
            {[yours(Score::accuracy), yours(Score::success_rate)]}
            <td>{button}</td>
            <td class="ours">{row.play_success_rate.map(|wins| format!("{wins:.3}"))}</td>
            <td>{row.play_training_queries.zip(row.play_instances).map(|(before, each)| format!("{} + {}", count(before), 2 * each))}</td>
        </tr>
    }
}

async fn measure(stage: Stage, weights: String, measured: RwSignal<Option<Score>>) -> Result<()> {
    let player = Player::Trained(load_asset(&weights).await?.into());
    let client = stage.worker(Work::Sustained).await?;
    let trials_per_step = TRIALS as usize / STEPS as usize;
    client
        .call(Request::StartGame(Setup { player, key: None, seed: fresh_seed(), trials_per_step }))
        .await?;
    client.call(Request::PrepareGame).await?;
    for step in 1..=STEPS {
        let Reply::Game(frame) = client.call(Request::ShowGame { step }).await? else {
            return Err(Problem::out_of_turn());
        };
        measured.set(Some(frame.score()));
    }
    Ok(())
}

use cipherlens_core::ucgan::Direction;
use cipherlens_worker::protocol::{Problem, Reply, Request, Result};
use leptos::prelude::*;
use serde::Deserialize;

use super::{Bench, Subject};
use crate::decrypt::{SHIPPED_WEIGHTS, title};
use crate::host::{Work, load_asset};
use crate::stage::{Stage, use_stage};
use crate::ui::Panel;

/// The UC-GAN paper's Table 8, in % of letters.
const PAPER: [(&str, &str, f64); 6] = [
    ("caesar", "plain", 99.40),
    ("vigenere", "plain", 98.33),
    ("substitution", "plain", 98.71),
    ("plain", "caesar", 98.37),
    ("plain", "vigenere", 97.72),
    ("plain", "substitution", 99.82),
];

/// As `cipherlens eval --json` prints it.
#[derive(Clone, Deserialize)]
pub struct Report {
    directions: Vec<Reported>,
}

#[derive(Clone, Deserialize)]
struct Reported {
    from: String,
    to: String,
    accuracy: f64,
}

#[component]
pub fn Table(bench: Bench, report: Report) -> impl IntoView {
    let (stage, measured) = (use_stage(), RwSignal::new(Vec::new()));
    let figure = |percent: f64| format!("{percent:.2}%");
    let line = move |(from, to, paper): (&'static str, &'static str, f64)| {
        let ours = report.directions.iter().find(|row| row.from == from && row.to == to);
        let yours = move || {
            let row =
                measured.get().into_iter().find(|row: &Direction| row.from == from && row.to == to);
            row.map(|row| figure(100.0 * row.accuracy.value))
        };
        view! {
            <tr>
                <th scope="row">{format!("{} → {}", title(from), title(to))}</th>
                <td>{figure(paper)}</td>
                <td class="ours">{ours.map(|row| figure(100.0 * row.accuracy))}</td>
                <td class="yours">{yours}</td>
            </tr>
        }
    };
    view! {
        <Panel title="UC-GAN: classical ciphers">
            <p class="caption">
                "Letters right on the Brown corpus, which we may not hand out, so yours will be from a short story. "
                "Our compact model has the easier job: it assumes that a cipher swaps letters in a repeating pattern."
            </p>
            <div class="scroller" tabindex="0" role="group" aria-label="UC-GAN results">
                <table id="ucgan">
                    <thead>
                        <tr>{["Direction", "Paper", "Ours", "Yours"].map(|heading| view! { <th scope="col">{heading}</th> })}</tr>
                    </thead>
                    <tbody>{PAPER.map(line)}</tbody>
                </table>
            </div>
            <div id="measure-ucgan">{bench.offer(Subject::Ucgan, move || measure(stage, measured))}</div>
        </Panel>
    }
}

async fn measure(stage: Stage, measured: RwSignal<Vec<Direction>>) -> Result<()> {
    let weights = load_asset(SHIPPED_WEIGHTS).await?.into();
    let client = stage.worker(Work::Glance).await?;
    let Reply::UcganMeasured { directions } =
        client.call(Request::MeasureUcgan { weights }).await?
    else {
        return Err(Problem::out_of_turn());
    };
    measured.set(directions);
    Ok(())
}

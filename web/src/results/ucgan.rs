use cipherlens_core::ucgan::paper::table_8;
use cipherlens_core::ucgan::{Direction, Model};
use cipherlens_worker::protocol::{Problem, Reply, Request, Result};
use leptos::prelude::*;
use serde::Deserialize;

use super::{Bench, Subject};
use crate::decrypt::{COMPACT_WEIGHTS, title};
use crate::host::{Work, load_asset};
use crate::stage::{Stage, use_stage};
use crate::ui::Panel;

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
    let figure = |share: f64| format!("{:.2}%", 100.0 * share);
    let line = move |Reported { from, to, accuracy }| {
        let (name, paper) =
            (format!("{} → {}", title(&from), title(&to)), table_8(Model::Paper, &from, &to));
        let yours = move || {
            let row =
                measured.get().into_iter().find(|row: &Direction| row.from == from && row.to == to);
            row.map(|row| figure(row.accuracy.value))
        };
        view! {
            <tr>
                <th scope="row">{name}</th>
                <td>{paper.map(figure)}</td>
                <td class="ours">{figure(accuracy)}</td>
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
                    <tbody>{report.directions.into_iter().map(line).collect_view()}</tbody>
                </table>
            </div>
            <div id="measure-ucgan">{bench.offer(Subject::Ucgan, move || measure(stage, measured))}</div>
        </Panel>
    }
}

async fn measure(stage: Stage, measured: RwSignal<Vec<Direction>>) -> Result<()> {
    let weights = load_asset(COMPACT_WEIGHTS).await?.into();
    let client = stage.worker(Work::Glance).await?;
    let Reply::UcganMeasured { directions } =
        client.call(Request::MeasureUcgan { weights }).await?
    else {
        return Err(Problem::out_of_turn());
    };
    measured.set(directions);
    Ok(())
}

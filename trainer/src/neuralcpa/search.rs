//! `search`.

use anyhow::Result;
use cipherlens_core::Seed;
use cipherlens_core::ciphers::block::Reduced;
use cipherlens_core::ciphers::oracle::Oracle;
use cipherlens_core::neuralcpa::bias::{DifferenceSearch, Freedom, Scored};
use serde_json::json;

use crate::context::Context;
use crate::oracle::{AtRounds, Tosser, Victim};
use crate::output::columns;
use crate::progress::drive;

const SHOWN: usize = 10;

pub async fn run(arguments: AtRounds, context: &Context) -> Result<()> {
    let (spec, seed) = (arguments.subject.spec()?, context.seed());
    let (cipher, victim) = (arguments.cipher()?, arguments.subject.victim(Tosser::Us, seed)?);
    let freedom =
        if matches!(victim, Victim::Drawn) { Freedom::Full } else { Freedom::QueriesOnly };
    let mut search = search(cipher, victim.oracle(cipher, seed, "oracle"), freedom, seed).await?;

    let mut found = search.measure(&[&search.ranking()[..SHOWN], &[spec.difference]].concat())?;
    let papers = found.pop().filter(|_| !spec.is_custom());
    found.retain(|scored| scored.is_significant);
    found.sort_by(|a, b| b.score.total_cmp(&a.score));

    let field =
        |s: &Scored| json!({ "difference": spec.format_block(s.difference), "score": s.score });
    let result = json!({
        "differences": Vec::from_iter(found.iter().map(field)), "paper": papers.as_ref().map(field),
        "queries": search.queries(), "seed": seed, "version": cipherlens_core::VERSION,
    });
    let line = |s: &Scored, note: &str| {
        [spec.format_block(s.difference), format!("{:.4}", s.score), note.to_owned()]
    };
    let lines = found.iter().map(|s| line(s, "")).chain(papers.map(|s| line(&s, "(the paper's)")));
    let table = columns([["difference", "score", ""].map(String::from)].into_iter().chain(lines));
    context.print_either(
        &result,
        if found.is_empty() { "None found with this budget.\n" } else { &table },
    )
}

pub async fn search(
    cipher: Reduced,
    oracle: Box<dyn Oracle>,
    freedom: Freedom,
    seed: Seed,
) -> Result<DifferenceSearch> {
    let mut search = DifferenceSearch::new(cipher, oracle, freedom, seed.stream("search"));
    drive(&mut search, "Searching", |_, ()| String::new()).await?;
    Ok(search)
}

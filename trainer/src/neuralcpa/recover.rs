//! `recover`.

use anyhow::Result;
use cipherlens_core::Seed;
use cipherlens_core::ciphers::block::{Key, Reduced};
use cipherlens_core::ciphers::oracle::Oracle;
use cipherlens_core::neuralcpa::recovery::{Recovery, RecoveryError, Route};
use serde_json::json;

use crate::context::Context;
use crate::devices::{Device, Workload};
use crate::oracle::{AtRounds, Tosser};
use crate::progress::drive;
use crate::store;

pub async fn run(arguments: AtRounds, context: &Context) -> Result<()> {
    const NOT_CONFIRMED: &str = "No key that was found matched fresh queries. Check the oracle's cipher and rounds, or try again.";
    let (cipher, seed) = (arguments.cipher()?, context.seed());
    // It scores many small batches, each of which depends on the last.
    let device = context.device(Workload::Light).await?;

    let (recovery, reason) = match route(cipher) {
        Ok(route) => {
            let oracle = arguments.subject.victim(Tosser::Us, seed)?.oracle(cipher, seed, "oracle");
            (Some(recover(route, oracle, seed, &device).await?), NOT_CONFIRMED.to_owned())
        }
        Err(error @ RecoveryError::TooManyRounds { .. }) => (None, error.to_string()),
        Err(error) => return Err(cipherlens_core::Error::from(error).into()),
    };
    let key = recovery.as_ref().and_then(Recovery::key).map(Key::to_hex);
    let queries = recovery.as_ref().map_or(0, Recovery::queries);
    let result = json!({
        "cipher": cipher.spec.id, "rounds": cipher.rounds, "key": key, "queries": queries,
        "queries_for_two_round_keys": recovery.as_ref().and_then(Recovery::queries_to_hunt),
        "reason": key.is_none().then_some(&reason),
        "seed": seed, "device": device.id, "version": cipherlens_core::VERSION,
    });
    let words = match key {
        Some(key) => format!("key      {key}\nqueries  {queries}\nseed     {}\n", seed.0),
        None => format!("No key found, in {queries} queries. {reason}\n"),
    };
    context.print_either(&result, words)
}

pub fn route(cipher: Reduced) -> Result<Route, RecoveryError> {
    Route::plan(cipher, |name| store::shipped().any(|(shipped, _)| shipped == name))
}

pub async fn recover(
    route: Route,
    oracle: Box<dyn Oracle>,
    seed: Seed,
    device: &Device,
) -> Result<Recovery> {
    let weights = route
        .networks()
        .iter()
        .map(|name| store::load(name.as_ref()))
        .collect::<Result<Vec<_>>>()?;
    let mut recovery =
        Recovery::new(route, &weights, oracle, seed.stream("recovery"), &device.processor)?;
    drive(&mut recovery, "Recovering", |recovery, ()| {
        format!("attempt {}, {} queries", recovery.attempt(), recovery.queries())
    })
    .await?;
    Ok(recovery)
}

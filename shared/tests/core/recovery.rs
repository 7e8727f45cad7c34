//! Whole-key recovery, and the facts about each cipher that it rests on.

use std::path::PathBuf;

use cipherlens_core::ciphers::block::{Block, Key, Reduced};
use cipherlens_core::ciphers::oracle::seal;
use cipherlens_core::neuralcpa::recovery::{Activity, Recovery, RecoveryError, Route};
use cipherlens_core::weights::Weights;
use cipherlens_core::{Job, Seed};
use rand::RngExt;

use crate::spec;

fn path(name: &str) -> PathBuf {
    format!("{}/../static/models/{name}.safetensors", env!("CARGO_MANIFEST_DIR")).into()
}

fn route(id: &str, rounds: usize) -> Result<Route, RecoveryError> {
    Route::plan(spec(id).reduced(rounds).unwrap(), |name| path(name).exists())
}

fn encrypt(cipher: Reduced, key: &Key, block: Block) -> Block {
    let mut blocks = [block];
    cipher.keyed(key).encrypt(&mut blocks);
    blocks[0]
}

/// `actual` is what the oracle runs, whatever the route takes it for.
fn attack(route: Route, actual: Reduced, key: &Key) -> Recovery {
    let load = |name: String| Weights::from_bytes(&std::fs::read(path(&name)).unwrap()).unwrap();
    let (oracle, rng) = (seal(actual, key, Seed(1).stream("oracle")), Seed(1).stream("attack"));
    let weights = Vec::from_iter(route.networks().into_iter().map(load));
    let mut recovery = Recovery::new(route, &weights, oracle, rng, &Default::default()).unwrap();
    pollster::block_on(recovery.finish()).unwrap();
    recovery
}

#[test]
fn the_key_schedule_runs_backwards_at_every_round_count() {
    let mut rng = Seed(1).stream("test");
    assert_eq!(Route::ciphers().count(), 6);
    for spec in Route::ciphers() {
        let round = spec.last_round.as_ref().unwrap();
        for rounds in 5..=spec.full_rounds {
            let round_keys = [(); 4].map(|()| rng.random::<u128>() >> (128 - round.key_bits));
            let key = (round.ladder.unwrap().whole_key)(round_keys, rounds);
            let [whole, shorter] =
                [rounds, rounds - 4].map(|r| encrypt(spec.reduced(r).unwrap(), &key, 1));
            assert_eq!(round.undo_all(whole, &round_keys), shorter, "{} at {rounds}", spec.id);
        }
    }
}

#[test]
fn the_differential_in_front_has_its_stated_properties() {
    const TRIALS: usize = 500;
    let (spec, mut rng) = (spec("speck32"), Seed(1).stream("test"));
    let round = spec.last_round.as_ref().unwrap();
    let front = round.ladder.unwrap().front.as_ref().unwrap();
    let cipher = spec.reduced(1 + front.rounds).unwrap();

    let (mut followers, mut covered, mut kept) = (0, 0, vec![0; front.neutral.len()]);
    for _ in 0..TRIALS {
        let key = spec.random_key(&mut rng);
        let after = |state| encrypt(cipher, &key, round.before_free_round(state));
        let follows = |state: &Block| after(*state) ^ after(state ^ front.input) == spec.difference;
        let switch =
            |states: Vec<Block>, mask| states.iter().flat_map(|&s| [s, s ^ mask]).collect();
        let mut states = front.switches.iter().fold(vec![spec.random_block(&mut rng)], switch);
        states.retain(follows);
        followers += states.len();
        if let Some(state) = states.first() {
            covered += 1;
            for (kept, mask) in kept.iter_mut().zip(front.neutral) {
                *kept += usize::from(follows(&(state ^ mask)));
            }
        }
    }
    assert!(followers.abs_diff((TRIALS << front.switches.len()) / 64) < TRIALS / 20);
    assert!(covered > TRIALS * 19 / 20, "{covered}");
    // Only the largest structures use the last mask.
    assert!(kept[..7].iter().all(|&kept| kept > covered * 9 / 10), "{kept:?}");
    assert!(kept[7] > covered * 3 / 4, "{kept:?}");
}

#[test]
fn whole_keys_come_back_with_and_without_the_free_round() {
    for (id, rounds) in [
        ("speck32", 4),
        ("speck32", 8),
        ("simon32", 11),
        ("simon64", 9),
        ("simon128", 17),
        ("speck128", 9),
    ] {
        let (route, key) =
            (route(id, rounds).unwrap(), spec(id).random_key(&mut Seed(2).stream(id)));
        assert!(attack(route, route.cipher, &key).key() == Some(&key), "{id} at {rounds}");
    }
}

#[test]
fn against_the_full_cipher_it_reports_failure_and_no_key() {
    let (route, spec) = (route("simon32", 6).unwrap(), spec("simon32"));
    let key = spec.random_key(&mut Seed(1).stream("key"));
    let recovery = attack(route, spec.reduced(spec.full_rounds).unwrap(), &key);
    assert!(recovery.key().is_none());
    assert_eq!(recovery.snapshot().activity, Activity::Failed);
}

#[test]
fn a_refusal_names_the_deepest_route_that_there_is() {
    for spec in Route::ciphers() {
        let Err(RecoveryError::TooManyRounds { deepest, .. }) = route(spec.id, spec.full_rounds)
        else {
            panic!("{} has a route at full rounds", spec.id);
        };
        assert!((4..=deepest).all(|rounds| route(spec.id, rounds).is_ok()), "{}", spec.id);
        assert!(route(spec.id, deepest + 1).is_err(), "{}", spec.id);
    }
    assert_eq!(route("speck32", 3).err(), Some(RecoveryError::TooFewRounds(3)));
    assert_eq!(route("aes", 4).err(), Some(RecoveryError::Unsupported("aes")));
}

//! The referee's rules.

use cipherlens_core::Seed;
use cipherlens_core::ciphers::block::REGISTRY;
use cipherlens_core::ciphers::oracle::{Oracle, OracleError, seal};

fn oracle() -> Box<dyn Oracle> {
    let spec = REGISTRY[0];
    let key = spec.random_key(&mut Seed(1).stream("key"));
    seal(spec.reduced(spec.full_rounds).unwrap(), &key, Seed(1).stream("oracle"))
}

#[test]
fn a_challenges_messages_appear_in_no_other_request() {
    let mut oracle = oracle();
    oracle.query(&[1]).unwrap();
    oracle.challenge(&[[2, 3]]).unwrap();
    assert_eq!(oracle.challenge(&[[4, 1]]), Err(OracleError::Reused(1)));
    assert_eq!(oracle.challenge(&[[4, 2]]), Err(OracleError::Reused(2)));
    assert_eq!(oracle.challenge(&[[4, 5], [6, 5]]), Err(OracleError::Reused(5)));
    assert_eq!(oracle.challenge(&[[4, 4]]), Err(OracleError::EqualMessages));
    assert_eq!(oracle.query(&[4, 3]), Err(OracleError::Reused(3)));

    // None of the refused requests had any effect.
    assert_eq!(oracle.queries(), 2);
    oracle.challenge(&[[4, 5]]).unwrap();
    assert_eq!(oracle.guess(&[0; 3]), Err(OracleError::NoOpenChallenge));
    assert_eq!(oracle.guess(&[0; 2]).unwrap().len(), 2);
}

#[test]
fn the_coin_is_fair_and_a_guess_wins_only_if_it_names_the_coin() {
    let messages = Vec::from_iter((0..2000).map(|i| [2 * i, 2 * i + 1]));
    let firsts = oracle().query(&Vec::from_iter(messages.iter().map(|pair| pair[0]))).unwrap();

    let mut referee = oracle();
    let challenges = referee.challenge(&messages).unwrap();
    let was_first = Vec::from_iter(challenges.iter().zip(&firsts).map(|(a, b)| a == b));
    assert_eq!(referee.guess(&[0; 2000]).unwrap(), was_first);
    assert!((900..1100).contains(&was_first.iter().filter(|&&first| first).count()));
}

#[test]
fn a_new_key_changes_the_answers() {
    let mut oracle = oracle();
    let before = oracle.query(&[0]).unwrap();
    assert_eq!(oracle.query(&[0]).unwrap(), before);
    oracle.rekey().unwrap();
    assert_ne!(oracle.query(&[0]).unwrap(), before);
}

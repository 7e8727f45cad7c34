//! The compact UC-GAN, on text sampled from the built-in statistics.

use burn::backend::{Autodiff, Flex};
use cipherlens_core::ciphers::classical::{Classical, LetterMap};
use cipherlens_core::text::Rows;
use cipherlens_core::ucgan::{
    self, Corpus, Domain, DomainCard, Settings, Training, Translator, Verdict,
};
use cipherlens_core::{Job, Seed};
use pollster::block_on;
use rand::seq::SliceRandom;

fn traffic(keys: &[LetterMap], rows: usize) -> (Rows, Vec<Domain>) {
    let mut parts = Corpus::Sampled.split(keys.len(), rows, &mut Seed(1).stream("text")).unwrap();
    let domains = keys.iter().zip(1..).map(|(key, n)| parts.encrypted(&n.to_string(), key));
    let domains = domains.collect();
    (parts.plain, domains)
}

fn train(plain: &Rows, domains: &[Domain], settings: Settings) -> (Translator, Vec<DomainCard>) {
    let mut training =
        Training::<Autodiff<Flex>>::new(plain, domains, settings, &Default::default()).unwrap();
    block_on(training.finish()).unwrap();
    (block_on(training.translator()).unwrap(), block_on(training.judge()).unwrap())
}

fn vigenere(key: &str) -> LetterMap {
    Classical::Vigenere.key(key).unwrap()
}

#[test]
fn random_keys_are_learned_exactly_in_all_six_directions() {
    let test = Corpus::Sampled.test_rows().unwrap();
    for seed in 0..4 {
        let mut rng = Seed(seed).stream("key");
        let keys = Classical::ALL.map(|cipher| cipher.key(&cipher.random_key(&mut rng)).unwrap());
        let (plain, domains) = traffic(&keys, 2400);
        let (model, cards) = train(&plain, &domains, Settings::default());
        for (key, card) in keys.iter().zip(cards) {
            assert_eq!(card.verdict, Verdict::Converged);
            for direction in ucgan::evaluate(&model, model.find(&card.name).unwrap(), key, &test) {
                assert_eq!(direction.accuracy.value, 1.0, "{direction:?}");
            }
        }
    }
}

#[test]
fn repeated_key_letters_do_not_hide_the_period() {
    let keys = ["abcabd", "passpast", "abab"].map(vigenere);
    let (plain, domains) = traffic(&keys, 2400);
    let (model, cards) = train(&plain, &domains, Settings::default());
    assert_eq!(Vec::from_iter(cards.iter().map(|card| card.period)), [6, 8, 2]);

    let message = "A message may be far longer than a row, and the key runs on. ".repeat(40);
    for key in keys {
        assert_eq!(model.decrypt(&key.apply(&message), None).text, message);
    }
}

#[test]
fn shuffled_letters_are_reported_as_a_failure() {
    let (plain, mut domains) = traffic(&[Classical::Caesar.key("3").unwrap()], 2400);
    let mut rng = Seed(1).stream("shuffle");
    let shuffle = |row: &[u8]| {
        let mut row = row.to_vec();
        row.shuffle(&mut rng);
        row
    };
    domains[0].rows = domains[0].rows.iter().map(shuffle).collect();
    assert_eq!(train(&plain, &domains, Settings::default()).1[0].verdict, Verdict::NotLanguage);
}

#[test]
fn too_little_text_or_training_is_reported() {
    let verdict = |rows, steps| {
        let (plain, domains) = traffic(&[vigenere("lemon")], rows);
        train(&plain, &domains, Settings { steps, ..Settings::default() }).1[0].verdict
    };
    assert_eq!(verdict(10, 40), Verdict::TooLittleCiphertext);
    assert_ne!(verdict(2400, 3), Verdict::Converged);
}

#[test]
fn a_message_under_another_key_is_not_passed_off_as_language() {
    let (plain, domains) = traffic(&[vigenere("lemon")], 2400);
    let (model, _) = train(&plain, &domains, Settings::default());
    let log_odds =
        |key| model.decrypt(&vigenere(key).apply("We leave on the morning train"), None).log_odds;
    assert!(log_odds("lemon") > 0.0 && log_odds("orange") < 0.0);
}

//! Seeded fuzzing of our parsers. `FUZZ_ROUNDS=1000000 cargo test --release fuzz` goes deeper.

use burn::backend::Flex;
use cipherlens_core::ciphers::block::REGISTRY;
use cipherlens_core::ciphers::classical::Classical;
use cipherlens_core::neuralcpa::Distinguisher;
use cipherlens_core::ucgan::{AnyModel, PLAIN};
use cipherlens_core::weights::Weights;
use cipherlens_core::{Rng, Seed};
use pollster::block_on;
use rand::RngExt;
use rand::seq::IndexedRandom;
use serde_json::{Value, json};

fn rounds() -> usize {
    std::env::var("FUZZ_ROUNDS").map_or(1000, |rounds| rounds.parse().unwrap())
}

/// Replaces, drops or repeats one part of `value`, at any depth.
fn mutate(value: &mut Value, rng: &mut Rng) {
    let hostile = json!([
        0,
        1,
        2,
        -1,
        33,
        101,
        4096,
        1u64 << 32,
        u64::MAX,
        1e300,
        0.5,
        null,
        true,
        [],
        {},
        "",
        "è",
        "plain",
        "custom",
        "aes",
        "chacha20",
        "any",
        "fixed",
        "gohr",
        "paper",
        "00000000"
    ]);
    let part = match value {
        _ if rng.random_ratio(1, 12) => None,
        Value::Object(fields) => {
            let index = rng.random_range(0..=fields.len());
            fields.values_mut().nth(index)
        }
        Value::Array(items) if rng.random_ratio(1, 4) => {
            let count = rng.random_range(0..40);
            *items = items.iter().cycle().take(count).cloned().collect();
            return;
        }
        Value::Array(items) => items.first_mut(),
        _ => None,
    };
    match part {
        Some(part) => mutate(part, rng),
        None => *value = hostile.as_array().unwrap().choose(rng).unwrap().clone(),
    }
}

/// The same safetensors file, with one to three changes to our metadata.
fn with_mutated_card(bytes: &[u8], rng: &mut Rng) -> Vec<u8> {
    let (length, rest) = bytes.split_first_chunk().unwrap();
    let (header, tensors) = rest.split_at(u64::from_le_bytes(*length) as usize);
    let mut header: Value = serde_json::from_slice(header).unwrap();
    let ours = &mut header["__metadata__"]["cipherlens"];
    let mut metadata: Value = serde_json::from_str(ours.as_str().unwrap()).unwrap();
    (0..rng.random_range(1..=3)).for_each(|_| mutate(&mut metadata["card"], rng));
    *ours = metadata.to_string().into();
    let header = header.to_string();
    [&(header.len() as u64).to_le_bytes(), header.as_bytes(), tensors].concat()
}

async fn exercise(bytes: &[u8]) -> cipherlens_core::Result<()> {
    let weights = Weights::from_bytes(bytes)?;
    if weights.kind() == "ucgan" {
        let model = AnyModel::<Flex>::load(&weights, &Default::default()).await?;
        model.translate("Lxfopv ef rnhr!", PLAIN).await.map(drop)
    } else {
        Distinguisher::load(&weights, &Default::default())?.score(&[[1, 2]]).await.map(drop)
    }
}

#[test]
fn any_card_is_used_or_refused_as_bad_input() {
    let rng = &mut Seed(1).stream("fuzz");
    for original in [
        &include_bytes!("../data/format-1/ucgan.safetensors")[..],
        include_bytes!("../data/format-1/ucgan-paper.safetensors"),
        include_bytes!("../data/format-1/neuralcpa.safetensors"),
    ] {
        block_on(exercise(original)).unwrap();
        let outcomes = (0..rounds()).map(|_| block_on(exercise(&with_mutated_card(original, rng))));
        let refusals = Vec::from_iter(outcomes.filter_map(Result::err));
        assert!((1..rounds()).contains(&refusals.len()));
        assert!(refusals.iter().all(cipherlens_core::Error::is_bad_input), "{refusals:?}");
    }
}

#[test]
fn any_text_is_a_block_that_spells_the_same_or_is_refused() {
    let rng = &mut Seed(2).stream("fuzz");
    let pieces =
        ["0", "f", "A9", "dead", "0123abcd", "0x", "0X", " ", "\t", "\r\n", "-", "+", "é", "\0"];
    let mut accepted = 0;
    for _ in 0..20 * rounds() {
        let length = rng.random_range(0..12);
        let text = String::from_iter((0..length).map(|_| *pieces.choose(rng).unwrap()));
        let spec = REGISTRY.choose(rng).unwrap();
        if let Ok(block) = spec.parse_block(&text) {
            let digits = text.to_lowercase().replace("0x", "").replace(char::is_whitespace, "");
            assert_eq!(spec.format_block(block), digits);
            accepted += 1;
        }
        let (cipher, key) = (spec.reduced(1).unwrap(), spec.random_key(rng));
        _ = (spec.parse_pair(&text), spec.parse_key(&text), cipher.decrypt_text(&key, &text));
        _ = Classical::ALL.map(|cipher| cipher.key(&text));
    }
    assert!(accepted > 0);
}

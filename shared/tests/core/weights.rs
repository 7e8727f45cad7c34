//! The weights format. `../data/format-1` holds files of its first version, which must always open.

use burn::backend::Flex;
use cipherlens_core::Seed;
use cipherlens_core::neuralcpa::{self, Distinguisher};
use cipherlens_core::ucgan::{self, Translator};
use cipherlens_core::weights::{Tensors, Weights, WeightsError};
use pollster::block_on;
use rand::RngExt;

const UCGAN: &[u8] = include_bytes!("../data/format-1/ucgan.safetensors");
const NEURALCPA: &[u8] = include_bytes!("../data/format-1/neuralcpa.safetensors");

/// Opens weights and uses them.
fn exercise(bytes: &[u8]) -> cipherlens_core::Result<(String, Vec<f32>)> {
    let (weights, device) = (Weights::from_bytes(bytes)?, Default::default());
    if weights.kind() == "ucgan" {
        let model = block_on(Translator::load::<Flex>(&weights, &device))?;
        Ok((model.decrypt("Lxfopv ef rnhr!", None).text, Vec::new()))
    } else {
        let model = Distinguisher::load(&weights, &Default::default())?;
        Ok((String::new(), block_on(model.score(&[[0, 0], [0x1234_5678, 0x9abc_def0]]))?))
    }
}

fn replaced(bytes: &[u8], old: &str, new: &str) -> Vec<u8> {
    let start = bytes.windows(old.len()).position(|part| part == old.as_bytes()).unwrap();
    [&bytes[..start], new.as_bytes(), &bytes[start + old.len()..]].concat()
}

#[test]
fn the_first_format_opens_whole() {
    assert_eq!(exercise(UCGAN).unwrap().0, "Attack at dawn!");
    assert!(exercise(NEURALCPA).unwrap().1[1] < 0.0);
    for bytes in [UCGAN, NEURALCPA] {
        assert_eq!(Weights::from_bytes(bytes).unwrap().to_bytes(), bytes);
    }
}

#[test]
fn each_kind_of_damage_is_named() {
    let mut flipped = UCGAN.to_vec();
    flipped[UCGAN.len() - 2] ^= 1;
    let card: ucgan::Card = Weights::from_bytes(UCGAN).unwrap().card().unwrap();
    let holding = |value| {
        let mut tensors = Tensors::default();
        tensors.insert("logits", &[1], &[value]);
        Weights::new(&card, tensors).to_bytes()
    };
    for (bytes, cause) in [
        (Vec::new(), "cut short"),
        (UCGAN[..UCGAN.len() - 1].to_vec(), "cut short"),
        (vec![0xff; 64], "not safetensors"),
        (flipped, "checksum"),
        (replaced(UCGAN, "cipherlens", "some_other"), "not made by Cipherlens"),
        (replaced(UCGAN, r#"version\":1"#, r#"version\":9"#), "format version 9"),
        (replaced(NEURALCPA, "speck32", "speck33"), "no cipher called"),
        (holding(f32::NAN), "not all finite"),
        (holding(0.0), "has shape [1]"),
    ] {
        let message = exercise(&bytes).unwrap_err().to_string();
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
fn weights_of_another_kind_are_refused() {
    let card = Weights::from_bytes(UCGAN).unwrap().card::<neuralcpa::Card>();
    assert!(matches!(card, Err(WeightsError::Kind { needed: "neuralcpa", .. })));
}

#[test]
fn a_corrupt_header_is_at_worst_bad_input() {
    let mut rng = Seed(1).stream("test");
    for original in [UCGAN, NEURALCPA].repeat(400) {
        let header = u64::from_le_bytes(*original.first_chunk().unwrap()) as usize;
        let mut bytes = original.to_vec();
        bytes[rng.random_range(0..8 + header)] = rng.random_range(b'0'..=b'9');
        assert!(exercise(&bytes).err().is_none_or(|error| error.is_bad_input()));
    }
}

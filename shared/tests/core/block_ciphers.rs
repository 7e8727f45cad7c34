//! Every block cipher against published vectors, against RustCrypto, and against its own inverse.

use aes::cipher::{BlockCipherEncrypt, KeyInit};
use chacha20::cipher::{KeyIvInit, StreamCipher};
use cipherlens_core::ciphers::CipherError;
use cipherlens_core::ciphers::block::{Block, Key, REGISTRY, Reduced, Spec};
use cipherlens_core::{Rng, Seed};
use rand::RngExt;
use serde::Deserialize;

#[derive(Deserialize)]
struct Vector {
    cipher: String,
    rounds: Option<usize>,
    key: String,
    plaintext: String,
    ciphertext: String,
    source: String,
}

use crate::spec;

fn full(spec: &'static Spec) -> Reduced {
    spec.reduced(spec.full_rounds).unwrap()
}

/// More than one batch of SIMD lanes, and not a whole number of them.
fn random_blocks(spec: &Spec, rng: &mut Rng) -> Vec<Block> {
    (0..70).map(|_| rng.random::<Block>() >> (128 - spec.block_bits)).collect()
}

fn encrypted(cipher: Reduced, key: &Key, blocks: &[Block]) -> Vec<Block> {
    let mut blocks = blocks.to_vec();
    cipher.keyed(key).encrypt(&mut blocks);
    blocks
}

#[test]
fn every_cipher_matches_its_full_and_reduced_vectors() {
    let vectors: Vec<Vector> =
        serde_json::from_str(include_str!("../data/block_ciphers.json")).unwrap();
    for spec in REGISTRY {
        let own = || vectors.iter().filter(|vector| vector.cipher == spec.id);
        assert!(own().any(|vector| vector.rounds.is_none()), "{} has no vector", spec.id);
        for Vector { rounds, key, plaintext, ciphertext, source, .. } in own() {
            let cipher = spec.reduced(rounds.unwrap_or(spec.full_rounds)).unwrap();
            let (key, block) = (spec.parse_key(key).unwrap(), spec.parse_block(plaintext).unwrap());
            let context = format!("{}, {} rounds: {source}", spec.id, cipher.rounds);
            assert_eq!(cipher.encrypt_to_hex(&key, vec![block]), [&**ciphertext], "{context}");
            let shown = spec.format_block(encrypted(cipher, &key, &[block])[0]);
            assert_eq!(shown, ciphertext[..spec.block_bits / 4], "{context}");
        }
    }
}

/// `word_bytes` is 4 where RustCrypto reads little-endian words and we big-endian ones, else 1.
fn agrees_with<C: KeyInit + BlockCipherEncrypt>(id: &str, word_bytes: usize) {
    let (spec, mut rng) = (spec(id), Seed(1).stream(id));
    let bytes = |hex: String| -> Vec<u8> {
        hex::decode(hex).unwrap().chunks(word_bytes).flat_map(|w| w.iter().rev()).copied().collect()
    };
    for _ in 0..20 {
        let (key, blocks) = (spec.random_key(&mut rng), random_blocks(spec, &mut rng));
        let reference = C::new_from_slice(&bytes(key.to_hex())).unwrap();
        for (&block, ours) in blocks.iter().zip(encrypted(full(spec), &key, &blocks)) {
            let mut theirs = bytes(spec.format_block(block));
            reference.encrypt_block(theirs.as_mut_slice().try_into().unwrap());
            assert_eq!(bytes(spec.format_block(ours)), theirs, "{id}");
        }
    }
}

#[test]
fn block_ciphers_agree_with_rustcrypto() {
    agrees_with::<aes::Aes128>("aes", 1);
    agrees_with::<speck_cipher::Speck32_64>("speck32", 1);
    agrees_with::<speck_cipher::Speck64_128>("speck64", 1);
    agrees_with::<speck_cipher::Speck128_256>("speck128", 1);
    agrees_with::<xtea::Xtea>("xtea", 4);
}

#[test]
fn text_under_chacha_agrees_with_rustcrypto() {
    let spec = spec("chacha20");
    let key = spec.random_key(&mut Seed(2).stream("key"));
    let text = "Long enough for the counter to carry into its second byte. ".repeat(300);
    let mut theirs = text.clone().into_bytes();
    chacha20::ChaCha20::new_from_slices(&hex::decode(key.to_hex()).unwrap(), &[0; 12])
        .unwrap()
        .apply_keystream(&mut theirs);
    assert_eq!(full(spec).encrypt_text(&key, &text), hex::encode(theirs));
}

#[test]
fn decryption_inverts_encryption_at_every_round_count() {
    let mut rng = Seed(3).stream("test");
    for spec in REGISTRY.iter().filter(|spec| !spec.is_stream()) {
        for rounds in 1..=spec.full_rounds {
            let (cipher, key) = (spec.reduced(rounds).unwrap(), spec.random_key(&mut rng));
            let plaintexts = random_blocks(spec, &mut rng);
            let mut blocks = encrypted(cipher, &key, &plaintexts);
            assert_ne!(blocks, plaintexts, "{}, {rounds} rounds", spec.id);
            cipher.keyed(&key).decrypt(&mut blocks);
            assert_eq!(blocks, plaintexts, "{}, {rounds} rounds", spec.id);
        }
    }
}

#[test]
fn text_of_any_length_survives_a_round_trip() {
    for spec in REGISTRY {
        let (cipher, key) = (spec.reduced(3).unwrap(), spec.random_key(&mut Seed(4).stream("key")));
        for length in 0..70 {
            let text: String = "é\u{1}a".chars().cycle().take(length).collect();
            assert_eq!(cipher.decrypt_text(&key, &cipher.encrypt_text(&key, &text)), Ok(text));
        }
    }
}

#[test]
fn whole_chacha_outputs_are_cut_to_their_first_four_words() {
    let whole = |first: &str| format!("{first:0>32}{}", "f".repeat(96));
    assert_eq!(spec("chacha20").parse_pair(&format!("{} {}", whole("1"), whole("2"))), Ok([1, 2]));
    assert!(spec("aes").parse_pair(&format!("{} {}", whole("1"), whole("2"))).is_err());
}

#[test]
fn bad_rounds_and_differences_are_refused_by_name() {
    for spec in REGISTRY {
        let (cipher, full, need) = (spec.name, spec.full_rounds, spec.block_bits / 4);
        for asked in [0, full + 1] {
            assert_eq!(spec.reduced(asked), Err(CipherError::Rounds { cipher, asked, full }));
        }
        let example = spec.format_block(spec.difference);
        assert_eq!(spec.parse_difference(&example), Ok(spec.difference));
        let zero = spec.parse_difference(&"0".repeat(need));
        assert_eq!(zero, Err(CipherError::ZeroDifference { example }));
        let short = CipherError::HexLength { what: "difference", cipher, got: 2, need };
        assert_eq!(spec.parse_difference("01"), Err(short));
    }
}

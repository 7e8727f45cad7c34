//! Caesar, Vigenère and substitution.

use cipherlens_core::Seed;
use cipherlens_core::ciphers::classical::Classical::{self, Caesar, Substitution, Vigenere};
use cipherlens_core::text;
use rand::seq::IndexedRandom;

fn encrypt(cipher: Classical, key: &str, message: &str) -> String {
    cipher.key(key).unwrap().apply(message)
}

#[test]
fn textbook_examples_encrypt_as_printed() {
    assert_eq!(encrypt(Caesar, "3", "veni, vidi, vici"), "yhql, ylgl, ylfl");
    assert_eq!(encrypt(Vigenere, "LEMON", "ATTACKATDAWN"), "LXFOPVEFRNHR");
    let key = Substitution.key_from_phrase("zebras");
    assert_eq!(encrypt(Substitution, &key, "flee at once"), "siaa zq lkba");
}

#[test]
fn other_characters_pass_through_without_moving_the_key() {
    assert_eq!(encrypt(Vigenere, "KEY", "Hello, World!"), "Rijvs, Uyvjn!");
    assert_eq!(encrypt(Vigenere, "key", "Vigenère"), "Fmeorèpo");
    assert_eq!(encrypt(Vigenere, "key", "Vigene\u{300}re"), "Fmeore\u{300}po");
    assert_eq!(encrypt(Vigenere, "cool", "wow"), "yck");
}

#[test]
fn decryption_inverts_encryption_on_any_text() {
    let mut rng = Seed(1).stream("test");
    let characters = Vec::from_iter("aAmMzZ@[`{ 0\n\0èЖ\u{301}😀".chars());
    for cipher in Classical::ALL.repeat(100) {
        let key = cipher.key(&cipher.random_key(&mut rng)).unwrap();
        let message: String = (0..40).map(|_| characters.choose(&mut rng).unwrap()).collect();
        let ciphertext = key.apply(&message);
        assert_eq!(key.inverse().apply(&ciphertext), message);
        assert_eq!(text::rewrite(&ciphertext, |_| 0), text::rewrite(&message, |_| 0));
    }
}

#[test]
fn a_bad_key_is_refused_with_its_fault() {
    for (cipher, key, fault) in [
        (Caesar, "26", "0 to 25"),
        (Caesar, "-1", "\"-1\""),
        (Vigenere, " ", "empty"),
        (Vigenere, "clé", "'é' at position 3"),
        (Substitution, "abc", "3 letters"),
        (Substitution, "aacdefghijklmnopqrstuvwxyz", "repeats 'a' and lacks 'b'"),
    ] {
        let message = cipher.key(key).err().unwrap().to_string();
        assert!(message.contains(fault), "{message}");
    }
}

//! The solver, under the shipped English.

use std::rc::Rc;

use cipherlens_core::ciphers::classical::Classical;
use cipherlens_core::crack::{Family, Hints, Language, Look, Pin, Solution, Solver, Stepping};
use cipherlens_core::weights::Weights;
use cipherlens_core::{Job, Result, Seed, text};
use pollster::block_on;
use rand::RngExt;
use rand::seq::IndexedRandom;

const PASSAGE: &str = include_str!("../../data/passage.txt");
const ALPHABET_KEY: &str = "mbqpxtwzoscjfnykdvehlgauri";

thread_local! {
    static ENGLISH: Rc<Language> = {
        let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../static/models/english.safetensors");
        load(&std::fs::read(path).unwrap()).unwrap()
    };
}

fn load(bytes: &[u8]) -> Result<Rc<Language>> {
    Ok(Rc::new(Language::load(&Weights::from_bytes(bytes)?)?))
}

fn solve(ciphertext: &str, hints: &Hints, language: Rc<Language>) -> Result<Solution> {
    let mut solver = Solver::new(ciphertext, hints, language, Seed(1).stream("crack"))?;
    block_on(solver.finish())?;
    solver.solution()
}

fn hinted(ciphertext: &str, hints: &Hints) -> Result<Solution> {
    solve(ciphertext, hints, ENGLISH.with(Rc::clone))
}

fn crack(ciphertext: &str) -> Solution {
    hinted(ciphertext, &Hints::default()).unwrap()
}

fn pins(pins: &str) -> Hints {
    Hints { pins: Pin::list(pins).unwrap(), ..Hints::default() }
}

/// The passage as far as its `letters`th letter.
fn opening(letters: usize) -> &'static str {
    let mut ends = (0..PASSAGE.len()).filter(|&at| text::letter_at(PASSAGE, at).is_some());
    &PASSAGE[..=ends.nth(letters - 1).unwrap()]
}

fn encrypt(cipher: Classical, key: &str, message: &str) -> String {
    cipher.key(key).unwrap().apply(message)
}

fn substituted(message: &str) -> String {
    encrypt(Classical::Substitution, ALPHABET_KEY, message)
}

#[track_caller]
fn assert_solved(ciphertext: &str, message: &str, cipher: Family, key: Option<&str>) -> Solution {
    let solution = crack(ciphertext);
    let reading = &solution.reading;
    assert_eq!(
        (reading.plaintext.as_str(), reading.cipher, reading.key.as_deref(), solution.confident),
        (message, Some(cipher), key, true)
    );
    solution
}

#[test]
fn short_shifts_are_read_as_shifts() {
    let flag = "flag{an_example_for_feature_request}";
    assert_solved("yetz{tg_xqtfiex_yhk_yxtmnkx_kxjnxlm}", flag, Family::Caesar, Some("19"));
    assert_solved("Wkh vhfuhw lv vdih", "The secret is safe", Family::Caesar, Some("3"));
}

#[test]
fn the_simplest_cipher_that_explains_the_text_is_named() {
    let message = opening(90);
    let affine = |a: u16, b| text::rewrite(message, |x| ((a * u16::from(x) + b) % 26) as u8);
    assert_solved(&affine(25, 25), message, Family::Atbash, None);
    assert_solved(&affine(5, 8), message, Family::Affine, Some("a=5,b=8"));

    let doubled = encrypt(Classical::Vigenere, "lemonlemon", message);
    assert_solved(&doubled, message, Family::Vigenere, Some("lemon"));

    let mut key = text::letters("harbour").collect::<Vec<_>>().into_iter().cycle();
    let beaufort = text::rewrite(message, |x| (26 + key.next().unwrap() - x) % 26);
    assert_solved(&beaufort, message, Family::Beaufort, Some("harbour"));
}

#[test]
fn plain_english_is_not_encrypted() {
    for message in ["Meet me at the station", opening(300)] {
        let solution = assert_solved(message, message, Family::None, None);
        assert_eq!(solution.verdict(), "This text is not encrypted.");
    }
}

#[test]
fn dashes_digits_and_accents_pass_through_and_the_key_does_not_slip() {
    let message = "Vigenère’s table – first printed in 1586 – kept its secrets for 300 years, \
        until a retired officer showed how to find the length of the key.";
    let ciphertext = encrypt(Classical::Vigenere, "quartz", message);
    let solution = assert_solved(&ciphertext, message, Family::Vigenere, Some("quartz"));
    assert_eq!(solution.reading.stepping, Some(Stepping::Letters));
}

#[test]
fn an_encoder_that_spends_key_letters_on_spaces_is_reported() {
    let message = opening(160).replace('\n', " ");
    let filled = encrypt(Classical::Vigenere, "lantern", &message.replace(' ', "a"));
    let unfill = |(plain, cipher)| if plain == ' ' { ' ' } else { cipher };
    let ciphertext = String::from_iter(message.chars().zip(filled.chars()).map(unfill));
    let solution = assert_solved(&ciphertext, &message, Family::Vigenere, Some("lantern"));
    assert_eq!(solution.reading.method(), "Vigenère (spaces use up key letters)");
}

#[test]
fn long_keys_need_ten_letters_each() {
    for (letters, key) in [(230, "xqjvbnrtkwpzlmhgdsyfca"), (300, "ubvgkzqowmxtrehdlnjypsafcikqzb")]
    {
        let message = text::spell(text::letters(opening(letters)));
        let ciphertext = encrypt(Classical::Vigenere, key, &message);
        assert_solved(&ciphertext, &message, Family::Vigenere, Some(key));
    }
}

#[test]
fn a_substitution_keeps_its_case_and_gives_a_key_that_repeats_it() {
    for message in [opening(130), PASSAGE] {
        let Solution { reading, confident, .. } = crack(&substituted(message));
        assert_eq!((reading.plaintext.as_str(), confident), (message, true));
        let again = encrypt(Classical::Substitution, &reading.key.unwrap(), message);
        assert_eq!(again, substituted(message));
    }
}

#[test]
fn groups_of_five_get_word_breaks() {
    let letters = Vec::from_iter(text::letters(opening(250)));
    let groups = letters.chunks(5).map(|group| text::spell(group.to_vec()).to_uppercase());
    let message = Vec::from_iter(groups).join(" ");
    let reading = crack(&substituted(&message)).reading;
    assert_eq!(reading.plaintext, message);
    assert!(reading.text().starts_with("THE FERRY LEFT AT A QUARTER PAST SIX BEFORE THE BAKERY"));
}

#[test]
fn what_is_no_classical_cipher_is_said_to_look_like_what_it_is() {
    let mut rng = Seed(1).stream("noise");
    let noise = text::spell((0..200).map(|_| rng.random_range(0..26)));
    let backwards = text::spell(Vec::from_iter(text::letters(opening(200))).into_iter().rev());
    for (input, look) in [
        ("0ajsdfoqnfsp0aa8j3sdkjaA", Look::Token),
        ("VGhlIHNlY3JldCBpcyBzYWZlLg==", Look::Base64),
        ("VGhlIHNlY3JldCBpcyBzYWZl", Look::Token),
        ("48656c6c6f2c20776f726c64", Look::Hex),
        ("0xDE 0xAD 0xBE 0xE7", Look::Hex),
        ("deadbeef", Look::Hex),
        ("01001000 01101001", Look::Binary),
        ("8 5 12 12 15", Look::Numbers),
        ("... --- ...", Look::Morse),
        ("Привет, мир", Look::NoLetters),
        ("x", Look::TooShort),
        ("a", Look::TooShort),
        (&noise, Look::Random),
        (&backwards, Look::Transposition),
    ] {
        let solution = crack(input);
        assert_eq!((solution.confident, solution.looks_like), (false, Some(look)), "{input}");
    }
    assert!(hinted(" \n", &Hints::default()).is_err_and(|error| error.is_bad_input()));
}

#[test]
fn a_short_text_has_doubts_and_candidates_until_hints_settle_it() {
    let message = "Bring the jam to my van";
    let ciphertext = substituted(message);
    let unaided = crack(&ciphertext);
    assert!(!unaided.confident && !unaided.unsettled.is_empty() && !unaided.rivals().is_empty());

    let hints = Hints { word: Some("jam".to_owned()), ..pins("b=b, g = v 15=y") };
    assert_eq!(hinted(&ciphertext, &hints).unwrap().reading.plaintext, message);
}

#[test]
fn hints_that_cannot_hold_are_refused() {
    let refusal = |hints| hinted("Wkh vhfuhw lv vdih", &hints).unwrap_err().to_string();
    assert!(refusal(pins("z=e")).contains("names no letter"));
    assert!(refusal(pins("16=e")).contains("names no letter"));
    assert!(refusal(pins("w=t 1=s")).contains("contradicts"));
    let caesar = Hints { cipher: Some(Family::Caesar), ..pins("w=t k=a") };
    assert!(refusal(caesar).contains("No key was found"));
    assert!(Pin::list("x=ee").is_err() && Pin::list("0=e").is_err());
}

#[test]
fn another_language_is_learned_saved_and_read() {
    let foreign = |text: &str| String::from_iter(text.chars().rev());
    let language = Language::learn(&foreign(&PASSAGE.repeat(6))).unwrap();
    let language = load(&language.to_weights().to_bytes()).unwrap();
    let message = foreign(opening(200));
    let solution = solve(&substituted(&message), &Hints::default(), language).unwrap();
    assert_eq!(solution.reading.plaintext, message);
    assert!(!crack(&substituted(&message)).confident);
}

#[test]
fn odd_texts_and_hints_keep_everything_but_letters() {
    let pieces =
        ["a", "Q", "zz", "the", " ", "\r\n", "'", "’", "è", "e\u{300}", "7", "=", "{", "𝔸"];
    let mut rng = Seed(1).stream("odd");
    let mut solved = 0;
    for round in 0..60 {
        let text = String::from_iter((0..=round / 3).map(|_| *pieces.choose(&mut rng).unwrap()));
        let hints = [Hints::default(), pins("1=e"), Hints { word: Some("at".into()), ..pins("") }];
        match hinted(&text, &hints[round % 3]) {
            Ok(Solution { reading, .. }) => {
                assert_eq!(text::rewrite(&reading.plaintext, |_| 0), text::rewrite(&text, |_| 0));
                assert!(text::letters(reading.text()).eq(text::letters(&reading.plaintext)));
                solved += 1;
            }
            Err(error) => assert!(error.is_bad_input(), "{text:?}"),
        }
    }
    assert!(solved > 30);
}

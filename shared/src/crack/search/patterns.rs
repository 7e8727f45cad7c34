//! A beam search over whole words, as people solve cryptograms: `xqqx` could be "noon" or "deed".
//! It finds what letter statistics cannot in a short text with real spaces.

use foldhash::{HashMap, HashSet};

use super::Scene;
use crate::crack::gaps::Gap;
use crate::crack::hints::Partial;
use crate::crack::language::{Cost, LONGEST_WORD, Lexicon, NAT, Word};
use crate::text::{LETTERS, Letter};

const MOST_WORDS: usize = 30;
const BEAM: usize = 3000;
/// What a letter of a word that is not listed costs, roughly.
const SPELLING: Cost = 5 * NAT / 2;

/// A set of letters, one bit each.
type Set = u32;

fn set(letters: impl IntoIterator<Item = Letter>) -> Set {
    letters.into_iter().fold(0, |set, letter| set | 1 << letter)
}

/// Equal for two words just if one substitution turns one into the other.
fn pattern(letters: impl Iterator<Item = Letter>, after_apostrophe: bool) -> u128 {
    let mut first_seen = [0; LETTERS];
    letters.zip(1..).fold(1 + u128::from(after_apostrophe), |pattern, (letter, place)| {
        let first = &mut first_seen[usize::from(letter)];
        *first = if *first == 0 { place } else { *first };
        pattern << 5 | u128::from(*first as u8)
    })
}

struct CipherWord<'a> {
    letters: &'a [Letter],
    pattern: u128,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Match {
    cost: Cost,
    letters: Set,
    word: Word,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Guess {
    cost: Cost,
    taken: Set,
    reads: [Option<Letter>; LETTERS],
}

/// The likeliest alphabets first. Letters that only unlisted words have are left open.
pub fn by_word_patterns(scene: Scene) -> Vec<Partial> {
    let (lexicon, mut words) = (&scene.language.lexicon, cipher_words(scene));
    let matches = matches(&words, lexicon);
    let start = |partial: &Partial| Guess {
        cost: 0,
        taken: set(partial.iter().flatten().copied()),
        reads: std::array::from_fn(|letter| partial[letter]),
    };
    let mut beam = Vec::from_iter(scene.partial_alphabets().iter().map(start));
    let mut covered: Set = 0;
    // Next comes the word that leaves the fewest choices, given the letters already read.
    let choices = |word: &CipherWord, covered: Set| {
        let shared = (set(word.letters.iter().copied()) & covered).count_ones();
        10 * (matches[&word.pattern].len() + 1).ilog2() as i32
            - 35 * shared as i32
            - 5 * word.letters.len() as i32
    };
    while let Some(next) = (0..words.len()).min_by_key(|&at| choices(&words[at], covered)) {
        let word = words.swap_remove(next);
        let unlisted =
            scene.language.unknown_word_cost() + SPELLING * (1 + word.letters.len() as Cost);
        beam = extend(&beam, word.letters, &matches[&word.pattern], unlisted, lexicon);
        covered |= set(word.letters.iter().copied());
    }
    let mut seen = HashSet::default();
    beam.into_iter()
        .filter(|guess| seen.insert(guess.reads))
        .map(|guess| guess.reads.to_vec())
        .collect()
}

fn cipher_words(scene: Scene<'_>) -> Vec<CipherWord<'_>> {
    let (mut words, mut start) = (Vec::<CipherWord>::new(), 0);
    for gaps in scene.layout.gaps.chunk_by(|_, next| !next.parts_words()).take(2 * MOST_WORDS) {
        let letters = &scene.puzzle.letters[start..start + gaps.len()];
        start += gaps.len();
        if letters.len() <= LONGEST_WORD && words.iter().all(|word| word.letters != letters) {
            let pattern = pattern(letters.iter().copied(), gaps[0] == Gap::Apostrophe);
            words.push(CipherWord { letters, pattern });
        }
    }
    words.truncate(MOST_WORDS);
    words
}

/// The listed words of each pattern, cheapest first.
fn matches(words: &[CipherWord], lexicon: &Lexicon) -> HashMap<u128, Vec<Match>> {
    let mut matches = HashMap::from_iter(words.iter().map(|word| (word.pattern, Vec::new())));
    for word in lexicon.words() {
        let pattern = pattern(lexicon.letters(word), lexicon.follows_apostrophe(word));
        if let Some(matches) = matches.get_mut(&pattern) {
            matches.push(Match {
                cost: lexicon.cost(word),
                letters: set(lexicon.letters(word)),
                word,
            });
        }
    }
    matches.values_mut().for_each(|matches| matches.sort_unstable());
    matches
}

/// The best guesses that go on to read `cipher`, as one of `matches` or as an unlisted word.
fn extend(
    beam: &[Guess],
    cipher: &[Letter],
    matches: &[Match],
    unlisted: Cost,
    lexicon: &Lexicon,
) -> Vec<Guess> {
    let (mut next, mut bar) = (Vec::new(), Cost::MAX);
    for guess in beam {
        next.push(Guess { cost: guess.cost + unlisted, ..*guess });
        let known = set(cipher.iter().filter_map(|&letter| guess.reads[usize::from(letter)]));
        let affordable = matches.partition_point(|found| guess.cost + found.cost < bar);
        let possible =
            matches[..affordable].iter().filter(|found| found.letters & guess.taken == known);
        next.extend(possible.filter_map(|found| {
            let mut reads = guess.reads;
            let agrees = cipher
                .iter()
                .zip(lexicon.letters(found.word))
                .all(|(&letter, plain)| *reads[usize::from(letter)].get_or_insert(plain) == plain);
            agrees.then_some(Guess {
                cost: guess.cost + found.cost,
                taken: guess.taken | found.letters,
                reads,
            })
        }));
        if next.len() > 2 * BEAM {
            bar = next.select_nth_unstable(BEAM).1.cost;
            next.truncate(BEAM);
        }
    }
    next.sort_unstable();
    next.truncate(BEAM);
    next
}

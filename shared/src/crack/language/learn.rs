//! From a corpus to a [`Language`].

use std::cmp::Reverse;
use std::mem;

use foldhash::{HashMap, HashMapExt};

use super::lexicon::{LONGEST_WORD, Word};
use super::{Card, Grams, Language, Lexicon, ORDER, Pairs, SPACE, stored_cost};
use crate::Result;
use crate::crack::gaps::{self, Gap};
use crate::crack::{CrackError, FEWEST_CORPUS_LETTERS};
use crate::text;

/// These two keep a model's file under 5 MB.
const MOST_WORDS: usize = 125_000;
const MOST_PAIRS: usize = 560_000;

/// Taken from each pair's count, and left for the pairs that were not seen.
const DISCOUNT: f64 = 0.8;
/// However large the corpus, a puzzle has words and pairs that it lacks.
const FEWEST_UNKNOWN_WORDS: f64 = 0.012;
const TRUST_IN_PAIRS: f64 = 0.9;

impl Language {
    /// A blank line parts two words that are not a pair, so a word list can be part of the corpus.
    pub fn learn(corpus: &str) -> Result<Self> {
        let corpus_letters = text::letters(corpus).count();
        if corpus_letters < FEWEST_CORPUS_LETTERS {
            return Err(CrackError::SmallCorpus(corpus_letters).into());
        }
        let tally = Tally::count(corpus);
        let words = tally.commonest_words();
        if words.len() < 100 {
            return Err(CrackError::WordlessCorpus.into());
        }

        let counts = Vec::from_iter(words.iter().map(|&(_, seen)| tally.counts[seen] as f64));
        let total: f64 = counts.iter().sum();
        let list = words.iter().flat_map(|(word, _)| word.bytes().chain([b'\n'])).collect();
        let costs = counts.iter().map(|count| stored_cost(count / total)).collect();
        let pairs = fit_pairs(tally.pairs_among(&words), &counts);

        // Good and Turing: new words turn up as often as words that were seen once.
        let seen_once = counts.iter().filter(|&&count| count == 1.0).count() as f64;
        let unknown_word = stored_cost((seen_once / total).max(FEWEST_UNKNOWN_WORDS));

        let spell = |&(word, _): &(&str, usize)| {
            Vec::from_iter(Grams::along(text::letters(word).chain([SPACE])))
        };
        let with_spaces = gaps::marked(corpus).flat_map(|(_, letter, gap)| gap.symbols(letter));
        Ok(Self {
            card: Card {
                corpus_letters,
                words: words.len(),
                pairs: pairs.costs.len(),
                unknown_word,
            },
            // Its first grams are left out, so that after spaces it expects what it does anywhere.
            unspaced: fit_grams(Grams::along(text::letters(corpus)).skip(ORDER)),
            spaced: fit_grams(Grams::along(with_spaces)),
            spelling: fit_grams(words.iter().flat_map(spell)),
            lexicon: Lexicon::new(list, costs)?,
            pairs,
        })
    }
}

fn fit_grams(grams: impl Iterator<Item = usize>) -> Grams {
    let mut counts = vec![0; Grams::LEN];
    grams.for_each(|gram| counts[gram] += 1);
    Grams::fit(&counts)
}

/// Words are numbered as they are first seen.
struct Tally {
    numbers: HashMap<String, usize>,
    counts: Vec<u32>,
    pairs: HashMap<[u32; 2], u32>,
}

impl Tally {
    fn count(corpus: &str) -> Self {
        let mut tally = Self { numbers: HashMap::new(), counts: Vec::new(), pairs: HashMap::new() };
        let (mut word, mut previous) = (String::new(), None);
        for line in corpus.lines() {
            if line.trim().is_empty() {
                previous = None;
            }
            let mut letters = gaps::marked(line).peekable();
            while let Some((_, letter, gap)) = letters.next() {
                word.extend((gap == Gap::Apostrophe).then_some('\''));
                word.push(text::character(letter));
                if letters.peek().is_none_or(|&(_, _, gap)| gap != Gap::Joined) {
                    previous = Some(tally.add(&word, previous));
                    word.clear();
                }
            }
        }
        tally
    }

    fn add(&mut self, word: &str, previous: Option<u32>) -> u32 {
        let number = self.numbers.get(word).copied().unwrap_or_else(|| {
            self.numbers.insert(word.to_owned(), self.counts.len());
            self.counts.push(0);
            self.counts.len() - 1
        });
        self.counts[number] += 1;
        if let Some(previous) = previous {
            *self.pairs.entry([previous, number as u32]).or_default() += 1;
        }
        number as u32
    }

    /// In alphabetical order, each with its number here.
    fn commonest_words(&self) -> Vec<(&str, usize)> {
        let words = self.numbers.iter().map(|(word, &number)| (word.as_str(), number));
        let mut words = Vec::from_iter(words.filter(|(word, _)| word.len() <= LONGEST_WORD));
        words.sort_unstable_by_key(|&(_, number)| (Reverse(self.counts[number]), number));
        words.truncate(MOST_WORDS);
        words.sort_unstable();
        words
    }

    fn pairs_among(&self, words: &[(&str, usize)]) -> Vec<([usize; 2], f64)> {
        let mut places = vec![None; self.counts.len()];
        words.iter().enumerate().for_each(|(place, &(_, number))| places[number] = Some(place));
        let renumber = |(&[first, second], &count): (&[u32; 2], &u32)| {
            let pair = [places[first as usize]?, places[second as usize]?];
            Some((pair, TRUST_IN_PAIRS * (f64::from(count) - DISCOUNT)))
        };
        self.pairs.iter().filter_map(renumber).collect()
    }
}

/// Keeps the pairs that tell the most, and shares out the rest as Kneser and Ney do: a word
/// arrives unannounced only as often as no listed pair accounts for it.
fn fit_pairs(mut listed: Vec<([usize; 2], f64)>, counts: &[f64]) -> Pairs {
    let total: f64 = counts.iter().sum();
    listed.sort_by_cached_key(|&([first, second], count)| {
        let surprise = (2.0 * count * total / (counts[first] * counts[second])).ln_1p();
        (Reverse((count * surprise * 1e3) as u64), first, second)
    });
    listed.truncate(MOST_PAIRS);
    listed.sort_unstable_by_key(|&(pair, _)| pair);

    let (mut leaving, mut arriving) = (counts.to_vec(), counts.to_vec());
    let mut starts = vec![0; counts.len() + 1];
    for &([first, second], count) in &listed {
        leaving[first] -= count;
        arriving[second] -= count;
        starts[first] += 1;
    }
    starts.iter_mut().fold(0, |sum, start| sum + mem::replace(start, sum));

    let unlisted: f64 = arriving.iter().sum();
    let chance = |&([first, second], count): &([usize; 2], f64)| {
        (count + leaving[first] * arriving[second] / unlisted) / counts[first]
    };
    Pairs {
        starts,
        followers: listed.iter().map(|&([_, second], _)| second as Word).collect(),
        costs: listed.iter().map(chance).map(stored_cost).collect(),
        leaving: leaving.iter().zip(counts).map(|(left, all)| stored_cost(left / all)).collect(),
        arriving: arriving.iter().map(|count| stored_cost(count / unlisted)).collect(),
    }
}

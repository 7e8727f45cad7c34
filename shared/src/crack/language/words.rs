//! The cheapest way to read letters as words, by Viterbi's algorithm.

use std::iter;

use super::lexicon::{LONGEST_WORD, Word};
use super::{Cost, Grams, Language, NAT, SPACE};
use crate::crack::gaps::Gap;
use crate::text::Letter;

/// For a word that starts where the text has no space, as in "wargames".
const COMPOUND: Cost = 6 * NAT;
/// For a last word that the text cuts short.
const CUT_SHORT: Cost = 5 * NAT;
/// A word that cannot cost less than this is no reason to split another.
const CHEAPEST_WORD: Cost = 3 * NAT;
/// Of the ways to reach a place, those worth going on from.
const WAYS: usize = 3;
const BEAM: Cost = 5 * NAT;

/// A reading of the letters up to some place, by its last word.
#[derive(Clone, Copy)]
struct Way {
    cost: Cost,
    /// `None` for a word that is not listed.
    word: Option<Word>,
    start: usize,
    /// Which of the ways to `start` it continues.
    previous: usize,
}

const NO_WAY: Way = Way { cost: Cost::MAX / 2, word: None, start: 0, previous: 0 };

/// For each place, the cheapest ways there, cheapest first.
struct Lattice(Vec<[Way; WAYS]>);

impl Lattice {
    fn add(&mut self, end: usize, way: Way) {
        let ways = &mut self.0[end];
        if way.cost >= ways[WAYS - 1].cost.min(ways[0].cost + BEAM) {
            return;
        }
        let mut slot = ways.iter().position(|old| old.word == way.word).unwrap_or(WAYS - 1);
        if way.cost < ways[slot].cost {
            while slot > 0 && way.cost < ways[slot - 1].cost {
                ways[slot] = ways[slot - 1];
                slot -= 1;
            }
            ways[slot] = way;
        }
    }
}

impl Language {
    /// `gaps` has the gap before each letter.
    pub(in crate::crack) fn word_cost(&self, letters: &[Letter], gaps: &[Gap]) -> Cost {
        self.lattice(letters, gaps).0[letters.len()][0].cost
    }

    /// The gaps of the cheapest reading, none of which is open.
    pub(in crate::crack) fn word_breaks(&self, letters: &[Letter], gaps: &[Gap]) -> Vec<Gap> {
        let Lattice(ways) = self.lattice(letters, gaps);
        let before = |way: &Way| (way.start > 0).then(|| ways[way.start][way.previous]);
        let mut found = vec![Gap::Joined; letters.len()];
        for way in iter::successors(Some(ways[letters.len()][0]), before) {
            let is_clitic = way.word.is_some_and(|word| self.lexicon.follows_apostrophe(word));
            found[way.start] = if is_clitic { Gap::Apostrophe } else { Gap::Space };
        }
        found
    }

    pub(in crate::crack) fn unknown_word_cost(&self) -> Cost {
        self.card.unknown_word.into()
    }

    fn lattice(&self, letters: &[Letter], gaps: &[Gap]) -> Lattice {
        let mut lattice = Lattice(vec![[NO_WAY; WAYS]; letters.len() + 1]);
        lattice.0[0][0].cost = 0;
        let mut next_space = 0;
        for (start, &gap) in gaps.iter().enumerate() {
            if next_space <= start {
                let rest = gaps[start + 1..].iter().take_while(|gap| !gap.parts_words());
                next_space = start + 1 + rest.count();
            }
            let toll = if gap == Gap::Joined && start > 0 { COMPOUND } else { 0 };
            if lattice.0[start][0].cost + toll + CHEAPEST_WORD < lattice.0[next_space][0].cost {
                let ahead = &letters[start..next_space.min(start + LONGEST_WORD)];
                if gap != Gap::Apostrophe {
                    self.add_listed(&mut lattice, start, ahead, toll, false);
                }
                if gap == Gap::Apostrophe || (gap == Gap::Open && start > 0) {
                    self.add_listed(&mut lattice, start, ahead, toll, true);
                }
                self.add_unlisted(&mut lattice, start, ahead, toll);
            }
        }
        lattice
    }

    fn add_listed(
        &self,
        lattice: &mut Lattice,
        start: usize,
        ahead: &[Letter],
        toll: Cost,
        after_apostrophe: bool,
    ) {
        let ways = lattice.0[start];
        let worthy = ways.iter().take_while(|way| way.cost <= ways[0].cost + BEAM);
        let mut node = self.lexicon.root(after_apostrophe);
        for (&letter, end) in ahead.iter().zip(start + 1..) {
            node = node.and_then(|node| self.lexicon.child(node, letter));
            let Some(node) = node else { return };
            if let Some(word) = node.word() {
                for (previous, way) in worthy.clone().enumerate() {
                    let alone = || self.lexicon.cost(word);
                    let cost = way.word.map_or_else(alone, |first| self.pairs.cost(first, word));
                    let cost = way.cost + toll + cost;
                    lattice.add(end, Way { cost, word: Some(word), start, previous });
                }
            }
            if end + 1 == lattice.0.len() && start > 0 {
                let cost = ways[0].cost + toll + node.cheapest() + CUT_SHORT;
                lattice.add(end, Way { cost, word: None, start, previous: 0 });
            }
        }
    }

    fn add_unlisted(&self, lattice: &mut Lattice, start: usize, ahead: &[Letter], toll: Cost) {
        let mut spelled = lattice.0[start][0].cost + toll + self.unknown_word_cost();
        for (gram, end) in Grams::along(ahead.iter().copied()).zip(start + 1..) {
            spelled += self.spelling.cost(gram);
            let cost = spelled + self.spelling.cost(Grams::shift(gram, SPACE));
            lattice.add(end, Way { cost, word: None, start, previous: 0 });
        }
    }
}

//! The listed words, and a trie that finds those at any place in a text.

use std::ops::Range;

use super::Cost;
use crate::text::{self, Letter};
use crate::weights::{Tensors, WeightsError};

/// A word's place in alphabetical order.
pub type Word = u32;

pub const LONGEST_WORD: usize = 24;

/// A prefix of at least one word.
#[derive(Clone, Copy, Default)]
pub struct Node {
    /// A bit for each [`branch`] that can come next.
    branches: u32,
    first_child: u32,
    /// The first word with this prefix, which is the prefix itself if `is_word`.
    first_word: Word,
    is_word: bool,
    cheapest: u8,
}

impl Node {
    pub fn word(self) -> Option<Word> {
        self.is_word.then_some(self.first_word)
    }

    /// The cost of the commonest word with this prefix.
    pub fn cheapest(self) -> Cost {
        self.cheapest.into()
    }
}

/// What follows an apostrophe is a word of its own, spelled with the apostrophe: `don` and `'t`.
pub struct Lexicon {
    /// Each word ends in a newline.
    list: Vec<u8>,
    starts: Vec<u32>,
    costs: Vec<u8>,
    nodes: Vec<Node>,
}

/// In the order of the bytes, so that a sorted list gives sorted branches.
fn branch(byte: u8) -> u32 {
    byte.saturating_sub(b'a' - 1).into()
}

impl Lexicon {
    pub fn new(list: Vec<u8>, costs: Vec<u8>) -> Result<Self, WeightsError> {
        let ends = list.iter().zip(1..).filter(|&(&byte, _)| byte == b'\n').map(|(_, end)| end);
        let starts = [0].into_iter().chain(ends).collect();
        let mut lexicon = Self { list, starts, costs, nodes: Vec::new() };
        if lexicon.starts.len() != lexicon.costs.len() + 1 || !lexicon.is_well_formed() {
            return Err(WeightsError::damaged("the word list is out of order"));
        }
        lexicon.nodes = lexicon.trie();
        Ok(lexicon)
    }

    fn is_well_formed(&self) -> bool {
        let is_word = |word: Word| {
            let spelling = self.spelling(word);
            let letters = spelling.strip_prefix(b"'").unwrap_or(spelling);
            (1..=LONGEST_WORD).contains(&letters.len())
                && letters.iter().all(u8::is_ascii_lowercase)
                && (word == 0 || self.spelling(word - 1) < spelling)
        };
        !self.costs.is_empty() && self.words().all(is_word)
    }

    /// Breadth first, so that a node's children lie side by side.
    fn trie(&self) -> Vec<Node> {
        let mut spans = vec![(self.words(), 0)];
        let mut nodes = Vec::new();
        while let Some((Range { mut start, end }, depth)) = spans.get(nodes.len()).cloned() {
            let byte = |word: Word| self.list[self.starts[word as usize] as usize + depth];
            let mut node = Node {
                branches: 0,
                first_child: spans.len() as u32,
                first_word: start,
                is_word: byte(start) == b'\n',
                cheapest: self.costs[start as usize..end as usize]
                    .iter()
                    .fold(u8::MAX, |a, &b| a.min(b)),
            };
            start += Word::from(node.is_word);
            while start < end {
                let next = (start..end).find(|&word| byte(word) != byte(start)).unwrap_or(end);
                node.branches |= 1 << branch(byte(start));
                spans.push((start..next, depth + 1));
                start = next;
            }
            nodes.push(node);
        }
        nodes
    }

    pub fn load(tensors: &Tensors, words: usize) -> Result<Self, WeightsError> {
        let costs = tensors.bytes("word_costs", Some(words))?;
        Self::new(tensors.bytes("words", None)?.to_vec(), costs.to_vec())
    }

    pub fn save(&self, tensors: &mut Tensors) {
        tensors.insert_bytes("words", self.list.clone());
        tensors.insert_bytes("word_costs", self.costs.clone());
    }

    pub fn words(&self) -> Range<Word> {
        0..self.costs.len() as Word
    }

    fn spelling(&self, word: Word) -> &[u8] {
        &self.list[self.starts[word as usize] as usize..self.starts[word as usize + 1] as usize - 1]
    }

    pub fn follows_apostrophe(&self, word: Word) -> bool {
        self.spelling(word)[0] == b'\''
    }

    pub fn letters(&self, word: Word) -> impl ExactSizeIterator<Item = Letter> + Clone {
        let letters = &self.spelling(word)[self.follows_apostrophe(word).into()..];
        letters.iter().map(|byte| byte - b'a')
    }

    /// With nothing known of the word before.
    pub fn cost(&self, word: Word) -> Cost {
        self.costs[word as usize].into()
    }

    pub fn root(&self, after_apostrophe: bool) -> Option<Node> {
        if after_apostrophe { self.step(self.nodes[0], b'\'') } else { Some(self.nodes[0]) }
    }

    pub fn child(&self, node: Node, letter: Letter) -> Option<Node> {
        self.step(node, text::character(letter) as u8)
    }

    fn step(&self, node: Node, byte: u8) -> Option<Node> {
        let bit = 1 << branch(byte);
        let elder_siblings = (node.branches & (bit - 1)).count_ones();
        (node.branches & bit != 0).then(|| self.nodes[(node.first_child + elder_siblings) as usize])
    }
}

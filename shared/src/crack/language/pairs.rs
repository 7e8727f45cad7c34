//! The cost of a word after another: listed for common pairs, and backed off for the rest.

use super::Cost;
use super::lexicon::Word;
use crate::weights::{Tensors, WeightsError};

#[derive(Default)]
pub struct Pairs {
    /// Where each word's followers begin, and where the last word's end.
    pub starts: Vec<u32>,
    /// Ascending for each word.
    pub followers: Vec<Word>,
    pub costs: Vec<u8>,
    /// An unlisted pair costs the first word's `leaving` plus the second word's `arriving`.
    pub leaving: Vec<u8>,
    pub arriving: Vec<u8>,
}

impl Pairs {
    fn followers_of(&self, word: usize) -> &[Word] {
        &self.followers[self.starts[word] as usize..self.starts[word + 1] as usize]
    }

    pub fn cost(&self, first: Word, second: Word) -> Cost {
        let first = first as usize;
        match self.followers_of(first).binary_search(&second) {
            Ok(index) => self.costs[self.starts[first] as usize + index].into(),
            Err(_) => Cost::from(self.leaving[first]) + Cost::from(self.arriving[second as usize]),
        }
    }

    pub fn load(tensors: &Tensors, words: usize, pairs: usize) -> Result<Self, WeightsError> {
        let mut loaded = Self {
            starts: vec![0],
            followers: Vec::new(),
            costs: tensors.bytes("pair_costs", Some(pairs))?.to_vec(),
            leaving: tensors.bytes("leaving_costs", Some(words))?.to_vec(),
            arriving: tensors.bytes("arriving_costs", Some(words))?.to_vec(),
        };
        let mut packed = tensors.bytes("followers", None)?;
        let mut number = || leb128::read::unsigned(&mut packed).map_err(WeightsError::damaged);
        for _ in 0..words {
            let mut follower: Word = 0;
            for _ in 0..number()? {
                follower = follower.wrapping_add(number()? as Word);
                loaded.followers.push(follower);
            }
            loaded.starts.push(loaded.followers.len() as u32);
        }
        if loaded.followers.len() != pairs {
            return Err(WeightsError::damaged("the pairs of words do not match their costs"));
        }
        Ok(loaded)
    }

    /// Each word's count of followers, then the steps between them, which mostly fit in a byte.
    pub fn save(&self, tensors: &mut Tensors) {
        let mut packed = Vec::new();
        for followers in (0..self.leaving.len()).map(|word| self.followers_of(word)) {
            let steps = followers.iter().zip([&0].into_iter().chain(followers)).map(|(a, b)| a - b);
            for number in [followers.len() as u32].into_iter().chain(steps) {
                leb128::write::unsigned(&mut packed, number.into()).expect("a vector grows");
            }
        }
        tensors.insert_bytes("followers", packed);
        tensors.insert_bytes("pair_costs", self.costs.clone());
        tensors.insert_bytes("leaving_costs", self.leaving.clone());
        tensors.insert_bytes("arriving_costs", self.arriving.clone());
    }
}

//! The plaintexts that a referee has been given.

use std::cell::RefCell;

use foldhash::HashSet;

use crate::ciphers::block::Block;

/// They are indexed only when one is looked up, which a training never does. Indexing would take
/// longer than encrypting.
#[derive(Default)]
pub struct Seen {
    latest: RefCell<Vec<u64>>,
    indexed: RefCell<HashSet<u64>>,
    is_everything: bool,
}

impl Seen {
    /// Counts every plaintext as seen, which takes no memory.
    pub fn everything() -> Self {
        Self { is_everything: true, ..Self::default() }
    }

    pub fn extend(&mut self, blocks: &[Block]) {
        if !self.is_everything {
            self.latest.get_mut().extend(blocks.iter().copied().map(fingerprint));
        }
    }

    pub fn contains(&self, block: Block) -> bool {
        let mut indexed = self.indexed.borrow_mut();
        indexed.extend(self.latest.borrow_mut().drain(..));
        self.is_everything || indexed.contains(&fingerprint(block))
    }

    pub fn first_among(&self, blocks: &[Block]) -> Option<Block> {
        let is_empty = self.latest.borrow().is_empty() && self.indexed.borrow().is_empty();
        if is_empty && !self.is_everything {
            return None;
        }
        blocks.iter().copied().find(|&block| self.contains(block))
    }

    pub fn clear(&mut self) {
        self.latest.get_mut().clear();
        self.indexed.get_mut().clear();
    }
}

/// Halves the referee's memory. It is exact up to 64 bits; beyond, a collision (one pair of blocks
/// in 2^64) refuses a fair request and never allows an unfair one.
fn fingerprint(block: Block) -> u64 {
    let high = ((block >> 64) as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    block as u64 ^ (high ^ high >> 32).wrapping_mul(0xd6e8_feb8_6659_fd93)
}

//! The pairs of a first epoch, kept for the later ones in no more bytes than their blocks have.

use rand::seq::SliceRandom;

use super::pairs::Labelled;
use crate::Rng;
use crate::ciphers::block::{Block, Spec};

pub struct Stock {
    block_bytes: usize,
    /// For each pair, its two blocks and its label.
    records: Vec<u8>,
    order: Vec<u32>,
}

impl Stock {
    pub fn new(spec: &Spec) -> Self {
        Self { block_bytes: spec.block_bits.div_ceil(8), records: Vec::new(), order: Vec::new() }
    }

    pub fn extend(&mut self, pairs: &[Labelled]) {
        for &(blocks, is_related) in pairs {
            for block in blocks {
                self.records.extend_from_slice(&block.to_le_bytes()[..self.block_bytes]);
            }
            self.records.push(is_related.into());
            self.order.push(self.order.len() as u32);
        }
    }

    pub fn shuffle(&mut self, rng: &mut Rng) {
        self.order.shuffle(rng);
    }

    pub fn take(&self, start: usize, count: usize) -> Vec<Labelled> {
        let length = 2 * self.block_bytes + 1;
        let record = |&index: &u32| &self.records[index as usize * length..][..length];
        // Fetching them all first lets the cache misses overlap.
        let records = Vec::from_iter(self.order[start..][..count].iter().map(record)).concat();
        let block = |bytes: &[u8]| bytes.iter().rfold(0, |block, &b| block << 8 | Block::from(b));
        let unpack = |record: &[u8]| {
            let (first, second) = record[..length - 1].split_at(self.block_bytes);
            ([block(first), block(second)], record[length - 1] == 1)
        };
        records.chunks_exact(length).map(unpack).collect()
    }
}

#[cfg(test)]
mod tests {
    use rand::RngExt;

    use super::*;
    use crate::Seed;
    use crate::ciphers::block::REGISTRY;

    #[test]
    fn a_shuffled_stock_gives_back_every_pair_once() {
        let rng = &mut Seed(1).stream("test");
        for spec in REGISTRY {
            let pair = |_| ([spec.random_block(rng), spec.random_block(rng)], rng.random());
            let (mut pairs, mut stock) = (Vec::from_iter((0..50).map(pair)), Stock::new(spec));
            stock.extend(&pairs);
            stock.shuffle(rng);
            let mut taken = [stock.take(0, 20), stock.take(20, 30)].concat();
            assert_ne!(taken, pairs);
            taken.sort();
            pairs.sort();
            assert_eq!(taken, pairs);
        }
    }
}

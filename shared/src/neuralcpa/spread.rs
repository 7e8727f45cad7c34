//! How an input difference spreads through a cipher. It illustrates the attack and is no part of it.

use super::Target;
use super::plaintexts::{Plaintexts, Purpose};
use crate::ciphers::block::Block;
use crate::{Result, Rng};

/// After each round, how often each bit differs between related ciphertexts, over random keys:
/// `[round][bit]`, with bits in the order of their hex string.
pub fn spread(target: Target, rng: &mut Rng) -> Result<Vec<Vec<f32>>> {
    const KEYS: usize = 32;
    const PAIRS_PER_KEY: usize = 64;
    let spec = target.cipher.spec;
    let mut plaintexts = Plaintexts::new(target, Purpose::Testing, rng);

    let mut after = |rounds| {
        let mut pairs: Vec<[Block; 2]> = (0..KEYS * PAIRS_PER_KEY)
            .map(|_| plaintexts.draw(rng))
            .map(|first| [first, first ^ target.difference])
            .collect();
        for pairs in pairs.chunks_mut(PAIRS_PER_KEY) {
            spec.reduced(rounds)?.keyed(&spec.random_key(rng)).encrypt(pairs.as_flattened_mut());
        }
        let differing = |bit| pairs.iter().filter(|[a, b]| (a ^ b) >> bit & 1 == 1).count();
        Ok((0..spec.block_bits)
            .rev()
            .map(|bit| differing(bit) as f32 / pairs.len() as f32)
            .collect())
    };
    (1..=target.cipher.rounds).map(&mut after).collect()
}

//! Labelled ciphertext pairs, bought from an oracle.

use std::hint::select_unpredictable;

use rand::RngExt;

use super::plaintexts::{Plaintexts, Purpose};
use super::{Keying, Target};
use crate::ciphers::block::Block;
use crate::ciphers::oracle::Oracle;
use crate::{Result, Rng};

impl Keying {
    /// Does `work` on successive parts of `items`, changing the key between them if it should
    /// change: often enough that no key can be learned, seldom enough to keep batches for SIMD.
    pub(super) fn in_parts<T>(
        self,
        oracle: &mut dyn Oracle,
        items: &[T],
        mut work: impl FnMut(&mut dyn Oracle, &[T]) -> Result<()>,
    ) -> Result<()> {
        const ITEMS_PER_KEY: usize = 32;
        match self {
            Self::Fixed => work(oracle, items),
            Self::Any => items.chunks(ITEMS_PER_KEY).try_for_each(|part| {
                oracle.rekey()?;
                work(oracle, part)
            }),
        }
    }
}

/// Two ciphertexts, and whether their plaintexts have the target's difference or are independent.
pub type Labelled = ([Block; 2], bool);

pub struct Pairs {
    target: Target,
    oracle: Box<dyn Oracle>,
    plaintexts: Plaintexts,
    rng: Rng,
}

impl Pairs {
    pub fn new(target: Target, oracle: Box<dyn Oracle>, mut rng: Rng) -> Self {
        Self {
            target,
            oracle,
            plaintexts: Plaintexts::new(target, Purpose::Training, &mut rng),
            rng,
        }
    }

    pub fn queries(&self) -> u64 {
        self.oracle.queries()
    }

    pub fn target(&self) -> Target {
        self.target
    }

    /// A fair coin decides whether each is related.
    pub fn labelled(&mut self, count: usize) -> Result<Vec<Labelled>> {
        let mut coins = vec![0; count];
        self.rng.fill(&mut coins[..]);
        let related = Vec::from_iter(coins.into_iter().map(|coin: u8| coin & 1 == 1));
        Ok(self.buy(&related)?.into_iter().zip(related).collect())
    }

    pub fn related(&mut self, count: usize) -> Result<Vec<[Block; 2]>> {
        self.buy(&vec![true; count])
    }

    fn buy(&mut self, related: &[bool]) -> Result<Vec<[Block; 2]>> {
        // A copy of each stays in registers. A spare plaintext costs less than a branch on a coin.
        let (mut source, mut rng, difference) =
            (self.plaintexts, self.rng.clone(), self.target.difference);
        let mut pairs = vec![[0; 2]; related.len()];
        for (pair, &related) in pairs.iter_mut().zip(related) {
            let (first, other) = (source.draw(&mut rng), source.draw(&mut rng));
            *pair = [first, select_unpredictable(related, first ^ difference, other)];
        }
        (self.plaintexts, self.rng) = (source, rng);
        let mut ciphertexts = Vec::with_capacity(related.len());
        self.target.keying.in_parts(self.oracle.as_mut(), &pairs, |oracle, part| {
            ciphertexts.extend_from_slice(oracle.query(part.as_flattened())?.as_chunks().0);
            Ok(())
        })?;
        Ok(ciphertexts)
    }
}

//! Labelled ciphertext pairs, bought from an oracle.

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
        self.buy(&related, |pair, is_related| (pair, is_related))
    }

    pub fn related(&mut self, count: usize) -> Result<Vec<[Block; 2]>> {
        self.buy(&vec![true; count], |pair, _| pair)
    }

    fn buy<T>(&mut self, related: &[bool], item: impl Fn([Block; 2], bool) -> T) -> Result<Vec<T>> {
        let pairs = self.plaintexts.pairs(related, &mut self.rng);
        let mut items = Vec::with_capacity(related.len());
        self.target.keying.in_parts(self.oracle.as_mut(), &pairs, |oracle, part| {
            let ciphertexts = oracle.query(part.as_flattened())?;
            let labelled = ciphertexts.as_chunks().0.iter().zip(&related[items.len()..]);
            items.extend(labelled.map(|(&pair, &is_related)| item(pair, is_related)));
            Ok(())
        })?;
        Ok(items)
    }
}

//! Looks for a [`Region`] in which one difference leaks more than it does at large.
//!
//! Practice under other keys shows which bits matter least to the difference, and those stay free.
//! The best values for the others depend on the oracle's key, so they are bred on its answers.

use rand::RngExt;

use super::census::Census;
use crate::ciphers::block::{Block, Reduced};
use crate::ciphers::oracle::Oracle;
use crate::neuralcpa::Region;
use crate::{Job, Progress, Result, Rng};

const GENERATIONS: u64 = 3;
/// How many regions run in each heat of a generation, and on how many pairs.
const HEATS: &[(usize, usize)] = &[(128, 1024), (24, 4096), (5, 24_576)];
/// The same, for scores too faint for those to see.
const LONG_HEATS: &[(usize, usize)] = &[(16, 32_768), (4, 196_608)];
const FAINT: f64 = 0.02;
/// For comparing the best region with the whole block.
const MANY_PAIRS: usize = 65_536;

pub struct RegionSearch {
    cipher: Reduced,
    difference: Block,
    oracle: Box<dyn Oracle>,
    rng: Rng,
    baseline: Census,
    best: Region,
    heats: &'static [(usize, usize)],
    is_better_than_everywhere: bool,
    progress: Progress,
}

impl RegionSearch {
    /// The region will hold at least `size` plaintexts.
    pub fn new(
        cipher: Reduced,
        difference: Block,
        size: u64,
        oracle: Box<dyn Oracle>,
        mut rng: Rng,
    ) -> Result<Self> {
        let free_bits = size.next_power_of_two().ilog2() as usize;
        let bits = most_neutral_first(cipher, difference, &mut rng)?;
        let free = bits.iter().take(free_bits).sum::<Block>();
        let best = Region { held: cipher.spec.random_block(&mut rng) & !free, free };
        Ok(Self {
            baseline: Census::baseline(cipher, &mut rng),
            progress: Progress::new(GENERATIONS + 1),
            heats: HEATS,
            is_better_than_everywhere: false,
            cipher,
            difference,
            oracle,
            rng,
            best,
        })
    }

    /// The best region, unless the whole block serves about as well.
    pub fn found(&self) -> Option<Region> {
        self.is_better_than_everywhere.then_some(self.best)
    }

    fn score(&mut self, region: Region, pairs: usize) -> Result<f64> {
        let pairs =
            region.related(self.oracle.as_mut(), &[self.difference], pairs, &mut self.rng)?;
        Ok(Census::of(self.cipher, &pairs[0]).score(&self.baseline).0)
    }

    /// The best region with between a half and an eighth of its bits changed.
    fn child(&mut self) -> Region {
        let halvings = self.rng.random_range(1..=3);
        let coins = (0..halvings).map(|_| self.cipher.spec.random_block(&mut self.rng));
        let change = coins.fold(!self.best.free, |change, coins| change & coins);
        Region { held: self.best.held ^ change, ..self.best }
    }

    fn breed(&mut self) -> Result<()> {
        let mut runners = Vec::from_iter((0..self.heats[0].0).map(|_| (0.0, self.child())));
        runners.sort_by_key(|(_, region)| region.held);
        runners.dedup();
        for (heat, &(places, pairs)) in self.heats.iter().enumerate() {
            runners.truncate(places);
            if heat + 1 == self.heats.len() {
                runners.push((0.0, self.best));
            }
            for (score, region) in &mut runners {
                *score = self.score(*region, pairs)?;
            }
            runners.sort_by(|a, b| b.0.total_cmp(&a.0));
        }
        self.best = runners[0].1;
        self.heats = if runners[0].0 < FAINT { LONG_HEATS } else { HEATS };
        Ok(())
    }
}

impl Job for RegionSearch {
    type Report = ();

    async fn step(&mut self) -> Result<()> {
        self.progress.advance(1);
        if !self.progress.is_finished() {
            return self.breed();
        }
        let usual = self.score(Region::everywhere(self.cipher.spec), MANY_PAIRS)?;
        let best = self.score(self.best, MANY_PAIRS)?;
        // Too faint to compare is better too: biases that cancel over the block do not in a region.
        self.is_better_than_everywhere = usual < FAINT || best > 1.5 * usual;
        Ok(())
    }

    fn progress(&self) -> Progress {
        self.progress
    }
}

/// Each bit of the block, ranked by how many rounds its flip leaves a pair's difference as it was.
fn most_neutral_first(cipher: Reduced, difference: Block, rng: &mut Rng) -> Result<Vec<Block>> {
    const KEYS: usize = 8;
    const PAIRS_PER_KEY: usize = 64;
    let spec = cipher.spec;
    let mut bits = Vec::from_iter((0..spec.block_bits).map(|bit| (0, 1 << bit)));
    for rounds in (0..KEYS).flat_map(|_| 1..=cipher.rounds) {
        let keyed = spec.reduced(rounds)?.keyed(&spec.random_key(rng));
        let firsts = [(); PAIRS_PER_KEY].map(|()| spec.random_block(rng));
        let differences = |flip: Block| {
            let mut pairs = firsts.map(|first| [first ^ flip, first ^ flip ^ difference]);
            keyed.encrypt(pairs.as_flattened_mut());
            pairs.map(|[a, b]| a ^ b)
        };
        let before = differences(0);
        for (unchanged, bit) in &mut bits {
            *unchanged += differences(*bit).iter().zip(&before).filter(|(a, b)| a == b).count();
        }
    }
    // A block's partner is as good as itself, so the difference's own bits look better than they are.
    bits.sort_by_key(|&(unchanged, bit)| (bit == difference, usize::MAX - unchanged));
    Ok(bits.into_iter().map(|(_, bit)| bit).collect())
}

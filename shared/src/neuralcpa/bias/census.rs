//! How often each bit of a cipher's [features](crate::ciphers::block::Features) is set.

use crate::Rng;
use crate::ciphers::block::{Block, Reduced};

/// In standard errors. It is high because a search makes thousands of tries.
const SIGNIFICANT: f64 = 5.0;

/// Calls `visit` with the features of each pair, as bytes.
pub fn each_pair(cipher: Reduced, pairs: &[[Block; 2]], mut visit: impl FnMut(&[u8])) {
    let features = &cipher.spec.features;
    let (width, mask) = (features.positions.div_ceil(8), u64::MAX >> (64 - features.positions));
    let (mut words, mut bytes) = (vec![0; features.words], vec![0; width * features.words + 8]);
    for &pair in pairs {
        (features.extract)(pair, cipher.rounds, &mut words);
        for (index, word) in words.iter().enumerate() {
            bytes[width * index..][..8].copy_from_slice(&(word & mask).to_le_bytes());
        }
        visit(&bytes[..width * features.words]);
    }
}

pub fn random_pairs(cipher: Reduced, count: usize, rng: &mut Rng) -> Vec<[Block; 2]> {
    (0..count).map(|_| [(); 2].map(|()| cipher.spec.random_block(rng))).collect()
}

pub struct Census {
    /// Eight for each byte, lowest bit first.
    pub shares: Vec<f64>,
    pub pairs: f64,
}

impl Census {
    /// Counting whole bytes first takes an eighth of the time.
    pub fn of(cipher: Reduced, pairs: &[[Block; 2]]) -> Self {
        let mut histograms = Vec::new();
        each_pair(cipher, pairs, |bytes| {
            histograms.resize(bytes.len(), [0_u32; 256]);
            for (histogram, &byte) in histograms.iter_mut().zip(bytes) {
                histogram[usize::from(byte)] += 1;
            }
        });
        let pairs = pairs.len() as f64;
        let shares = |histogram: [u32; 256]| {
            let with_bit =
                move |bit: u32| (0..256).map(|v| histogram[v] * (v as u32 >> bit & 1)).sum::<u32>();
            (0..8).map(move |bit| f64::from(with_bit(bit)) / pairs)
        };
        Self { shares: histograms.into_iter().flat_map(shares).collect(), pairs }
    }

    /// Of unrelated pairs, which takes no queries.
    pub fn baseline(cipher: Reduced, rng: &mut Rng) -> Self {
        Self::of(cipher, &random_pairs(cipher, 1 << 19, rng))
    }

    /// The sum over bits of their squared bias, in units of their variance, less what sampling
    /// adds; and whether that is more than chance.
    pub fn score(&self, baseline: &Self) -> (f64, bool) {
        let squares = Vec::from_iter(self.surprises(baseline).flatten().map(|z| z * z));
        let excess = squares.iter().sum::<f64>() - squares.len() as f64;
        let is_significant = excess > 2.0 * SIGNIFICANT * (2.0 * squares.len() as f64).sqrt()
            || squares.iter().any(|&square| square > (SIGNIFICANT + 1.0).powi(2));
        (excess / self.pairs, is_significant)
    }

    /// How many standard errors each bit lies from the baseline, or none for one that never varies.
    pub fn surprises(&self, baseline: &Self) -> impl Iterator<Item = Option<f64>> {
        let noise = self.pairs.recip() + baseline.pairs.recip();
        self.shares.iter().zip(&baseline.shares).map(move |(share, usual)| {
            let variance = usual * (1.0 - usual) * noise;
            (variance > 0.0).then(|| (share - usual) / variance.sqrt())
        })
    }
}

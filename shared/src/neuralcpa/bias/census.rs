//! How often each bit of a cipher's [features](crate::ciphers::block::Features) is set.

use crate::ciphers::block::{Block, Reduced};
use crate::ciphers::oracle::Oracle;
use crate::{Result, Rng};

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

/// `count` pairs for each difference. They share their first halves, which halves the queries.
pub fn related(
    cipher: Reduced,
    oracle: &mut dyn Oracle,
    differences: &[Block],
    count: usize,
    rng: &mut Rng,
) -> Result<Vec<Vec<[Block; 2]>>> {
    let firsts = Vec::from_iter((0..count).map(|_| cipher.spec.random_block(rng)));
    let shifted = |difference: Block| firsts.iter().map(move |first| first ^ difference);
    let plaintexts = Vec::from_iter([0].iter().chain(differences).copied().flat_map(shifted));
    let ciphertexts = oracle.query(&plaintexts)?;
    let (firsts, seconds) = ciphertexts.split_at(count);
    let pair_up = |seconds: &[Block]| firsts.iter().zip(seconds).map(|(&a, &b)| [a, b]).collect();
    Ok(seconds.chunks(count).map(pair_up).collect())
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

    /// How many standard errors each bit lies from the baseline, or none for one that never varies.
    pub fn surprises(&self, baseline: &Self) -> impl Iterator<Item = Option<f64>> {
        let noise = self.pairs.recip() + baseline.pairs.recip();
        self.shares.iter().zip(&baseline.shares).map(move |(share, usual)| {
            let variance = usual * (1.0 - usual) * noise;
            (variance > 0.0).then(|| (share - usual) / variance.sqrt())
        })
    }
}

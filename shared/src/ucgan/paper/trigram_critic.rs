//! The tuned recipe's judge. It takes the letter maps that the generator applied to a batch, and
//! asks what they would make of every trigram of the source domain.
//!
//! Directions are numbered with every cipher's encryption first, and then every decryption.
//! A slot is one key position of one direction.

use burn::module::Param;
use burn::prelude::*;
use burn::tensor::IndexingUpdateOp;
use burn::tensor::activation::sigmoid;

use super::Way;
use super::columns::Columns;
use super::data::Data;
use super::layers::indices;
use crate::tensors::upload;
use crate::text::{LETTERS, Letter, TRIGRAMS, Trigrams};
use crate::ucgan::networks::squared_error;

/// A letter that the batch lacks counts as seen this often, and read as any letter.
const UNSEEN: f32 = 0.01;

/// No letter counts as rarer than this, beside the mean.
const RAREST: f32 = 0.01;

pub struct Slots<B: Backend> {
    /// Each direction's first slot and period.
    directions: Vec<(usize, usize)>,
    /// Frequencies `[slot, trigram]` in each slot's source and target. Each sums to 1 in all.
    source: Tensor<B, 2>,
    target: Tensor<B, 2>,
    /// The slots in which a trigram's second and third letters fall.
    later: [Tensor<B, 1, Int>; 2],
}

impl<B: Backend> Slots<B> {
    pub fn new(data: &Data, device: &B::Device) -> Self {
        let plain = Trigrams::count(&data.plain, 1);
        let (mut directions, mut frequencies) = (Vec::new(), [const { Vec::new() }; 2]);
        let mut count = 0;
        for way in [Way::Encrypt, Way::Decrypt] {
            for cipher in &data.ciphers {
                let period = cipher.trigrams.period();
                let weight = 1.0 / (2 * data.ciphers.len() * period) as f32;
                for (side, all) in way.order(&plain, &cipher.trigrams).iter().zip(&mut frequencies)
                {
                    let shares = (0..period).flat_map(|phase| side.shares(phase % side.period()));
                    all.extend(shares.map(|share| share * weight));
                }
                directions.push((count, period));
                count += period;
            }
        }
        let later = [1, 2].map(|offset| {
            let slots = directions.iter().flat_map(|&(first, period)| {
                (0..period).map(move |phase| first + (phase + offset) % period)
            });
            indices(slots, device)
        });
        let [source, target] = frequencies.map(|values| upload(values, [count, TRIGRAMS], device));
        Self { directions, source, target, later }
    }

    pub fn count(&self) -> usize {
        self.source.dims()[0]
    }

    /// Chances `[slot, given letter, output letter]`: the mean of the `output` columns, which
    /// answer the `given` letters of rows in these `directions`.
    pub fn maps(
        &self,
        given: &[Letter],
        output: &Columns<B>,
        directions: &[usize],
    ) -> Tensor<B, 3> {
        let ([_, columns, _], device) = (output.letters.dims(), output.letters.device());
        let cells = given.iter().zip(output.positions()).enumerate();
        let cells = cells.map(|(index, (&letter, position))| {
            let (first, period) = self.directions[directions[index / columns]];
            (first + position % period) * LETTERS + usize::from(letter)
        });
        let prior =
            Tensor::full([self.count() * LETTERS, LETTERS], UNSEEN / LETTERS as f32, &device);
        let outputs = output.letters.clone().flatten::<2>(0, 1);
        let sums = prior.select_assign(0, indices(cells, &device), outputs, IndexingUpdateOp::Add);
        (sums.clone() / sums.sum_dim(1)).reshape([self.count(), LETTERS, LETTERS])
    }

    /// Leaves `maps` as they are, but scales each given letter's gradient by a `power` of its rarity.
    /// Otherwise q would pull on the shared weights a hundredth as hard as e.
    pub fn emphasise(&self, maps: Tensor<B, 3>, power: f32) -> Tensor<B, 3> {
        let counts =
            self.source.clone().reshape([self.count(), LETTERS, LETTERS * LETTERS]).sum_dim(2);
        let commonness = counts.clone() / counts.mean_dim(1).clamp_min(f32::MIN_POSITIVE);
        let fixed = maps.clone().detach();
        (maps - fixed.clone()) * (commonness + RAREST).powf_scalar(-power) + fixed
    }

    /// Frequencies `[slot, trigram]` in the source, once `maps` have rewritten it.
    pub fn rewrite(&self, maps: Tensor<B, 3>) -> Tensor<B, 2> {
        let (slots, pairs) = (self.count(), LETTERS * LETTERS);
        let lines = maps.clone().flatten::<2>(1, 2);
        let [second, third] =
            self.later.clone().map(|later| lines.clone().select(0, later).reshape(maps.dims()));
        let source = self.source.clone().reshape([slots, LETTERS, LETTERS, LETTERS]);
        let rewritten = second.transpose().unsqueeze_dim(1).matmul(source);
        let rewritten = rewritten.reshape([slots, pairs, LETTERS]).matmul(third);
        maps.transpose().matmul(rewritten.reshape([slots, LETTERS, pairs])).flatten(1, 2)
    }
}

/// Sinkhorn's iteration, towards maps whose columns as well as rows sum to 1. Writing the commonest
/// letter for everything then gains the generator nothing, and it cannot settle there.
pub fn balance<B: Backend>(maps: Tensor<B, 3>) -> Tensor<B, 3> {
    let normalise = |maps: Tensor<B, 3>, axis| maps.clone() / maps.sum_dim(axis);
    (0..3).fold(maps, |maps, _| normalise(normalise(maps, 1), 2))
}

/// Zero when every map uses each output letter exactly once.
pub fn collapse<B: Backend>(maps: Tensor<B, 3>) -> Tensor<B, 1> {
    let uses = maps.sum_dim(1);
    (uses.clone() - 1.0 - uses.log()).mean()
}

/// Learns, for every trigram in every slot, whether it speaks for real text (1) or generated (0).
#[derive(Module, Debug)]
pub struct TrigramCritic<B: Backend> {
    logits: Param<Tensor<B, 2>>,
}

impl<B: Backend> TrigramCritic<B> {
    pub fn new(slots: usize, device: &B::Device) -> Self {
        Self { logits: Param::from_tensor(Tensor::zeros([slots, TRIGRAMS], device)) }
    }

    /// The critic's least-squares loss against the frequencies `fake`.
    pub fn mistaken(&self, slots: &Slots<B>, fake: Tensor<B, 2>) -> Tensor<B, 1> {
        let scores = sigmoid(self.logits.val());
        squared_error(slots.target.clone(), scores.clone(), 1.0) + squared_error(fake, scores, 0.0)
    }

    /// The generator's.
    pub fn unconvincing(&self, fake: Tensor<B, 2>) -> Tensor<B, 1> {
        squared_error(fake, sigmoid(self.logits.val().detach()), 1.0)
    }
}

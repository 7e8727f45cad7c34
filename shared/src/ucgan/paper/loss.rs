//! Losses as sums of named terms, so that each can be logged and checked apart.

use burn::prelude::*;
use burn::tensor::activation::log_softmax;

pub struct Term<B: Backend> {
    pub name: &'static str,
    pub weight: f32,
    pub value: Tensor<B, 1>,
}

pub type Loss<B> = Vec<Term<B>>;

pub fn term<B: Backend>(name: &'static str, weight: f32, value: Tensor<B, 1>) -> Term<B> {
    Term { name, weight, value }
}

pub fn total<B: Backend>(loss: &Loss<B>) -> Tensor<B, 1> {
    Tensor::cat(loss.iter().map(|term| term.value.clone() * term.weight).collect(), 0).sum()
}

/// How far a discriminator is from calling these rows real: the generator's adversarial loss.
pub fn unconvincing<B: Backend>(realness: Tensor<B, 2>) -> Tensor<B, 1> {
    (realness - 1.0).square().mean()
}

/// The discriminator's least-squares loss, halved.
pub fn mistaken<B: Backend>(real: Tensor<B, 2>, fake: Tensor<B, 2>) -> Tensor<B, 1> {
    (unconvincing(real) + fake.square().mean()) / 2.0
}

/// Both are `[item, class]`, and `wanted` is one-hot.
pub fn cross_entropy<B: Backend>(logits: Tensor<B, 2>, wanted: Tensor<B, 2>) -> Tensor<B, 1> {
    let [items, _] = logits.dims();
    (log_softmax(logits, 1) * wanted).sum() / -(items as f32)
}

/// The mean over rows, positions and letters alike.
pub fn l1<B: Backend>(got: Tensor<B, 3>, wanted: Tensor<B, 3>) -> Tensor<B, 1> {
    (got - wanted).abs().mean()
}

/// The mean entropy of these chances, negated.
pub fn certainty<B: Backend>(chances: Tensor<B, 3>) -> Tensor<B, 1> {
    (chances.clone() * (chances + 1e-9).log()).sum_dim(2).mean()
}

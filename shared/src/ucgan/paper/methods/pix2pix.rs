//! Pix2Pix (Isola et al., 2017): the supervised baseline. It alone is shown the right answers.

use burn::prelude::*;
use rand::RngExt;

use super::Turn;
use crate::text::LETTERS;
use crate::ucgan::paper::columns::Columns;
use crate::ucgan::paper::discriminator::{Discriminator, Noise};
use crate::ucgan::paper::generator::Embedding;
use crate::ucgan::paper::loss::{Loss, l1, mistaken, term, unconvincing};
use crate::ucgan::paper::{Trainable, Way};

const L1: f32 = 100.0;

/// The generator's answer to a row, and the right one.
pub struct Attempt<B: Backend> {
    pub given: Columns<B>,
    pub wanted: Columns<B>,
    pub got: Columns<B>,
}

pub fn step<B: Trainable>(turn: &mut Turn<B>, direction: Way) {
    let rows = &turn.data.rows;
    let pairs = Vec::from_iter((0..turn.batch).map(|_| turn.rng.random_range(0..rows[0].len())));
    let [given, wanted] = direction.order(&rows[0], &rows[1]).map(|side| {
        Columns::of_rows(&Vec::from_iter(pairs.iter().map(|&pair| side[pair])), turn.device)
    });
    let attempt = Attempt { got: turn.generator.network.forward(&given, &[]), given, wanted };
    let embedding = turn.generator.network.embedding.clone();

    let discriminator = &turn.judges.network.discriminators[0];
    let loss = attempt.discriminator_loss(discriminator, &embedding, &mut turn.rng);
    turn.improve_judges(loss, turn.learning_rate);

    let loss = attempt.generator_loss(&turn.fixed_discriminators()[0], &embedding, &mut turn.rng);
    turn.improve_generator(loss);
}

impl<B: Backend> Attempt<B> {
    pub fn discriminator_loss(
        &self,
        discriminator: &Discriminator<B>,
        embedding: &Embedding<B>,
        noise: &mut impl Noise,
    ) -> Loss<B> {
        let embedding = embedding.clone().no_grad();
        let got = Columns::soft(self.got.letters.clone().detach());
        let [real, fake] = [&self.wanted, &got]
            .map(|answer| discriminator.forward(self.beside(answer, &embedding), noise).realness);
        vec![term("adversarial", 1.0, mistaken(real, fake))]
    }

    pub fn generator_loss(
        &self,
        discriminator: &Discriminator<B>,
        embedding: &Embedding<B>,
        noise: &mut impl Noise,
    ) -> Loss<B> {
        let opinion = discriminator.forward(self.beside(&self.got, embedding), noise);
        let summed_over_letters =
            l1(self.got.letters.clone(), self.wanted.letters.clone()) * LETTERS as f32;
        vec![
            term("adversarial", 1.0, unconvincing(opinion.realness)),
            term("l1", L1, summed_over_letters),
        ]
    }

    fn beside(&self, answer: &Columns<B>, embedding: &Embedding<B>) -> Tensor<B, 3> {
        Tensor::cat(vec![embedding.forward(&self.given), embedding.forward(answer)], 2)
    }
}

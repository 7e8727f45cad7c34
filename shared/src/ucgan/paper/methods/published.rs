//! UC-GAN's training, as its paper describes it.

use burn::prelude::*;
use rand::RngExt;
use rand::seq::SliceRandom;

use super::Turn;
use crate::ucgan::paper::Trainable;
use crate::ucgan::paper::columns::Columns;
use crate::ucgan::paper::discriminator::{Discriminator, Noise};
use crate::ucgan::paper::generator::{Embedding, Generator};
use crate::ucgan::paper::layers::one_hot;
use crate::ucgan::paper::loss::{Loss, Term, cross_entropy, l1, mistaken, term, unconvincing};

const DISCRIMINATOR_STEPS: usize = 2;
const RECONSTRUCTION: f32 = 10.0;
const GRADIENT_PENALTY: f32 = 10.0;

pub fn step<B: Trainable>(turn: &mut Turn<B>) {
    let generator = turn.fixed_generator();
    for _ in 0..DISCRIMINATOR_STEPS {
        let (real, sources, targets) = batch(turn);
        let fake = generator.forward(&real, &targets);
        let judge = Judge {
            discriminator: &turn.judges.network.discriminators[0],
            embedding: &generator.embedding,
        };
        let loss = judge.own_loss(&real, &sources, &fake, &mut turn.rng);
        turn.improve_judges(loss, turn.learning_rate);
    }

    let (given, sources, targets) = batch(turn);
    let (generator, discriminator) = (&turn.generator.network, &turn.fixed_discriminators()[0]);
    let loss = generator_loss(generator, discriminator, &given, &sources, &targets, &mut turn.rng);
    turn.improve_generator(loss);
}

/// Rows, their domains, and those domains shuffled, as targets.
fn batch<B: Trainable>(turn: &mut Turn<B>) -> (Columns<B>, Vec<usize>, Vec<usize>) {
    let domains = turn.data.domains();
    let sources = Vec::from_iter((0..turn.batch).map(|_| turn.rng.random_range(0..domains)));
    let mut targets = sources.clone();
    targets.shuffle(&mut turn.rng);
    (turn.draw(&sources), sources, targets)
}

pub fn generator_loss<B: Trainable>(
    generator: &Generator<B>,
    discriminator: &Discriminator<B>,
    given: &Columns<B>,
    sources: &[usize],
    targets: &[usize],
    noise: &mut impl Noise,
) -> Loss<B> {
    let fake = generator.forward(given, targets);
    let judge = Judge { discriminator, embedding: &generator.embedding };
    let mut loss = judge.objections(&fake, targets, noise);
    loss.push(reconstruction(generator, given, &fake, sources));
    loss
}

/// There and back, through the generator's soft output.
pub fn reconstruction<B: Trainable>(
    generator: &Generator<B>,
    given: &Columns<B>,
    fake: &Columns<B>,
    sources: &[usize],
) -> Term<B> {
    let back = generator.forward(fake, sources);
    term("reconstruction", RECONSTRUCTION, l1(back.letters, given.letters.clone()))
}

/// The discriminator, with the generator's embedding, through which it sees rows.
pub struct Judge<'a, B: Backend> {
    pub discriminator: &'a Discriminator<B>,
    pub embedding: &'a Embedding<B>,
}

impl<B: Backend> Judge<'_, B> {
    pub fn own_loss(
        &self,
        real: &Columns<B>,
        domains: &[usize],
        fake: &Columns<B>,
        noise: &mut impl Noise,
    ) -> Loss<B> {
        let [real, fake] = [real, fake].map(|rows| self.embedding.forward(rows).detach());
        let of_real = self.discriminator.forward(real.clone(), noise);
        let of_fake = self.discriminator.forward(fake.clone(), noise);
        let penalty = self.discriminator.gradient_penalty(real, fake, noise);
        let mut loss = vec![
            term("adversarial", 1.0, mistaken(of_real.realness, of_fake.realness)),
            term("gradient_penalty", GRADIENT_PENALTY, penalty),
        ];
        loss.extend(of_real.domain.map(|logits| classification(logits, domains)));
        loss
    }

    /// The discriminator's part of the generator's loss.
    pub fn objections(
        &self,
        fake: &Columns<B>,
        targets: &[usize],
        noise: &mut impl Noise,
    ) -> Loss<B> {
        let opinion = self.discriminator.forward(self.embedding.forward(fake), noise);
        let mut loss = vec![term("adversarial", 1.0, unconvincing(opinion.realness))];
        loss.extend(opinion.domain.map(|logits| classification(logits, targets)));
        loss
    }
}

fn classification<B: Backend>(logits: Tensor<B, 2>, domains: &[usize]) -> Term<B> {
    let wanted = one_hot(domains.iter().copied(), logits.dims()[1], &logits.device());
    term("classification", 1.0, cross_entropy(logits, wanted))
}

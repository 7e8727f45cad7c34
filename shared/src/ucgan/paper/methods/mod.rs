//! One training step under each [`Method`](super::Method).

pub mod ciphergan;
pub mod pix2pix;
pub mod published;
pub mod tuned;

use burn::prelude::*;

use super::chain::Trainable;
use super::columns::Columns;
use super::data::Data;
use super::discriminator::Discriminator;
use super::generator::Generator;
use super::loss::{Loss, Term, total};
use super::trigram_critic::TrigramCritic;
use crate::Rng;
use crate::ucgan::learner::Learner;

/// The generator's opponents, of whichever kind its method has.
#[derive(Module, Debug)]
pub struct Judges<B: Backend> {
    pub discriminators: Vec<Discriminator<B>>,
    pub critic: Option<TrigramCritic<B>>,
}

/// What a step works with.
pub struct Turn<'a, B: Trainable> {
    pub generator: &'a mut Learner<B, Generator<B>>,
    pub judges: &'a mut Learner<B, Judges<B>>,
    pub data: &'a Data,
    pub device: &'a B::Device,
    pub batch: usize,
    pub learning_rate: f64,
    /// The share of the run that is still to come.
    pub remaining: f32,
    pub rng: Rng,
    /// The terms that each side last descended.
    pub log: Vec<(&'static str, Term<B::InnerBackend>)>,
}

impl<B: Trainable> Turn<'_, B> {
    /// A random row from each of `domains`.
    pub fn draw(&mut self, domains: &[usize]) -> Columns<B> {
        Columns::of_rows(&self.data.draw(domains, &mut self.rng), self.device)
    }

    /// For the other side's loss, which need not spend time on these gradients.
    pub fn fixed_generator(&self) -> Generator<B> {
        self.generator.network.clone().no_grad()
    }

    pub fn fixed_discriminators(&self) -> Vec<Discriminator<B>> {
        self.judges.network.discriminators.clone().no_grad()
    }

    pub fn improve_generator(&mut self, loss: Loss<B>) {
        self.generator.descend(total(&loss), self.learning_rate);
        self.record("generator", loss);
    }

    pub fn improve_judges(&mut self, loss: Loss<B>, learning_rate: f64) {
        self.judges.descend(total(&loss), learning_rate);
        self.record("discriminator", loss);
    }

    fn record(&mut self, side: &'static str, loss: Loss<B>) {
        self.log.retain(|&(earlier, _)| earlier != side);
        let detached =
            |Term { name, weight, value }: Term<B>| Term { name, weight, value: value.inner() };
        self.log.extend(loss.into_iter().map(|term| (side, detached(term))));
    }
}

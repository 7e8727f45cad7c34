//! The tuned recipe: the paper's generator, still without pairs or keys, under other losses.
//!
//! Unlike the paper, it assumes that each cipher permutes letters, with a period that classical
//! statistics can find. Each [`Change`] can be undone, to measure what it contributes.

use burn::prelude::*;
use rand::RngExt;

use super::Turn;
use super::published::{self, Judge};
use crate::Result;
use crate::text::{LETTERS, Letter};
use crate::ucgan::ROW;
use crate::ucgan::paper::columns::{Columns, hard_letters, table_letters};
use crate::ucgan::paper::data::Data;
use crate::ucgan::paper::generator::{Generator, likeliest};
use crate::ucgan::paper::loss::{Loss, Term, certainty, cross_entropy, term};
use crate::ucgan::paper::rows::{Row, pad};
use crate::ucgan::paper::trigram_critic::{Slots, balance, collapse};
use crate::ucgan::paper::{Change, Method, Trainable};

const COLLAPSE: f32 = 0.05;
const RECONSTRUCTION: f32 = 0.03;
const CERTAINTY: f32 = 0.01;
const CRITIC_RATE: f64 = 0.1;

/// The power of rarity that [`Change::Emphasis`] reaches half way through. It starts from zero,
/// because common letters must lead the way: rare ones alone can settle on a wrong key.
const EMPHASIS: f32 = 0.75;

/// Rows are cut to a random length from this up, and padded again. Their source is then harder
/// to tell, which teaches short messages and leaves a margin on whole rows.
const SHORTEST: usize = 20;

/// Beyond this, a table has over four times a row's columns, and costs more than it saves.
const LONGEST_TABLE_PERIOD: usize = 16;

pub struct Tuned<B: Backend> {
    method: Method,
    pub slots: Slots<B>,
}

/// The rows of one step. The first half are plaintext to encrypt, and the rest ciphertext.
pub struct Batch<B: Backend> {
    rows: Vec<Row>,
    pub given: Columns<B>,
    /// The letter in each of `given`'s columns.
    letters: Vec<Letter>,
    /// Numbered as [`Slots`] has them.
    directions: Vec<usize>,
    sources: Vec<usize>,
    pub targets: Vec<usize>,
}

impl<B: Trainable> Tuned<B> {
    pub fn new(method: &Method, data: &Data, device: &B::Device) -> Self {
        Self { method: method.clone(), slots: Slots::new(data, device) }
    }

    /// `size` rows, rounded up so that every direction has as many. `draw` gives a row from each
    /// of the domains that it is given.
    pub fn batch(
        &self,
        size: usize,
        data: &Data,
        draw: impl FnOnce(&[usize]) -> Vec<Row>,
        device: &B::Device,
    ) -> Batch<B> {
        let ciphers = data.ciphers.len();
        let each = size.div_ceil(2 * ciphers);
        let directions = Vec::from_iter((0..2 * ciphers * each).map(|row| row / each));
        let ends = |&direction: &usize| match direction.checked_sub(ciphers) {
            None => (0, direction + 1),
            Some(cipher) => (cipher + 1, 0),
        };
        let (sources, targets): (Vec<_>, Vec<_>) = directions.iter().map(ends).unzip();
        let rows = draw(&sources);

        let makes_tables = self.method.makes(Change::Tying) && self.method.makes(Change::Tables);
        let (given, letters) = if makes_tables && data.period <= LONGEST_TABLE_PERIOD {
            (Columns::tables(&rows, data.period, device), table_letters(rows.len(), data.period))
        } else {
            (Columns::of_rows(&rows, device), rows.concat())
        };
        Batch { rows, given, letters, directions, sources, targets }
    }

    pub fn maps(&self, batch: &Batch<B>, fake: &Columns<B>) -> Tensor<B, 3> {
        self.slots.maps(&batch.letters, fake, &batch.directions)
    }

    /// What the critic is shown.
    pub fn trigrams(&self, maps: Tensor<B, 3>, remaining: f32) -> Tensor<B, 2> {
        let maps = if self.method.makes(Change::Balancing) { balance(maps) } else { maps };
        let power = EMPHASIS * (2.0 * (1.0 - remaining)).min(1.0);
        let is_emphatic = self.method.makes(Change::Emphasis);
        self.slots.rewrite(if is_emphatic { self.slots.emphasise(maps, power) } else { maps })
    }

    /// The part of the generator's loss that needs no judge.
    pub async fn consistency(
        &self,
        generator: &Generator<B>,
        batch: &Batch<B>,
        fake: &Columns<B>,
        maps: Tensor<B, 3>,
        remaining: f32,
    ) -> Result<Loss<B>> {
        let mut loss = vec![if self.method.makes(Change::HardLetters) {
            hard_reconstruction(generator, batch, fake).await?
        } else {
            published::reconstruction(generator, &batch.given, fake, &batch.sources)
        }];
        if self.method.makes(Change::CollapsePenalty) {
            loss.push(term("collapse", COLLAPSE, collapse(maps)));
        }
        if self.method.makes(Change::Doubt) {
            loss.push(term("certainty", CERTAINTY * remaining, certainty(fake.letters.clone())));
        }
        Ok(loss)
    }

    pub async fn step(&self, turn: &mut Turn<'_, B>) -> Result<()> {
        let (size, data, device) = (turn.batch, turn.data, turn.device);
        let batch = self.batch(size, data, |sources| shortened(turn, sources), device);
        let fake = turn.generator.network.forward(&batch.given, &batch.targets);
        let maps = self.maps(&batch, &fake);

        let mut loss = match turn.judges.network.critic.clone() {
            Some(critic) => {
                let trigrams = self.trigrams(maps.clone(), turn.remaining);
                let mistaken = critic.mistaken(&self.slots, trigrams.clone().detach());
                turn.improve_judges(vec![term("adversarial", 1.0, mistaken)], CRITIC_RATE);
                let improved = turn.judges.network.critic.as_ref().unwrap_or(&critic);
                vec![term("adversarial", 1.0, improved.unconvincing(trigrams))]
            }
            None => face_discriminator(turn, &batch, &fake),
        };
        loss.extend(
            self.consistency(&turn.generator.network, &batch, &fake, maps, turn.remaining).await?,
        );
        turn.improve_generator(loss);
        Ok(())
    }
}

fn shortened<B: Trainable>(turn: &mut Turn<B>, domains: &[usize]) -> Vec<Row> {
    let (rows, period) = (turn.data.draw(domains, &mut turn.rng), turn.data.period);
    let shorten = |row: Row| pad(&row[..turn.rng.random_range(SHORTEST.max(period)..=ROW)], period);
    rows.into_iter().map(shorten).collect()
}

/// Trains the paper's discriminator once, and gives its objections.
fn face_discriminator<B: Trainable>(
    turn: &mut Turn<B>,
    batch: &Batch<B>,
    fake: &Columns<B>,
) -> Loss<B> {
    let fake = Columns::soft(batch.given.spread(fake.letters.clone(), &batch.rows));
    let real = Columns::of_rows(&shortened(turn, &batch.targets), turn.device);
    let embedding = &turn.generator.network.embedding.clone();

    let judge = Judge { discriminator: &turn.judges.network.discriminators[0], embedding };
    let loss = judge.own_loss(&real, &batch.targets, &fake, &mut turn.rng);
    turn.improve_judges(loss, turn.learning_rate);

    let judge = Judge { discriminator: &turn.fixed_discriminators()[0], embedding };
    judge.objections(&fake, &batch.targets, &mut turn.rng)
}

/// Only plaintext to ciphertext and back. Encrypting is the easy direction, since its source is
/// always plaintext, and this way it teaches the other.
async fn hard_reconstruction<B: Trainable>(
    generator: &Generator<B>,
    batch: &Batch<B>,
    fake: &Columns<B>,
) -> Result<Term<B>> {
    let (half, device) = (batch.rows.len() / 2, fake.letters.device());
    let ciphertext = fake.first_rows(half);
    let letters =
        Vec::from_iter(likeliest(&ciphertext).await?.into_iter().map(|(letter, _)| letter));
    let ciphertext = ciphertext.holding(hard_letters(&letters, half, &device));
    let logits = generator.logits(&ciphertext, &batch.sources[..half]);
    let [logits, wanted] = [logits, batch.given.first_rows(half).letters]
        .map(|lines| lines.reshape([-1, LETTERS as i64]));
    Ok(term("reconstruction", RECONSTRUCTION, cross_entropy(logits, wanted)))
}

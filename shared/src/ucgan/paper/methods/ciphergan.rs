//! CipherGAN (Gomez et al., 2018). Plaintext is domain 0 and the one cipher is domain 1; each has
//! a generator that writes it and a discriminator that judges it.

use burn::prelude::*;
use rand::RngExt;

use super::Turn;
use super::published::Judge;
use crate::tensors::{download, upload};
use crate::text::LETTERS;
use crate::ucgan::ROW;
use crate::ucgan::paper::Trainable;
use crate::ucgan::paper::columns::Columns;
use crate::ucgan::paper::discriminator::{Discriminator, Noise};
use crate::ucgan::paper::generator::Generator;
use crate::ucgan::paper::loss::{Loss, l1, term};
use crate::{Result, Rng};

const CYCLE: f32 = 1.0;
const POOL_ROWS: usize = 50;

/// Old generated rows of one domain, as chances `[row][position and letter]`. Showing some of them
/// again keeps a discriminator from forgetting mistakes that the generator could return to.
pub type Pool = Vec<Vec<f32>>;

pub async fn step<B: Trainable>(turn: &mut Turn<'_, B>, pools: &mut [Pool; 2]) -> Result<()> {
    let real = [0, 1].map(|domain| turn.draw(&vec![domain; turn.batch]));
    let discriminators = turn.fixed_discriminators();
    let (loss, fake) =
        generator_loss(&turn.generator.network, &discriminators, &real, &mut turn.rng);
    turn.improve_generator(loss);

    let mut shown = Vec::new();
    for (fake, pool) in fake.into_iter().zip(pools) {
        let mut chances = download(fake.letters).await?;
        exchange(&mut chances, pool, &mut turn.rng);
        shown.push(Columns::soft(upload(chances, [turn.batch, ROW, LETTERS], turn.device)));
    }
    let (generator, discriminators) = (turn.fixed_generator(), &turn.judges.network.discriminators);
    let loss = discriminator_loss(&generator, discriminators, &real, &shown, &mut turn.rng);
    turn.improve_judges(loss, turn.learning_rate);
    Ok(())
}

/// Also gives the rows generated for each domain.
pub fn generator_loss<B: Trainable>(
    generator: &Generator<B>,
    discriminators: &[Discriminator<B>],
    real: &[Columns<B>; 2],
    noise: &mut impl Noise,
) -> (Loss<B>, [Columns<B>; 2]) {
    let mut loss = Loss::new();
    let fake = [(1, 0), (0, 1)].map(|(source, target)| {
        let fake = generator.forward(&real[source], &[target]);
        let judge =
            Judge { discriminator: &discriminators[target], embedding: &generator.embedding };
        loss.extend(judge.objections(&fake, &[], noise));
        let back = generator.forward(&fake, &[source]).letters;
        let summed_over_letters = l1(back, real[source].letters.clone()) * LETTERS as f32;
        loss.push(term("cycle", CYCLE, summed_over_letters));
        fake
    });
    (loss, fake)
}

pub fn discriminator_loss<B: Backend>(
    generator: &Generator<B>,
    discriminators: &[Discriminator<B>],
    real: &[Columns<B>],
    fake: &[Columns<B>],
    noise: &mut impl Noise,
) -> Loss<B> {
    let domains = discriminators.iter().zip(real.iter().zip(fake));
    domains
        .flat_map(|(discriminator, (real, fake))| {
            Judge { discriminator, embedding: &generator.embedding }.own_loss(
                real,
                &[],
                fake,
                noise,
            )
        })
        .collect()
}

/// Once the pool is full, swaps about half of the `fresh` rows for old ones.
fn exchange(fresh: &mut [f32], pool: &mut Pool, rng: &mut Rng) {
    for row in fresh.chunks_mut(ROW * LETTERS) {
        if pool.len() < POOL_ROWS {
            pool.push(row.to_vec());
        } else if rng.random() {
            pool[rng.random_range(0..POOL_ROWS)].swap_with_slice(row);
        }
    }
}

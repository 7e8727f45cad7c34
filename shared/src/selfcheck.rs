//! A little of each real training, for comparing a GPU's answers with the CPU's. Drivers have been
//! seen to return zeros with no error.

use burn::tensor::backend::AutodiffBackend;

use crate::ciphers::classical::Classical;
use crate::ciphers::{Cipher, oracle};
use crate::neuralcpa::{self, Keying, Target};
use crate::ucgan::{self, Corpus};
use crate::{Job, Result, Seed};

/// Rounding differs between devices by far less than this.
const TOLERANCE: f32 = 1e-3;
const STEPS: u64 = 3;
const SEED: Seed = Seed(0);

/// The losses of a few steps of both attacks. Each depends on all the steps before it.
pub async fn answers<B: AutodiffBackend>(device: &B::Device) -> Result<Vec<f32>> {
    let mut parts = Corpus::Sampled.split(1, 100, &mut SEED.stream("text"))?;
    let traffic = parts.encrypted("traffic", &Classical::Vigenere.key("check")?);
    let settings = ucgan::Settings { steps: STEPS, learning_rate: 0.5 };
    let mut gan = ucgan::Training::<B>::new(&parts.plain, &[traffic], settings, device)?;

    let cipher = "speck32".parse::<Cipher>()?.block()?.reduced(3)?;
    let key = cipher.spec.random_key(&mut SEED.stream("key"));
    let oracle = oracle::seal(cipher, &key, SEED.stream("oracle"));
    let settings = neuralcpa::Settings { pairs: 256 * STEPS, batch: 256, ..Default::default() };
    let target = Target::new(cipher, Keying::Fixed);
    let mut distinguisher =
        neuralcpa::Training::<B>::new(target, oracle, settings, SEED.stream("attack"), device);

    let mut answers = Vec::new();
    for _ in 0..STEPS {
        let losses = gan.step().await?;
        answers.extend([losses.generator, losses.critic, distinguisher.step().await?]);
    }
    Ok(answers)
}

pub fn agree(answers: &[f32], reference: &[f32]) -> bool {
    answers.len() == reference.len()
        && answers.iter().zip(reference).all(|(a, b)| (a - b).abs() <= TOLERANCE)
}

//! A little of each real training, for comparing a GPU's answers with the CPU's. Drivers have been
//! seen to return zeros with no error.

use burn::tensor::backend::AutodiffBackend;

use crate::ciphers::block::Reduced;
use crate::ciphers::classical::Classical;
use crate::ciphers::{Cipher, oracle};
use crate::engine::Network;
use crate::neuralcpa::{self, Keying, Model, Pairs, Target};
use crate::ucgan::{self, Corpus};
use crate::{Job, Processor, Result, Seed};

/// Rounding differs between devices by far less than this.
const TOLERANCE: f32 = 1e-3;
const STEPS: u64 = 3;
const SEED: Seed = Seed(0);

/// The losses of a few steps of both attacks. Each depends on all the steps before it.
pub async fn answers<B: AutodiffBackend>(
    device: &B::Device,
    processor: &Processor,
) -> Result<Vec<f32>> {
    let mut parts = Corpus::Sampled.split(1, 100, &mut SEED.stream("text"))?;
    let traffic = parts.encrypted("traffic", &Classical::Vigenere.key("check")?);
    let settings = ucgan::Settings { steps: STEPS, learning_rate: 0.5 };
    let mut gan = ucgan::Training::<B>::new(&parts.plain, &[traffic], settings, device)?;

    let cipher = cipher()?;
    let key = cipher.spec.random_key(&mut SEED.stream("key"));
    let oracle = oracle::seal(cipher, &key, SEED.stream("oracle"));
    let settings = neuralcpa::Settings { pairs: 256 * STEPS, batch: 256, ..Default::default() };
    let target = Target::new(cipher, Keying::Fixed);
    let mut distinguisher =
        neuralcpa::Training::new(target, oracle, settings, SEED.stream("attack"), processor);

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

/// How far a processor's logits and gradients are from the CPU's, as a share of their length.
pub async fn deviations(model: Model, processor: &Processor) -> Result<[f32; 2]> {
    let found = logits_and_gradient(model, processor).await?;
    let reference = logits_and_gradient(model, &Processor::default()).await?;
    Ok([0, 1].map(|part| {
        let pairs = found[part].iter().zip(&reference[part]);
        let error: f32 = pairs.map(|(found, reference)| (found - reference).powi(2)).sum();
        (error / reference[part].iter().map(|value| value * value).sum::<f32>()).sqrt()
    }))
}

/// The most that half floats explain. They flip a few ReLUs, which a gradient feels far more.
pub const LARGEST_DEVIATIONS: [f32; 2] = [0.02, 0.15];

async fn logits_and_gradient(model: Model, processor: &Processor) -> Result<[Vec<f32>; 2]> {
    /// Leaves the last tile part empty.
    const PAIRS: usize = 100;
    let (cipher, rng) = (cipher()?, &mut SEED.stream("check"));
    let mut network = Network::random(&model.design(cipher.spec), rng, processor);
    let (target, oracle) = (Target::new(cipher, Keying::Any), oracle::simulate(cipher, rng));
    let pairs = Pairs::new(target, oracle, SEED.stream("pairs")).labelled(PAIRS)?;
    let batch = model.batch(cipher, &pairs, |&labelled| labelled);
    // At this rate only batch norm's running statistics move, and the logits then show them.
    network.learn(&batch, 0.0);
    let gradient = network.gradients().await?.into_iter().flat_map(|(_, values)| values).collect();
    Ok([network.logits(&batch).await?, gradient])
}

fn cipher() -> Result<Reduced> {
    Ok("speck32".parse::<Cipher>()?.block()?.reduced(3)?)
}

use burn::module::AutodiffModule;
use burn::optim::adaptor::OptimizerAdaptor;
use burn::optim::{Adam, AdamConfig, GradientsParams, Optimizer};
use burn::prelude::*;
use burn::tensor::backend::AutodiffBackend;
use serde::{Deserialize, Serialize};

use super::networks::{Critic, Generator, Traffic};
use super::period::find_period;
use super::{Domain, DomainCard, PLAIN, Translator, UcganError, Verdict, check_domain_count};
use crate::tensors::{download_loss, upload};
use crate::text::{LetterModel, Rows, TRIGRAMS, Trigrams};
use crate::weights::Tensors;
use crate::{Job, Progress, Result};

/// A critic that runs ahead of the generator gives it a steady target.
const CRITIC_SPEED: f64 = 3.0;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Settings {
    pub steps: u64,
    /// The generator's.
    pub learning_rate: f64,
}

impl Default for Settings {
    fn default() -> Self {
        Self { steps: 40, learning_rate: 0.15 }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Losses {
    pub generator: f32,
    pub critic: f32,
}

/// Least-squares adversarial training. Nothing in it is random: the same rows give the same model.
pub struct Training<B: AutodiffBackend> {
    settings: Settings,
    plain: Trigrams,
    language: LetterModel,
    domains: Vec<(String, Trigrams)>,
    real: Tensor<B, 1>,
    traffic: Traffic<B>,
    generator: Learner<B, Generator<B>>,
    critic: Learner<B, Critic<B>>,
    progress: Progress,
}

impl<B: AutodiffBackend> Training<B> {
    pub fn new(
        plain: &Rows,
        domains: &[Domain],
        settings: Settings,
        device: &B::Device,
    ) -> Result<Self> {
        check(domains)?;
        let plain = Trigrams::count(plain, 1);
        let count = |Domain { name, rows }: &Domain| {
            (name.clone(), Trigrams::count(rows, find_period(rows)))
        };
        let domains: Vec<_> = domains.iter().map(count).collect();
        let counts: Vec<_> = domains.iter().map(|(_, trigrams)| trigrams).collect();
        let slots = counts.iter().map(|trigrams| trigrams.period()).sum();
        Ok(Self {
            settings,
            language: LetterModel::fit(&plain),
            real: upload(plain.shares(0).collect(), [TRIGRAMS], device),
            traffic: Traffic::new(&counts, device),
            generator: Learner::new(Generator::new(slots, device)),
            critic: Learner::new(Critic::new(device)),
            progress: Progress::new(settings.steps),
            plain,
            domains,
        })
    }

    /// The model as it stands.
    pub async fn translator(&self) -> Result<Translator> {
        let periods =
            self.domains.iter().map(|(name, trigrams)| (name.as_str(), trigrams.period()));
        Translator::new(&self.generator.network.valid(), periods, self.language.clone()).await
    }

    /// How each domain has turned out, judged without its key.
    pub async fn judge(&self) -> Result<Vec<DomainCard>> {
        let translator = self.translator().await?;
        let learned = self.domains.iter().zip(&translator.ciphers()[1..]);
        let cards = learned.map(|((name, traffic), cipher)| DomainCard {
            name: name.clone(),
            period: traffic.period(),
            verdict: Verdict::of(cipher, traffic, &self.plain, &self.language),
            key: None,
        });
        Ok(cards.collect())
    }

    pub async fn tensors(&self) -> Result<Tensors> {
        let mut tensors = Tensors::from_module(&self.generator.network.valid()).await?;
        self.language.save(&mut tensors);
        Ok(tensors)
    }
}

impl<B: AutodiffBackend> Job for Training<B> {
    type Report = Losses;

    async fn step(&mut self) -> Result<Losses> {
        let rate = self.settings.learning_rate;
        let fake = self.generator.network.forward(&self.traffic);

        let scores = self.critic.network.scores();
        let critic_loss = squared_error(self.real.clone(), scores.clone(), 1.0)
            + squared_error(fake.clone().detach(), scores, 0.0);
        let critic = self.critic.descend(critic_loss, CRITIC_SPEED * rate);

        let scores = Tensor::from_inner(self.critic.network.valid().scores());
        let generator = self.generator.descend(squared_error(fake, scores, 1.0), rate);

        self.progress.advance(1);
        Ok(Losses {
            generator: download_loss(generator).await?,
            critic: download_loss(critic).await?,
        })
    }

    fn progress(&self) -> Progress {
        self.progress
    }
}

/// The mean of (score - target)² over text with the given trigram frequencies.
fn squared_error<B: Backend>(
    frequencies: Tensor<B, 1>,
    scores: Tensor<B, 1>,
    target: f32,
) -> Tensor<B, 1> {
    let error = scores - target;
    (frequencies * error.clone() * error).sum()
}

fn check(domains: &[Domain]) -> Result<(), UcganError> {
    check_domain_count(domains.len())?;
    for (index, Domain { name, rows }) in domains.iter().enumerate() {
        if name == PLAIN || domains[..index].iter().any(|earlier| earlier.name == *name) {
            return Err(UcganError::RepeatedDomain(name.clone()));
        }
        if rows.iter().all(|row| row.len() < 3) {
            return Err(UcganError::EmptyDomain(name.clone()));
        }
    }
    Ok(())
}

/// A network with its optimiser.
struct Learner<B: AutodiffBackend, M: AutodiffModule<B>> {
    network: M,
    adam: OptimizerAdaptor<Adam, M, B>,
}

impl<B: AutodiffBackend, M: AutodiffModule<B>> Learner<B, M> {
    /// The tiny epsilon lets rare letters, whose gradients are tiny too, learn as fast as any.
    fn new(network: M) -> Self {
        let adam = AdamConfig::new().with_beta_1(0.5).with_beta_2(0.99).with_epsilon(1e-12);
        Self { network, adam: adam.init() }
    }

    fn descend(&mut self, loss: Tensor<B, 1>, learning_rate: f64) -> Tensor<B::InnerBackend, 1> {
        let gradients = GradientsParams::from_grads(loss.backward(), &self.network);
        self.network = self.adam.step(learning_rate, self.network.clone(), gradients);
        loss.inner()
    }
}

use burn::module::AutodiffModule;
use burn::optim::AdamConfig;
use burn::prelude::*;
use burn::tensor::backend::AutodiffBackend;
use serde::{Deserialize, Serialize};

use super::learner::{Learner, LearnerState};
use super::networks::{Critic, Generator, Traffic, squared_error};
use super::period::find_period;
use super::{Domain, DomainCard, Translator, Verdict, check_domains};
use crate::tensors::{download_loss, upload};
use crate::text::{LetterModel, Rows, TRIGRAMS, Trigrams};
use crate::weights::Tensors;
use crate::{Error, Job, Progress, Result};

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

/// All that changes in a run. With the same rows and settings, it continues bit for bit.
#[derive(Serialize, Deserialize)]
pub struct Checkpoint {
    progress: Progress,
    learning_rate: f64,
    rows: u32,
    generator: LearnerState,
    critic: LearnerState,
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
        check_domains(domains)?;
        let plain = Trigrams::count(plain, 1);
        let count = |Domain { name, rows }: &Domain| {
            (name.clone(), Trigrams::count(rows, find_period(rows)))
        };
        let domains: Vec<_> = domains.iter().map(count).collect();
        let counts: Vec<_> = domains.iter().map(|(_, trigrams)| trigrams).collect();
        let slots = counts.iter().map(|trigrams| trigrams.period()).sum();
        // The tiny epsilon lets rare letters, whose gradients are tiny too, learn as fast as any.
        let adam = AdamConfig::new().with_beta_1(0.5).with_beta_2(0.99).with_epsilon(1e-12);
        Ok(Self {
            settings,
            language: LetterModel::fit(&plain),
            real: upload(plain.shares(0).collect(), [TRIGRAMS], device),
            traffic: Traffic::new(&counts, device),
            generator: Learner::new(Generator::new(slots, device), &adam),
            critic: Learner::new(Critic::new(device), &adam),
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

    /// This waits for the device, which a browser cannot do.
    pub fn checkpoint(&self) -> Checkpoint {
        Checkpoint {
            progress: self.progress,
            learning_rate: self.settings.learning_rate,
            rows: self.fingerprint(),
            generator: self.generator.state(),
            critic: self.critic.state(),
        }
    }

    /// The learning rate may have been lowered, as after a divergence.
    pub fn resume(&mut self, checkpoint: Checkpoint) -> Result<()> {
        let Checkpoint { progress, learning_rate, rows, generator, critic } = checkpoint;
        if (progress.total, rows) != (self.progress.total, self.fingerprint())
            || learning_rate < self.settings.learning_rate
        {
            return Err(Error::Checkpoint("it is of a run with other settings or rows".to_owned()));
        }
        self.generator.restore(generator, &self.real.device())?;
        self.critic.restore(critic, &self.real.device())?;
        self.progress = progress;
        Ok(())
    }

    fn fingerprint(&self) -> u32 {
        let mut hasher = crc32fast::Hasher::new();
        for trigrams in self.domains.iter().map(|(_, trigrams)| trigrams).chain([&self.plain]) {
            let shares = (0..trigrams.period()).flat_map(|phase| trigrams.shares(phase));
            shares.for_each(|share| hasher.update(&share.to_le_bytes()));
        }
        hasher.finalize()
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

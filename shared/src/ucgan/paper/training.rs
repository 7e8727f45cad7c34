//! The loop that every method shares.

use std::collections::BTreeMap;

use burn::module::AutodiffModule;
use burn::optim::AdamConfig;
use burn::prelude::*;
use burn::tensor::DType;
use rand::{RngExt, SeedableRng};
use serde::{Deserialize, Serialize};

use super::chain::Trainable;
use super::data::Data;
use super::discriminator::Discriminator;
use super::generator::Generator;
use super::layers::Maker;
use super::methods::ciphergan::{self, Pool};
use super::methods::tuned::Tuned;
use super::methods::{Judges, Turn, pix2pix, published};
use super::trigram_critic::TrigramCritic;
use super::{Change, Method, Precision, Settings, Translator, Way};
use crate::tensors::download_loss;
use crate::text::{LetterModel, Rows, Trigrams};
use crate::ucgan::learner::{Learner, LearnerState};
use crate::ucgan::{Domain, DomainCard, UcganError, Verdict, check_domains};
use crate::weights::Tensors;
use crate::{Error, Job, Progress, Result, Rng};

/// Rows of each domain that the model reads in order to be judged.
const ROWS_TO_JUDGE: usize = 200;

/// Each term, before its weight, under a name such as `generator/adversarial`.
pub type Losses = BTreeMap<String, f32>;

/// All that changes in a run. With the same rows and settings, it continues bit for bit.
#[derive(Serialize, Deserialize)]
pub struct Checkpoint {
    settings: Settings,
    step: u64,
    rows: u32,
    randomness: u64,
    generator: LearnerState,
    judges: LearnerState,
    pools: [Pool; 2],
}

/// A method, with what it keeps from step to step.
enum Procedure<B: Backend> {
    Tuned(Box<Tuned<B>>),
    Published,
    CipherGan([Pool; 2]),
    Pix2Pix(Way),
}

pub struct Training<B: Trainable> {
    settings: Settings,
    data: Data,
    plain: Trigrams,
    language: LetterModel,
    procedure: Procedure<B>,
    generator: Learner<B, Generator<B>>,
    judges: Learner<B, Judges<B>>,
    /// With a step's number, it seeds that step, so the random state is these two numbers.
    randomness: u64,
    progress: Progress,
    device: B::Device,
}

impl<B: Trainable> Training<B> {
    /// For Pix2Pix, the one domain must be `plain` encrypted, row for row. Every other method
    /// wants rows that have nothing to do with each other.
    pub fn new(
        plain: &Rows,
        domains: &[Domain],
        settings: Settings,
        mut rng: Rng,
        device: &B::Device,
    ) -> Result<Self> {
        check(plain, domains, &settings)?;
        if settings.precision == Precision::Mixed && !B::supports_dtype(device, DType::BF16) {
            return Err(UcganError::NoMixedPrecision.into());
        }
        let (data, method) = (Data::new(plain, domains)?, &settings.method);
        let procedure = match *method {
            Method::Tuned { .. } => Procedure::Tuned(Box::new(Tuned::new(method, &data, device))),
            Method::Published => Procedure::Published,
            Method::CipherGan => Procedure::CipherGan(Default::default()),
            Method::Pix2Pix { direction } => Procedure::Pix2Pix(direction),
        };

        let maker = &mut Maker { rng: &mut rng, device, precision: settings.precision };
        let tied_period = method.makes(Change::Tying).then_some(data.period);
        let generator = Generator::new(&settings, data.domains(), tied_period, maker);
        let mut discriminators = |count| Judges {
            discriminators: Vec::from_iter(
                (0..count).map(|_| Discriminator::new(&settings, data.domains(), maker)),
            ),
            critic: None,
        };
        let judges = match &procedure {
            Procedure::Tuned(tuned) if method.makes(Change::TrigramCritic) => Judges {
                discriminators: Vec::new(),
                critic: Some(TrigramCritic::new(tuned.slots.count(), device)),
            },
            Procedure::CipherGan(_) => discriminators(2),
            _ => discriminators(1),
        };

        let plain = Trigrams::count(plain, 1);
        Ok(Self {
            generator: Learner::new(generator, &adam(method)),
            judges: Learner::new(judges, &adam(method)),
            language: LetterModel::fit(&plain),
            randomness: rng.random(),
            progress: Progress::new(settings.steps),
            device: device.clone(),
            settings,
            data,
            plain,
            procedure,
        })
    }

    /// The model as it stands.
    pub fn translator(&self) -> Translator<B::InnerBackend> {
        let names = self.data.ciphers.iter().map(|cipher| cipher.name.as_str());
        let (generator, method) = (self.generator.network.valid(), self.settings.method.clone());
        Translator::new(generator, method, names, self.data.period, self.language.clone())
    }

    /// How each domain has turned out, judged without its key.
    pub async fn judge(&self) -> Result<Vec<DomainCard>> {
        let (translator, mut cards) = (self.translator(), Vec::new());
        for (domain, cipher) in (1..).zip(&self.data.ciphers) {
            let period = cipher.trigrams.period();
            let way =
                if self.settings.method.learns(Way::Decrypt) { Way::Decrypt } else { Way::Encrypt };
            let rows = &self.data.rows[way.order(0, domain)[0]];
            let rows = &rows[..rows.len().min(ROWS_TO_JUDGE)];
            let learned = translator.habits(rows, domain, way, period).await?;
            let verdict = Verdict::of(&learned, &cipher.trigrams, &self.plain, &self.language);
            cards.push(DomainCard { name: cipher.name.clone(), period, verdict, key: None });
        }
        Ok(cards)
    }

    /// The generator in the paper's shapes, and the plaintext's statistics.
    pub async fn tensors(&self) -> Result<Tensors> {
        let mut tensors = Tensors::from_module(&self.generator.network.valid().untied()).await?;
        self.language.save(&mut tensors);
        Ok(tensors)
    }

    /// This waits for the device, which a browser cannot do.
    pub fn checkpoint(&self) -> Checkpoint {
        Checkpoint {
            settings: self.settings.clone(),
            step: self.progress.done,
            rows: self.data.fingerprint(),
            randomness: self.randomness,
            generator: self.generator.state(),
            judges: self.judges.state(),
            pools: match &self.procedure {
                Procedure::CipherGan(pools) => pools.clone(),
                _ => Default::default(),
            },
        }
    }

    /// The learning rate may have been lowered, as after a divergence.
    pub fn resume(&mut self, checkpoint: Checkpoint) -> Result<()> {
        let learning_rate = self.settings.learning_rate.min(checkpoint.settings.learning_rate);
        let settings = Settings { learning_rate, ..checkpoint.settings };
        if settings != self.settings || checkpoint.rows != self.data.fingerprint() {
            return Err(Error::Checkpoint("it is of a run with other settings or rows".to_owned()));
        }
        self.generator.restore(checkpoint.generator, &self.device)?;
        self.judges.restore(checkpoint.judges, &self.device)?;
        if let Procedure::CipherGan(pools) = &mut self.procedure {
            *pools = checkpoint.pools;
        }
        (self.randomness, self.progress.done) = (checkpoint.randomness, checkpoint.step);
        Ok(())
    }
}

impl<B: Trainable> Job for Training<B> {
    type Report = Losses;

    async fn step(&mut self) -> Result<Losses> {
        let step = self.progress.done;
        let mut turn = Turn {
            generator: &mut self.generator,
            judges: &mut self.judges,
            data: &self.data,
            device: &self.device,
            batch: self.settings.batch,
            learning_rate: self.settings.learning_rate_at(step),
            remaining: 1.0 - self.progress.fraction() as f32,
            rng: Rng::seed_from_u64(self.randomness.wrapping_add(step)),
            log: Vec::new(),
        };
        match &mut self.procedure {
            Procedure::Tuned(tuned) => tuned.step(&mut turn).await?,
            Procedure::Published => published::step(&mut turn),
            Procedure::CipherGan(pools) => ciphergan::step(&mut turn, pools).await?,
            Procedure::Pix2Pix(direction) => pix2pix::step(&mut turn, *direction),
        }
        self.progress.advance(1);

        let mut losses = Losses::new();
        for (side, term) in turn.log {
            let sum = losses.entry(format!("{side}/{}", term.name)).or_default();
            *sum += download_loss(term.value).await?;
        }
        Ok(losses)
    }

    fn progress(&self) -> Progress {
        self.progress
    }
}

fn adam(method: &Method) -> AdamConfig {
    let (beta_1, beta_2, epsilon) = match method {
        Method::Published | Method::CipherGan => (0.0, 0.9, 1e-8),
        Method::Pix2Pix { .. } => (0.5, 0.999, 1e-8),
        // A rare trigram's gradient is tiny, and the critic must learn it as fast as any.
        Method::Tuned { .. } => (0.5, 0.99, 1e-12),
    };
    AdamConfig::new().with_beta_1(beta_1).with_beta_2(beta_2).with_epsilon(epsilon)
}

fn check(plain: &Rows, domains: &[Domain], settings: &Settings) -> Result<(), UcganError> {
    settings.check()?;
    check_domains(domains)?;
    settings.method.check_cipher_count(domains.len())?;
    if plain.is_empty() {
        return Err(UcganError::EmptyDomain("The plaintext".to_owned()));
    }
    let is_paired = || plain.iter().map(<[_]>::len).eq(domains[0].rows.iter().map(<[_]>::len));
    match settings.method {
        Method::Pix2Pix { .. } if !is_paired() => Err(UcganError::Unpaired),
        _ => Ok(()),
    }
}

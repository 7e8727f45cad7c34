//! The paper's generator alone, on one batch of random rows, for timing it.

use burn::module::AutodiffModule;
use burn::optim::AdamConfig;
use rand::RngExt;

use super::chain::Trainable;
use super::columns::Columns;
use super::generator::{Frozen, Generator};
use super::layers::Maker;
use super::loss::cross_entropy;
use super::rows::Row;
use super::{BATCH, Method, Precision, Settings};
use crate::tensors::download_loss;
use crate::text::{LETTERS, Letter};
use crate::ucgan::learner::Learner;
use crate::{Result, Rng};

/// Plaintext and the paper's three ciphers.
const DOMAINS: usize = 4;
const TARGETS: [usize; BATCH] = [0; BATCH];

pub struct Drill<B: Trainable> {
    generator: Learner<B, Generator<B>>,
    /// As it started.
    frozen: Frozen<B::InnerBackend>,
    rows: [Row; BATCH],
    learning_rate: f64,
    device: B::Device,
}

impl<B: Trainable> Drill<B> {
    pub fn new(rng: &mut Rng, device: &B::Device) -> Self {
        let settings = Settings::usual(Method::Published, None);
        let rows = [[(); _]; _].map(|row| row.map(|()| rng.random_range(0..LETTERS as Letter)));
        let maker = &mut Maker { rng, device, precision: Precision::Full };
        let generator = Generator::new(&settings, DOMAINS, None, maker);
        Self {
            frozen: Frozen::new(generator.valid()),
            generator: Learner::new(generator, &AdamConfig::new()),
            rows,
            learning_rate: settings.learning_rate,
            device: device.clone(),
        }
    }

    /// One step of Adam towards giving the rows back unchanged. Returns the loss.
    pub async fn learn(&mut self) -> Result<f32> {
        let given = Columns::of_rows(&self.rows, &self.device);
        let logits = self.generator.network.logits(&given, &TARGETS);
        let loss = cross_entropy(logits.flatten(0, 1), given.letters.flatten(0, 1));
        download_loss(self.generator.descend(loss, self.learning_rate)).await
    }

    pub async fn translate(&self) -> Result<Vec<(Letter, f32)>> {
        self.frozen.translate(&self.rows, TARGETS[0]).await
    }
}

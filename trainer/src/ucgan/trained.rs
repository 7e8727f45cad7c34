//! From a finished training to measured weights.

use anyhow::Result;
use cipherlens_core::ucgan::{AnyModel, AnySettings, Card, DomainCard, Measurement};
use cipherlens_core::weights::{Tensors, Weights};

use super::exam::Outcome;
use super::lesson::Lesson;
use crate::checkpoint::Checkpoint;
use crate::devices::Device;
use crate::output::OutFile;

pub struct Trained {
    pub settings: AnySettings,
    pub tensors: Tensors,
    pub domains: Vec<DomainCard>,
    pub history: Vec<Measurement>,
}

impl Trained {
    /// Measures the weights at the precision of their file, and writes it in the checkpoint's place.
    pub async fn save(
        self,
        lesson: &Lesson,
        out: &OutFile,
        checkpoint: Checkpoint,
        device: &Device,
    ) -> Result<Card> {
        let Self { settings, tensors, mut domains, history } = self;
        let model = AnyModel::from_tensors(&settings, &domains, &tensors, &device.tensors).await?;
        let outcomes = lesson.exam.whole_rows(&model, usize::MAX).await?;
        for (keyed, domain) in lesson.exam.keys.iter().zip(&mut domains) {
            domain.key.clone_from(&keyed.demonstration);
        }
        let card = Card {
            model: settings.model(),
            domains,
            settings,
            corpus: lesson.corpus.clone(),
            directions: outcomes.iter().map(Outcome::direction).collect(),
            history,
            provenance: device.provenance(lesson.seed),
        };
        out.save(&Weights::new(&card, tensors).to_bytes())?;
        checkpoint.remove()?;
        Ok(card)
    }
}

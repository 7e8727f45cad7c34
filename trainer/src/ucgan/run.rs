//! A long run of one of the paper's networks: measured, logged and saved as it goes.

use anyhow::Result;
use cipherlens_core::ucgan::paper::{self, Losses, Settings, Training};
use cipherlens_core::ucgan::{AnyModel, AnySettings, Measurement};
use cipherlens_core::{Job, Progress};

use super::exam::Outcome;
use super::lesson::Lesson;
use super::trained::Trained;
use crate::checkpoint::Checkpoint;
use crate::devices::{Device, WithGradients};
use crate::metrics::{Metrics, MetricsFolder};
use crate::progress::drive;

const PART: &str = "training";

/// A run is measured after every epoch, or more often if that would give fewer points than this.
const FEWEST_MEASUREMENTS: u64 = 20;
const ROWS_PER_MEASUREMENT: usize = 32;

pub struct Run<'a> {
    training: Training<WithGradients>,
    settings: Settings,
    lesson: &'a Lesson,
    history: Vec<Measurement>,
    steps_per_epoch: u64,
    last_step: u64,
    metrics: Metrics,
}

impl<'a> Run<'a> {
    pub fn new(
        settings: Settings,
        lesson: &'a Lesson,
        checkpoint: &Checkpoint,
        metrics: &MetricsFolder,
        device: &Device,
    ) -> Result<Self> {
        let Lesson { plain, traffic, seed, .. } = lesson;
        let rng = seed.stream("training");
        let mut training = Training::new(plain, traffic, settings.clone(), rng, &device.tensors)?;
        let mut history = Vec::new();
        checkpoint.restore(PART, |(state, measured)| {
            history = measured;
            training.resume(state)
        })?;
        Ok(Self {
            steps_per_epoch: settings.steps_per_epoch(plain, traffic),
            last_step: settings.steps,
            metrics: metrics.open()?,
            training,
            settings,
            lesson,
            history,
        })
    }

    /// Trains as far as the step `pause`, leaving a checkpoint, or else to the end.
    pub async fn advance(
        mut self,
        pause: Option<u64>,
        checkpoint: &Checkpoint,
    ) -> Result<Option<Trained>> {
        self.last_step = self.last_step.min(pause.unwrap_or(u64::MAX));
        let mut guarded = checkpoint.guard(PART, self, async |run: &Self| Ok(run.state()));
        drive(&mut guarded, "Training", |guarded, _| guarded.job.note()).await?;
        let run = guarded.job;
        if !run.training.progress().is_finished() {
            checkpoint.keep(PART, &run.state());
            return checkpoint.save().map(|()| None);
        }
        Ok(Some(Trained {
            settings: AnySettings::Paper(run.settings),
            tensors: run.training.tensors().await?,
            domains: run.training.judge().await?,
            history: run.history,
        }))
    }

    fn note(&self) -> String {
        let worst = self
            .history
            .last()
            .and_then(|latest| latest.accuracies.iter().copied().reduce(f64::min));
        worst.map_or_else(String::new, |worst| format!("accuracy {worst:.4} at worst"))
    }

    async fn measure(&mut self, step: u64) -> cipherlens_core::Result<()> {
        let model = AnyModel::Paper(self.training.translator());
        let outcomes = self.lesson.exam.whole_rows(&model, ROWS_PER_MEASUREMENT).await?;
        let accuracy = |outcome: &Outcome| outcome.confusion.accuracy().value;
        let tagged = |o: &Outcome| (format!("accuracy/{} to {}", o.from, o.to), accuracy(o) as f32);
        self.metrics.record(step, outcomes.iter().map(tagged));
        let epoch = step as f64 / self.steps_per_epoch as f64;
        self.history.push(Measurement {
            step,
            epoch,
            accuracies: outcomes.iter().map(accuracy).collect(),
        });
        Ok(())
    }

    fn state(&self) -> (paper::Checkpoint, Vec<Measurement>) {
        (self.training.checkpoint(), self.history.clone())
    }
}

impl Job for Run<'_> {
    type Report = Losses;

    async fn step(&mut self) -> cipherlens_core::Result<Losses> {
        let rate = self.settings.learning_rate_at(self.training.progress().done) as f32;
        let losses = self.training.step().await?;
        let Progress { done, total } = self.training.progress();
        let terms = losses.iter().map(|(name, &value)| (name.as_str(), value));
        self.metrics.record(done, terms.chain([("learning_rate", rate)]));

        let interval = self.steps_per_epoch.min(total.div_ceil(FEWEST_MEASUREMENTS));
        if !self.lesson.exam.keys.is_empty() && (done % interval == 0 || done == total) {
            self.measure(done).await?;
        }
        Ok(losses)
    }

    fn progress(&self) -> Progress {
        Progress { total: self.last_step, ..self.training.progress() }
    }
}

use serde::{Deserialize, Serialize};

use crate::Result;

/// Long work with no loop, clock or I/O of its own. Whoever calls [`step`](Job::step) gets pause,
/// single step, cancel and live pictures for free.
#[expect(async_fn_in_trait, reason = "a job stays on one thread, so no caller needs `Send`")]
pub trait Job {
    type Report;

    /// Does a small part of the work. It is async because a browser cannot wait for its GPU.
    async fn step(&mut self) -> Result<Self::Report>;

    fn progress(&self) -> Progress;

    /// Takes every remaining step, for a caller with nothing to show meanwhile.
    async fn finish(&mut self) -> Result<()> {
        while !self.progress().is_finished() {
            self.step().await?;
        }
        Ok(())
    }
}

/// How far a job is, in its own unit: steps, pairs or trials.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Progress {
    pub done: u64,
    pub total: u64,
}

impl Progress {
    pub fn new(total: u64) -> Self {
        Self { done: 0, total }
    }

    pub fn is_finished(self) -> bool {
        self.done >= self.total
    }

    pub fn fraction(self) -> f64 {
        self.done as f64 / self.total.max(1) as f64
    }

    /// Counts up to `batch` more units as done, and returns how many that was.
    pub(crate) fn advance(&mut self, batch: usize) -> usize {
        let taken = (self.total - self.done).min(batch as u64);
        self.done += taken;
        taken as usize
    }
}

//! A training's budget and learning rate.

use std::f64::consts::PI;

use serde::{Deserialize, Serialize};

use super::Model;
use crate::Progress;
use crate::ciphers::block::Reduced;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Settings {
    /// That the network learns from.
    pub pairs: u64,
    /// Passes over those pairs, each after the first in a new order.
    pub epochs: u64,
    pub batch: usize,
    /// At its peak.
    pub learning_rate: f64,
    /// Related pairs for finding the last round's key, where the `fast` model does that.
    pub search_pairs: u64,
}

/// For the `fast` model.
impl Default for Settings {
    fn default() -> Self {
        Self { pairs: 2_000_000, epochs: 1, batch: 500, learning_rate: 4e-3, search_pairs: 100_000 }
    }
}

impl Settings {
    /// The paper's own for its two networks, from scratch or `staged` from fewer rounds.
    pub fn usual(model: Model, cipher: Reduced, staged: bool) -> Self {
        let learning_rate = match model {
            Model::Fast => return Self::default(),
            Model::Gohr => 2e-3,
            Model::DBitNet => 1e-3,
        };
        let id = cipher.spec.id;
        let is_long = id.starts_with("simon")
            || id.starts_with("speck")
            || (model, id, cipher.rounds) == (Model::DBitNet, "present", 7);
        let epochs = if is_long && !staged { 40 } else { 20 };
        Self { pairs: 9_000_000, epochs, batch: 5000, learning_rate, search_pairs: 0 }
    }

    /// For the batch that follows `progress`, which counts pairs over all epochs.
    pub(super) fn learning_rate_at(&self, model: Model, progress: Progress) -> f64 {
        let cosine = |fraction: f64| (1.0 + (PI * fraction).cos()) / 2.0;
        let share = match model {
            // One cycle: up for a tenth of the run, then down.
            Model::Fast => {
                const WARM_UP: f64 = 0.1;
                let half_step =
                    self.batch.min((progress.total - progress.done) as usize) as f64 / 2.0;
                let fraction = (progress.done as f64 + half_step) / progress.total as f64;
                (fraction / WARM_UP).min(1.0)
                    * cosine((fraction - WARM_UP).max(0.0) / (1.0 - WARM_UP))
            }
            // Down to a twentieth, and back to the top every ten epochs.
            Model::Gohr => {
                const FLOOR: f64 = 0.05;
                let period = 10 * self.pairs;
                FLOOR + (1.0 - FLOOR) * cosine((progress.done % period) as f64 / period as f64)
            }
            Model::DBitNet => 1.0,
        };
        share * self.learning_rate
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ciphers::block::REGISTRY;

    #[test]
    fn the_papers_schedules_hold_at_its_budget() {
        let rate = |model, step: u64| {
            let settings = Settings::usual(model, REGISTRY[0].reduced(9).unwrap(), false);
            let progress = Progress { done: step * 5000, total: settings.epochs * settings.pairs };
            (settings.learning_rate_at(model, progress) * 1e6).round()
        };
        let steps = [0, 9000, 17_999, 18_000, 71_999];
        assert_eq!(steps.map(|step| rate(Model::Gohr, step)), [2000., 1050., 100., 2000., 100.]);
        assert_eq!(steps.map(|step| rate(Model::DBitNet, step)), [1000.; 5]);
    }
}

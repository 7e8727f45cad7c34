//! Which distinguisher plays. None is ever used at another round count than its own.

use cipherlens_core::ciphers::block::Reduced;

use crate::host::asset_names;
use crate::ui::count;
use cipherlens_worker::protocol::game::TRAINING_PAIRS;

#[derive(Clone, PartialEq)]
pub enum Origin {
    /// Trained against the demonstration key, as in the paper.
    OneKey(String),
    AnyKey(String),
    /// `is_hopeless` past the deepest round count that any shipped model reaches.
    OnTheSpot {
        is_hopeless: bool,
    },
}

impl Origin {
    pub fn choose(cipher: Reduced, visitor_has_key: bool) -> Self {
        let shipped = asset_names();
        let find = |rounds: usize, suffix: &str| {
            Some(format!("{}-r{rounds}{suffix}.safetensors", cipher.spec.id))
                .filter(|name| shipped.contains(name))
        };
        let one_key = find(cipher.rounds, "").filter(|_| !visitor_has_key).map(Self::OneKey);
        one_key.or_else(|| find(cipher.rounds, "-any").map(Self::AnyKey)).unwrap_or_else(|| {
            let has_model = |rounds| find(rounds, "").or_else(|| find(rounds, "-any")).is_some();
            let deepest = (1..=cipher.spec.full_rounds).rfind(|&rounds| has_model(rounds));
            Self::OnTheSpot { is_hopeless: deepest.is_some_and(|deepest| cipher.rounds > deepest) }
        })
    }

    pub fn asset(&self) -> Option<&String> {
        match self {
            Self::OneKey(name) | Self::AnyKey(name) => Some(name),
            Self::OnTheSpot { .. } => None,
        }
    }

    pub fn describe(&self) -> String {
        let pairs = count(TRAINING_PAIRS);
        match self {
            Self::OneKey(_) => {
                "The player trained against this very key, by queries alone.".to_owned()
            }
            Self::AnyKey(_) => {
                "The player trained on other keys, and has never met this one.".to_owned()
            }
            Self::OnTheSpot { is_hopeless: false } => {
                format!("The player trains here, on {pairs} pairs under other keys.")
            }
            Self::OnTheSpot { is_hopeless: true } => {
                format!(
                    "No winning model is known here for this many rounds. A new one tries anyway, on {pairs} pairs."
                )
            }
        }
    }
}

/// Where the slider starts: the fewest rounds that the paper's table has for this cipher.
pub fn default_rounds(cipher: &str, full_rounds: usize) -> usize {
    let shipped = asset_names();
    let is_shipped = |rounds: &usize| shipped.contains(&format!("{cipher}-r{rounds}.safetensors"));
    (1..=full_rounds).find(is_shipped).unwrap_or(full_rounds.div_ceil(4))
}

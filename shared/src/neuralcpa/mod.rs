//! NeuralCPA (ePrint 2026/328): a network learns to recognise the ciphertexts of two plaintexts
//! with a known difference, and with that wins the chosen-plaintext game.

pub mod bias;
pub mod recovery;

mod card;
mod descent;
mod distinguisher;
mod game;
mod key_search;
mod networks;
mod pairs;
mod peel;
mod plaintexts;
mod player;
mod region;
mod rehearsal;
mod settings;
mod spread;
mod stock;
mod training;

pub use card::{Card, Keying, Model, Target};
pub use distinguisher::Distinguisher;
pub use game::{Game, Score, Trial};
pub use pairs::Pairs;
pub use peel::Peel;
pub use player::Player;
pub use region::Region;
pub use rehearsal::Rehearsal;
pub use settings::Settings;
pub use spread::spread;
pub use training::{Checkpoint, Training};

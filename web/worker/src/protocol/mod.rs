//! What the page and a worker say to each other.
//!
//! The page asks for each picture when it wants it, and the worker answers in order and then
//! rests. So pausing is not asking, and scrubbing is asking for an earlier step.

pub mod crack;
pub mod decrypt;
pub mod game;
pub mod recover;

use cipherlens_core::ucgan::Direction;
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

#[derive(Serialize, Deserialize)]
pub enum Request {
    /// Runs the self-check.
    Check,
    StartDecrypt(decrypt::Setup),
    ShowDecrypt(decrypt::Query),
    MeasureUcgan {
        weights: ByteBuf,
    },
    StartGame(game::Setup),
    /// Does a little more of what must happen before the game.
    PrepareGame,
    ShowGame {
        step: u32,
    },
    StartRecover(recover::Setup),
    ShowRecover {
        step: u32,
        ciphertext: String,
    },
    KeepEnglish {
        weights: ByteBuf,
    },
    StartCrack(crack::Setup),
    ShowCrack {
        step: u32,
    },
}

#[derive(Serialize, Deserialize)]
pub enum Reply {
    Checked {
        answers: Vec<f32>,
    },
    DecryptStarted(decrypt::Opening),
    Decrypt(decrypt::Frame),
    UcganMeasured {
        directions: Vec<Direction>,
    },
    GameTraining {
        fraction: f64,
    },
    GameReady(game::Opening),
    Game(game::Frame),
    RecoverStarted,
    Recover(recover::Frame),
    EnglishKept,
    CrackStarted,
    Crack(crack::Frame),
    Failed(Problem),
    /// The worker has panicked, and will answer nothing more.
    Crashed(Problem),
}

/// An error, as the words that the visitor reads.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Problem(pub String);

pub type Result<T> = std::result::Result<T, Problem>;

impl Problem {
    pub fn out_of_turn() -> Self {
        Self("The page and its worker are out of step. Reload the page.".to_owned())
    }
}

impl<E: std::error::Error> From<E> for Problem {
    fn from(error: E) -> Self {
        Self(error.to_string())
    }
}

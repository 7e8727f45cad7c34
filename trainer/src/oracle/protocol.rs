//! The lines that an attack sends to an oracle.

use anyhow::{Result, bail};
use cipherlens_core::ciphers::block::{Block, Spec};

pub const WON: &str = "won";
pub const LOST: &str = "lost";
pub const OK: &str = "ok";
pub const REFUSAL: &str = "error:";

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Request {
    Encrypt(Block),
    Challenge([Block; 2]),
    Guess(usize),
    Rounds(usize),
    Rekey,
}

impl Request {
    pub fn spell(self, spec: &Spec) -> String {
        match self {
            Self::Encrypt(block) => spec.format_block(block),
            Self::Challenge([first, second]) => {
                format!("challenge {} {}", spec.format_block(first), spec.format_block(second))
            }
            Self::Guess(guess) => format!("guess {guess}"),
            Self::Rounds(rounds) => format!("rounds {rounds}"),
            Self::Rekey => "rekey".to_owned(),
        }
    }

    pub fn parse(line: &str, spec: &Spec) -> Result<Self> {
        Ok(match Vec::from_iter(line.split_whitespace())[..] {
            ["challenge", first, second] => {
                Self::Challenge([spec.parse_block(first)?, spec.parse_block(second)?])
            }
            ["guess", guess @ ("0" | "1")] => Self::Guess(guess.parse()?),
            ["rounds", rounds] => Self::Rounds(rounds.parse()?),
            ["rekey"] => Self::Rekey,
            [word @ ("challenge" | "guess" | "rounds" | "rekey"), ..] => {
                bail!("{word} has the wrong arguments")
            }
            _ => Self::Encrypt(spec.parse_block(line)?),
        })
    }
}

//! Anything that can score a pair of ciphertexts in the game.

use super::Distinguisher;
use super::bias::Tally;
use crate::Result;
use crate::ciphers::block::{Block, BlockCipher};

pub enum Player {
    Network(Box<Distinguisher>),
    Tally(Tally),
    /// The cipher under a recovered key.
    Decrypter(Box<dyn BlockCipher>),
}

impl Player {
    /// Of the plaintexts whose ciphertexts it calls related.
    pub fn difference(&self) -> Block {
        match self {
            Self::Network(network) => network.target().difference,
            Self::Tally(tally) => tally.difference,
            Self::Decrypter(_) => 1,
        }
    }

    pub async fn score(&self, pairs: &[[Block; 2]]) -> Result<Vec<f32>> {
        match self {
            Self::Network(network) => network.score(pairs).await,
            Self::Tally(tally) => Ok(tally.score(pairs)),
            Self::Decrypter(cipher) => {
                let mut pairs = pairs.to_vec();
                cipher.decrypt(pairs.as_flattened_mut());
                let sign = |[a, b]: [Block; 2]| if a ^ b == self.difference() { 1.0 } else { -1.0 };
                Ok(pairs.into_iter().map(sign).collect())
            }
        }
    }
}

impl From<Distinguisher> for Player {
    fn from(network: Distinguisher) -> Self {
        Self::Network(Box::new(network))
    }
}

//! All that an attack may do with a block cipher, and the referee that holds it to the rules.

mod referee;
mod seen;
mod shared;

use rand::SeedableRng;

pub use self::referee::{Coins, Keyholder, referee};
pub use self::shared::SharedOracle;
use super::block::{Block, BlockCipher, Key, Reduced};
use crate::Rng;

pub type Answer<T> = Result<T, OracleError>;

#[derive(Debug, PartialEq, thiserror::Error)]
pub enum OracleError {
    #[error("The oracle refused a challenge between two equal messages. Choose different ones.")]
    EqualMessages,

    #[error("The oracle refused {0:x}: a challenge's message may appear in no other request.")]
    Reused(Block),

    #[error("The oracle refused a guess, because no challenge is open. Ask for one first.")]
    NoOpenChallenge,

    /// In the keyholder's own words.
    #[error("{0}")]
    Failed(String),
}

/// A cipher under a key that the caller cannot see. A refused request has no effect.
pub trait Oracle {
    fn query(&mut self, plaintexts: &[Block]) -> Answer<Vec<Block>>;

    fn query_pairs(&mut self, plaintexts: &[[Block; 2]]) -> Answer<Vec<[Block; 2]>> {
        Ok(self.query(plaintexts.as_flattened())?.as_chunks().0.to_vec())
    }

    /// Encrypts one message of each pair, chosen by a secret coin.
    fn challenge(&mut self, messages: &[[Block; 2]]) -> Answer<Vec<Block>>;

    /// Answers the oldest open challenges with 0 or 1, and learns which guesses won.
    fn guess(&mut self, guesses: &[usize]) -> Answer<Vec<bool>>;

    /// Moves to a fresh random key.
    fn rekey(&mut self) -> Answer<()>;

    fn set_rounds(&mut self, rounds: usize) -> Answer<()>;

    /// Whether it has been in a query or a challenge under this key.
    fn has_seen(&self, plaintext: Block) -> bool;

    /// Plaintexts encrypted so far, challenges included.
    fn queries(&self) -> u64;
}

/// Takes a key and gives back only the right to ask. `secrets` tosses coins and draws later keys.
pub fn seal(cipher: Reduced, key: &Key, secrets: Rng) -> Box<dyn Oracle> {
    referee(Sealed::new(cipher, key), secrets)
}

/// The same for training alone. It refuses every challenge, and so need remember no query.
pub fn seal_for_queries(cipher: Reduced, key: &Key, secrets: Rng) -> Box<dyn Oracle> {
    referee::referee_after(seen::Seen::everything(), Sealed::new(cipher, key), secrets)
}

/// The cipher under keys of the attacker's own, for practice.
pub fn simulate(cipher: Reduced, rng: &mut Rng) -> Box<dyn Oracle> {
    seal(cipher, &cipher.spec.random_key(&mut Rng::from_rng(rng)), Rng::from_rng(rng))
}

struct Sealed {
    cipher: Reduced,
    key: Key,
    keyed: Box<dyn BlockCipher>,
}

impl Sealed {
    fn new(cipher: Reduced, key: &Key) -> Self {
        Self { cipher, key: key.clone(), keyed: cipher.keyed(key) }
    }
}

impl Keyholder for Sealed {
    fn encrypt(&mut self, mut blocks: Vec<Block>) -> Answer<Vec<Block>> {
        self.keyed.encrypt(&mut blocks);
        Ok(blocks)
    }

    fn rekey(&mut self, secrets: &mut Rng) -> Answer<()> {
        self.key = self.cipher.spec.random_key(secrets);
        self.set_rounds(self.cipher.rounds)
    }

    fn set_rounds(&mut self, rounds: usize) -> Answer<()> {
        let cipher = self.cipher.spec.reduced(rounds);
        self.cipher = cipher.map_err(|error| OracleError::Failed(error.to_string()))?;
        self.keyed = self.cipher.keyed(&self.key);
        Ok(())
    }
}

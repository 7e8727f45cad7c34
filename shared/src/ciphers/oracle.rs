//! All that an attack may do with a block cipher, and the referee that holds it to the rules.

use std::collections::VecDeque;

use foldhash::{HashSet, HashSetExt};
use rand::RngExt;

use super::block::{Block, BlockCipher, Key, Reduced};
use crate::Rng;

#[derive(Debug, PartialEq, thiserror::Error)]
pub enum OracleError {
    #[error("The oracle refused a challenge between two equal messages. Choose different ones.")]
    EqualMessages,

    #[error("The oracle refused {0:x}: a challenge's message may appear in no other request.")]
    Reused(Block),

    #[error("The oracle refused a guess, because no challenge is open. Ask for one first.")]
    NoOpenChallenge,
}

/// A cipher under a key that the caller cannot see. A refused request has no effect.
pub trait Oracle {
    fn query(&mut self, plaintexts: &[Block]) -> Result<Vec<Block>, OracleError>;

    /// Encrypts one message of each pair, chosen by a secret coin.
    fn challenge(&mut self, messages: &[[Block; 2]]) -> Result<Vec<Block>, OracleError>;

    /// Answers the oldest open challenges with 0 or 1, and learns which guesses won.
    fn guess(&mut self, guesses: &[usize]) -> Result<Vec<bool>, OracleError>;

    /// Moves to a fresh random key.
    fn rekey(&mut self) -> Result<(), OracleError>;

    /// Plaintexts encrypted so far, challenges included.
    fn queries(&self) -> u64;
}

/// Takes a key and gives back only the right to ask. `secrets` tosses coins and draws later keys.
pub fn seal(cipher: Reduced, key: &Key, secrets: Rng) -> Box<dyn Oracle> {
    Box::new(Sealed {
        cipher,
        keyed: cipher.keyed(key),
        secrets,
        queried: HashSet::new(),
        challenged: HashSet::new(),
        coins: VecDeque::new(),
        queries: 0,
    })
}

struct Sealed {
    cipher: Reduced,
    keyed: Box<dyn BlockCipher>,
    secrets: Rng,
    queried: HashSet<u64>,
    challenged: HashSet<u64>,
    coins: VecDeque<usize>,
    queries: u64,
}

/// Halves the referee's memory. It is exact up to 64 bits; beyond, a collision (one pair of blocks
/// in 2^64) refuses a fair request and never allows an unfair one.
fn fingerprint(block: Block) -> u64 {
    let high = ((block >> 64) as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    block as u64 ^ (high ^ high >> 32).wrapping_mul(0xd6e8_feb8_6659_fd93)
}

impl Sealed {
    fn encrypt(&mut self, mut blocks: Vec<Block>) -> Vec<Block> {
        self.queries += blocks.len() as u64;
        self.keyed.encrypt(&mut blocks);
        blocks
    }
}

impl Oracle for Sealed {
    fn query(&mut self, plaintexts: &[Block]) -> Result<Vec<Block>, OracleError> {
        if let Some(&block) =
            plaintexts.iter().find(|&&p| self.challenged.contains(&fingerprint(p)))
        {
            return Err(OracleError::Reused(block));
        }
        self.queried.extend(plaintexts.iter().copied().map(fingerprint));
        Ok(self.encrypt(plaintexts.to_vec()))
    }

    fn challenge(&mut self, messages: &[[Block; 2]]) -> Result<Vec<Block>, OracleError> {
        if messages.iter().any(|[first, second]| first == second) {
            return Err(OracleError::EqualMessages);
        }
        let mut fresh = HashSet::with_capacity(2 * messages.len());
        for &message in messages.as_flattened() {
            let print = fingerprint(message);
            if self.queried.contains(&print)
                || self.challenged.contains(&print)
                || !fresh.insert(print)
            {
                return Err(OracleError::Reused(message));
            }
        }
        self.challenged.extend(fresh);

        let mut toss = |pair: &[Block; 2]| {
            let coin = usize::from(self.secrets.random::<bool>());
            self.coins.push_back(coin);
            pair[coin]
        };
        let chosen = messages.iter().map(&mut toss).collect();
        Ok(self.encrypt(chosen))
    }

    fn guess(&mut self, guesses: &[usize]) -> Result<Vec<bool>, OracleError> {
        if guesses.len() > self.coins.len() {
            return Err(OracleError::NoOpenChallenge);
        }
        Ok(self
            .coins
            .drain(..guesses.len())
            .zip(guesses)
            .map(|(coin, &guess)| coin == guess)
            .collect())
    }

    fn rekey(&mut self) -> Result<(), OracleError> {
        self.keyed = self.cipher.keyed(&self.cipher.spec.random_key(&mut self.secrets));
        self.queried.clear();
        self.challenged.clear();
        Ok(())
    }

    fn queries(&self) -> u64 {
        self.queries
    }
}

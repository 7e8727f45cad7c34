//! Counts queries and enforces the game's rules, whoever holds the key.

use std::collections::VecDeque;

use foldhash::{HashSet, HashSetExt};
use rand::RngExt;

use super::seen::Seen;
use super::{Answer, Oracle, OracleError};
use crate::Rng;
use crate::ciphers::block::Block;

/// Whatever encrypts: this program, or another.
pub trait Keyholder {
    fn encrypt(&mut self, plaintexts: Vec<Block>) -> Answer<Vec<Block>>;
    fn rekey(&mut self, secrets: &mut Rng) -> Answer<()>;
    fn set_rounds(&mut self, rounds: usize) -> Answer<()>;

    /// Present if it tosses the coins too, so that not even the referee knows them.
    fn coins(&mut self) -> Option<&mut dyn Coins> {
        None
    }
}

/// The two requests of an [`Oracle`] that involve a coin.
pub trait Coins {
    fn challenge(&mut self, messages: &[[Block; 2]]) -> Answer<Vec<Block>>;
    fn guess(&mut self, guesses: &[usize]) -> Answer<Vec<bool>>;
}

pub fn referee(keyholder: impl Keyholder + 'static, secrets: Rng) -> Box<dyn Oracle> {
    referee_after(Seen::default(), keyholder, secrets)
}

/// It treats the plaintexts of `queried` as asked for already.
pub(super) fn referee_after(
    queried: Seen,
    keyholder: impl Keyholder + 'static,
    secrets: Rng,
) -> Box<dyn Oracle> {
    Box::new(Referee {
        keyholder,
        secrets,
        queried,
        challenged: Seen::default(),
        coins: VecDeque::new(),
        queries: 0,
    })
}

struct Referee<K> {
    keyholder: K,
    secrets: Rng,
    queried: Seen,
    challenged: Seen,
    coins: VecDeque<usize>,
    queries: u64,
}

impl<K: Keyholder> Oracle for Referee<K> {
    fn query(&mut self, plaintexts: &[Block]) -> Answer<Vec<Block>> {
        if let Some(block) = self.challenged.first_among(plaintexts) {
            return Err(OracleError::Reused(block));
        }
        self.queried.extend(plaintexts);
        self.queries += plaintexts.len() as u64;
        self.keyholder.encrypt(plaintexts.to_vec())
    }

    fn challenge(&mut self, messages: &[[Block; 2]]) -> Answer<Vec<Block>> {
        if messages.iter().any(|[first, second]| first == second) {
            return Err(OracleError::EqualMessages);
        }
        let mut fresh = HashSet::with_capacity(2 * messages.len());
        for &message in messages.as_flattened() {
            if self.has_seen(message) || !fresh.insert(message) {
                return Err(OracleError::Reused(message));
            }
        }
        self.challenged.extend(messages.as_flattened());
        self.queries += messages.len() as u64;
        if let Some(coins) = self.keyholder.coins() {
            return coins.challenge(messages);
        }

        let toss = |pair: &[Block; 2]| {
            let coin = usize::from(self.secrets.random::<bool>());
            self.coins.push_back(coin);
            pair[coin]
        };
        let chosen = messages.iter().map(toss).collect();
        self.keyholder.encrypt(chosen)
    }

    fn guess(&mut self, guesses: &[usize]) -> Answer<Vec<bool>> {
        if let Some(coins) = self.keyholder.coins() {
            return coins.guess(guesses);
        }
        if guesses.len() > self.coins.len() {
            return Err(OracleError::NoOpenChallenge);
        }
        let coins = self.coins.drain(..guesses.len());
        Ok(coins.zip(guesses).map(|(coin, &guess)| coin == guess).collect())
    }

    fn rekey(&mut self) -> Answer<()> {
        self.keyholder.rekey(&mut self.secrets)?;
        self.queried.clear();
        self.challenged.clear();
        Ok(())
    }

    fn set_rounds(&mut self, rounds: usize) -> Answer<()> {
        self.keyholder.set_rounds(rounds)
    }

    fn has_seen(&self, plaintext: Block) -> bool {
        self.queried.contains(plaintext) || self.challenged.contains(plaintext)
    }

    fn queries(&self) -> u64 {
        self.queries
    }
}

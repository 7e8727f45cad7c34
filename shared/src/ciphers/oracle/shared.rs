//! One oracle for several jobs in turn.

use std::cell::RefCell;
use std::convert::identity;
use std::rc::Rc;

use super::{Answer, Oracle};
use crate::ciphers::block::{Block, Reduced};

#[derive(Clone)]
pub struct SharedOracle {
    oracle: Rc<RefCell<Box<dyn Oracle>>>,
    /// Applied to each plaintext on its way in.
    prepare: Rc<dyn Fn(Block) -> Block>,
    earlier_queries: u64,
}

impl SharedOracle {
    pub fn new(oracle: Box<dyn Oracle>) -> Self {
        let earlier_queries = oracle.queries();
        Self { oracle: Rc::new(RefCell::new(oracle)), prepare: Rc::new(identity), earlier_queries }
    }

    /// The same oracle, with a count of queries that starts now.
    pub fn lend(&self) -> Box<dyn Oracle> {
        Box::new(self.preparing(identity))
    }

    /// If `cipher`'s first round is free: the rest of the cipher, and this oracle as one for that.
    pub fn past_free_round(&self, cipher: Reduced) -> Option<(Reduced, Self)> {
        let round = cipher.spec.last_round.as_ref().filter(|round| round.ladder.is_some())?;
        Some((round.remainder(cipher)?, self.preparing(|state| round.before_free_round(state))))
    }

    /// This oracle, asked about whatever `change` makes of each plaintext.
    pub fn preparing(&self, change: impl Fn(Block) -> Block + 'static) -> Self {
        let (earlier_queries, prepare) = (self.oracle.borrow().queries(), self.prepare.clone());
        let prepare = Rc::new(move |plaintext| prepare(change(plaintext)));
        Self { oracle: self.oracle.clone(), prepare, earlier_queries }
    }
}

impl Oracle for SharedOracle {
    fn query(&mut self, plaintexts: &[Block]) -> Answer<Vec<Block>> {
        let plaintexts = Vec::from_iter(plaintexts.iter().copied().map(&*self.prepare));
        self.oracle.borrow_mut().query(&plaintexts)
    }

    fn challenge(&mut self, messages: &[[Block; 2]]) -> Answer<Vec<Block>> {
        let messages = Vec::from_iter(messages.iter().map(|pair| pair.map(&*self.prepare)));
        self.oracle.borrow_mut().challenge(&messages)
    }

    fn guess(&mut self, guesses: &[usize]) -> Answer<Vec<bool>> {
        self.oracle.borrow_mut().guess(guesses)
    }

    fn rekey(&mut self) -> Answer<()> {
        self.oracle.borrow_mut().rekey()
    }

    fn set_rounds(&mut self, rounds: usize) -> Answer<()> {
        self.oracle.borrow_mut().set_rounds(rounds)
    }

    fn has_seen(&self, plaintext: Block) -> bool {
        self.oracle.borrow().has_seen((self.prepare)(plaintext))
    }

    fn queries(&self) -> u64 {
        self.oracle.borrow().queries() - self.earlier_queries
    }
}

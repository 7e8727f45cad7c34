//! The chosen-plaintext game. The oracle encrypts one of two messages. The player asks for the
//! ciphertext of each message's partner, and picks the one that looks related to the challenge.
//!
//! In the multi-instance game, several distinguishers each ask for the partners at their own
//! difference, and their scores are summed.

use std::cmp::Ordering;

use burn::prelude::*;
use foldhash::HashSet;
use rand::RngExt;
use serde::{Deserialize, Serialize};

use super::Distinguisher;
use super::plaintexts::{Plaintexts, Purpose};
use crate::ciphers::block::Block;
use crate::ciphers::oracle::Oracle;
use crate::{Job, Progress, Rate, Result, Rng};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Trial {
    pub messages: [Block; 2],
    pub challenge: Block,
    /// The ciphertext of each message with the first player's difference applied.
    pub partners: [Block; 2],
    /// Summed over the players.
    pub scores: [f32; 2],
    pub guess: usize,
    /// Which message the oracle had encrypted, known only from the guess's outcome.
    pub coin: usize,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Score {
    pub trials: u64,
    pub won: u64,
    /// Of the two pairs that a trial scores, one related and one not.
    pub pairs_called_right: u64,
}

impl Score {
    pub fn success_rate(self) -> Rate {
        Rate::new(self.won, self.trials)
    }

    /// A trial's two pairs share a ciphertext, so the interval counts them as one observation.
    pub fn accuracy(self) -> Rate {
        Rate {
            trials: self.trials,
            ..Rate::new(self.pairs_called_right, self.trials.saturating_mul(2))
        }
    }

    pub fn record(&mut self, trial: &Trial) {
        self.trials += 1;
        self.won += u64::from(trial.guess == trial.coin);
        self.pairs_called_right += u64::from(trial.scores[trial.coin] > 0.0);
        self.pairs_called_right += u64::from(trial.scores[1 - trial.coin] <= 0.0);
    }
}

/// Plays trials on plaintexts that no training has seen. Each step reports those it played.
pub struct Game<B: Backend> {
    /// Never empty.
    players: Vec<Distinguisher<B>>,
    oracle: Box<dyn Oracle>,
    plaintexts: Plaintexts,
    /// Messages and partners so far. Only several players need it: one's partner could be a
    /// message, which the referee would refuse.
    used: HashSet<Block>,
    rng: Rng,
    score: Score,
    progress: Progress,
}

impl<B: Backend> Game<B> {
    pub fn new(
        player: Distinguisher<B>,
        oracle: Box<dyn Oracle>,
        trials: u64,
        mut rng: Rng,
    ) -> Self {
        let plaintexts = Plaintexts::new(player.target(), Purpose::Testing, &mut rng);
        Self {
            players: vec![player],
            used: HashSet::default(),
            oracle,
            plaintexts,
            rng,
            score: Score::default(),
            progress: Progress::new(trials),
        }
    }

    /// Adds a player for the same cipher and rounds, with a difference of its own.
    pub fn joined_by(mut self, player: Distinguisher<B>) -> Self {
        self.players.push(player);
        self
    }

    pub fn score(&self) -> Score {
        self.score
    }

    pub fn queries(&self) -> u64 {
        self.oracle.queries()
    }

    /// Plays the next `count` trials, or as many as are left.
    pub async fn play(&mut self, count: usize) -> Result<Vec<Trial>> {
        let messages: Vec<[Block; 2]> = (0..self.progress.advance(count))
            .map(|_| [(); 2].map(|()| self.draw_message()))
            .collect();
        let pairs = self.ask(&messages)?;
        let mut scores = vec![[0.0; 2]; messages.len()];
        for (player, pairs) in self.players.iter().zip(&pairs) {
            let logits = player.score(pairs.as_flattened()).await?;
            scores.as_flattened_mut().iter_mut().zip(logits).for_each(|(sum, logit)| *sum += logit);
        }
        let guesses: Vec<usize> = scores.iter().map(|&scores| self.choose(scores)).collect();
        let won = self.oracle.guess(&guesses)?;

        let trials: Vec<Trial> = (0..messages.len())
            .map(|i| Trial {
                messages: messages[i],
                challenge: pairs[0][i][0][0],
                partners: pairs[0][i].map(|[_, partner]| partner),
                scores: scores[i],
                guess: guesses[i],
                coin: if won[i] { guesses[i] } else { 1 - guesses[i] },
            })
            .collect();
        trials.iter().for_each(|trial| self.score.record(trial));
        Ok(trials)
    }

    fn draw_message(&mut self) -> Block {
        loop {
            let message = self.plaintexts.draw(&mut self.rng);
            let partners = self.players.iter().map(|player| message ^ player.target.difference);
            let mut needed = partners.chain([message]);
            if self.players.len() == 1 {
                return message;
            } else if !needed.clone().any(|block| self.used.contains(&block)) {
                self.used.extend(&mut needed);
                return message;
            }
        }
    }

    /// For each player and trial, the challenge paired with the ciphertext of each partner.
    fn ask(&mut self, messages: &[[Block; 2]]) -> Result<Vec<Vec<[[Block; 2]; 2]>>> {
        let mut pairs = vec![Vec::new(); self.players.len()];
        let keying = self.players[0].target.keying;
        keying.in_parts(self.oracle.as_mut(), messages, |oracle, messages| {
            let challenges = oracle.challenge(messages)?;
            for (player, pairs) in self.players.iter().zip(&mut pairs) {
                let partners: Vec<_> =
                    messages.iter().flatten().map(|m| m ^ player.target.difference).collect();
                let answers = oracle.query(&partners)?;
                for (&challenge, answers) in challenges.iter().zip(answers.as_chunks::<2>().0) {
                    pairs.push(answers.map(|answer| [challenge, answer]));
                }
            }
            Ok(())
        })?;
        Ok(pairs)
    }

    fn choose(&mut self, [first, second]: [f32; 2]) -> usize {
        match first.partial_cmp(&second) {
            Some(Ordering::Greater) => 0,
            Some(Ordering::Less) => 1,
            _ => usize::from(self.rng.random::<bool>()),
        }
    }
}

impl<B: Backend> Job for Game<B> {
    type Report = Vec<Trial>;

    async fn step(&mut self) -> Result<Vec<Trial>> {
        self.play(4096).await
    }

    fn progress(&self) -> Progress {
        self.progress
    }
}

//! The chosen-plaintext game. The oracle encrypts one of two messages. The player asks for the
//! ciphertext of each message's partner, and picks the one that looks related to the challenge.
//!
//! In the multi-instance game, several players each ask for the partners at their own
//! difference, and their scores are summed.

use std::cmp::Ordering;

use foldhash::HashSet;
use rand::RngExt;
use serde::{Deserialize, Serialize};

use super::plaintexts::{Plaintexts, Purpose};
use super::{Distinguisher, Keying, Player, Region, Target};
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

type Partners = Vec<[Block; 2]>;

/// Plays trials on plaintexts that no training has seen. Each step reports those it played.
pub struct Game {
    /// With none, every guess is a coin toss.
    players: Vec<Player>,
    /// What each player's scores are multiplied by.
    weights: Vec<f32>,
    keying: Keying,
    oracle: Box<dyn Oracle>,
    plaintexts: Plaintexts,
    /// If present, messages come from here instead.
    region: Option<Region>,
    /// Those drawn from the region so far.
    messages: HashSet<Block>,
    rng: Rng,
    score: Score,
    progress: Progress,
}

impl Game {
    pub fn new(player: Distinguisher, oracle: Box<dyn Oracle>, trials: u64, rng: Rng) -> Self {
        Self::for_team(player.target(), vec![player.into()], oracle, trials, rng)
    }

    /// Each player needs a difference of its own.
    pub fn for_team(
        target: Target,
        players: Vec<Player>,
        oracle: Box<dyn Oracle>,
        trials: u64,
        mut rng: Rng,
    ) -> Self {
        let plaintexts = Plaintexts::new(target, Purpose::Testing, &mut rng);
        Self {
            weights: vec![1.0; players.len()],
            players,
            region: None,
            messages: HashSet::default(),
            keying: target.keying,
            oracle,
            plaintexts,
            rng,
            score: Score::default(),
            progress: Progress::new(trials),
        }
    }

    pub fn weighted(self, weights: Vec<f32>) -> Self {
        Self { weights, ..self }
    }

    /// The region must have unqueried plaintexts to spare until the end of the game.
    pub fn within(self, region: Option<Region>) -> Self {
        Self { region, ..self }
    }

    pub fn score(&self) -> Score {
        self.score
    }

    pub fn queries(&self) -> u64 {
        self.oracle.queries()
    }

    /// Plays the next `count` trials, or as many as are left.
    pub async fn play(&mut self, count: usize) -> Result<Vec<Trial>> {
        let mut used = HashSet::default();
        let messages: Vec<[Block; 2]> = (0..self.progress.advance(count))
            .map(|_| [(); 2].map(|()| self.draw_message(&mut used)))
            .collect();
        let (challenges, partners) = self.ask(&messages)?;
        let mut scores = vec![[0.0; 2]; messages.len()];
        for ((player, partners), weight) in self.players.iter().zip(&partners).zip(&self.weights) {
            let pairs = challenges.iter().zip(partners).map(|(&c, pair)| pair.map(|p| [c, p]));
            let logits = player.score(Vec::from_iter(pairs).as_flattened()).await?;
            scores
                .as_flattened_mut()
                .iter_mut()
                .zip(logits)
                .for_each(|(sum, logit)| *sum += weight * logit);
        }
        let guesses: Vec<usize> = scores.iter().map(|&scores| self.choose(scores)).collect();
        let won = self.oracle.guess(&guesses)?;

        let trials: Vec<Trial> = (0..messages.len())
            .map(|i| Trial {
                messages: messages[i],
                challenge: challenges[i],
                partners: partners.first().map_or([0; 2], |partners| partners[i]),
                scores: scores[i],
                guess: guesses[i],
                coin: if won[i] { guesses[i] } else { 1 - guesses[i] },
            })
            .collect();
        trials.iter().for_each(|trial| self.score.record(trial));
        Ok(trials)
    }

    /// One that is new to the oracle, as are its partners. `used` holds those about to be sent.
    ///
    /// Training has been all over a region, so there a partner need only be no game's message.
    fn draw_message(&mut self, used: &mut HashSet<Block>) -> Block {
        loop {
            let message = match self.region {
                Some(region) => region.draw(&mut self.rng),
                None => self.plaintexts.draw(&mut self.rng),
            };
            let is_new = |block| !used.contains(&block) && !self.oracle.has_seen(block);
            let may_be_partner = |block| match self.region {
                Some(_) => !self.messages.contains(&block),
                None => is_new(block),
            };
            let partners = self.players.iter().map(|player| message ^ player.difference());
            if is_new(message) && partners.clone().all(may_be_partner) {
                used.extend(partners.chain([message]));
                self.messages.extend(self.region.and(Some(message)));
                return message;
            }
        }
    }

    /// The challenges and, for each player, the ciphertexts of their messages' partners.
    fn ask(&mut self, messages: &[[Block; 2]]) -> Result<(Vec<Block>, Vec<Partners>)> {
        let (mut challenges, mut partners) = (Vec::new(), vec![Vec::new(); self.players.len()]);
        self.keying.in_parts(self.oracle.as_mut(), messages, |oracle, messages| {
            challenges.extend(oracle.challenge(messages)?);
            for (player, partners) in self.players.iter().zip(&mut partners) {
                let plaintexts = messages.iter().map(|pair| pair.map(|m| m ^ player.difference()));
                partners.extend(oracle.query_pairs(&Vec::from_iter(plaintexts))?);
            }
            Ok(())
        })?;
        Ok((challenges, partners))
    }

    fn choose(&mut self, [first, second]: [f32; 2]) -> usize {
        match first.partial_cmp(&second) {
            Some(Ordering::Greater) => 0,
            Some(Ordering::Less) => 1,
            _ => usize::from(self.rng.random::<bool>()),
        }
    }
}

impl Job for Game {
    type Report = Vec<Trial>;

    async fn step(&mut self) -> Result<Vec<Trial>> {
        self.play(4096).await
    }

    fn progress(&self) -> Progress {
        self.progress
    }
}

//! The distinguisher behind the `game` and `results` views, and its score after each step.

use cipherlens_core::ciphers::block::Key;
use cipherlens_core::ciphers::{CipherError, oracle};
use cipherlens_core::neuralcpa::{
    self, Card, Distinguisher, Game, Keying, Settings, Target, Training, Trial,
};
use cipherlens_core::weights::Weights;
use cipherlens_core::{Job, Processor, Seed};

use crate::protocol::game::{BINS, Frame, Opening, Player, Setup, TRAINING_PAIRS};
use crate::protocol::{Problem, Result};

const TRIALS_TO_TELL: usize = 200;

/// All that comes before the game: a key for the oracle, and a player, who may need training.
pub struct Warmup {
    target: Target,
    key: Key,
    seed: Seed,
    trials_per_step: usize,
    player: Source,
}

enum Source {
    Weights(Weights),
    Training(Box<Training>),
}

impl Warmup {
    pub fn new(
        Setup { player, mut key, seed, trials_per_step }: Setup,
        processor: &Processor,
    ) -> Result<Self> {
        let (target, player) = match player {
            Player::Trained(bytes) => {
                let weights = Weights::from_bytes(&bytes)?;
                let card: Card = weights.card()?;
                key = key.or(card.key.clone());
                if card.target.cipher.spec.is_custom() {
                    return Err(CipherError::CustomKey.into());
                } else if key.is_none() && card.target.keying == Keying::Fixed {
                    return Err(Problem(
                        "These weights were trained on a key that they do not hold. Type it in."
                            .to_owned(),
                    ));
                }
                (card.target, Source::Weights(weights))
            }
            Player::Untrained(cipher) => {
                let target = Target::new(cipher, Keying::Any);
                let oracle = oracle::simulate(cipher, &mut seed.stream("practice"));
                let settings = Settings { pairs: TRAINING_PAIRS, ..Settings::default() };
                let training =
                    Training::new(target, oracle, settings, seed.stream("attack"), processor);
                (target, Source::Training(Box::new(training)))
            }
        };
        let spec = target.cipher.spec;
        let key = key.map_or_else(
            || Ok(spec.random_key(&mut seed.stream("key"))),
            |key| spec.parse_key(&key),
        )?;
        Ok(Self { target, key, seed, trials_per_step, player })
    }

    /// Takes one step and says how far training is, or `None` once the player is ready.
    pub async fn train(&mut self) -> Result<Option<f64>> {
        match &mut self.player {
            Source::Training(training) if !training.progress().is_finished() => {
                training.step().await?;
                Ok(Some(training.progress().fraction()))
            }
            _ => Ok(None),
        }
    }

    pub async fn open(&self, processor: &Processor) -> Result<(Tournament, Opening)> {
        let Self { target, seed, trials_per_step, .. } = *self;
        let player = match &self.player {
            Source::Weights(weights) => Distinguisher::load(weights, processor)?,
            Source::Training(training) => {
                Distinguisher::new(target, &training.tensors().await?, processor)?
            }
        };
        let referee = oracle::seal(target.cipher, &self.key, seed.stream("referee"));
        // Whatever it trained on, it plays against the one key that the visitor sees.
        let (target, team) = (Target { keying: Keying::Fixed, ..target }, vec![player.into()]);
        let mut game = Game::for_team(target, team, referee, u64::MAX, seed.stream("player"));

        let mut trials = game.play(trials_per_step).await?;
        let score_range = central_range(&trials);
        let mut tournament =
            Tournament { game, trials_per_step, score_range, frames: vec![Frame::default()] };
        tournament.record(&trials);
        trials.truncate(TRIALS_TO_TELL);

        let spread = neuralcpa::spread(target, &mut seed.stream("spread"))?;
        Ok((tournament, Opening { target, key: self.key.to_hex(), trials, spread, score_range }))
    }
}

pub struct Tournament {
    game: Game,
    trials_per_step: usize,
    score_range: [f32; 2],
    frames: Vec<Frame>,
}

impl Tournament {
    /// Plays one step at most, so that no request takes long.
    pub async fn show(&mut self, step: u32) -> Result<Frame> {
        if step as usize >= self.frames.len() {
            let trials = self.game.play(self.trials_per_step).await?;
            self.record(&trials);
        }
        self.frames
            .get(step as usize)
            .or(self.frames.last())
            .cloned()
            .ok_or_else(Problem::out_of_turn)
    }

    fn record(&mut self, trials: &[Trial]) {
        let [low, high] = self.score_range;
        let bin =
            |score: f32| (((score - low) / (high - low) * BINS as f32) as usize).min(BINS - 1);
        let mut frame = self.frames.last().cloned().unwrap_or_default();
        frame.step += 1;
        frame.scores.push(self.game.score());
        for Trial { scores, coin, .. } in trials {
            frame.related[bin(scores[*coin])] += 1;
            frame.unrelated[bin(scores[1 - coin])] += 1;
        }
        self.frames.push(frame);
    }
}

/// All but the outermost scores, which would squeeze the rest into a few bins.
fn central_range(trials: &[Trial]) -> [f32; 2] {
    let mut scores: Vec<f32> = trials.iter().flat_map(|trial| trial.scores).collect();
    scores.sort_by(f32::total_cmp);
    let tail = scores.len() / 200;
    [scores[tail] - 0.01, scores[scores.len() - 1 - tail] + 0.01]
}

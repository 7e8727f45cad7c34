//! The state of the `game` view, and the tasks that keep it in step with the link.

use cipherlens_core::ciphers::Cipher;
use cipherlens_core::ciphers::block::{Reduced, Spec};
use js_sys::Date;
use leptos::prelude::*;

use super::player::{Origin, default_rounds};
use super::story::Telling;
use crate::host::{Beats, Client, Work, load_asset};
use crate::link::{Link, Secret};
use crate::playback::Playback;
use crate::stage::{Stage, Status};
use crate::task::follow;
use cipherlens_worker::protocol::game::{Frame, Opening, Player, STEPS, Setup};
use cipherlens_worker::protocol::{Problem, Reply, Request, Result};

pub const TRIALS_PER_STEP: u32 = 500;

impl Link {
    pub fn block_spec(&self) -> Result<&'static Spec> {
        Ok(self.cipher.as_deref().unwrap_or("speck32").parse::<Cipher>()?.block()?)
    }

    pub fn reduced(&self) -> Result<Reduced> {
        let spec = self.block_spec()?;
        Ok(spec.reduced(self.rounds.unwrap_or_else(|| default_rounds(spec.id, spec.full_rounds)))?)
    }

    pub fn block_key(&self) -> Option<String> {
        self.key.clone().filter(|key| !key.trim().is_empty())
    }
}

/// A player that is not ready yet.
#[derive(Clone)]
pub struct Warmup {
    client: Client,
    pub fraction: f64,
    /// Milliseconds spent so far.
    pub spent: f64,
}

#[derive(Clone, Copy)]
pub struct Demo {
    pub stage: Stage,
    pub playback: Playback,
    pub telling: Telling,
    pub origin: Memo<Option<Origin>>,
    pub warmup: RwSignal<Option<Warmup>>,
    pub training_is_stopped: RwSignal<bool>,
    session: RwSignal<Option<Client>>,
    pub opening: RwSignal<Option<Opening>>,
    pub frame: RwSignal<Frame>,
}

impl Demo {
    pub fn start(stage: Stage) -> Self {
        let demo = Self {
            stage,
            playback: Playback::new(stage),
            telling: Telling::default(),
            origin: stage.watch(|link| {
                Some(Origin::choose(link.reduced().ok()?, link.block_key().is_some()))
            }),
            warmup: RwSignal::new(None),
            training_is_stopped: RwSignal::new(false),
            session: RwSignal::new(None),
            opening: RwSignal::new(None),
            frame: RwSignal::default(),
        };
        demo.follow_cipher();
        demo.follow_warmup();
        demo.follow_playback();
        demo
    }

    /// Reads a part of the game's opening, or a default while there is none.
    pub fn opened<T: Default>(self, part: impl FnOnce(&Opening) -> T) -> T {
        self.opening.with(|opening| opening.as_ref().map(part).unwrap_or_default())
    }

    fn follow_cipher(self) {
        let stage = self.stage;
        let settings = stage.watch(|link| (link.reduced(), link.block_key(), link.seed()));
        let has_been_seen = stage.has_been_seen();
        follow(move || {
            let ((cipher, key, seed), own) = (settings.get(), stage.own_weights.get());
            let asset = self.origin.get().and_then(|origin| origin.asset().cloned());
            self.clear();
            stage.assets.set(Vec::from_iter(asset.clone()));
            has_been_seen.get().then_some(async move {
                let player = match (own, asset) {
                    (Some(own), _) => Player::Trained(own.bytes.to_vec().into()),
                    (None, Some(name)) => Player::Trained(load_asset(&name).await?.into()),
                    (None, None) => Player::Untrained(cipher?),
                };
                let client = stage.worker(Work::Sustained).await?;
                let setup = Setup { player, key, seed, trials_per_step: TRIALS_PER_STEP as usize };
                client.call(Request::StartGame(setup)).await?;
                stage.status.set(Status::Working);
                self.warmup.set(Some(Warmup { client, fraction: 0.0, spent: 0.0 }));
                Ok(())
            })
        });
    }

    fn clear(self) {
        self.stage.status.set(Status::Loading);
        self.warmup.set(None);
        self.training_is_stopped.set(false);
        self.session.set(None);
        self.opening.set(None);
        self.frame.set(Frame::default());
        self.telling.restart();
    }

    /// Each reply changes `warmup`, which asks for the next.
    fn follow_warmup(self) {
        follow(move || {
            let Warmup { client, spent, .. } = self.warmup.get()?;
            (self.stage.visible.get() && !self.training_is_stopped.get()).then_some(async move {
                let started = Date::now();
                match client.call(Request::PrepareGame).await? {
                    Reply::GameTraining { fraction } => {
                        self.warmup.set(Some(Warmup {
                            client,
                            fraction,
                            spent: spent + Date::now() - started,
                        }));
                    }
                    Reply::GameReady(opening) => {
                        self.warmup.set(None);
                        self.opening.set(Some(opening));
                        self.playback.start(STEPS);
                        self.session.set(Some(client));
                    }
                    _ => return Err(Problem::out_of_turn()),
                }
                Ok(())
            })
        });
    }

    fn follow_playback(self) {
        follow(move || {
            let client = self.session.get()?;
            self.playback.task(async move |step| {
                let Reply::Game(frame) = client.call(Request::ShowGame { step }).await? else {
                    return Err(Problem::out_of_turn());
                };
                let reached = frame.step;
                self.frame.set(frame);
                Ok(reached)
            })
        });
    }
}

impl Beats for Demo {
    const SECRETS: &[Secret] = &[Secret::Key];

    fn forward(self) -> bool {
        self.telling.forward() || self.playback.forward()
    }

    fn back(self) -> bool {
        self.playback.back() || self.telling.back()
    }
}

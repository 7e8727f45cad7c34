//! The state of the `recover` view, and the tasks that keep it in step with the link.

use cipherlens_core::ciphers::block::Reduced;
use cipherlens_core::neuralcpa::recovery::Route;
use cipherlens_worker::protocol::recover::{Frame, Setup, USUAL_STEPS};
use cipherlens_worker::protocol::{Problem, Reply, Request, Result};
use leptos::prelude::*;

use crate::host::{Client, Work, asset_names, load_asset};
use crate::link::Link;
use crate::playback::Playback;
use crate::stage::{Stage, Status};
use crate::task::follow;

const EXTENSION: &str = ".safetensors";

impl Link {
    /// By default, one round more than the game starts at.
    fn attacked(&self) -> Result<Reduced> {
        let Reduced { spec, rounds, .. } = self.reduced()?;
        Ok(spec.reduced(rounds + usize::from(self.rounds.is_none()))?)
    }

    pub fn example_key(&self) -> Result<String> {
        Ok(self.block_spec()?.random_key(&mut self.seed().stream("key")).to_hex())
    }

    fn secret_key(&self) -> Result<String> {
        self.block_key().map_or_else(|| self.example_key(), Ok)
    }

    fn ciphertext(&self) -> Result<String> {
        let cipher = self.attacked()?;
        Ok(cipher
            .encrypt_text(&cipher.spec.parse_key(&self.secret_key()?)?, self.checked_message()?))
    }
}

#[derive(Clone, Copy)]
pub struct Demo {
    pub stage: Stage,
    pub playback: Playback,
    pub cipher: Memo<Option<Reduced>>,
    pub ciphertext: Memo<Result<String>>,
    pub frame: RwSignal<Frame>,
    session: RwSignal<Option<Client>>,
}

impl Demo {
    pub fn start(stage: Stage) -> Self {
        let demo = Self {
            stage,
            playback: Playback::new(stage),
            cipher: stage.watch(|link| link.attacked().ok()),
            ciphertext: stage.watch(Link::ciphertext),
            frame: RwSignal::default(),
            session: RwSignal::new(None),
        };
        demo.follow_key();
        demo.follow_playback();
        demo
    }

    /// A new cipher or key starts a new attack. A new message does not.
    fn follow_key(self) {
        let stage = self.stage;
        let settings = stage.watch(|link| (link.attacked(), link.secret_key(), link.seed()));
        let has_been_seen = stage.has_been_seen();
        follow(move || {
            let (cipher, key, seed) = settings.get();
            self.session.set(None);
            self.frame.set(Frame::default());
            self.playback.start(0);
            stage.status.set(Status::Loading);
            has_been_seen.get().then_some(async move {
                let stem = |name: &String| name.strip_suffix(EXTENSION).map(str::to_owned);
                let shipped = Vec::from_iter(asset_names().iter().filter_map(stem));
                let route =
                    Route::plan(cipher?, |name| shipped.iter().any(|shipped| shipped == name))?;
                let assets =
                    Vec::from_iter(route.networks().into_iter().map(|name| name + EXTENSION));
                stage.assets.set(assets.clone());

                let mut networks = Vec::new();
                for asset in &assets {
                    networks.push(load_asset(asset).await?.into());
                }
                let client = stage.worker(Work::Sustained).await?;
                let setup = Setup { cipher: route.cipher, key: key?, seed, shipped, networks };
                client.call(Request::StartRecover(setup)).await?;
                self.playback.start(USUAL_STEPS);
                self.session.set(Some(client));
                Ok(())
            })
        });
    }

    fn follow_playback(self) {
        follow(move || {
            let (client, ciphertext) = (self.session.get()?, self.ciphertext.get());
            self.playback.task(async move |step| {
                let request = Request::ShowRecover { step, ciphertext: ciphertext.clone()? };
                let Reply::Recover(frame) = client.call(request).await? else {
                    return Err(Problem::out_of_turn());
                };
                let reached = frame.step;
                self.playback.resize(frame.last_step);
                self.frame.set(frame);
                Ok(reached)
            })
        });
    }
}

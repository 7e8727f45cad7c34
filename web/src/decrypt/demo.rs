//! The state of the `decrypt` view, and the tasks that keep it in step with the link.

use cipherlens_core::ciphers::Cipher;
use cipherlens_core::ciphers::classical::Classical;
use cipherlens_core::ucgan;
use futures::future::OptionFuture;
use leptos::prelude::*;

use crate::host::{Client, Work, load_asset};
use crate::link::{Flag, Link, Model};
use crate::playback::Playback;
use crate::stage::{Stage, Status};
use crate::task::follow;
use cipherlens_worker::protocol::decrypt::{Frame, Keys, Opening, Query, Setup};
use cipherlens_worker::protocol::{Problem, Reply, Request, Result};

impl Model {
    /// None for the one that trains here.
    pub fn asset(self) -> Option<&'static str> {
        match self {
            Self::Live => None,
            Self::Shipped => Some(COMPACT_WEIGHTS),
            Self::Paper => Some("ucgan-paper.safetensors"),
        }
    }
}

pub const COMPACT_WEIGHTS: &str = "ucgan-compact.safetensors";

/// A cipher, or `None` for plaintext.
pub type Domain = Option<Classical>;

pub fn domain_id(domain: Domain) -> &'static str {
    domain.map_or(ucgan::PLAIN, Classical::id)
}

impl Link {
    pub fn classical(&self) -> Result<Classical> {
        self.cipher
            .as_deref()
            .map_or(Ok(Classical::Vigenere), |name| Ok(name.parse::<Cipher>()?.classical()?))
    }

    /// The shipped weights of the model, and of the one beside it.
    pub fn ucgan_assets(&self) -> [Option<&'static str>; 2] {
        [self.model, self.beside].map(|model| model?.asset())
    }

    /// As typed, or an example. The shipped models' example is the key that they were trained on.
    pub fn classical_key(&self) -> String {
        let example = |cipher: Classical| match cipher {
            _ if self.ucgan_assets() != [None; 2] => cipher.paper_key().to_owned(),
            Classical::Vigenere => "lemon".to_owned(),
            _ => cipher.key_from_phrase("quick brown fox"),
        };
        self.key.clone().or_else(|| self.classical().ok().map(example)).unwrap_or_default()
    }

    fn keys(&self) -> Result<Keys> {
        let cipher = self.classical()?;
        Ok(Keys { cipher, key: ucgan::learnable(cipher.key(&self.classical_key())?)? })
    }

    /// The domains that the model translates from and to.
    pub fn direction(&self) -> Result<[Domain; 2]> {
        let parse = |name: &Option<String>, default: Domain| -> Result<Domain> {
            Ok(match name.as_deref() {
                None => default,
                Some(ucgan::PLAIN) => None,
                Some(name) => Some(name.parse::<Cipher>()?.classical()?),
            })
        };
        Ok([parse(&self.from, Some(self.classical()?))?, parse(&self.to, None)?])
    }
}

/// The message as the real ciphers write it.
#[derive(Clone, PartialEq)]
pub struct Exercise {
    pub from: Domain,
    pub to: Domain,
    pub input: String,
    /// What the model ought to make of the input.
    pub answer: String,
    pub told: bool,
}

impl Exercise {
    fn new(link: &Link) -> Result<Self> {
        let (keys, [from, to], message) =
            (link.keys()?, link.direction()?, link.checked_message()?);

        let [input, answer] = [from, to].map(|domain| keys.of(domain).apply(message));
        Ok(Self { from, to, input, answer, told: link.told == Some(Flag::On) })
    }

    fn query(&self, step: u32) -> Query {
        let [source, target] = [self.from, self.to].map(|domain| domain_id(domain).to_owned());
        Query { step, input: self.input.clone(), source, told: self.told, target }
    }
}

#[derive(Clone, Copy)]
pub struct Demo {
    pub stage: Stage,
    pub playback: Playback,
    pub keys: Memo<Result<Keys>>,
    pub exercise: Memo<Result<Exercise>>,
    pub session: RwSignal<Option<(Client, Opening)>>,
    pub frame: RwSignal<Option<Frame>>,
}

impl Demo {
    pub fn start(stage: Stage) -> Self {
        let demo = Self {
            stage,
            playback: Playback::new(stage),
            keys: stage.watch(Link::keys),
            exercise: stage.watch(Exercise::new),
            session: RwSignal::new(None),
            frame: RwSignal::new(None),
        };
        demo.follow_keys();
        demo.follow_playback();
        demo
    }

    /// Reads a part of the frame on screen, or a default while there is none.
    pub fn shown<T: Default>(self, part: impl FnOnce(&Frame) -> T) -> T {
        self.frame.with(|frame| frame.as_ref().map(part).unwrap_or_default())
    }

    pub fn learned<T: Default>(self, part: impl FnOnce(&ucgan::LearnedCipher) -> T) -> T {
        self.shown(|frame| frame.learned.as_ref().map(part).unwrap_or_default())
    }

    /// A new key or model starts a new session. A new message does not.
    fn follow_keys(self) {
        let stage = self.stage;
        let settings = stage.watch(|link| (link.seed(), link.ucgan_assets()));
        let has_been_seen = stage.has_been_seen();
        follow(move || {
            let (keys, (seed, assets), own) =
                (self.keys.get(), settings.get(), stage.own_weights.get());
            self.session.set(None);
            self.frame.set(None);
            stage.status.set(Status::Loading);
            stage.assets.set(assets.into_iter().flatten().map(str::to_owned).collect());
            has_been_seen.get().then_some(async move {
                let keys = keys?;
                let load = async |asset: Option<&str>| {
                    OptionFuture::from(asset.map(load_asset)).await.transpose()
                };
                let weights = match own {
                    Some(own) => Some(own.bytes.to_vec()),
                    None => load(assets[0]).await?,
                };
                let beside = load(assets[1]).await?.map(Into::into);
                let client = stage
                    .worker(if weights.is_some() { Work::Glance } else { Work::Sustained })
                    .await?;
                let setup = Setup { keys, seed, weights: weights.map(Into::into), beside };
                let Reply::DecryptStarted(opening) =
                    client.call(Request::StartDecrypt(setup)).await?
                else {
                    return Err(Problem::out_of_turn());
                };
                self.playback.start(opening.last_step);
                self.session.set(Some((client, opening)));
                Ok(())
            })
        });
    }

    fn follow_playback(self) {
        follow(move || {
            let ((client, _), exercise) = (self.session.get()?, self.exercise.get());
            self.playback.task(async move |step| {
                let frame = async {
                    match client.call(Request::ShowDecrypt(exercise.clone()?.query(step))).await? {
                        Reply::Decrypt(frame) => Ok(frame),
                        _ => Err(Problem::out_of_turn()),
                    }
                };
                let frame = frame.await;
                self.frame.set(frame.clone().ok());
                Ok(frame?.step)
            })
        });
    }
}

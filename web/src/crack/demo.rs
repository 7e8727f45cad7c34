//! The state of the `crack` view, and the tasks that keep it in step with the link.

use cipherlens_core::crack::{Hints, Pin};
use cipherlens_worker::protocol::crack::{Frame, Setup, USUAL_STEPS};
use cipherlens_worker::protocol::{Problem, Reply, Request, Result};
use leptos::prelude::*;

use crate::host::{Client, ENGLISH};
use crate::link::Link;
use crate::playback::Playback;
use crate::stage::{Stage, Status};
use crate::task::follow;

const EXAMPLE: &str = "Amjc nyvhz tvyf hzx yjp fojj lnhoj hzx kmhz pogopxe, hzxn jyyc bxzonp \
    hzx hzovp ehynx yt hzx bvopwx. Azmh ryl qmfx tyv oe on m efmjj wvxxn byu.";

impl Link {
    fn puzzle(&self) -> String {
        self.text.as_deref().unwrap_or(EXAMPLE).to_owned()
    }

    fn hints(&self) -> Result<Hints> {
        Ok(Hints {
            cipher: self.cipher.as_deref().map(str::parse).transpose()?,
            pins: Pin::list(self.pins.as_deref().unwrap_or_default())?,
            word: self.word.clone().filter(|word| !word.trim().is_empty()),
        })
    }
}

#[derive(Clone, Copy)]
pub struct Demo {
    pub stage: Stage,
    pub playback: Playback,
    pub ciphertext: Memo<String>,
    pub hints: Memo<Result<Hints>>,
    pub frame: RwSignal<Frame>,
    /// The letter that the visitor has picked out to pin, counting letters only.
    pub picked: RwSignal<Option<usize>>,
    session: RwSignal<Option<Client>>,
}

impl Demo {
    pub fn start(stage: Stage) -> Self {
        let demo = Self {
            stage,
            playback: Playback::new(stage),
            ciphertext: stage.watch(Link::puzzle),
            hints: stage.watch(Link::hints),
            frame: RwSignal::default(),
            picked: RwSignal::new(None),
            session: RwSignal::new(None),
        };
        stage.assets.set(vec![ENGLISH.to_owned()]);
        demo.follow_puzzle();
        demo.follow_playback();
        demo
    }

    pub fn pins(self) -> Vec<Pin> {
        self.hints.get().map(|hints| hints.pins).unwrap_or_default()
    }

    fn follow_puzzle(self) {
        let (stage, seed) = (self.stage, self.stage.watch(Link::seed));
        let has_been_seen = stage.has_been_seen();
        follow(move || {
            let (ciphertext, hints, seed) = (self.ciphertext.get(), self.hints.get(), seed.get());
            let weights = stage.own_weights.get().map(|own| own.bytes.to_vec().into());
            self.session.set(None);
            self.frame.set(Frame::default());
            self.playback.start(0);
            stage.status.set(Status::Loading);
            has_been_seen.get().then_some(async move {
                let setup = Setup { ciphertext, hints: hints?, seed, weights };
                let client = stage.engine.cpu_with_english().await?;
                stage.backend.set(Some(client.backend));
                client.call(Request::StartCrack(setup)).await?;
                self.playback.start(USUAL_STEPS);
                self.session.set(Some(client));
                Ok(())
            })
        });
    }

    fn follow_playback(self) {
        follow(move || {
            let client = self.session.get()?;
            self.playback.task(async move |step| {
                let Reply::Crack(frame) = client.call(Request::ShowCrack { step }).await? else {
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

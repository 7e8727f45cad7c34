//! A worker: it answers the page's requests one at a time, on one backend.

mod crack;
mod decrypt;
mod game;
pub mod protocol;
mod reader;
mod recover;

use std::rc::Rc;

use burn::tensor::backend::AutodiffBackend;
use cipherlens_core::crack::Language;
use cipherlens_core::{Processor, selfcheck};
use futures::StreamExt;
use futures::channel::mpsc;
use wasm_bindgen::prelude::*;
use web_sys::{DedicatedWorkerGlobalScope, MessageEvent};

use crate::protocol::{Problem, Reply, Request, Result};

pub fn serve<B: AutodiffBackend>(
    open_device: impl Future<Output = (B::Device, Processor)> + 'static,
) {
    std::panic::set_hook(Box::new(|panic| {
        post(&Reply::Crashed(Problem(format!("The model stopped ({panic}). Reload the page."))));
    }));

    let (sender, mut requests) = mpsc::unbounded();
    let receive = Closure::<dyn Fn(MessageEvent)>::new(move |event: MessageEvent| {
        sender.unbounded_send(event.data()).expect("the loop below never ends");
    });
    scope().set_onmessage(Some(receive.into_js_value().unchecked_ref()));

    wasm_bindgen_futures::spawn_local(async move {
        let (device, processor) = open_device.await;
        let mut worker = Worker::<B> { device, processor, english: None, session: Session::Idle };
        while let Some(request) = requests.next().await {
            post(&worker.answer(request).await.unwrap_or_else(Reply::Failed));
        }
    });
}

struct Worker<B: AutodiffBackend> {
    device: B::Device,
    processor: Processor,
    english: Option<Rc<Language>>,
    session: Session<B>,
}

enum Session<B: AutodiffBackend> {
    Idle,
    Decrypt(Box<decrypt::Session<B>>),
    Warmup(Box<game::Warmup>),
    Game(Box<game::Tournament>),
    Recover(Box<recover::Session>),
    Crack(Box<crack::Session>),
}

impl<B: AutodiffBackend> Worker<B> {
    async fn answer(&mut self, request: JsValue) -> Result<Reply> {
        let (device, processor) = (&self.device, &self.processor);
        Ok(match (serde_wasm_bindgen::from_value(request)?, &mut self.session) {
            (Request::Check, _) => {
                Reply::Checked { answers: selfcheck::answers::<B>(device, processor).await? }
            }
            (Request::StartDecrypt(setup), _) => {
                let (session, opening) = decrypt::Session::start(setup, device).await?;
                self.session = Session::Decrypt(Box::new(session));
                Reply::DecryptStarted(opening)
            }
            (Request::ShowDecrypt(query), Session::Decrypt(session)) => {
                Reply::Decrypt(session.show(&query).await?)
            }
            (Request::MeasureUcgan { weights }, _) => Reply::UcganMeasured {
                directions: decrypt::measure::<B::InnerBackend>(&weights, device).await?,
            },
            (Request::StartGame(setup), _) => {
                self.session = Session::Warmup(Box::new(game::Warmup::new(setup, processor)?));
                Reply::GameTraining { fraction: 0.0 }
            }
            (Request::PrepareGame, Session::Warmup(warmup)) => match warmup.train().await? {
                Some(fraction) => Reply::GameTraining { fraction },
                None => {
                    let (tournament, opening) = warmup.open(processor).await?;
                    self.session = Session::Game(Box::new(tournament));
                    Reply::GameReady(opening)
                }
            },
            (Request::ShowGame { step }, Session::Game(tournament)) => {
                Reply::Game(tournament.show(step).await?)
            }
            (Request::StartRecover(setup), _) => {
                self.session =
                    Session::Recover(Box::new(recover::Session::start(setup, processor)?));
                Reply::RecoverStarted
            }
            (Request::ShowRecover { step, ciphertext }, Session::Recover(session)) => {
                Reply::Recover(session.show(step, &ciphertext).await?)
            }
            (Request::KeepEnglish { weights }, _) => {
                self.english = Some(crack::load_language(&weights)?);
                Reply::EnglishKept
            }
            (Request::StartCrack(setup), _) => {
                let session = crack::Session::start(setup, self.english.clone())?;
                self.session = Session::Crack(Box::new(session));
                Reply::CrackStarted
            }
            (Request::ShowCrack { step }, Session::Crack(session)) => {
                Reply::Crack(session.show(step).await?)
            }
            _ => return Err(Problem::out_of_turn()),
        })
    }
}

fn scope() -> DedicatedWorkerGlobalScope {
    js_sys::global().unchecked_into()
}

fn post(reply: &Reply) {
    let reply = serde_wasm_bindgen::to_value(reply).expect("a reply is plain data");
    scope().post_message(&reply).expect("plain data can be posted");
}

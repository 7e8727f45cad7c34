//! The page's end of the line to one worker.

use futures::StreamExt;
use futures::channel::{mpsc, oneshot};
use wasm_bindgen::prelude::*;
use web_sys::{MessageEvent, Worker};

use super::assets::start_worker;
use super::thrown;
use crate::link::Backend;
use cipherlens_worker::protocol::{Problem, Reply, Request, Result};

type Call = (Request, oneshot::Sender<Result<Reply>>);

pub(super) fn program(backend: Backend) -> &'static str {
    match backend {
        Backend::Cpu => "cpu_worker",
        Backend::WebGpu => "gpu_worker",
    }
}

#[derive(Clone)]
pub struct Client {
    pub backend: Backend,
    calls: mpsc::UnboundedSender<Call>,
}

impl Client {
    pub(super) async fn start(backend: Backend) -> Result<Self> {
        let worker = start_worker(program(backend)).await.map_err(thrown)?.unchecked_into();
        let (calls, queue) = mpsc::unbounded();
        wasm_bindgen_futures::spawn_local(relay(worker, queue));
        Ok(Self { backend, calls })
    }

    /// Dropping the future withdraws the request, or discards its reply.
    pub async fn call(&self, request: Request) -> Result<Reply> {
        let (sender, reply) = oneshot::channel();
        self.calls.unbounded_send((request, sender))?;
        match reply.await?? {
            Reply::Failed(problem) | Reply::Crashed(problem) => Err(problem),
            reply => Ok(reply),
        }
    }
}

/// Sends one request at a time, so that a burst of edits leaves no backlog in the worker.
async fn relay(worker: Worker, mut queue: mpsc::UnboundedReceiver<Call>) {
    let (sender, mut replies) = mpsc::unbounded();
    let receive = Closure::<dyn Fn(MessageEvent)>::new(move |event: MessageEvent| {
        _ = sender.unbounded_send(event.data())
    });
    worker.set_onmessage(Some(receive.as_ref().unchecked_ref()));

    let mut crash: Option<Problem> = None;
    while let Some((request, caller)) = queue.next().await {
        if caller.is_canceled() {
            continue;
        }
        let reply = match &crash {
            Some(problem) => Err(problem.clone()),
            None => exchange(&worker, &request, &mut replies).await,
        };
        if let Ok(Reply::Crashed(problem)) = &reply {
            crash = Some(problem.clone());
        }
        _ = caller.send(reply);
    }
    worker.terminate();
}

async fn exchange(
    worker: &Worker,
    request: &Request,
    replies: &mut mpsc::UnboundedReceiver<JsValue>,
) -> Result<Reply> {
    worker.post_message(&serde_wasm_bindgen::to_value(request)?).map_err(thrown)?;
    Ok(serde_wasm_bindgen::from_value(replies.next().await.ok_or_else(Problem::out_of_turn)?)?)
}

//! Decides which worker does a job, and starts each only when it is first needed.

use cipherlens_core::selfcheck;
use futures::FutureExt;
use futures::future::{LocalBoxFuture, Shared, try_join};
use js_sys::Date;
use leptos::prelude::*;

use super::Client;
use super::assets::{gpu_kind, load_asset};
use crate::link::Backend;
use cipherlens_worker::protocol::{Problem, Reply, Request, Result};

pub const ENGLISH: &str = "english.safetensors";

type Lazy<T> = Shared<LocalBoxFuture<'static, T>>;

#[derive(Clone, Copy, PartialEq)]
pub enum Work {
    /// One pass of a trained model, which is quick anywhere.
    Glance,
    /// Many small steps, for which a GPU's round trips can cost more than it saves.
    Sustained,
}

#[derive(Clone, Copy)]
pub struct Engine(StoredValue<Workers, LocalStorage>);

#[derive(Clone)]
struct Workers {
    cpu: Lazy<Result<Client>>,
    gpu: Lazy<Result<Client>>,
    gpu_is_faster: Lazy<bool>,
    cpu_with_english: Lazy<Result<Client>>,
}

impl Engine {
    pub fn new() -> Self {
        let cpu = Client::start(Backend::Cpu).boxed_local().shared();
        let gpu = start_checked_gpu(cpu.clone()).boxed_local().shared();
        let race = race(cpu.clone(), gpu.clone()).map(|won| won == Ok(true));
        Self(StoredValue::new_local(Workers {
            cpu_with_english: teach_english(cpu.clone()).boxed_local().shared(),
            cpu,
            gpu,
            gpu_is_faster: race.boxed_local().shared(),
        }))
    }

    /// The CPU stands in wherever WebGPU does not work, and the page says so.
    pub async fn choose(self, asked: Option<Backend>, work: Work) -> Result<Client> {
        let Workers { cpu, gpu, gpu_is_faster, .. } = self.0.get_value();
        let wants_gpu = match asked {
            Some(backend) => backend == Backend::WebGpu,
            None if work == Work::Glance => gpu_kind().await == "hardware",
            None => gpu_is_faster.peek() == Some(&true),
        };
        if wants_gpu && let Ok(client) = gpu.await { Ok(client) } else { cpu.await }
    }

    /// For `crack`, which has nothing for a GPU to do. Its model is large, so it is loaded once.
    pub async fn cpu_with_english(self) -> Result<Client> {
        self.0.get_value().cpu_with_english.await
    }

    /// Called once a result is on screen, so that WebGPU's large download delays nothing.
    pub fn race_in_background(self) {
        wasm_bindgen_futures::spawn_local(self.0.get_value().gpu_is_faster.map(drop));
    }

    pub fn why_no_gpu(self) -> Option<Problem> {
        self.0.with_value(|workers| workers.gpu.peek()?.clone().err())
    }
}

async fn teach_english(cpu: Lazy<Result<Client>>) -> Result<Client> {
    let (client, weights) = try_join(cpu, load_asset(ENGLISH)).await?;
    client.call(Request::KeepEnglish { weights: weights.into() }).await?;
    Ok(client)
}

async fn start_checked_gpu(cpu: Lazy<Result<Client>>) -> Result<Client> {
    if gpu_kind().await == "none" {
        return Err(Problem("This browser offers no WebGPU.".to_owned()));
    }
    let gpu = Client::start(Backend::WebGpu).await?;
    if selfcheck::agree(&answers(&gpu).await?, &answers(&cpu.await?).await?) {
        Ok(gpu)
    } else {
        Err(Problem("WebGPU gave wrong answers in its start-up check.".to_owned()))
    }
}

/// Both have run the self-check once by now, so this times them warm.
async fn race(cpu: Lazy<Result<Client>>, gpu: Lazy<Result<Client>>) -> Result<bool> {
    let time = async |client: Client| {
        let started = Date::now();
        answers(&client).await.map(|_| Date::now() - started)
    };
    Ok(gpu_kind().await == "hardware" && time(gpu.await?).await? < time(cpu.await?).await?)
}

async fn answers(client: &Client) -> Result<Vec<f32>> {
    match client.call(Request::Check).await? {
        Reply::Checked { answers } => Ok(answers),
        _ => Err(Problem::out_of_turn()),
    }
}

//! `bench`: how fast this machine does each kind of work. `make bench` sets peers beside it.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use anyhow::Result;
use burn::tensor::{Distribution, Tensor};
use cipherlens_core::ciphers::Cipher;
use cipherlens_core::ciphers::block::{REGISTRY, Reduced};
use cipherlens_core::ciphers::oracle::{seal_for_queries, simulate};
use cipherlens_core::neuralcpa::{Distinguisher, Keying, Model, Pairs, Settings, Target, Training};
use cipherlens_core::ucgan::paper::{BATCH, Drill};
use cipherlens_core::{Job, Rng};
use clap::ValueEnum;
use serde::Serialize;

use crate::context::Context;
use crate::devices::{Backend, Device, WithGradients, Workload};
use crate::neuralcpa::recipes::RECIPES;
use crate::output::columns;

/// The NeuralCPA paper's batch.
const PAIRS: usize = 5000;

#[derive(clap::Args)]
pub struct Arguments {
    /// [default: all]
    #[arg(value_name = "NAME")]
    names: Vec<Name>,

    /// How long to time each piece of work, after a warm-up
    #[arg(long, default_value = "2", value_parser = seconds)]
    seconds: Duration,
}

fn seconds(text: &str) -> Result<Duration> {
    Ok(Duration::try_from_secs_f64(text.parse()?)?)
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, ValueEnum)]
#[serde(rename_all = "lowercase")]
enum Name {
    /// Pairs a second, in batches of 5,000 of SPECK32. Training makes its own
    Gohr,
    /// The same for DBitNet
    Dbitnet,
    /// The same for our network
    Fast,
    /// Rows a second through the UC-GAN paper's generator, in batches of 32
    Ucgan,
    /// Labelled pairs a second from each cipher, at the paper's most rounds, on one thread
    Pairs,
    /// Floating-point operations a second in a large matrix product
    Matmul,
}

/// For each part of a benchmark, how many it does a second.
type Rates = BTreeMap<&'static str, f64>;

#[derive(Serialize)]
struct Report {
    #[serde(flatten)]
    rates: BTreeMap<Name, Rates>,
    device: String,
    hardware: String,
    version: &'static str,
}

pub async fn run(Arguments { names, seconds }: Arguments, context: &Context) -> Result<()> {
    let device = context.device(Workload::Heavy).await?;
    let mut bench = Bench { seconds, device: &device, rng: context.seed().stream("bench") };
    let (mut rates, mut lines) = (BTreeMap::new(), Vec::new());
    for &name in if names.is_empty() { Name::value_variants() } else { &names } {
        let measured = bench.measure(name).await?;
        let label = format!("{name:?}").to_lowercase();
        let line =
            |(&part, rate)| [label.clone(), String::from(part), format!("{rate:.0} a second")];
        lines.extend(measured.iter().map(line));
        rates.insert(name, measured);
    }
    let Device { id: device, description: hardware, .. } = device;
    let text = format!("{}On {device}: {hardware}.\n", columns(lines));
    context
        .print_either(&Report { rates, device, hardware, version: cipherlens_core::VERSION }, text)
}

struct Bench<'a> {
    seconds: Duration,
    device: &'a Device,
    rng: Rng,
}

impl Bench<'_> {
    async fn measure(&mut self, name: Name) -> Result<Rates> {
        match name {
            Name::Gohr => self.distinguisher(Model::Gohr).await,
            Name::Dbitnet => self.distinguisher(Model::DBitNet).await,
            Name::Fast => self.distinguisher(Model::Fast).await,
            Name::Ucgan => self.generator().await,
            Name::Pairs => self.ciphers().await,
            Name::Matmul => self.matmul().await,
        }
    }

    async fn distinguisher(&mut self, model: Model) -> Result<Rates> {
        let cipher = "speck32".parse::<Cipher>()?.block()?.reduced(5)?;
        let (target, processor) = (Target::new(cipher, Keying::Any), &self.device.processor);
        let usual = Settings::usual(model, cipher, false);
        let settings = Settings { pairs: 1 << 40, epochs: 1, batch: PAIRS, ..usual };
        let (oracle, rng) = (simulate(cipher, &mut self.rng), self.rng.clone());
        let mut training = Training::with_model(model, target, oracle, settings, rng, processor);
        let train = self.rate(PAIRS, async || training.step().await).await?;

        let network =
            Distinguisher::with_model(model, target, &training.tensors().await?, processor)?;
        let pairs = self.pairs(cipher).related(PAIRS)?;
        let infer = self.rate(PAIRS, async || network.score(&pairs).await).await?;
        Ok([("train", train), ("infer", infer)].into())
    }

    async fn generator(&mut self) -> Result<Rates> {
        let mut drill = Drill::<WithGradients>::new(&mut self.rng, &self.device.tensors);
        let train = self.rate(BATCH, async || drill.learn().await).await?;
        let infer = self.rate(BATCH, async || drill.translate().await).await?;
        Ok([("train", train), ("infer", infer)].into())
    }

    async fn ciphers(&mut self) -> Result<Rates> {
        let mut rates = Rates::new();
        for spec in REGISTRY {
            let ciphers = RECIPES.iter().map(|recipe| recipe.target.cipher);
            let deepest =
                ciphers.filter(|cipher| cipher.spec.id == spec.id).max_by_key(|c| c.rounds);
            let mut pairs = self.pairs(deepest.map_or_else(|| spec.reduced(1), Ok)?);
            rates.insert(spec.id, self.rate(PAIRS, async || pairs.labelled(PAIRS)).await?);
        }
        Ok(rates)
    }

    async fn matmul(&self) -> Result<Rates> {
        let side: usize = if self.device.is_accelerator { 4096 } else { 1024 };
        let matrix =
            Tensor::<Backend, 2>::random([side; 2], Distribution::Default, &self.device.tensors);
        let corner = async || {
            let product = matrix.clone().matmul(matrix.clone());
            product.slice([0..1, 0..1]).into_data_async().await
        };
        Ok([("flops", self.rate(2 * side.pow(3), corner).await?)].into())
    }

    /// Under one key.
    fn pairs(&mut self, cipher: Reduced) -> Pairs {
        let key = cipher.spec.random_key(&mut self.rng);
        let oracle = seal_for_queries(cipher, &key, self.rng.clone());
        Pairs::new(Target::new(cipher, Keying::Fixed), oracle, self.rng.clone())
    }

    /// Items a second, where each call of `work` does `count` of them and waits for the device.
    async fn rate<T, E: Into<anyhow::Error>>(
        &self,
        count: usize,
        mut work: impl AsyncFnMut() -> Result<T, E>,
    ) -> Result<f64> {
        // An optimiser's first step is unlike the others, and a GPU compiles kernels for both.
        for _ in 0..2 {
            work().await.map_err(Into::into)?;
        }
        let (start, mut done) = (Instant::now(), 0);
        while done == 0 || start.elapsed() < self.seconds {
            std::hint::black_box(work().await.map_err(Into::into)?);
            done += count;
        }
        Ok(done as f64 / start.elapsed().as_secs_f64())
    }
}

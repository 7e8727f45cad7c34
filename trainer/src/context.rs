//! The options that every command takes.

use std::fmt::Display;
use std::io::{self, Write};

use anyhow::Result;
use cipherlens_core::Seed;
use cipherlens_core::weights::Provenance;
use serde::Serialize;

use crate::devices::{Choice, Device, Workers, Workload, probe_cuda};
use crate::failure::refuse;

#[derive(clap::Args)]
#[command(next_help_heading = "Common options")]
pub struct Context {
    /// Print the result as one JSON object
    #[arg(long, global = true)]
    pub json: bool,

    /// Repeat a run [default: random]
    #[arg(long, global = true, value_name = "N")]
    seed: Option<u64>,

    /// 32 bits survive JSON readers that hold numbers as doubles.
    #[arg(skip = rand::random::<u32>())]
    drawn_seed: u32,

    /// auto, cpu, wgpu, cuda or cuda:N. For table, sweep and experiment, several with commas
    #[arg(long = "device", id = "device", global = true, value_name = "DEVICE")]
    #[arg(default_value = "auto", value_delimiter = ',')]
    devices: Vec<Choice>,
}

impl Context {
    pub fn seed(&self) -> Seed {
        Seed(self.seed.unwrap_or(self.drawn_seed.into()))
    }

    pub fn has_seed(&self) -> bool {
        self.seed.is_some()
    }

    /// Whether work begun under `seed` may go on, which it may unless `--seed` names another.
    pub fn accepts(&self, seed: Seed) -> bool {
        self.seed.is_none_or(|given| given == seed.0)
    }

    pub fn choice(&self) -> Result<Choice> {
        match self.devices[..] {
            [choice] => Ok(choice),
            _ => refuse!("This command runs on one device. Give --device only one."),
        }
    }

    pub async fn device(&self, workload: Workload) -> Result<Device> {
        self.choice()?.open(workload).await
    }

    /// Those that were named, or else every CUDA GPU, or else the fastest device.
    pub async fn workers(&self) -> Result<Workers> {
        if self.devices == [Choice::Auto]
            && let Ok(gpus) = probe_cuda()
            && !gpus.is_empty()
        {
            return Ok(Workers(gpus));
        }
        let mut devices = Vec::new();
        for choice in &self.devices {
            devices.push(choice.open(Workload::Heavy).await?);
        }
        Ok(Workers(devices))
    }

    pub fn provenance(&self, device: &Device) -> Provenance {
        device.provenance(self.seed())
    }

    /// Prints a result as JSON or, exactly as it displays, for people.
    pub fn print(&self, result: &(impl Serialize + Display)) -> Result<()> {
        self.print_either(result, result)
    }

    pub fn print_either(&self, json: &impl Serialize, plain: impl Display) -> Result<()> {
        let mut out = io::stdout().lock();
        if self.json {
            writeln!(out, "{}", serde_json::to_string(json)?)?;
        } else {
            write!(out, "{plain}")?;
        }
        Ok(out.flush()?)
    }
}

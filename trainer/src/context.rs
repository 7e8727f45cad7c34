//! The options that every command takes.

use std::fmt::Display;
use std::io::{self, Write};

use anyhow::Result;
use cipherlens_core::Seed;
use cipherlens_core::weights::Provenance;
use serde::Serialize;

use crate::devices::{Choice, Device, Workload};

#[derive(clap::Args)]
#[command(next_help_heading = "Common options")]
pub struct Context {
    /// Print the result as one JSON object
    #[arg(long, global = true)]
    pub json: bool,

    /// Repeat a run [default: random]
    // 32 bits survive JSON readers that hold numbers as doubles.
    #[arg(long, global = true, value_name = "N", hide_default_value = true)]
    #[arg(default_value_t = rand::random::<u32>().into())]
    seed: u64,

    /// auto, cpu, wgpu, cuda or cuda:N
    #[arg(long, global = true, default_value = "auto")]
    pub device: Choice,
}

impl Context {
    pub fn seed(&self) -> Seed {
        Seed(self.seed)
    }

    pub async fn device(&self, workload: Workload) -> Result<Device> {
        self.device.open(workload).await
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

//! Finds the CPU and GPUs, and picks one at run time. burn panics on a device that is not there,
//! so each is probed first.

#[cfg(feature = "cuda")]
mod cuda;
#[cfg(feature = "wgpu")]
mod wgpu;
mod workers;

use std::str::FromStr;

use anyhow::{Result, anyhow};
use burn::DispatchDevice;
use cipherlens_core::weights::Provenance;
use cipherlens_core::{Processor, Seed, VERSION};

pub use self::workers::Workers;

/// The one backend that the trainer compiles for. It forwards each operation to its device's own.
pub type Backend = burn::Dispatch;
pub type WithGradients = burn::backend::Autodiff<Backend>;

#[derive(Clone)]
pub struct Device {
    /// As `--device` spells it.
    pub id: String,
    pub description: String,
    /// False for the CPU, and for a GPU driver that runs on it.
    pub is_accelerator: bool,
    /// For UC-GAN.
    pub tensors: DispatchDevice,
    /// For the distinguishers.
    pub processor: Processor,
}

impl Device {
    pub fn cpu() -> Self {
        let threads = rayon::current_num_threads();
        Self {
            id: "cpu".to_owned(),
            description: format!("{threads} threads"),
            is_accelerator: false,
            tensors: DispatchDevice::Flex(Default::default()),
            processor: Processor::default(),
        }
    }

    pub fn provenance(&self, seed: Seed) -> Provenance {
        Provenance { seed, device: self.id.clone(), version: VERSION.to_owned() }
    }
}

/// The devices of one kind, best first, or why there are none and what to do about it.
pub type Probe = Result<Vec<Device>, String>;

pub fn probe_cuda() -> Probe {
    cfg_select! {
        feature = "cuda" => cuda::probe(),
        _ => Err("this build has no CUDA. Build with the `cuda` feature".to_owned()),
    }
}

pub async fn probe_wgpu() -> Probe {
    cfg_select! {
        feature = "wgpu" => wgpu::probe().await,
        _ => Err("this build has no wgpu. Build with the `wgpu` feature".to_owned()),
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Workload {
    /// Done on the CPU before a GPU would have compiled its kernels.
    Light,
    Heavy,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Choice {
    Auto,
    Cpu,
    Wgpu,
    Cuda(usize),
}

impl Choice {
    /// A device asked for by name is never replaced by another.
    pub async fn open(self, workload: Workload) -> Result<Device> {
        let (kind, probe, index) = match self {
            Self::Auto if workload == Workload::Heavy => return Ok(fastest().await),
            Self::Auto | Self::Cpu => return Ok(Device::cpu()),
            Self::Wgpu => ("wgpu", probe_wgpu().await, 0),
            Self::Cuda(index) => ("CUDA", probe_cuda(), index),
        };
        let devices =
            probe.map_err(|why| anyhow!("Cannot use {kind}: {why}, or use --device cpu."))?;
        devices.into_iter().nth(index).ok_or_else(|| {
            anyhow!("There is no {kind} device {index}. `cipherlens doctor` lists the devices.")
        })
    }
}

async fn fastest() -> Device {
    let accelerator = |probe: Probe| probe.ok()?.into_iter().find(|device| device.is_accelerator);
    match accelerator(probe_cuda()) {
        Some(device) => device,
        None => accelerator(probe_wgpu().await).unwrap_or_else(Device::cpu),
    }
}

impl FromStr for Choice {
    type Err = &'static str;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        match name {
            "auto" => Ok(Self::Auto),
            "cpu" => Ok(Self::Cpu),
            "wgpu" => Ok(Self::Wgpu),
            "cuda" => Ok(Self::Cuda(0)),
            _ => name
                .strip_prefix("cuda:")
                .and_then(|index| index.parse().ok())
                .map(Self::Cuda)
                .ok_or("choose auto, cpu, wgpu, cuda or cuda:N"),
        }
    }
}

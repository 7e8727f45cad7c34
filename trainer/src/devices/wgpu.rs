use burn::backend::wgpu::graphics::{AutoGraphicsApi, GraphicsApi};
use burn::backend::wgpu::{WgpuDevice, WgpuRuntime};
use cipherlens_core::Processor;
use wgpu::{DeviceType, Instance, InstanceDescriptor};

use super::{Device, Probe};

/// The best adapter of the graphics API that burn will use.
pub async fn probe() -> Probe {
    let backends = AutoGraphicsApi::backend().into();
    let instance = Instance::new(InstanceDescriptor {
        backends,
        ..InstanceDescriptor::new_without_display_handle()
    });
    let adapters: Vec<_> =
        instance.enumerate_adapters(backends).await.iter().map(wgpu::Adapter::get_info).collect();

    let best_first = [
        (DeviceType::DiscreteGpu, WgpuDevice::DiscreteGpu(0)),
        (DeviceType::IntegratedGpu, WgpuDevice::IntegratedGpu(0)),
        (DeviceType::VirtualGpu, WgpuDevice::VirtualGpu(0)),
        (DeviceType::Other, WgpuDevice::DefaultDevice),
        (DeviceType::Cpu, WgpuDevice::Cpu),
    ];
    let best = best_first.into_iter().find_map(|(kind, device)| {
        let adapter = adapters.iter().find(|adapter| adapter.device_type == kind)?;
        Some(Device {
            id: "wgpu".to_owned(),
            description: format!("{} on {}", adapter.name, adapter.backend),
            is_accelerator: kind != DeviceType::Cpu,
            tensors: device.clone().into(),
            processor: Processor::gpu::<WgpuRuntime>(device),
        })
    });
    best.map(|device| vec![device])
        .ok_or("no adapter was found. Install a Vulkan driver for your GPU".to_owned())
}

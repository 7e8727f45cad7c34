use burn::backend::wgpu::{WgpuDevice, WgpuRuntime, graphics, init_setup_async};
use burn::backend::{Autodiff, WebGpu};
use cipherlens_core::Processor;

fn main() {
    cipherlens_worker::serve::<Autodiff<WebGpu>>(async {
        let device = WgpuDevice::default();
        init_setup_async::<graphics::WebGpu>(&device, Default::default()).await;
        (device.clone(), Processor::gpu::<WgpuRuntime>(device))
    });
}

use burn::backend::wgpu::{WgpuDevice, graphics, init_setup_async};
use burn::backend::{Autodiff, WebGpu};

fn main() {
    cipherlens_worker::serve::<Autodiff<WebGpu>>(async {
        let device = WgpuDevice::default();
        init_setup_async::<graphics::WebGpu>(&device, Default::default()).await;
        device
    });
}

use burn::backend::cuda::CudaDevice;
use cipherlens_core::Processor;
use cubecl_cuda::CudaRuntime;
use cudarc::driver::result::device;
use cudarc::driver::{CudaContext, DriverError};

use super::{Device, Probe};

/// Kernels are compiled as they are needed, which takes NVRTC and the toolkit's headers.
pub fn probe() -> Probe {
    #[expect(unsafe_code, reason = "loading a library runs its initialisers; these are NVIDIA's")]
    let (has_driver, has_nvrtc) = unsafe {
        (cudarc::driver::sys::is_culib_present(), cudarc::nvrtc::sys::is_culib_present())
    };
    if !has_driver {
        return Err("the NVIDIA driver (libcuda) is missing. Install it".to_owned());
    }
    if !has_nvrtc {
        return Err("NVRTC (libnvrtc) is missing. Install the CUDA toolkit".to_owned());
    }
    if !cubecl_cuda::install::cuda_path()
        .is_some_and(|path| path.join("include/cuda_runtime.h").exists())
    {
        return Err(
            "the CUDA toolkit's headers are missing. Set CUDA_PATH to its folder".to_owned()
        );
    }
    list().map_err(|error| format!("the NVIDIA driver reports {error}. Check nvidia-smi"))
}

fn list() -> Result<Vec<Device>, DriverError> {
    let describe = |index: i32| {
        Ok(Device {
            id: format!("cuda:{index}"),
            description: device::get_name(device::get(index)?)?,
            is_accelerator: true,
            tensors: CudaDevice::new(index as usize).into(),
            processor: Processor::gpu::<CudaRuntime>(CudaDevice::new(index as usize)),
        })
    };
    (0..CudaContext::device_count()?).map(describe).collect()
}

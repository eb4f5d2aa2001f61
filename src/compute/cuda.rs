//! Opens a GPU for burn. CubeCL panics when part of CUDA is missing, so each part is probed first.

use burn_cuda::{Cuda, CudaDevice};
use cudarc::driver::CudaContext;

use super::Kernels;
use super::runtime::device_error;
use crate::Result;

impl Kernels for Cuda {}

pub(super) fn open(index: usize) -> Result<CudaDevice> {
    probe(index).map_err(|cause| device_error(format!("cannot use CUDA: {cause}")))?;
    Ok(CudaDevice::new(index))
}

fn probe(index: usize) -> Result<(), String> {
    // SAFETY: this loads NVIDIA's own library, as any later CUDA call would.
    if !unsafe { cudarc::driver::sys::is_culib_present() } {
        return Err("the NVIDIA driver's library, libcuda, was not found".into());
    }
    let count = CudaContext::device_count()
        .map_err(|error| format!("the NVIDIA driver did not start ({:?})", error.0))?;
    if index >= count as usize {
        return Err(format!("there is no GPU {index}: the driver reports {count}"));
    }
    // SAFETY: as above.
    if !unsafe { cudarc::nvrtc::sys::is_culib_present() } {
        return Err("the CUDA toolkit's compiler library, libnvrtc, was not found".into());
    }
    let toolkit = cubecl_cuda::install::cuda_path();
    if !toolkit.is_some_and(|path| path.join("include/cuda_runtime.h").is_file()) {
        return Err("the CUDA toolkit's headers were not found: set CUDA_PATH".into());
    }
    Ok(())
}

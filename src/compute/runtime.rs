//! Where and how precisely to compute.

use std::num::NonZeroUsize;
use std::str::FromStr;
use std::sync::Arc;

#[cfg(feature = "cuda")]
use burn_cuda::Cuda;
use burn_flex::{Flex, FlexDevice};
use rayon::{ThreadPool, ThreadPoolBuilder};

use super::{Compute, Cpu, Kernels};
use crate::{Error, ErrorKind, Result};

const MAX_THREADS: usize = 1024;
#[cfg(not(feature = "cuda"))]
const NO_CUDA: &str = "cannot use CUDA: this build lacks the `cuda` feature";

/// The processor that runs the encoder.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Device {
    /// The best device known to work. That is the CPU until the CUDA code has been run on a GPU.
    #[default]
    Auto,
    Cpu,
    /// The NVIDIA GPU with this index.
    Cuda(usize),
}

impl FromStr for Device {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        match name.to_ascii_lowercase().as_str() {
            "auto" => Ok(Self::Auto),
            "cpu" => Ok(Self::Cpu),
            "cuda" => Ok(Self::Cuda(0)),
            other => match other.strip_prefix("cuda:").map(str::parse) {
                Some(Ok(index)) => Ok(Self::Cuda(index)),
                _ => Err(Error::argument(format!(
                    "unknown device {name:?}: use auto, cpu, cuda or cuda:N"
                ))),
            },
        }
    }
}

/// The number format of the encoder's matrix products.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Precision {
    /// `Int8` on the CPU and `F32` on a GPU.
    #[default]
    Auto,
    /// 8-bit integers, on the CPU only.
    Int8,
    F32,
}

impl FromStr for Precision {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        match name.to_ascii_lowercase().as_str() {
            "auto" => Ok(Self::Auto),
            "int8" => Ok(Self::Int8),
            "f32" => Ok(Self::F32),
            _ => Err(Error::argument(format!("unknown precision {name:?}: use auto, int8 or f32"))),
        }
    }
}

/// How a model computes. None of this is saved with it.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Runtime {
    pub device: Device,
    pub precision: Precision,
    /// The size of the model's own thread pool; by default, a thread for each core.
    pub threads: Option<NonZeroUsize>,
    pub(crate) pool: Option<Arc<ThreadPool>>,
}

/// Work that is generic over the implementation which a [`Runtime`] selects.
pub(crate) trait ComputeTask {
    type Output;

    fn run<C: Compute>(self, compute: C) -> Result<Self::Output>;
}

/// Work that is generic over the burn backend which a [`Runtime`] selects for training.
pub(crate) trait TrainingTask {
    type Output;

    fn run<B: Kernels>(self, device: B::Device) -> Result<Self::Output>;
}

impl Runtime {
    /// A copy that always gives the same pool, so that work of several stages keeps to `threads`.
    pub(crate) fn with_one_pool(&self) -> Result<Self> {
        Ok(Self { pool: Some(self.thread_pool()?), ..self.clone() })
    }

    pub(crate) fn thread_pool(&self) -> Result<Arc<ThreadPool>> {
        if let Some(pool) = &self.pool {
            return Ok(pool.clone());
        }
        let cores = || std::thread::available_parallelism().ok();
        let threads = self.threads.or_else(cores).map_or(1, NonZeroUsize::get);
        if threads > MAX_THREADS && self.threads.is_some() {
            return Err(Error::limit(format!("{threads} threads: the limit is {MAX_THREADS}")));
        }
        ThreadPoolBuilder::new()
            .num_threads(threads)
            .thread_name(|index| format!("relgraph-{index}"))
            .build()
            .map(Arc::new)
            .map_err(|cause| device_error(format!("cannot start {threads} threads: {cause}")))
    }

    pub(crate) fn dispatch<T: ComputeTask>(&self, task: T) -> Result<T::Output> {
        match (self.device, self.precision) {
            (Device::Auto | Device::Cpu, Precision::F32) => task.run(Cpu::F32),
            (Device::Auto | Device::Cpu, _) => task.run(Cpu::Int8),
            (Device::Cuda(_), Precision::Int8) => {
                Err(Error::argument("int8 runs on the CPU only: use f32 with cuda"))
            }
            #[cfg(feature = "cuda")]
            (Device::Cuda(index), _) => {
                task.run(super::Burn::<Cuda>::new(super::cuda::open(index)?))
            }
            #[cfg(not(feature = "cuda"))]
            (Device::Cuda(_), _) => Err(device_error(NO_CUDA)),
        }
    }

    /// Training is in f32 whatever the precision.
    pub(crate) fn dispatch_training<T: TrainingTask>(&self, task: T) -> Result<T::Output> {
        match self.device {
            Device::Auto | Device::Cpu => task.run::<Flex>(FlexDevice),
            #[cfg(feature = "cuda")]
            Device::Cuda(index) => task.run::<Cuda>(super::cuda::open(index)?),
            #[cfg(not(feature = "cuda"))]
            Device::Cuda(_) => Err(device_error(NO_CUDA)),
        }
    }
}

pub(super) fn device_error(cause: impl std::fmt::Display) -> Error {
    Error::new(ErrorKind::Device, cause)
}

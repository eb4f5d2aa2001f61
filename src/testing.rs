//! Shared by the unit tests.

use std::path::{Path, PathBuf};

use burn_autodiff::Autodiff;
use burn_autodiff::checkpoint::strategy::BalancedCheckpointing;
use burn_flex::Flex;
use proptest::test_runner::{Config, RngSeed};

use crate::compute::Kernels;

/// burn's own arithmetic and gradients, with the portable kernels that a GPU runs.
/// Its strategy only serves to make it a type apart from the one that trains.
pub type Portable = Autodiff<Flex, BalancedCheckpointing>;

impl Kernels for Portable {}

/// The folder of a tiny encoder, or a file beside them.
pub fn tiny(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/encoders").join(name)
}

/// The same cases on every run.
pub fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

/// The length of the difference, as a share of the expected length.
pub fn relative_error(found: &[f32], expected: &[f32]) -> f32 {
    assert_eq!(found.len(), expected.len());
    let difference: f32 = found.iter().zip(expected).map(|(a, b)| (a - b).powi(2)).sum();
    let size: f32 = expected.iter().map(|value| value * value).sum();
    (difference / size.max(f32::MIN_POSITIVE)).sqrt()
}

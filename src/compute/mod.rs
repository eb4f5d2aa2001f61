//! The few operations that networks are written in, and their implementations.
//!
//! Rows are packed: the sequences of a batch follow each other with no padding.

#[cfg(any(test, feature = "cuda"))]
mod burn;
mod cpu;
#[cfg(feature = "cuda")]
mod cuda;
mod matrix;
mod runtime;
#[cfg(test)]
mod tests;
mod vector;

#[cfg(test)]
pub(crate) use self::burn::Burn;
pub(crate) use cpu::Cpu;
pub(crate) use matrix::{Matrix, product};
pub(crate) use runtime::ComputeTask;
pub use runtime::{Device, Precision, Runtime};
pub(crate) use vector::{add_scaled, dot, softmax};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Activation {
    None,
    Gelu,
    GeluTanh,
    Relu,
}

/// Each implementation prepares its own form of the weights, then runs operations on them.
pub(crate) trait Compute: Send + Sync + 'static {
    type Rows;
    type Table: Send + Sync;
    type Linear: Send + Sync;
    type Norm: Send + Sync;

    /// How many rows a batch should have for this implementation to run at full speed.
    const BATCH_ROWS: usize;

    fn prepare_table(&self, vectors: Matrix) -> Self::Table;
    /// `weight` has a row for each output.
    fn prepare_linear(&self, weight: Matrix, bias: Vec<f32>) -> Self::Linear;
    fn prepare_norm(&self, scale: Vec<f32>, shift: Vec<f32>, epsilon: f32) -> Self::Norm;

    /// Looks each row up in every table, sums and normalises.
    fn embed(&self, lookups: &[(&Self::Table, &[u32])], norm: &Self::Norm) -> Self::Rows;
    fn linear(&self, x: &Self::Rows, linear: &Self::Linear, activation: Activation) -> Self::Rows;
    /// Self-attention within each sequence. A row of `qkv` is a query, a key and a value.
    fn attention(&self, qkv: &Self::Rows, lengths: &[usize], heads: usize) -> Self::Rows;
    fn add(&self, x: Self::Rows, y: &Self::Rows) -> Self::Rows;
    fn add_norm(&self, x: Self::Rows, residual: &Self::Rows, norm: &Self::Norm) -> Self::Rows;
    fn gather(&self, x: &Self::Rows, rows: &[u32]) -> Self::Rows;
    fn to_host(&self, x: Self::Rows) -> Matrix;
}

//! The few operations that networks are written in, and their implementations.
//!
//! Rows are packed: the sequences of a batch follow each other with no padding.

mod attention;
mod burn;
mod cpu;
#[cfg(feature = "cuda")]
mod cuda;
mod groups;
mod matrix;
mod runtime;
mod stream;
#[cfg(test)]
mod tests;
mod vector;

pub(crate) use self::burn::{AdamStep, Burn, Kernels, Moments};
pub(crate) use cpu::Cpu;
pub(crate) use groups::{Groups, Pooling};
pub(crate) use matrix::{Matrix, product};
pub(crate) use relgraph_kernels::Activation;
pub(crate) use runtime::{ComputeTask, TrainingTask};
pub use runtime::{Device, Precision, Runtime};
pub(crate) use stream::Stream;
pub(crate) use vector::{add_scaled, dot, narrow, softmax, vectorized, widen};
use vector::{mean, standardize};

/// Each implementation prepares its own form of the weights, then runs operations on them.
pub(crate) trait Compute: Send + Sync + 'static {
    type Rows: Clone;
    /// A weight or a bias, before it is prepared.
    type Parameter;
    type Table: Send + Sync;
    type Linear: Send + Sync;
    type Norm: Send + Sync;

    /// How many rows a batch should have for this implementation to run at full speed.
    const BATCH_ROWS: usize;

    fn upload(&self, values: Matrix) -> Self::Parameter;
    fn prepare_table(&self, vectors: Self::Parameter) -> Self::Table;
    /// `weight` has a row for each output.
    fn prepare_linear(
        &self,
        weight: Self::Parameter,
        bias: Option<Self::Parameter>,
    ) -> Self::Linear;
    fn prepare_norm(
        &self,
        scale: Self::Parameter,
        shift: Self::Parameter,
        epsilon: f32,
    ) -> Self::Norm;

    fn look_up(&self, table: &Self::Table, ids: &[u32]) -> Self::Rows;
    fn linear(&self, x: &Self::Rows, linear: &Self::Linear, activation: Activation) -> Self::Rows;
    /// Self-attention within each sequence. A row of `qkv` is a query, a key and a value.
    fn attention(&self, qkv: &Self::Rows, lengths: &[usize], heads: usize) -> Self::Rows;
    fn add(&self, x: Self::Rows, y: &Self::Rows) -> Self::Rows;
    fn normalize(&self, x: Self::Rows, norm: &Self::Norm) -> Self::Rows;
    fn activate(&self, x: Self::Rows, activation: Activation) -> Self::Rows;
    fn gather(&self, x: &Self::Rows, rows: &[u32]) -> Self::Rows;
    /// A row for each group. An empty group gives zeros.
    fn pool(&self, x: &Self::Rows, groups: &Groups, pooling: Pooling) -> Self::Rows;
    /// The rows of all parts, in order.
    fn stack(&self, parts: Vec<Self::Rows>) -> Self::Rows;
    /// Joins each run of `count` rows into one.
    fn join(&self, x: Self::Rows, count: usize) -> Self::Rows;
    /// Each row of `x` times each value in the same row of `scales`, side by side.
    fn outer(&self, scales: &Self::Rows, x: &Self::Rows) -> Self::Rows;
    fn to_host(&self, x: Self::Rows) -> Matrix;

    fn upload_stream(&self, values: Stream) -> Self::Parameter {
        self.upload(values.whole())
    }

    fn add_norm(&self, x: Self::Rows, residual: &Self::Rows, norm: &Self::Norm) -> Self::Rows {
        self.normalize(self.add(x, residual), norm)
    }

    /// Does nothing outside training.
    fn dropout(&self, x: Self::Rows) -> Self::Rows {
        x
    }
}

//! The arithmetic that takes most of relgraph's time on the CPU. It is a crate of its own so that
//! it is optimised in every profile, and is not meant for other users.
//!
//! Matrices are row-major slices. A row's result depends only on its own sequence and on the
//! instruction set, never on the batch or on the number of threads.

mod activation;
mod attention;
mod instructions;
mod linear;
mod memory;
mod pages;
mod quantize;
#[cfg(test)]
mod tests;
mod tile;

pub use activation::Activation;
pub use attention::attend;
pub use instructions::InstructionSet;
pub use linear::IntegerLinear;

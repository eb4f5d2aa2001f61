//! The tokenizer and the text encoder, as Hugging Face checkpoints describe them.

mod checkpoint;
mod config;
mod encoder;
mod tensors;
#[cfg(test)]
mod tests;
mod tokenizer;

pub(crate) use checkpoint::Checkpoint;
pub(crate) use encoder::{Batch, Encode};
pub(crate) use tensors::{Tensors, read_file};
pub(crate) use tokenizer::{Pieces, Tokenizer};

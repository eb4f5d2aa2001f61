//! Names the relation between two entities in a text, from its words and, where there are any, its
//! AMR graphs and dependency trees.
//!
//! ```no_run
//! use std::{fs::File, io::BufReader, ops::ControlFlow};
//!
//! use relgraph::document::Reader;
//! use relgraph::learn::{EncoderOptions, Examples, fit};
//!
//! # fn main() -> Result<(), Box<dyn std::error::Error>> {
//! let read = |path| File::open(path).map(|file| Vec::from_iter(Reader::new(BufReader::new(file))));
//! let train = read("train.jsonl")?;
//! let examples = Examples::select(&train, &Default::default())?;
//! let encoder = EncoderOptions::new("bert-base-uncased");
//! let model = fit(&examples, &encoder, &Default::default(), &mut |_| ControlFlow::Continue(()))?;
//! for answer in model.classify(&read("input.jsonl")?, 0) {
//!     for prediction in answer? {
//!         println!("{} {}", prediction.label, prediction.score);
//!     }
//! }
//! # Ok(())
//! # }
//! ```

mod compute;
pub mod document;
mod error;
mod ffi;
pub mod graph;
pub mod learn;
pub mod model;
mod network;
pub mod retrieve;
#[cfg(test)]
mod testing;

pub use compute::{Device, Precision, Runtime};
pub use document::Document;
pub use error::{Error, ErrorKind, Result};
pub use model::{Embedder, Model};

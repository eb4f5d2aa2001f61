//! Gradient training: of an encoder, a pair network and a head together, or of a graph encoder.

mod classifier;
mod descent;
mod embedder;
mod first_values;
mod loss;
mod options;
mod recipe;
mod run;
mod shape;
mod state;

pub use self::classifier::train;
pub use self::embedder::{GraphCorpus, train_embedder};
pub use self::options::{Objective, TrainOptions};

//! Learning from labelled pairs, and measuring the result.

mod calibrate;
mod design;
mod examples;
pub mod experiment;
mod fit;
mod labels;
mod metrics;
mod progress;
mod ridge;
mod train;
mod unlabelled;

pub(crate) use examples::all_or_list;
pub use examples::{ExampleOptions, Examples, Graphs};
pub use fit::fit;
pub use train::{GraphCorpus, Objective, TrainOptions, train, train_embedder};

pub use crate::model::EncoderOptions;
pub use crate::network::Architecture;
pub use metrics::{Confusion, Evaluation, LabelReport, Report, Scores};
pub use progress::{Observer, Progress};

//! Learning from labelled pairs, and measuring the result.

mod calibrate;
mod design;
mod encoder;
mod examples;
pub mod experiment;
mod fit;
mod labels;
mod metrics;
mod progress;
mod ridge;
mod train;
mod unlabelled;

pub use encoder::EncoderOptions;
pub(crate) use examples::all_or_list;
pub use examples::{ExampleOptions, Examples, Graphs};
pub use fit::fit;
pub use train::{TrainOptions, train};

pub use crate::network::Architecture;
pub use metrics::{Confusion, Evaluation, LabelReport, Report, Scores};
pub use progress::{Observer, Progress};

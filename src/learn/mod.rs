//! Learning from labelled pairs, and measuring the result.

mod calibrate;
mod design;
mod examples;
pub mod experiment;
mod fit;
mod metrics;
mod progress;
mod ridge;

pub use examples::{ExampleOptions, Examples, Graphs};
pub use fit::{EncoderOptions, fit};
pub use metrics::{Confusion, Evaluation, LabelReport, Report, Scores};
pub use progress::{Observer, Progress};

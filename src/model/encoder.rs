//! The network that learning or embedding starts from.

use std::path::{Path, PathBuf};

use super::Model;
use super::folder::Manifest;
use crate::Result;
use crate::network::Checkpoint;

/// The encoder that a model is built on.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct EncoderOptions {
    /// A Hugging Face checkpoint, or a relgraph model, whose trained pair network is used as well.
    pub folder: PathBuf,
    /// How many layers to run. By default all, except that `fit` leaves out the top quarter of a
    /// Hugging Face checkpoint.
    pub layers: Option<usize>,
    /// Overrides what the folder says or implies about letter case.
    pub lowercase: Option<bool>,
}

impl EncoderOptions {
    pub fn new(folder: impl AsRef<Path>) -> Self {
        Self { folder: folder.as_ref().to_owned(), layers: None, lowercase: None }
    }

    /// `usual_layers` says how much of a pretrained encoder of a given depth is read by default.
    pub(crate) fn open(&self, usual_layers: fn(usize) -> usize) -> Result<Checkpoint> {
        // A damaged model must not pass for a plain checkpoint, so its manifest is asked first.
        let has_manifest = Manifest::read(&self.folder).is_ok();
        if has_manifest {
            Model::verify(&self.folder)?;
        }
        let mut checkpoint = Checkpoint::open(&self.folder, self.lowercase)?;
        let (depth, is_model) = (checkpoint.config.layers, checkpoint.config.reading.is_some());
        if is_model && !has_manifest {
            Model::verify(&self.folder)?;
        }
        checkpoint.keep_layers(self.layers.unwrap_or(if is_model {
            depth
        } else {
            usual_layers(depth)
        }))?;
        Ok(checkpoint)
    }
}

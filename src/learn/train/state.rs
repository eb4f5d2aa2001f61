//! How far a training run has come, and the folder that it resumes from.

use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::model::{Model, folder};
use crate::network::{Tensors, read_file};
use crate::{Error, Result};

const FILES: [&str; 4] =
    ["training.json", "weights.safetensors", "moments.safetensors", "best.safetensors"];

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Position {
    /// Identifies the data, the options and the starting weights.
    pub fingerprint: u64,
    /// Finished epochs, and finished batches of the next.
    pub epoch: usize,
    pub batch: usize,
    /// The summed loss and the number of pairs or graphs of this epoch so far.
    pub loss: f32,
    pub pairs: usize,
    pub best: Option<Best>,
}

/// The epoch with the highest dev score.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct Best {
    pub epoch: usize,
    pub dev_f1: f32,
    /// What calibrates its logits.
    pub scale: f32,
}

/// The current weights, the optimiser's moments, and the best epoch's weights.
pub(super) type Saved = [Tensors; 3];

pub(super) fn save(path: &Path, position: &Position, tensors: Saved) -> Result<()> {
    folder::save(path, &FILES, |name, out| match FILES[1..].iter().position(|file| *file == name) {
        Some(index) => tensors[index].write(out),
        None => Ok(serde_json::to_writer(out, position)?),
    })
}

/// The saved run, if there is one.
pub(super) fn resume(path: &Path, fingerprint: u64) -> Result<Option<(Position, Saved)>> {
    Model::check_destination(path)?;
    if path.read_dir().ok().is_none_or(|mut entries| entries.next().is_none()) {
        return Ok(None);
    }
    folder::Manifest::read(path)?.verify(path, &FILES)?;
    let file = path.join(FILES[0]);
    let position: Position = serde_json::from_str(&read_file(&file)?)
        .map_err(|cause| Error::model(cause).in_file(file))?;
    if position.fingerprint != fingerprint {
        let cause = "this checkpoint is of a run with other data or options: repeat that run, or remove the folder";
        return Err(Error::argument(cause).in_file(path));
    }
    let open = |index: usize| Tensors::open(&path.join(FILES[index]));
    Ok(Some((position, [open(1)?, open(2)?, open(3)?])))
}

//! The experiment's folder. What it keeps is named by a digest of all that went into it.

use std::fmt::{self, Debug};
use std::fs::{self, File, TryLockError};
use std::hash::Hasher;
use std::io::{self, BufRead, BufReader, Write};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use twox_hash::XxHash3_64;

use super::results::Figures;
use crate::learn::Report;
use crate::{Error, Result};

/// Marks the folder as ours, and is locked while an experiment runs in it.
const MARKER: &str = ".relgraph-experiment";
const RUNS: &str = "runs";
/// Those of the files that an encoder or a model is read from.
const MODEL_EXTENSIONS: [&str; 4] = ["json", "txt", "safetensors", "bin"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Digest(u64);

impl Digest {
    pub fn of(bytes: &[u8]) -> Self {
        Self(XxHash3_64::oneshot(bytes))
    }

    /// `Debug` shows every field of an options struct, so a new option or default is never missed.
    pub fn of_recipe(recipe: impl Debug) -> Self {
        Self::of(format!("{} {recipe:?}", env!("CARGO_PKG_VERSION")).as_bytes())
    }

    /// Of an encoder's or a model's contents, wherever it lies.
    pub fn of_model(folder: &Path) -> Result<Self> {
        let attempt = || -> io::Result<Self> {
            let entries = fs::read_dir(folder)?.map(|entry| Ok(entry?.path()));
            let mut paths = entries.collect::<io::Result<Vec<_>>>()?;
            paths.retain(|path| {
                let ends_with = |ending: &&str| path.extension() == Some(ending.as_ref());
                path.is_file() && MODEL_EXTENSIONS.iter().any(ends_with)
            });
            paths.sort();
            let mut hasher = XxHash3_64::new();
            for path in paths {
                hasher.write(path.file_name().unwrap_or_default().as_encoded_bytes());
                let mut file = BufReader::with_capacity(1 << 18, File::open(path)?);
                while !file.fill_buf()?.is_empty() {
                    hasher.write(file.buffer());
                    file.consume(file.buffer().len());
                }
            }
            Ok(Self(hasher.finish()))
        };
        attempt().map_err(|cause| Error::io(folder, format!("cannot read the encoder: {cause}")))
    }
}

impl fmt::Display for Digest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:016x}", self.0)
    }
}

/// A finished run's file. The report is there for the reader, and is never read back.
#[derive(Serialize, Deserialize)]
struct Kept<R> {
    figures: Figures,
    report: R,
}

pub(super) struct Store {
    folder: PathBuf,
    _lock: File,
}

impl Store {
    /// Takes a folder that is new, empty or an earlier experiment's.
    pub fn open(folder: &Path) -> Result<Self> {
        let io_error = |cause| Error::io(folder, cause);
        let refuse =
            |cause| Err(Error::argument(format!("will not write here: {cause}")).in_file(folder));
        fs::create_dir_all(folder).map_err(io_error)?;
        let marker = folder.join(MARKER);
        if !marker.exists() && fs::read_dir(folder).map_err(io_error)?.next().is_some() {
            return refuse("the folder is neither empty nor an earlier experiment's");
        }
        let lock = File::options().create(true).append(true).open(marker).map_err(io_error)?;
        // Some network file systems have no locks, which is no reason to stop.
        if let Err(TryLockError::WouldBlock) = lock.try_lock() {
            return refuse("another experiment is running in the folder");
        }
        fs::create_dir_all(folder.join(RUNS)).map_err(io_error)?;
        Ok(Self { folder: folder.to_owned(), _lock: lock })
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.join(name)
    }

    /// A file that is missing or damaged only means that the run is done again.
    pub fn kept(&self, key: Digest) -> Option<Figures> {
        let json = fs::read(self.folder.join(run_file(key))).ok()?;
        serde_json::from_slice(&json).ok().map(|kept: Kept<serde::de::IgnoredAny>| kept.figures)
    }

    pub fn keep(&self, key: Digest, figures: &Figures, report: &Report) -> Result<()> {
        self.write_json(&run_file(key), &Kept { figures: figures.clone(), report })
    }

    pub fn write_json(&self, name: &str, value: &impl Serialize) -> Result<()> {
        let json = serde_json::to_string_pretty(value);
        self.write(name, &(json.map_err(|cause| Error::io(name.as_ref(), cause))? + "\n"))
    }

    /// The file appears whole or not at all.
    pub fn write(&self, name: &str, text: &str) -> Result<()> {
        let (path, unfinished) = (self.folder.join(name), self.folder.join(".unfinished"));
        let attempt = || {
            let mut file = File::create(&unfinished)?;
            file.write_all(text.as_bytes())?;
            file.sync_all()?;
            fs::rename(&unfinished, &path)
        };
        attempt().map_err(|cause| Error::io(&path, cause))
    }
}

pub(super) fn run_file(key: Digest) -> String {
    format!("{RUNS}/{key}.json")
}

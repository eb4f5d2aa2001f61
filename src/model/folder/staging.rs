//! Where a folder is written before it takes its place.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use rustix::fs::{CWD, RenameFlags, renameat_with};
use tempfile::TempDir;

const PREFIX: &str = ".relgraph-";
/// Locked before `NEW` is made, and for as long as the save lives.
const LOCK: &str = "lock";
const NEW: &str = "new";
const OLD: &str = "old";

pub(super) struct Staging {
    _lock: File,
    folder: TempDir,
}

impl Staging {
    /// Also removes what killed saves left in `parent`.
    pub fn begin(parent: &Path) -> io::Result<Self> {
        fs::create_dir_all(parent)?;
        for entry in fs::read_dir(parent).into_iter().flatten().flatten() {
            if entry.file_name().as_encoded_bytes().starts_with(PREFIX.as_bytes()) {
                let _ = remove_if_abandoned(&entry.path());
            }
        }
        let folder = tempfile::Builder::new().prefix(PREFIX).tempdir_in(parent)?;
        let lock = File::create(folder.path().join(LOCK))?;
        // Where a file system has no locks, nothing is taken for abandoned either.
        let _ = lock.lock();
        // A folder inside gets the usual permissions; the temporary one is private.
        fs::create_dir(folder.path().join(NEW))?;
        Ok(Self { _lock: lock, folder })
    }

    /// The folder to write in.
    pub fn path(&self) -> PathBuf {
        self.folder.path().join(NEW)
    }

    pub fn replace(self, target: &Path) -> io::Result<()> {
        let (new, aside) = (self.path(), self.folder.path().join(OLD));
        if !target.exists() {
            return fs::rename(new, target);
        }
        if renameat_with(CWD, &new, CWD, target, RenameFlags::EXCHANGE).is_ok() {
            return Ok(());
        }
        // Network file systems cannot swap two folders in one step.
        fs::rename(target, &aside)?;
        fs::rename(new, target).or_else(|cause| fs::rename(aside, target).and(Err(cause)))
    }
}

/// A folder that has anything else is kept: its `OLD` may be the only copy of an earlier model.
fn remove_if_abandoned(folder: &Path) -> io::Result<()> {
    let names = fs::read_dir(folder)?.map(|entry| Ok(entry?.file_name()));
    let mut names = names.collect::<io::Result<Vec<_>>>()?;
    names.sort();
    if names == [LOCK, NEW] {
        File::options().write(true).open(folder.join(LOCK))?.try_lock()?;
        fs::remove_dir_all(folder)?;
    }
    Ok(())
}

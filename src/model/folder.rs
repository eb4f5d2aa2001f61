//! A checksummed folder that appears whole or not at all.

mod staging;

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::hash::Hasher;
use std::io::{self, BufReader, BufWriter, ErrorKind, Write};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use twox_hash::XxHash3_64;

use self::staging::Staging;
use crate::{Error, Result};

const MANIFEST: &str = "manifest.json";
const VERSION: u64 = 1;

/// Files that desktops leave in any folder that has been looked at.
const CLUTTER: [&str; 3] = [".DS_Store", "Thumbs.db", "desktop.ini"];

/// What a folder holds. One kind never opens as another, nor replaces it.
#[derive(Clone, Copy)]
pub(crate) struct Kind(&'static str);

impl Kind {
    pub const MODEL: Self = Self("model");
    pub const INDEX: Self = Self("index");

    fn format(self) -> String {
        format!("relgraph {}", self.0)
    }
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Manifest {
    format: String,
    version: u64,
    files: BTreeMap<String, Checksum>,
}

#[derive(Serialize, Deserialize)]
struct Checksum {
    bytes: u64,
    xxh3: String,
}

/// Passes bytes on and keeps their checksum.
struct Summing<W> {
    out: W,
    bytes: u64,
    hasher: XxHash3_64,
}

impl<W: Write> Summing<W> {
    fn run(out: W, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<Checksum> {
        let mut summing = Self { out, bytes: 0, hasher: XxHash3_64::new() };
        write(&mut summing)?;
        summing.flush()?;
        Ok(Checksum { bytes: summing.bytes, xxh3: format!("{:016x}", summing.hasher.finish()) })
    }
}

impl<W: Write> Write for Summing<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let written = self.out.write(bytes)?;
        self.hasher.write(&bytes[..written]);
        self.bytes += written as u64;
        Ok(written)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.out.flush()
    }
}

impl Manifest {
    pub fn read(folder: &Path) -> Result<Self> {
        Self::read_as(Kind::MODEL, folder)
    }

    pub fn read_as(kind: Kind, folder: &Path) -> Result<Self> {
        let (path, format) = (folder.join(MANIFEST), kind.format());
        if !path.is_file() {
            let cause =
                if folder.is_dir() { "it has no manifest.json" } else { "there is no such folder" };
            return Err(Error::model(format!("not a {format}: {cause}")).in_file(folder));
        }
        let error = |cause: String| Error::model(cause).in_file(&path);
        let damaged = |cause| error(format!("the file is damaged: {cause}"));
        let json: serde_json::Value =
            serde_json::from_str(&crate::network::read_file(&path)?).map_err(damaged)?;
        if json["format"] != format {
            return Err(error(format!("not a {format}: its format is {}", json["format"])));
        }
        if json["version"] != VERSION {
            return Err(error(format!(
                "the {} has format version {}, and this relgraph reads version {VERSION}",
                kind.0, json["version"]
            )));
        }
        serde_json::from_value(json).map_err(damaged)
    }

    /// Whether the file was saved as part of the folder.
    pub fn lists(&self, name: &str) -> bool {
        self.files.contains_key(name)
    }

    /// Checks that each named file is exactly as it was saved.
    pub fn verify(&self, folder: &Path, names: &[&str]) -> Result<()> {
        for &name in names {
            let path = folder.join(name);
            let unlisted =
                || Error::model(format!("it does not list {name}")).in_file(folder.join(MANIFEST));
            let saved = self.files.get(name).ok_or_else(unlisted)?;
            let read = |out: &mut dyn Write| {
                io::copy(&mut BufReader::with_capacity(1 << 18, File::open(&path)?), out).map(drop)
            };
            let cause = match Summing::run(io::sink(), read) {
                Err(cause) if cause.kind() == ErrorKind::NotFound => "the file is missing".into(),
                Err(cause) => return Err(Error::io(&path, cause)),
                Ok(found) if found.bytes != saved.bytes => format!(
                    "the file was cut short or altered: it has {} bytes, and {MANIFEST} says {}",
                    found.bytes, saved.bytes
                ),
                Ok(found) if found.xxh3 != saved.xxh3 => {
                    format!("the file was altered: its checksum is not the one in {MANIFEST}")
                }
                Ok(_) => continue,
            };
            return Err(Error::model(cause).in_file(path));
        }
        Ok(())
    }
}

pub(super) fn destination(folder: &Path) -> Result<PathBuf> {
    destination_as(Kind::MODEL, folder)
}

/// The path to save to, if saving there would destroy nothing but an earlier folder of this kind.
pub(crate) fn destination_as(kind: Kind, folder: &Path) -> Result<PathBuf> {
    let io_error = |cause| Error::io(folder, cause);
    let refuse = |cause: String| {
        Err(Error::argument(format!("will not save here: {cause}")).in_file(folder))
    };
    let names: Vec<_> = match fs::read_dir(folder) {
        Ok(entries) => entries
            .map(|entry| Ok(entry?.file_name()))
            .collect::<io::Result<_>>()
            .map_err(io_error)?,
        Err(cause) if cause.kind() == ErrorKind::NotFound => {
            // Once the missing part was made, `..` could lead to a folder that was never checked.
            let mut missing = folder.ancestors().take_while(|path| !path.exists());
            if missing.any(|path| path.ends_with("..")) {
                return refuse("the path has `..` after a folder that does not exist".into());
            }
            return std::path::absolute(folder).map_err(io_error);
        }
        Err(cause) if cause.kind() == ErrorKind::NotADirectory => {
            return refuse("it is not a folder".into());
        }
        Err(cause) => return Err(io_error(cause)),
    };
    let mut names = names
        .iter()
        .map(|name| name.to_string_lossy())
        .filter(|name| !CLUTTER.contains(&&**name))
        .peekable();
    if names.peek().is_some() {
        let Ok(manifest) = Manifest::read_as(kind, folder) else {
            return refuse(format!("the folder is neither empty nor a {}", kind.format()));
        };
        if let Some(name) = names.find(|name| name != MANIFEST && !manifest.lists(name)) {
            return refuse(format!("{name} is not part of the {}, and would be lost", kind.0));
        }
    }
    // A link keeps pointing at the folder.
    let target = fs::canonicalize(folder).map_err(io_error)?;
    let device = |path: &Path| path.metadata().map(|metadata| metadata.dev()).ok();
    if target.parent().and_then(device) != device(&target)
        || std::env::current_dir().is_ok_and(|current| current == target)
    {
        return refuse(
            "a mount point or the current folder cannot be replaced whole: name a folder inside it"
                .into(),
        );
    }
    Ok(target)
}

pub(crate) fn save(
    folder: &Path,
    names: &[&str],
    write: impl Fn(&str, &mut dyn Write) -> io::Result<()>,
) -> Result<()> {
    save_as(Kind::MODEL, folder, names, write)
}

/// Saves the named files, each written by `write`, in place of any earlier folder of this kind.
pub(crate) fn save_as(
    kind: Kind,
    folder: &Path,
    names: &[&str],
    write: impl Fn(&str, &mut dyn Write) -> io::Result<()>,
) -> Result<()> {
    let target = destination_as(kind, folder)?;
    let attempt = || {
        let parent = target.parent().ok_or(ErrorKind::InvalidInput)?;
        let staging = Staging::begin(parent)?;
        let new = staging.path();
        let mut manifest =
            Manifest { format: kind.format(), version: VERSION, files: BTreeMap::new() };
        for &name in names {
            let checksum = create(&new.join(name), |out| write(name, out))?;
            manifest.files.insert(name.into(), checksum);
        }
        create(&new.join(MANIFEST), |out| Ok(serde_json::to_writer_pretty(out, &manifest)?))?;
        File::open(&new)?.sync_all()?;
        staging.replace(&target)?;
        File::open(parent)?.sync_all()
    };
    attempt().map_err(|cause| Error::io(folder, format!("cannot save the {}: {cause}", kind.0)))
}

fn create(
    path: &Path,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> io::Result<Checksum> {
    let file = File::create(path)?;
    let checksum = Summing::run(BufWriter::new(&file), write)?;
    file.sync_all()?;
    Ok(checksum)
}

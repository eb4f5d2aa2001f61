//! Finding the pairs of files of a brat collection.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use crate::document::corpus::record::Record;
use crate::document::corpus::source::{read_as_stored, read_text};
use crate::{Error, Result};

#[derive(Debug)]
pub struct Pair {
    /// The path inside the collection, without the extension.
    pub id: String,
    pub annotations: PathBuf,
    text: PathBuf,
}

#[derive(Debug, Default)]
pub struct Collection {
    pub pairs: Vec<Pair>,
    pub unannotated: Vec<PathBuf>,
}

impl Pair {
    pub fn read(&self) -> Result<Record> {
        if !self.text.exists() {
            return Err(Error::io(&self.annotations, "the .ann file has no .txt file beside it"));
        }
        let annotations = read_text(&self.annotations)?;
        super::read(&read_as_stored(&self.text)?, &annotations)
    }
}

impl Collection {
    /// The pairs under a folder, sorted by id, or the one pair that a file belongs to.
    pub fn find(path: &Path) -> Result<Self> {
        let (root, files) = if path.metadata().map_err(|error| Error::io(path, error))?.is_dir() {
            (path, files_under(path)?)
        } else {
            let siblings = ["ann", "ANN", "txt", "TXT"].map(|ending| path.with_extension(ending));
            let found = siblings.into_iter().filter(|sibling| sibling.exists());
            (path.parent().unwrap_or(path), found.collect())
        };

        let mut by_stem: BTreeMap<PathBuf, [Option<PathBuf>; 2]> = BTreeMap::new();
        for file in files {
            let ending = file.extension().unwrap_or_default();
            if let Some(slot) = ["ann", "txt"].iter().position(|e| ending.eq_ignore_ascii_case(e)) {
                by_stem.entry(file.with_extension("")).or_default()[slot].get_or_insert(file);
            }
        }
        let mut collection = Self::default();
        for (stem, [annotations, text]) in by_stem {
            let Some(annotations) = annotations else {
                collection.unannotated.extend(text);
                continue;
            };
            let parts = stem.strip_prefix(root).unwrap_or(&stem).iter();
            let id = parts.map(|part| part.to_string_lossy()).collect::<Vec<_>>().join("/");
            let text = text.unwrap_or_else(|| annotations.with_extension("txt"));
            collection.pairs.push(Pair { id, annotations, text });
        }
        if collection.pairs.is_empty() {
            return Err(Error::input("no brat .ann file found").in_file(path));
        }
        Ok(collection)
    }
}

/// Hidden files, such as macOS's `._` twins, are left out. Links to folders are not followed.
fn files_under(root: &Path) -> Result<Vec<PathBuf>> {
    let (mut folders, mut files) = (vec![root.to_owned()], Vec::new());
    while let Some(folder) = folders.pop() {
        let unreadable = |error| Error::io(&folder, error);
        for entry in folder.read_dir().map_err(unreadable)? {
            let entry = entry.map_err(unreadable)?;
            if !entry.file_name().as_encoded_bytes().starts_with(b".") {
                let is_folder = entry.file_type().map_err(unreadable)?.is_dir();
                (if is_folder { &mut folders } else { &mut files }).push(entry.path());
            }
        }
    }
    Ok(files)
}

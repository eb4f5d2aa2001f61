//! The corpus formats, and which reader each one takes.

use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::sync::Arc;

use super::brat::files::Collection;
use super::record::Entry;
use super::source::{Piece, json_objects, read_text};
use super::{efgc, opennre, scierc, semeval, tacred};
use crate::document::{BadDocument, Document, Reader};
use crate::{Error, Result};

/// How a corpus is stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// brat's `.txt` and `.ann` files: a folder of them, or one of a pair.
    Brat,
    /// SemEval-2010 Task 8, with or without labels.
    SemEval,
    /// SciERC, and other corpora in DyGIE's JSON.
    SciErc,
    /// OpenNRE's JSON Lines.
    OpenNre,
    /// TACRED's JSON.
    Tacred,
    /// The English Recipe Flow Graph Corpus in ten columns.
    Efgc,
    /// relgraph's own JSON Lines, to relabel or to attach graphs to.
    Documents,
}

/// Each entry with the file that it is from.
pub(super) type Entries = Box<dyn Iterator<Item = (Arc<Path>, Entry)> + Send>;

impl Format {
    /// The formats with the names that [`FromStr`] takes.
    pub const NAMED: [(&str, Self); 7] = [
        ("brat", Self::Brat),
        ("semeval", Self::SemEval),
        ("scierc", Self::SciErc),
        ("opennre", Self::OpenNre),
        ("tacred", Self::Tacred),
        ("efgc", Self::Efgc),
        ("documents", Self::Documents),
    ];

    pub(super) fn read(self, path: &Path, notices: &mut Vec<String>) -> Result<Entries> {
        let file = || Source::open(path);
        match self {
            Self::Brat => brat(path, notices),
            Self::SemEval => file()?
                .read(|text| Ok(semeval::split(text)), |text, line| [semeval::read(text, line)]),
            Self::SciErc => file()?.read(json_objects, scierc::read),
            Self::OpenNre => file()?.read(json_objects, |json, line| [opennre::read(json, line)]),
            Self::Tacred => file()?.read(json_objects, |json, line| [tacred::read(json, line)]),
            Self::Efgc => {
                let stem =
                    path.file_stem().filter(|&stem| stem != "-").unwrap_or("recipe".as_ref());
                let mut ids = (0..).zip(std::iter::repeat(stem.to_string_lossy().into_owned()));
                let recipe = move |text: &str, line| {
                    let id = ids.next().map(|(index, stem)| format!("{stem}-{index}").into());
                    [Entry::new(id, line, efgc::read(text, line))]
                };
                file()?.read(|text| Ok(efgc::split(text)), recipe)
            }
            Self::Documents => Ok(file()?.documents()),
        }
    }
}

impl FromStr for Format {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        let found = Self::NAMED.iter().find(|(known, _)| known.eq_ignore_ascii_case(name));
        found.map(|&(_, format)| format).ok_or_else(|| {
            let known = Self::NAMED.map(|(known, _)| known).join(", ");
            Error::argument(format_args!("unknown corpus format {name:?}; the formats are {known}"))
        })
    }
}

/// A corpus that is one file.
struct Source {
    name: Arc<Path>,
    text: String,
}

impl Source {
    fn open(path: &Path) -> Result<Self> {
        let name = if path == "-" { PathBuf::from("standard input") } else { path.to_owned() };
        Ok(Self { name: name.into(), text: read_text(path)? })
    }

    fn read<I: IntoIterator<Item = Entry, IntoIter: Send> + 'static>(
        self,
        split: impl FnOnce(&str) -> Result<Vec<Piece>>,
        mut read: impl FnMut(&str, usize) -> I + Send + 'static,
    ) -> Result<Entries> {
        let Self { name, text } = self;
        let pieces = split(&text).map_err(|error| error.in_file(&name))?;
        let entries =
            pieces.into_iter().flat_map(move |piece| read(&text[piece.bytes], piece.line));
        Ok(Box::new(entries.map(move |entry| (name.clone(), entry))))
    }

    fn documents(self) -> Entries {
        let entry = |read: Result<Document, BadDocument>| {
            let (id, line, document) = match read {
                Ok(document) => {
                    let line = document.line().unwrap_or(1);
                    (document.id().cloned().unwrap_or_else(|| line.into()), line, Ok(document))
                }
                Err(BadDocument { id, line, error }) => (id, line, Err(error)),
            };
            Entry { id, line, document, remarks: Vec::new() }
        };
        let documents = Reader::new(std::io::Cursor::new(self.text));
        Box::new(documents.map(move |read| (self.name.clone(), entry(read))))
    }
}

fn brat(path: &Path, notices: &mut Vec<String>) -> Result<Entries> {
    let Collection { pairs, unannotated } = Collection::find(path)?;
    if let Some(first) = unannotated.first() {
        let (count, first) = (unannotated.len(), first.display());
        notices.push(format!(".txt files without a .ann file left out: {count}, first {first}"));
    }
    Ok(Box::new(pairs.into_iter().map(|pair| {
        let record = pair.read();
        (pair.annotations.into(), Entry::new(Some(pair.id.into()), 1, record))
    })))
}

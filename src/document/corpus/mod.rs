//! Corpus formats, read as documents.
//!
//! ```no_run
//! use relgraph::document::corpus::{Format, Item, Options, convert};
//!
//! let mut options = Options::default();
//! options.conllu = Some("parses.conllu".into());
//! for item in convert(Format::Brat, "annotated", &options)? {
//!     match item {
//!         Item::Document(document) => println!("{}", document.to_json()),
//!         Item::BadDocument(bad) => eprintln!("{}", bad.error),
//!         Item::Fault(error) => eprintln!("{error}"),
//!         Item::Notice(notice) => eprintln!("{notice}"),
//!     }
//! }
//! # Ok::<(), relgraph::Error>(())
//! ```

mod attach;
mod brat;
mod conversion;
mod efgc;
mod format;
mod labels;
mod matching;
mod notices;
mod opennre;
mod record;
mod relabel;
mod scierc;
mod semeval;
mod source;
mod tacred;
mod tokens;

use std::path::{Path, PathBuf};

pub use conversion::Conversion;
pub use format::Format;
pub use labels::LabelMap;

use super::{BadDocument, Document};
use crate::{Error, Result};

/// What to do to a corpus on the way. The default is nothing.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    /// A CoNLL-U file with the corpus's sentences.
    pub conllu: Option<PathBuf>,
    /// A Penman file with the corpus's sentences.
    pub amr: Option<PathBuf>,
    pub pairing: Pairing,
    pub direction: Direction,
    /// Applied after `direction` and before `negatives`.
    pub labels: LabelMap,
    /// Lists every other ordered pair of a sentence with the label `none`. SciERC only.
    pub negatives: bool,
    /// A file with the ids of the documents to keep, one a line.
    pub ids: Option<PathBuf>,
}

/// How a parser's sentences find their document.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Pairing {
    /// By their words, in any order.
    #[default]
    Text,
    /// By `sent_id` or `::id`: the document's id, alone or followed by `.N` or `-N`.
    Id,
}

/// What to do with a label that holds a direction, such as `Cause-Effect(e2,e1)`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Direction {
    /// Keep it, so that a model has to predict the direction.
    #[default]
    Label,
    /// Put the pair in that direction, and take the direction off the label.
    Given,
}

/// One step of a [`Conversion`].
#[derive(Debug)]
pub enum Item {
    Document(Document),
    /// Stands in the place of a document that cannot be read. Its error names the file and line.
    BadDocument(BadDocument),
    /// An error that is no one document's, such as a malformed graph in a parser's file.
    Fault(Error),
    /// Something that was changed or left out, with its count. The last notice has the totals.
    Notice(String),
}

/// Reads the corpus at `path`, where `-` is standard input.
///
/// Fails if a file cannot be opened or holds nothing. Later errors are items, and the rest goes on.
pub fn convert(format: Format, path: impl AsRef<Path>, options: &Options) -> Result<Conversion> {
    Conversion::new(format, path.as_ref(), options)
}

/// Reads the contents of one brat `.txt` file and its `.ann` file, as a document without an id
/// and the notices about it. An error's line is one of `annotations`.
///
/// ```
/// let annotations = "T1\tPerson 0 3\tAda\nT2\tOrg 11 15\tVela\nR1\tJoins Arg1:T1 Arg2:T2\n";
/// let (document, _) = relgraph::document::corpus::read_brat("Ada joined Vela.", annotations)?;
/// assert_eq!(document.entity_text(1), "Vela");
/// # Ok::<(), relgraph::Error>(())
/// ```
pub fn read_brat(text: &str, annotations: &str) -> Result<(Document, Vec<String>)> {
    let mut record = brat::read(text, annotations)?;
    let mut tally = notices::Tally::default();
    tally.add(None, std::mem::take(&mut record.remarks));
    Ok((record.into_document()?, tally.notices().collect()))
}

//! What the readers make of a corpus, and its way to a document.

use std::ops::Range;

use super::notices::Remark;
use crate::document::{Document, Id, Relation};
use crate::{Error, Result};

/// One example, not yet checked.
#[derive(Debug, Default)]
pub(super) struct Record {
    pub text: String,
    pub mentions: Vec<Mention>,
    pub relations: Vec<Relation>,
    pub conllu: Option<String>,
    pub remarks: Vec<Remark>,
}

#[derive(Debug)]
pub(super) struct Mention {
    pub bytes: Range<usize>,
    pub kind: Option<String>,
}

/// A document, or the reason why there is none, with its place in the corpus.
#[derive(Debug)]
pub(super) struct Entry {
    pub id: Id,
    pub line: usize,
    pub document: Result<Document>,
    pub remarks: Vec<Remark>,
}

impl Entry {
    /// An example without an id is known by its line.
    pub fn new(id: Option<Id>, line: usize, mut record: Result<Record>) -> Self {
        let id = id.unwrap_or_else(|| line.into());
        let remarks = record.as_mut().map(|record| std::mem::take(&mut record.remarks));
        let remarks = remarks.unwrap_or_default();
        let document = record.and_then(Record::into_document).map(|mut document| {
            document.set_id(id.clone());
            document
        });
        Self { id, line, document, remarks }
    }
}

impl Record {
    /// The usual shape of sentence-level corpora: two entities and the one pair between them.
    pub fn of_pair(text: String, head: Mention, tail: Mention, label: Option<String>) -> Self {
        let relations = vec![Relation { head: 0, tail: 1, label }];
        Self { text, mentions: vec![head, tail], relations, ..Self::default() }
    }

    pub fn into_document(self) -> Result<Document> {
        let mut document = Document::new(self.text)?;
        for Mention { bytes, kind } in self.mentions {
            document.add_entity(bytes.into(), kind.as_deref())?;
        }
        document.set_relations(Some(self.relations))?;
        self.conllu.map(|conllu| document.set_conllu(conllu)).transpose()?;
        Ok(document)
    }
}

/// The byte offset of each code point of `text`, and then its length.
pub(super) fn code_point_starts(text: &str) -> Vec<usize> {
    text.char_indices().map(|(start, _)| start).chain([text.len()]).collect()
}

pub(super) fn parse_json<'a, T: serde::Deserialize<'a>>(json: &'a str, format: &str) -> Result<T> {
    serde_json::from_str(json).map_err(|error| {
        // serde's own line counts from the start of the record, not of the file.
        let message = error.to_string();
        let cause = message.rsplit_once(" at line ").map_or(&*message, |(cause, _)| cause);
        Error::input(format_args!("not {format} JSON: {cause}"))
    })
}

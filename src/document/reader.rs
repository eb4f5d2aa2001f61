//! Streams documents from JSON Lines.

use std::fmt;
use std::io::BufRead;

use serde::{Serialize, Serializer};

use super::{Document, Id, MAX_BYTES, json};
use crate::graph::lines::{self, BOM};
use crate::{Error, Result};

/// What stands in the place of a document that cannot be read or used.
/// It serialises as `{"id", "line", "error"}`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct BadDocument {
    pub id: Id,
    pub line: usize,
    #[serde(serialize_with = "serialize_cause")]
    pub error: Error,
}

fn serialize_cause<S: Serializer>(error: &Error, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(error.cause())
}

impl BadDocument {
    /// For a document that was read and then failed. One that came from no file counts as line 1.
    pub fn new(document: &Document, error: Error) -> Self {
        let line = document.line.unwrap_or(1);
        Self { id: document.id.clone().unwrap_or_else(|| line.into()), line, error }
    }
}

impl fmt::Display for BadDocument {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let id = lines::excerpt(self.id.as_str());
        write!(f, "line {}: document {}: {}", self.line, id.escape_debug(), self.error.cause())
    }
}

impl std::error::Error for BadDocument {}

/// One line of a file, not yet parsed, so that parsing can be spread over threads.
#[derive(Clone, Debug)]
pub struct Line {
    number: usize,
    /// The whole line, or only its start if there is a `fault`.
    bytes: Vec<u8>,
    fault: Option<Error>,
}

impl Line {
    /// The line's number, counted from 1.
    pub fn number(&self) -> usize {
        self.number
    }

    /// The bytes that are held of it, without the line ending.
    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    pub fn parse(&self) -> Result<Document, BadDocument> {
        let json = self.fault.clone().map_or_else(|| lines::utf8(&self.bytes, self.number), Err);
        let mut document = json.and_then(Document::from_json).map_err(|error| {
            let id = json::find_id(&String::from_utf8_lossy(&self.bytes));
            BadDocument { id: id.unwrap_or_else(|| self.number.into()), line: self.number, error }
        })?;
        document.set_line(self.number);
        Ok(document)
    }
}

/// The lines of a JSON Lines file that are not blank. If reading fails, the last one says so.
pub struct Lines<R> {
    input: Option<R>,
    number: usize,
}

impl<R: BufRead> Lines<R> {
    pub fn new(input: R) -> Self {
        Self { input: Some(input), number: 0 }
    }
}

impl<R: BufRead> Iterator for Lines<R> {
    type Item = Line;

    fn next(&mut self) -> Option<Line> {
        loop {
            let mut bytes = Vec::new();
            let outcome = lines::read_line(self.input.as_mut()?, &mut bytes);
            self.number += 1;
            if outcome != Ok(true) {
                self.input = None;
            }
            let mut fault = outcome.err();
            if bytes.starts_with(BOM.as_bytes()) {
                bytes.drain(..BOM.len());
            }
            let content = bytes.strip_suffix(b"\n").unwrap_or(&bytes);
            if content.strip_suffix(b"\r").unwrap_or(content).len() > MAX_BYTES {
                bytes = bytes[..1024].to_vec();
                fault = Some(lines::too_long("document"));
            }
            bytes.truncate(bytes.trim_ascii_end().len());
            if !bytes.is_empty() || fault.is_some() {
                return Some(Line { number: self.number, bytes, fault });
            }
        }
    }
}

/// The documents of a JSON Lines file, in constant memory. A bad one does not end the stream.
pub struct Reader<R>(Lines<R>);

impl<R: BufRead> Reader<R> {
    pub fn new(input: R) -> Self {
        Self(Lines::new(input))
    }
}

impl<R: BufRead> Iterator for Reader<R> {
    type Item = Result<Document, BadDocument>;

    fn next(&mut self) -> Option<Self::Item> {
        self.0.next().map(|line| line.parse())
    }
}

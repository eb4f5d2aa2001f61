//! A document as one line of JSON, where offsets count code points.

mod object;
mod read;
mod write;

pub(super) use read::find_id;

use serde_json::value::RawValue;

/// The keys of one object that relgraph has no use for, with their values as written.
type Unknown = Vec<(String, Box<RawValue>)>;

/// A document's unknown keys, kept so that writing it back loses nothing.
#[derive(Clone, Debug, Default)]
pub(super) struct UnknownKeys {
    of_document: Unknown,
    /// By the index of the entity, in ascending order. Most have none.
    of_entities: Vec<(usize, Unknown)>,
    pub of_relations: Vec<(usize, Unknown)>,
}

/// Converts between a text's code point offsets and its byte offsets.
pub(super) struct Offsets {
    /// The byte offset of each code point and of the end; empty when the two units agree.
    bytes: Vec<u32>,
    code_points: usize,
}

impl Offsets {
    pub fn of(text: &str) -> Self {
        if text.is_ascii() {
            return Self { bytes: Vec::new(), code_points: text.len() };
        }
        let starts = text.char_indices().map(|(byte, _)| byte).chain([text.len()]);
        let bytes: Vec<_> = starts.map(|byte| byte as u32).collect();
        Self { code_points: bytes.len() - 1, bytes }
    }

    fn byte(&self, code_point: usize) -> usize {
        self.bytes.get(code_point).map_or(code_point, |&byte| byte as usize)
    }

    pub fn code_point(&self, byte: usize) -> usize {
        if self.bytes.is_empty() {
            byte
        } else {
            self.bytes.partition_point(|&start| (start as usize) < byte)
        }
    }
}

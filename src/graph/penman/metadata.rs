//! The `# ::key value` comments above a graph.

use crate::graph::lines;
use crate::{Error, Result};

/// Keys whose value is free text, in which `::` starts no other key.
const REST_OF_LINE: [&str; 6] = ["snt", "tok", "tokens", "lemmas", "node", "edge"];

/// A bit of its own for each key that a record has only once, and 0 for any other.
pub(super) fn single_key_bit(key: &[u8]) -> u8 {
    match key {
        b"id" => 1,
        b"snt" => 2,
        b"tok" => 4,
        _ => 0,
    }
}

/// Whether a byte may stand before a comment's first `::`.
pub(super) fn opens_comment(byte: u8) -> bool {
    byte == b'#' || byte.is_ascii_whitespace()
}

/// The keys and values on one comment line.
pub(super) fn fields_of_line(line: &str) -> impl Iterator<Item = (&str, &str)> {
    let line = line.strip_prefix(lines::BOM).unwrap_or(line);
    let opening = line.bytes().take_while(|byte| opens_comment(*byte)).count();
    let mut rest = line[opening..].trim_ascii_end();
    std::iter::from_fn(move || {
        let field = rest.strip_prefix("::")?;
        let key_end = field.bytes().position(|byte| byte.is_ascii_whitespace());
        let (key, tail) = field.split_at(key_end.unwrap_or(field.len()));
        let next_key = if REST_OF_LINE.contains(&key) { None } else { tail.find(" ::") };
        let value;
        (value, rest) = tail.split_at(next_key.unwrap_or(tail.len()));
        rest = rest.trim_ascii_start();
        Some((key, value.trim_ascii()))
    })
}

pub(super) fn fields(comments: &str) -> impl Iterator<Item = (&str, &str)> {
    lines::with_endings(comments).flat_map(fields_of_line)
}

pub(in crate::graph) fn find<'a>(comments: &'a str, key: &str) -> Option<&'a str> {
    fields(comments).find(|field| field.0 == key).map(|field| field.1)
}

/// The values that reading a graph depends on.
#[derive(Default)]
pub(super) struct Fields<'a> {
    pub sentence: Option<&'a str>,
    pub tok: Option<&'a str>,
    pub tokens: Option<&'a str>,
    pub lemmas: Option<&'a str>,
    pub status: Option<&'a str>,
    pub alignments: Option<&'a str>,
    pub node: Option<&'a str>,
}

impl<'a> Fields<'a> {
    pub fn of(comments: &'a str) -> Result<Self> {
        let (mut found, mut seen) = (Self::default(), 0);
        for (key, value) in fields(comments) {
            let single = single_key_bit(key.as_bytes());
            if seen & single != 0 {
                return Err(Error::input(format_args!("`::{key}` is given twice")));
            }
            seen |= single;
            let slot = match key {
                "snt" => &mut found.sentence,
                "tok" => &mut found.tok,
                "tokens" => &mut found.tokens,
                "lemmas" => &mut found.lemmas,
                "status" => &mut found.status,
                "alignments" => &mut found.alignments,
                "node" => &mut found.node,
                _ => continue,
            };
            if !value.is_empty() {
                slot.get_or_insert(value);
            }
        }
        Ok(found)
    }
}

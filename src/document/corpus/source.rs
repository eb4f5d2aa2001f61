//! Reading a corpus file and cutting it into the pieces that each hold one example.

use std::ops::Range;
use std::path::Path;

use serde_json::value::RawValue;

use crate::graph::lines::{BOM, count_newlines, utf8};
use crate::{Error, Result};

/// The text of a file of lines. Excel on a Mac ends them with a carriage return alone.
pub(super) fn read_text(path: &Path) -> Result<String> {
    read_as_stored(path)
        .map(|text| if text.contains('\n') { text } else { text.replace('\r', "\n") })
}

/// The text of a file, or of standard input for `-`.
pub(super) fn read_as_stored(path: &Path) -> Result<String> {
    let bytes = if path == Path::new("-") {
        let mut bytes = Vec::new();
        std::io::Read::read_to_end(&mut std::io::stdin(), &mut bytes).map(|_| bytes)
    } else {
        std::fs::read(path)
    };
    let bytes = bytes.map_err(|error| Error::io(path, error))?;
    utf8(&bytes, 1).map(str::to_owned).map_err(|error| error.in_file(path))
}

/// The lines that are not blank, trimmed, with their numbers counted from `first`.
pub(super) fn filled_lines(text: &str, first: usize) -> impl Iterator<Item = (usize, &str)> {
    // Files that were joined with `cat` have a byte order mark in the middle too.
    let lines = text.lines().map(|line| line.trim_start_matches(BOM).trim());
    (first..).zip(lines).filter(|(_, line)| !line.is_empty())
}

#[derive(Debug)]
pub(super) struct Piece {
    pub line: usize,
    pub bytes: Range<usize>,
}

/// Where `part`, a slice of `text`, lies in it.
fn range_in(text: &str, part: &str) -> Range<usize> {
    let start = part.as_ptr().addr() - text.as_ptr().addr();
    start..start + part.len()
}

/// Runs of lines, each from a line that `opens` one.
pub(super) fn line_groups(text: &str, opens: impl Fn(&str) -> bool) -> Vec<Piece> {
    let mut pieces: Vec<Piece> = Vec::new();
    for (line, content) in filled_lines(text, 1) {
        let bytes = range_in(text, content);
        match pieces.last_mut() {
            Some(open) if !opens(content) => open.bytes.end = bytes.end,
            _ => pieces.push(Piece { line, bytes }),
        }
    }
    pieces
}

/// The objects of a JSON array, or of JSON Lines.
pub(super) fn json_objects(text: &str) -> Result<Vec<Piece>> {
    let json = text.trim_start_matches(BOM);
    if !json.trim_start().starts_with('[') {
        return Ok(line_groups(text, |_| true));
    }
    let objects: Vec<&RawValue> = serde_json::from_str(json)
        .map_err(|error| Error::input(format_args!("not a JSON array: {error}")))?;
    let (mut line, mut counted) = (1, 0);
    let piece = |object: &RawValue| {
        let bytes = range_in(text, object.get());
        line += count_newlines(&text.as_bytes()[counted..bytes.start]);
        counted = bytes.start;
        Piece { line, bytes }
    };
    Ok(objects.into_iter().map(piece).collect())
}

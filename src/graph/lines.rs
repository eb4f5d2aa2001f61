//! Reads lines without ever holding one that is past the limit.

use std::io::{BufRead, Read};

use crate::{Error, ErrorKind, Result};

/// The most bytes in one document, or in one record of a Penman or CoNLL-U file.
pub const MAX_BYTES: usize = 16 << 20;

pub(crate) const BOM: &str = "\u{feff}";

pub(crate) fn too_long(what: &str) -> Error {
    Error::limit(format_args!("the {what} is longer than the limit of {} MiB", MAX_BYTES >> 20))
}

/// Appends the next line and its ending to `line`; false at the end of the input.
/// Of a line past [`MAX_BYTES`], only enough is kept to show that it is.
pub(crate) fn read_line(input: &mut impl BufRead, line: &mut Vec<u8>) -> Result<bool> {
    const KEPT: usize = MAX_BYTES + BOM.len() + "\r\n".len() + 1;
    let io = |error| Error::new(ErrorKind::Io, error);
    let length = input.take(KEPT as u64).read_until(b'\n', line).map_err(io)?;
    if length == KEPT && !line.ends_with(b"\n") {
        input.skip_until(b'\n').map_err(io)?;
    }
    Ok(length > 0)
}

/// Checks that `bytes`, which begin on line `first_line`, are UTF-8.
pub(crate) fn utf8(bytes: &[u8], first_line: usize) -> Result<&str> {
    str::from_utf8(bytes).map_err(|error| {
        Error::input("invalid UTF-8; save the file as UTF-8")
            .at_line(first_line + count_newlines(&bytes[..error.valid_up_to()]))
    })
}

/// Where lines end in a carriage return alone, a whole file looks like one comment.
pub(crate) fn check_endings(comments: &[u8]) -> Result<()> {
    if comments.split(|&byte| byte == b'\n').any(|line| line.trim_ascii().contains(&b'\r')) {
        return Err(Error::input(
            "lines end in a carriage return alone; save the file with LF or CRLF",
        ));
    }
    Ok(())
}

pub(crate) fn count_newlines(bytes: &[u8]) -> usize {
    memchr::memchr_iter(b'\n', bytes).count()
}

/// The lines of `text`, each with its ending.
pub(crate) fn with_endings(mut text: &str) -> impl Iterator<Item = &str> + Clone {
    std::iter::from_fn(move || {
        let end = memchr::memchr(b'\n', text.as_bytes()).map_or(text.len(), |at| at + 1);
        let line;
        (line, text) = text.split_at(end);
        (!line.is_empty()).then_some(line)
    })
}

/// The start of `text`, short enough for a message.
pub(crate) fn excerpt(text: &str) -> String {
    match text.char_indices().nth(80) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}

/// Names the record in `error`: by its number, and by its id if it has one.
pub(crate) fn in_record(
    error: &Error,
    noun: &str,
    number: usize,
    id: Option<&str>,
    line: usize,
) -> Error {
    let id = id.map(|id| format!(" (id {})", excerpt(id))).unwrap_or_default();
    Error::new(error.kind(), format_args!("{noun} {number}{id}: {}", error.cause()))
        .at_line(error.line().unwrap_or(line))
}

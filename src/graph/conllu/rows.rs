//! Reads the ten columns of each row.

use super::Record;
use super::tree::Arc;
use crate::graph::Graph;
use crate::graph::lines::{self, excerpt};
use crate::graph::store::{Text, TokenData};
use crate::{Error, Result};

const COLUMNS: usize = 10;
const ID: usize = 0;
const FORM: usize = 1;
const LEMMA: usize = 2;
const UPOS: usize = 3;
const XPOS: usize = 4;
const HEAD: usize = 6;
const DEPREL: usize = 7;

/// Adds the record's words to `graph` as tokens, and returns their arcs if those are wanted.
pub(super) fn read(graph: &mut Graph, record: &Record<'_>, with_arcs: bool) -> Result<Vec<Arc>> {
    let (comments, rows) = record.text.split_at(record.rows_start);
    let mut arcs = Vec::with_capacity(if with_arcs { record.rows } else { 0 });
    graph.tokens.reserve(record.rows);
    let first_line = record.line + lines::count_newlines(comments.as_bytes());
    let mut range_line = first_line;
    for (line, text) in (first_line..).zip(lines::with_endings(rows)) {
        let at_line = |error: Error| error.at_line(line);
        let row = Row::split(text, record.text).map_err(at_line)?;
        let expected = graph.tokens.len() + 1;
        if number(row.bytes(ID)) == Some(expected) {
            graph.tokens.push(row.token());
            if with_arcs {
                arcs.push(Arc {
                    head: row.head().map_err(at_line)?,
                    role: row.column(DEPREL),
                    line,
                });
            }
        } else if let Some(words) = row.range_of_words(expected).map_err(at_line)? {
            if graph.multiwords.last().is_some_and(|last| last.0.end > words.start) {
                return Err(at_line(Error::input("this range overlaps the one before it")));
            }
            graph.multiwords.push((words, row.column(FORM)));
            range_line = line;
        }
    }
    match graph.multiwords.last() {
        Some((words, _)) if words.end > graph.tokens.len() => {
            let cause = format!(
                "the range ends at word {} in a sentence of {}",
                words.end,
                graph.tokens.len()
            );
            Err(Error::input(cause).at_line(range_line))
        }
        _ => Ok(arcs),
    }
}

struct Row<'a> {
    record: &'a str,
    /// Where each column starts in the record. Slots past the tenth are scratch space.
    starts: [u32; 16],
}

impl<'a> Row<'a> {
    #[inline]
    fn split(line: &'a str, record: &'a str) -> Result<Self> {
        let offset = Text::of(line, record).range().start as u32;
        let mut starts = [offset; 16];
        let mut columns = 1;
        // Columns are too short for a search to pay, and a branch on each byte is mispredicted.
        for (at, &byte) in (offset + 1..).zip(line.as_bytes()) {
            starts[columns % 16] = at;
            columns += usize::from(byte == b'\t');
        }
        starts[0] = offset;
        if columns == COLUMNS {
            Ok(Self { record, starts })
        } else {
            Err(wrong_columns(line, columns))
        }
    }

    #[inline]
    fn column(&self, column: usize) -> Text {
        Text::new(self.starts[column] as usize..self.starts[column + 1] as usize - 1)
    }

    #[inline]
    fn bytes(&self, column: usize) -> &'a [u8] {
        &self.record.as_bytes()[self.column(column).range()]
    }

    fn show(&self, column: usize) -> String {
        excerpt(&self.record[self.column(column).range()])
    }

    #[inline]
    fn token(&self) -> TokenData {
        let given =
            |column| if self.bytes(column) == b"_" { Text::default() } else { self.column(column) };
        TokenData {
            form: self.column(FORM),
            lemma: given(LEMMA),
            upos: given(UPOS),
            xpos: given(XPOS),
        }
    }

    fn head(&self) -> Result<usize> {
        number(self.bytes(HEAD)).ok_or_else(|| match self.bytes(HEAD) {
            b"_" => {
                Error::input("no dependency heads: HEAD is `_`; run a parser as well as a tagger")
            }
            _ => Error::input(format_args!("HEAD `{}` is not a word number", self.show(HEAD))),
        })
    }

    /// The token indices of a multiword token's row, or none for an empty node's row.
    fn range_of_words(&self, expected: usize) -> Result<Option<std::ops::Range<usize>>> {
        let id = &self.record[self.column(ID).range()];
        let pair = |separator| {
            let (first, second) = id.split_once(separator)?;
            Some((number(first.as_bytes())?, number(second.as_bytes())?))
        };
        match (pair('-'), pair('.')) {
            (Some((first, last)), _) if first == expected && last >= first => {
                Ok(Some(first - 1..last))
            }
            (_, Some(_)) => Ok(None),
            _ => {
                let hint = if id == "1" {
                    "; is the blank line between two sentences missing?"
                } else {
                    ""
                };
                Err(Error::input(format_args!(
                    "ID `{}` stands where word {expected} should{hint}",
                    self.show(ID)
                )))
            }
        }
    }
}

#[inline]
fn number(digits: &[u8]) -> Option<usize> {
    if digits.is_empty() || digits.len() > 9 {
        return None;
    }
    digits.iter().try_fold(0, |number, byte| {
        byte.is_ascii_digit().then(|| number * 10 + usize::from(byte - b'0'))
    })
}

#[cold]
fn wrong_columns(line: &str, columns: usize) -> Error {
    let hint = if columns == 2 && line.trim_end_matches(['\r', '\n']).ends_with('\t') {
        "; a token that is a newline breaks its row, so leave such tokens out"
    } else if columns < COLUMNS && line.split_ascii_whitespace().count() >= COLUMNS {
        "; columns are separated by tabs, not spaces"
    } else {
        ""
    };
    let plural = if columns == 1 { "" } else { "s" };
    Error::input(format_args!("the row has {columns} column{plural}, not {COLUMNS}{hint}"))
}

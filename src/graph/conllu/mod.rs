//! Dependency trees in CoNLL-U.

mod rows;
mod tree;

use super::lines::{self, BOM, MAX_BYTES};
use super::store::Text;
use super::{Graph, GraphKind};
use crate::Result;

/// One sentence's comments and rows, not yet parsed.
#[derive(Clone, Copy, Debug)]
pub struct Record<'a> {
    text: &'a str,
    rows_start: usize,
    rows: usize,
    number: usize,
    line: usize,
}

impl<'a> Record<'a> {
    /// The sentence's position in its file, counted from 1.
    pub fn number(&self) -> usize {
        self.number
    }

    /// The line it begins on, counted from 1.
    pub fn line(&self) -> usize {
        self.line
    }

    /// The value of `# sent_id`.
    pub fn id(&self) -> Option<&'a str> {
        self.metadata("sent_id")
    }

    /// The value of a `# key = value` comment.
    pub fn metadata(&self, key: &str) -> Option<&'a str> {
        lines::with_endings(&self.text[..self.rows_start]).find_map(|line| {
            let rest = line.trim_start_matches(['#', ' ']).strip_prefix(key)?;
            Some(rest.trim_ascii_start().strip_prefix('=')?.trim_ascii())
        })
    }

    /// The record as it was written, without the blank line after it.
    pub fn text(&self) -> &'a str {
        self.text
    }

    /// Reads the words and their tree. An error names the line, the sentence and the cause.
    pub fn parse(&self) -> Result<Graph> {
        self.read(true)
    }

    /// Reads only the words, which gives tokens and no nodes. The heads may be missing or wrong.
    pub fn parse_tokens(&self) -> Result<Graph> {
        self.read(false)
    }

    fn read(&self, with_tree: bool) -> Result<Graph> {
        let read = || {
            if self.text.len() > MAX_BYTES {
                return Err(lines::too_long("sentence"));
            }
            if self.rows == 0 {
                lines::check_endings(self.text.as_bytes())?;
            }
            let mut graph = Graph::over(GraphKind::Dependency, self.text);
            graph.sentence =
                self.metadata("text").map_or_else(Text::default, |text| Text::of(text, self.text));
            let arcs = rows::read(&mut graph, self, with_tree)?;
            tree::build(&mut graph, &arcs)?;
            Ok(graph)
        };
        read().map_err(|error| {
            lines::in_record(&error, "sentence", self.number, self.id(), self.line)
        })
    }
}

/// The sentences of a CoNLL-U text. A bad one is cut out like the others, so it keeps its place.
pub fn records(text: &str) -> impl Iterator<Item = Record<'_>> {
    let (mut rest, mut next_line, mut number) = (text, 1, 0);
    std::iter::from_fn(move || {
        while !rest.is_empty() {
            rest = rest.trim_start_matches(BOM);
            let mut record =
                Record { text: "", rows_start: 0, rows: 0, number: number + 1, line: next_line };
            let (mut end, mut blank) = (0, 0);
            for line in lines::with_endings(rest) {
                let is_comment = line.starts_with('#');
                if is_comment && record.rows > 0 {
                    break;
                }
                next_line += 1;
                if is_blank(line, &rest[end + line.len()..]) {
                    blank = line.len();
                    break;
                }
                end += line.len();
                if is_comment {
                    record.rows_start = end;
                } else {
                    record.rows += 1;
                }
            }
            (record.text, rest) = (&rest[..end], &rest[end + blank..]);
            if record.rows > 0 || record.metadata("text").is_some() || record.parse().is_err() {
                number += 1;
                return Some(record);
            }
        }
        None
    })
}

/// A line of spaces or tabs is blank, unless it is the middle of a row that a newline token broke.
fn is_blank(line: &str, following: &str) -> bool {
    line.trim_ascii_start().is_empty() && !(line.starts_with('\t') && following.starts_with('\t'))
}

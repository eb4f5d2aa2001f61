//! Cuts a Penman file into records without parsing them, so that a bad one keeps its place.

use std::borrow::Cow;
use std::io::BufRead;

use super::metadata;
use crate::Result;
use crate::graph::Graph;
use crate::graph::lines::{self, BOM, MAX_BYTES};

/// One graph's comments and text, not yet parsed.
#[derive(Clone, Debug)]
pub struct Record<'a> {
    /// The bytes, if they are not UTF-8.
    text: Result<Cow<'a, str>, Vec<u8>>,
    number: usize,
    first_line: usize,
    header_lines: usize,
    graph_start: usize,
}

impl Record<'_> {
    /// The record's position in its file, counted from 1.
    pub fn number(&self) -> usize {
        self.number
    }

    /// The line it begins on, counted from 1.
    pub fn line(&self) -> usize {
        self.first_line + self.header_lines
    }

    /// The value of `# ::id`.
    pub fn id(&self) -> Option<&str> {
        self.metadata("id")
    }

    /// The value of a comment's `::key`, even if the graph cannot be read.
    pub fn metadata(&self, key: &str) -> Option<&str> {
        metadata::find(str::from_utf8(&self.untrimmed()[..self.graph_start]).ok()?, key)
    }

    /// The record as it was written, with any file header above it.
    pub fn bytes(&self) -> &[u8] {
        self.untrimmed().trim_ascii_end()
    }

    fn untrimmed(&self) -> &[u8] {
        self.text.as_ref().map_or_else(Vec::as_slice, |text| text.as_bytes())
    }

    /// Reads the record. A missing graph or a parser's placeholder is no error: it gives a graph
    /// with an [`absence`](Graph::absence). An error names the line, the record and the cause.
    pub fn parse(&self) -> Result<Graph> {
        self.parse_up_to(self.untrimmed().len())
    }

    /// Reads only the comments, which gives the sentence and its tokens and no nodes.
    pub fn parse_tokens(&self) -> Result<Graph> {
        self.parse_up_to(self.graph_start)
    }

    fn parse_up_to(&self, end: usize) -> Result<Graph> {
        let text = match &self.text {
            _ if self.untrimmed().len() > MAX_BYTES => Err(lines::too_long("record")),
            Ok(text) if self.graph_start == text.len() => {
                lines::check_endings(text.as_bytes()).map(|()| &**text)
            }
            Ok(text) => Ok(&text[..end]),
            Err(bytes) => lines::utf8(&bytes[..end], self.first_line),
        };
        text.and_then(|text| super::parse(text, self.graph_start, self.first_line))
            .map_err(|error| lines::in_record(&error, "graph", self.number, self.id(), self.line()))
    }
}

/// The records of a Penman text.
pub fn records(text: &str) -> impl Iterator<Item = Record<'_>> {
    let mut rest = text;
    let mut splitter = Splitter::default();
    std::iter::from_fn(move || {
        rest = rest.strip_prefix(BOM).unwrap_or(rest);
        let mut length = 0;
        for line in lines::with_endings(rest) {
            if !splitter.accepts(&rest.as_bytes()[..length], line.as_bytes()) {
                break;
            }
            length += line.len();
        }
        let record;
        (record, rest) = rest.split_at(length);
        splitter.finish(length, Ok(Cow::Borrowed(record)))
    })
}

/// Streams the records of a Penman file in constant memory. An item is an error only when the
/// input cannot be read, and is then the last.
pub struct Reader<R> {
    input: Option<R>,
    splitter: Splitter,
    /// The line that ended the last record, and starts the next.
    line: Vec<u8>,
}

impl<R: BufRead> Reader<R> {
    pub fn new(input: R) -> Self {
        Self { input: Some(input), splitter: Splitter::default(), line: Vec::new() }
    }
}

impl<R: BufRead> Iterator for Reader<R> {
    type Item = Result<Record<'static>>;

    fn next(&mut self) -> Option<Self::Item> {
        let mut record = Vec::with_capacity(1024);
        while let Some(input) = &mut self.input {
            if self.line.is_empty() {
                let outcome = lines::read_line(input, &mut self.line);
                if outcome != Ok(true) {
                    self.input = None;
                    match outcome {
                        Ok(_) => break,
                        Err(error) => return Some(Err(error)),
                    }
                }
            }
            let bom = self.line.strip_prefix(BOM.as_bytes()).filter(|_| record.is_empty());
            let line = bom.unwrap_or(&self.line);
            if !self.splitter.accepts(&record, line) {
                break;
            }
            if record.len() <= MAX_BYTES {
                record.extend_from_slice(line);
            }
            self.line.clear();
        }
        let length = record.len();
        let text = String::from_utf8(record).map(Cow::Owned).map_err(|error| error.into_bytes());
        self.splitter.finish(length, text).map(Ok)
    }
}

/// Decides, line by line, where one record ends and the next begins.
#[derive(Default)]
struct Splitter {
    records_before: usize,
    lines_before: usize,
    current: Progress,
}

#[derive(Default)]
struct Progress {
    lines: usize,
    header_lines: usize,
    has_keys: bool,
    /// The once-only keys seen. A second begins the next record, even with no blank line before it.
    single_keys: u8,
    graph_start: Option<usize>,
    after_blank: bool,
    /// Parentheses are counted only when a boundary depends on them, and never twice.
    counted: usize,
    depth: isize,
}

impl Splitter {
    /// Takes `line` into `record`, the lines taken so far, unless it begins the next record.
    fn accepts(&mut self, record: &[u8], line: &[u8]) -> bool {
        let current = &mut self.current;
        let content = line.strip_prefix(BOM.as_bytes()).unwrap_or(line).trim_ascii();
        let in_graph = current.graph_start.is_some();
        match content {
            [] if !in_graph && !current.has_keys => current.header_lines = current.lines + 1,
            [] => {}
            [b'#', comment @ ..] => {
                let opening =
                    comment.iter().take_while(|byte| metadata::opens_comment(**byte)).count();
                let field = comment[opening..].strip_prefix(b"::");
                let key = field.and_then(|field| field.split(u8::is_ascii_whitespace).next());
                let single = key.map_or(0, metadata::single_key_bit);
                let begins_next = if in_graph {
                    key.is_some() || current.is_closed(record)
                } else {
                    current.has_keys && (current.after_blank || current.single_keys & single != 0)
                };
                if begins_next {
                    return false;
                }
                current.has_keys |= key.is_some();
                current.single_keys |= single;
            }
            [first, ..] if in_graph => {
                let may_begin = current.after_blank || *first == b'(';
                if may_begin
                    && (current.after_blank && line[0] == b'(' || current.is_closed(record))
                {
                    return false;
                }
            }
            _ => current.graph_start = Some(record.len()),
        }
        current.after_blank =
            content.first().is_none_or(|&byte| byte == b'#' && in_graph && current.after_blank);
        current.lines += 1;
        true
    }

    /// The record made of the lines taken, unless they are only blanks and sound, plain comments.
    fn finish<'a>(
        &mut self,
        length: usize,
        text: Result<Cow<'a, str>, Vec<u8>>,
    ) -> Option<Record<'a>> {
        let Progress { lines, header_lines, has_keys, graph_start, .. } =
            std::mem::take(&mut self.current);
        let first_line = self.lines_before + 1;
        self.lines_before += lines;
        self.records_before += 1;
        let graph_start = graph_start.unwrap_or(length);
        let record =
            Record { text, number: self.records_before, first_line, header_lines, graph_start };
        (has_keys || graph_start < length || record.parse().is_err()).then_some(record)
    }
}

impl Progress {
    fn is_closed(&mut self, record: &[u8]) -> bool {
        let from = self.counted.max(self.graph_start.unwrap_or(0));
        let (mut quoted, mut escaped) = (false, false);
        for &byte in &record[from..] {
            match byte {
                b'\n' => quoted = false,
                b'"' if !escaped => quoted = !quoted,
                b'(' if !quoted => self.depth += 1,
                b')' if !quoted => self.depth -= 1,
                _ => {}
            }
            escaped = quoted && !escaped && byte == b'\\';
        }
        self.counted = record.len();
        self.depth <= 0
    }
}

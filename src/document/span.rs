//! Ranges of text.

use std::ops::Range;

use crate::{Error, Result};

/// A half-open range of a document's text, in UTF-8 bytes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Span {
    pub start: usize,
    pub end: usize,
}

impl Span {
    pub const fn new(start: usize, end: usize) -> Self {
        Self { start, end }
    }

    pub const fn range(self) -> Range<usize> {
        self.start..self.end
    }

    pub const fn len(self) -> usize {
        self.end.saturating_sub(self.start)
    }

    pub const fn is_empty(self) -> bool {
        self.start >= self.end
    }

    /// Whether the two share a byte. Touching is not overlapping.
    pub fn overlaps(self, other: Self) -> bool {
        self.start.max(other.start) < self.end.min(other.end)
    }

    /// The span without the whitespace at its ends, unless it is nothing else.
    pub(super) fn trimmed(self, text: &str) -> Self {
        let rest = text[self.range()].trim_start();
        let start = self.end - rest.len();
        if rest.is_empty() { self } else { Self::new(start, start + rest.trim_end().len()) }
    }

    /// Checks an entity's span against a text that is `length` of `unit` long.
    pub(super) fn check_within(self, length: usize, unit: &str, entity: usize) -> Result<()> {
        let Self { start, end } = self;
        let fault = if start > end {
            "ends before it starts".into()
        } else if end > length {
            format!("is outside the text, which has {length} {unit}")
        } else if start == end {
            "is empty; the end is exclusive".into()
        } else {
            return Ok(());
        };
        Err(Error::input(format_args!("entity {entity}: span {start}..{end} {fault}")))
    }
}

impl From<Range<usize>> for Span {
    fn from(range: Range<usize>) -> Self {
        Self::new(range.start, range.end)
    }
}

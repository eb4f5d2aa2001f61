//! Annotation tools count offsets in different ways. The text column of the `T` lines tells which.

use std::ops::Range;

use super::annotations::TextSpan;
use crate::Error;
use crate::document::corpus::notices::Remark;
use crate::graph::lines::{BOM, excerpt};

/// How much longer than its text column a span may be, so that checking it takes linear time.
const MOST_EXTRA_SPACE: usize = 256;

#[derive(Clone, Copy, Debug)]
enum Unit {
    CodePoint,
    Utf16,
    Byte,
}

#[derive(Clone, Copy, Debug)]
struct Counting {
    unit: Unit,
    /// What a line break counts for, if its kind was changed after the annotation.
    line_break: Option<usize>,
    bom: bool,
}

/// The bytes of each span, from its first fragment to its last.
pub(super) struct Placement {
    pub spans: Vec<Range<usize>>,
    pub remark: Option<Remark>,
}

/// Places the spans in `text` by the first way of counting that fits them all. If none does,
/// gives the misfits of the way that has the fewest.
pub(super) fn place(
    spans: &[TextSpan],
    text: &str,
    had_bom: bool,
) -> Result<Placement, Vec<Error>> {
    let mut fewest: Option<Vec<Error>> = None;
    for counting in Counting::possible(text, had_bom) {
        let ruler = counting.ruler(text);
        let (mut placed, mut misfits) = (Vec::new(), Vec::new());
        for span in spans {
            match fit(span, text, &ruler) {
                Ok(bytes) => placed.push(bytes),
                Err(misfit) => misfits.push(misfit.at_line(span.line)),
            }
        }
        if misfits.is_empty() {
            return Ok(Placement { spans: placed, remark: counting.remark() });
        }
        if fewest.as_ref().is_none_or(|fewest| misfits.len() < fewest.len()) {
            fewest = Some(misfits);
        }
    }
    Err(fewest.unwrap_or_default())
}

impl Counting {
    /// The plainest first, and only those that differ on this text.
    fn possible(text: &str, had_bom: bool) -> Vec<Self> {
        let units: &[Unit] = match text.is_ascii() && !had_bom {
            true => &[Unit::CodePoint],
            false => &[Unit::CodePoint, Unit::Utf16, Unit::Byte],
        };
        let converted = if text.contains("\r\n") { 1 } else { 2 };
        let mut ways = Vec::new();
        for &unit in units {
            for line_break in [None, Some(converted)] {
                ways.push(Self { unit, line_break, bom: false });
                ways.extend(had_bom.then_some(Self { unit, line_break, bom: true }));
            }
        }
        ways
    }

    fn width(self, letter: char) -> usize {
        match self.unit {
            Unit::CodePoint => 1,
            Unit::Utf16 => letter.len_utf16(),
            Unit::Byte => letter.len_utf8(),
        }
    }

    /// The byte at each offset. An offset inside a character has none.
    fn ruler(self, text: &str) -> Vec<Option<u32>> {
        // The mark is not in `text`, so a span that starts on it starts just after it.
        let mark_width = BOM.chars().filter(|_| self.bom).map(|mark| self.width(mark)).sum();
        let mut ruler = vec![Some(0); mark_width];
        for (byte, letter) in text.char_indices() {
            let width = match (letter, self.line_break) {
                ('\n', Some(1)) if text[..byte].ends_with('\r') => continue,
                ('\n', Some(2)) => 2,
                _ => self.width(letter),
            };
            ruler.push(u32::try_from(byte).ok());
            ruler.resize(ruler.len() + width - 1, None);
        }
        ruler.push(u32::try_from(text.len()).ok());
        ruler
    }

    fn remark(self) -> Option<Remark> {
        let unit = match self.unit {
            Unit::CodePoint => None,
            Unit::Utf16 => Some("UTF-16 units"),
            Unit::Byte => Some("UTF-8 bytes"),
        };
        let line_break = self.line_break.map(|width| match width {
            1 => "a CRLF as one character",
            _ => "each line break as a CRLF",
        });
        let oddities: Vec<&str> = unit.into_iter().chain(line_break).collect();
        (!oddities.is_empty()).then(|| Remark::Offsets(oddities.join(" and ")))
    }
}

fn fit(span: &TextSpan, text: &str, ruler: &[Option<u32>]) -> Result<Range<usize>, Error> {
    let TextSpan { id, words, .. } = span;
    let mut expected = words.chars().filter(|letter| !letter.is_whitespace());
    let mut whole: Option<Range<usize>> = None;
    for (index, fragment) in span.fragments.iter().enumerate() {
        let misfit = |found: &str| {
            let (Range { start, end }, words) = (fragment, excerpt(words));
            Error::input(format_args!("{id} says {words:?} but {start}-{end} {found}"))
        };
        let byte = |offset: usize| match ruler.get(offset) {
            Some(Some(byte)) => Ok(*byte as usize),
            Some(None) => Err(misfit("cuts a character in two")),
            None => Err(misfit("runs past the end of the text")),
        };
        let bytes = byte(fragment.start)?..byte(fragment.end)?;
        let found = &text[bytes.clone()];
        // A `.ann` line cannot hold a line break, and tools differ in what they write for one.
        let mut letters = found.chars().filter(|letter| !letter.is_whitespace());
        let is_last = index + 1 == span.fragments.len();
        if found.len() > words.len() + MOST_EXTRA_SPACE
            || !letters.all(|letter| expected.next() == Some(letter))
            || (is_last && expected.next().is_some())
        {
            return Err(misfit(&format!("is {:?}", excerpt(found))));
        }
        let Range { start, end } = whole.unwrap_or_else(|| bytes.clone());
        whole = Some(start.min(bytes.start)..end.max(bytes.end));
    }
    Ok(whole.unwrap_or_default())
}

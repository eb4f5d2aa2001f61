//! The lines of a `.ann` file.

use std::ops::Range;

use foldhash::HashSet;

use crate::document::corpus::source::filled_lines;
use crate::{Error, Result};

#[derive(Debug, Default)]
pub(super) struct Annotations<'a> {
    pub spans: Vec<TextSpan<'a>>,
    pub events: Vec<Event<'a>>,
    pub arcs: Vec<Arc<'a>>,
    pub equivalences: usize,
}

/// A `T` line. Its fragments count whichever unit the annotation tool used.
#[derive(Debug)]
pub(super) struct TextSpan<'a> {
    pub line: usize,
    pub id: &'a str,
    pub kind: &'a str,
    pub fragments: Vec<Range<usize>>,
    pub words: &'a str,
}

#[derive(Debug)]
pub(super) struct Event<'a> {
    pub line: usize,
    pub id: &'a str,
    pub trigger: &'a str,
}

/// A relation, or one argument of an event, between ids.
#[derive(Debug)]
pub(super) struct Arc<'a> {
    pub line: usize,
    pub id: &'a str,
    pub label: &'a str,
    pub ends: [&'a str; 2],
}

impl<'a> Annotations<'a> {
    /// What could be read, and an error for each line that could not.
    pub fn parse(source: &'a str) -> (Self, Vec<Error>) {
        let mut annotations = Self::default();
        let mut ids = HashSet::default();
        let mut faults = Vec::new();
        for (line, content) in filled_lines(source, 1) {
            let (id, rest) = content.split_once(['\t', ' ']).unwrap_or((content, ""));
            let rest = rest.trim_start();
            let read = match id.as_bytes().first() {
                Some(b'T' | b'R' | b'E') if !ids.insert(id) => {
                    Err(Error::input(format_args!("{id} is defined twice")))
                }
                Some(b'T') => annotations.add_span(line, id, rest),
                Some(b'R') => annotations.add_relation(line, id, rest),
                Some(b'E') => annotations.add_event(line, id, rest),
                Some(b'*') => {
                    annotations.equivalences += 1;
                    Ok(())
                }
                Some(b'A' | b'M' | b'N' | b'#') => Ok(()),
                _ => {
                    Err(Error::input("not a brat line, which starts with T, R, E, A, M, N, * or #"))
                }
            };
            faults.extend(read.err().map(|fault| fault.at_line(line)));
        }
        (annotations, faults)
    }

    fn add_span(&mut self, line: usize, id: &'a str, rest: &'a str) -> Result<()> {
        let (place, words) = rest.split_once('\t').unwrap_or((rest, ""));
        let (kind, offsets) = place.split_once(' ').unwrap_or((place, ""));
        let fragment = |pair: &str| {
            let (start, end) = pair.trim().split_once(' ')?;
            let (start, end) = (start.parse().ok()?, end.trim_start().parse().ok()?);
            (start <= end).then_some(start..end)
        };
        let fragments = offsets.split(';').map(fragment).collect::<Option<_>>();
        let fragments = fragments.ok_or_else(|| misshapen(id, "TYPE START END, a tab, TEXT"))?;
        self.spans.push(TextSpan { line, id, kind, fragments, words });
        Ok(())
    }

    fn add_relation(&mut self, line: usize, id: &'a str, rest: &'a str) -> Result<()> {
        let (label, written) = rest.split_once(' ').unwrap_or((rest, ""));
        let ends = match arguments(written).as_deref() {
            Some(&[("Arg2", tail), ("Arg1", head)] | &[(_, head), (_, tail)]) => [head, tail],
            _ => return Err(misshapen(id, "LABEL Arg1:ID Arg2:ID")),
        };
        self.arcs.push(Arc { line, id, label, ends });
        Ok(())
    }

    fn add_event(&mut self, line: usize, id: &'a str, rest: &'a str) -> Result<()> {
        let arguments = arguments(rest).unwrap_or_default();
        let Some((&(_, trigger), arguments)) = arguments.split_first() else {
            return Err(misshapen(id, "TYPE:TRIGGER ROLE:ID ..."));
        };
        self.events.push(Event { line, id, trigger });
        let roles: HashSet<&str> = arguments.iter().map(|&(role, _)| role).collect();
        for &(role, argument) in arguments {
            // brat numbers a role that is filled again: Theme, Theme2, Theme3.
            let unnumbered = role.trim_end_matches(|letter: char| letter.is_ascii_digit());
            let label = if roles.contains(unnumbered) { unnumbered } else { role };
            self.arcs.push(Arc { line, id, label, ends: [id, argument] });
        }
        Ok(())
    }
}

/// The `ROLE:ID` pairs before any further column.
fn arguments(written: &str) -> Option<Vec<(&str, &str)>> {
    written.split('\t').next()?.split_whitespace().map(|pair| pair.rsplit_once(':')).collect()
}

fn misshapen(id: &str, shape: &str) -> Error {
    Error::input(format_args!("{id} is not of the form {shape}"))
}

//! What stays the same when a tokeniser rewrites text: its letters and digits, whatever their
//! case and accents, and the kind of each punctuation mark.

use unicode_normalization::char::{decompose_compatible, is_combining_mark};

/// As in Unicode's stream-safe text; further marks start a unit of their own.
const MAX_COMBINING_MARKS: usize = 30;

const ESCAPES: [(&str, char); 11] = [
    ("-lrb-", '('),
    ("-rrb-", ')'),
    ("-lsb-", '['),
    ("-rsb-", ']'),
    ("-lcb-", '{'),
    ("-rcb-", '}'),
    ("&amp;", '&'),
    ("&lt;", '<'),
    ("&gt;", '>'),
    ("&quot;", '"'),
    ("&apos;", '\''),
];

/// A character with its combining marks, or an escape that stands for one.
#[derive(Clone, Copy)]
pub(super) struct Unit {
    pub start: usize,
    pub end: usize,
    pub character: char,
}

impl Unit {
    /// The unit at byte `start` of `text`.
    pub fn at(text: &str, start: usize) -> Option<Self> {
        let rest = &text[start..];
        let first = rest.chars().next()?;
        let spells = |escape: &str| {
            rest.get(..escape.len()).is_some_and(|start| start.eq_ignore_ascii_case(escape))
        };
        let escape =
            matches!(first, '-' | '&').then(|| ESCAPES.iter().find(|escape| spells(escape.0)));
        let (length, character) =
            escape.flatten().map_or((first.len_utf8(), first), |escape| (escape.0.len(), escape.1));
        let marks = rest[length..]
            .chars()
            .take(MAX_COMBINING_MARKS)
            .take_while(|&c| !c.is_ascii() && is_combining_mark(c));
        Some(Self {
            start,
            end: start + length + marks.map(char::len_utf8).sum::<usize>(),
            character,
        })
    }

    /// Calls `emit` with each letter or digit that the unit comes down to.
    pub fn letters(self, mut emit: impl FnMut(char)) {
        decompose_compatible(self.character, |part| {
            if part.is_ascii_alphanumeric() {
                emit(part.to_ascii_lowercase());
            } else if !part.is_ascii() && part.is_alphanumeric() && !is_combining_mark(part) {
                // Upper case first, which merges ß with ss and the two Greek sigmas.
                part.to_uppercase().flat_map(char::to_lowercase).for_each(&mut emit);
            }
        });
    }

    /// The bytes that [`letters`](Self::letters) come to.
    pub fn letter_bytes(self) -> usize {
        let mut bytes = 0;
        self.letters(|letter| bytes += letter.len_utf8());
        bytes
    }

    /// The same for every punctuation mark that a tokeniser may put in this one's place.
    pub fn mark(self) -> char {
        match self.character {
            '\'' | '`' | '´' | '‘'..='‟' | '«' | '»' | '‹' | '›' | '′' | '″' => '"',
            '‐'..='―' | '−' => '-',
            '…' => '.',
            other => other,
        }
    }
}

pub(super) fn units(text: &str, start: usize) -> impl Iterator<Item = Unit> {
    std::iter::successors(Unit::at(text, start), |unit| Unit::at(text, unit.end))
}

/// Appends the letters and digits of `text`. Two spellings of one sentence give the same.
pub(crate) fn push_letters(text: &str, letters: &mut String) {
    units(text, 0).for_each(|unit| unit.letters(|letter| letters.push(letter)));
}

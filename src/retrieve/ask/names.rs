//! Finds the names of labels in text, whatever their letter case and spacing.

use std::ops::Range;
use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use unicode_normalization::UnicodeNormalization;
use unicode_segmentation::UnicodeSegmentation;

use super::quote::bare;
use crate::{Error, Result};

/// These join words into one name, and spaces may replace them. Markdown writes `_` as `\_`.
const JOINERS: [char; 6] = ['_', '-', '\\', '\u{2010}', '\u{2011}', '\u{2013}'];

#[derive(Clone, Debug)]
pub(super) struct Names {
    names: Vec<Name>,
    by_first_unit: HashMap<String, Vec<usize>>,
}

#[derive(Clone, Debug)]
pub(super) struct Name {
    pub label: Arc<str>,
    /// The label as the prompt writes it.
    pub shown: String,
    pub is_none_label: bool,
    units: Vec<Unit>,
}

/// A stretch of text that spells a label.
pub(super) struct Mention<'a> {
    pub bytes: Range<usize>,
    /// `None` if several labels fit it equally well.
    pub name: Option<&'a Name>,
}

/// A word or a punctuation mark.
#[derive(Clone, Debug)]
struct Unit {
    bytes: Range<usize>,
    folded: String,
    is_word: bool,
    /// Whether it is joined to the word before, as in `co-founded`.
    is_joined: bool,
}

impl Names {
    pub fn new(labels: &[Arc<str>], none_label: Option<&str>) -> Result<Self> {
        if labels.is_empty() {
            return Err(Error::argument("there are no labels to choose from"));
        }
        let mut all = Self { names: Vec::new(), by_first_unit: HashMap::default() };
        let mut taken = HashSet::default();
        for (index, label) in labels.iter().enumerate() {
            let shown = bare(label);
            if shown.is_empty() || !taken.insert(shown.clone()) {
                return Err(Error::input(format_args!(
                    "the label {label:?} is blank, or differs from another only in its spacing"
                )));
            }
            let (units, is_none_label) = (units(&shown), Some(&**label) == none_label);
            if let Some(first) = units.first() {
                all.by_first_unit.entry(first.folded.clone()).or_default().push(index);
            }
            all.names.push(Name { label: label.clone(), shown, is_none_label, units });
        }
        Ok(all)
    }

    pub fn iter(&self) -> impl Iterator<Item = &Name> {
        self.names.iter()
    }

    /// From left to right, the longest name at each place.
    pub fn mentions(&self, text: &str) -> Vec<Mention<'_>> {
        let units = units(text);
        let (mut mentions, mut rest) = (Vec::new(), &units[..]);
        while let Some(first) = rest.first() {
            let candidates = self.by_first_unit.get(&first.folded).into_iter().flatten();
            let mut names = Vec::from_iter(
                candidates.map(|&index| &self.names[index]).filter(|name| name.begins(rest)),
            );
            let longest = names.iter().map(|name| name.units.len()).max().unwrap_or(1);
            names.retain(|name| name.units.len() == longest);
            if !names.is_empty() {
                let bytes = first.bytes.start..rest[longest - 1].bytes.end;
                let spelt = names.iter().copied().filter(|name| name.is_spelt(text, bytes.start));
                let best = spelt.max_by_key(|name| name.shown.len());
                mentions
                    .push(Mention { bytes, name: best.or((names.len() == 1).then(|| names[0])) });
            }
            rest = &rest[longest..];
        }
        mentions
    }
}

impl Name {
    pub fn is_one_word(&self) -> bool {
        self.units.len() == 1
    }

    fn begins(&self, units: &[Unit]) -> bool {
        let Some((same, after)) = units.split_at_checked(self.units.len()) else { return false };
        same.iter().zip(&self.units).all(|(a, b)| a.folded == b.folded)
            && !same[0].is_joined
            && !after.first().is_some_and(|next| next.is_joined)
    }

    /// Whether `text` has the name letter for letter, with its first unit at `start`.
    fn is_spelt(&self, text: &str, start: usize) -> bool {
        let rest = start.checked_sub(self.units[0].bytes.start).and_then(|at| text.get(at..));
        rest.is_some_and(|rest| rest.starts_with(&self.shown))
    }
}

/// Unicode's words, which in scripts without spaces are characters, cut further at punctuation.
fn units(text: &str) -> Vec<Unit> {
    let is_mark = |c: char| c.is_ascii_punctuation() || c == '’';
    let pieces = (text.split_word_bounds().flat_map(|word| word.split_inclusive(is_mark)))
        .flat_map(|piece| {
            let (word, mark) = piece.split_at(piece.strip_suffix(is_mark).unwrap_or(piece).len());
            [word, mark]
        });
    let (mut units, mut end) = (Vec::<Unit>::new(), 0);
    for piece in pieces {
        let start = end;
        end += piece.len();
        if piece.chars().all(|c| c.is_whitespace() || JOINERS.contains(&c)) {
            continue;
        }
        let is_word = piece.chars().any(char::is_alphanumeric);
        let gap = units.last().filter(|last| last.is_word).map(|last| &text[last.bytes.end..start]);
        let is_joined =
            is_word && gap.is_some_and(|gap| !gap.is_empty() && !gap.contains(char::is_whitespace));
        let folded = piece.nfkc().flat_map(char::to_uppercase).collect();
        units.push(Unit { bytes: start..end, folded, is_word, is_joined });
    }
    units
}

//! The words that spelling cannot connect with their concepts.
//!
//! Each line of a file under `lexicon/` is `concept: word word ...`, under a `[kind]` heading.
//! An underscore joins the words of a phrase.

use foldhash::HashMap;
use once_cell::sync::Lazy;

use super::morphology::{HINT, INFLECTED, SIMILAR, Score};

const FILES: [&str; 5] = [
    include_str!("lexicon/forms.txt"),
    include_str!("lexicon/grammar.txt"),
    include_str!("lexicon/units.txt"),
    include_str!("lexicon/chemistry.txt"),
    include_str!("lexicon/places.txt"),
];

const RELATED: Score = 85;

pub(super) static LEXICON: Lazy<Lexicon> = Lazy::new(Lexicon::read);

/// Names a concept of the lexicon, whatever its sense number.
pub(super) type ConceptId = u16;

#[derive(Default)]
pub(super) struct Lexicon {
    concepts: HashMap<Box<[u8]>, ConceptId>,
    words: HashMap<Box<[u8]>, Entry>,
}

#[derive(Default)]
pub(super) struct Entry {
    pub cues: Vec<Cue>,
    pub is_unit: bool,
}

/// A word, or the first word of a phrase, that can stand for a concept.
pub(super) struct Cue {
    pub concept: ConceptId,
    /// The sense that it is limited to.
    pub sense: Option<u8>,
    /// The whole phrase without its spaces, if it has several words.
    pub phrase: Option<Box<[u8]>>,
    pub score: Score,
    /// Whether other nodes may have the same token.
    pub shared: bool,
    pub is_unit: bool,
}

impl Lexicon {
    fn read() -> Self {
        let mut lexicon = Self::default();
        let mut kind = "";
        for line in FILES.iter().flat_map(|file| file.lines()) {
            if let Some(heading) = line.strip_prefix('[') {
                kind = heading.trim_end_matches(']');
            } else if let Some((concept, words)) = line.split_once(':')
                && !line.starts_with('#')
            {
                lexicon.read_line(kind, concept, words);
            }
        }
        lexicon
    }

    fn read_line(&mut self, kind: &str, concept: &str, words: &str) {
        let score = match kind {
            "form" | "unit" => INFLECTED,
            "weak" => SIMILAR,
            "hint" => HINT,
            _ => RELATED,
        };
        for word in words.split_whitespace() {
            self.add(concept, word, score, kind);
            if kind == "either" {
                self.add(word, &concept.replace('-', "_"), score, kind);
            }
        }
        if kind == "unit" {
            self.words.entry(concept.as_bytes().into()).or_default().is_unit = true;
        }
    }

    fn add(&mut self, concept: &str, word: &str, score: Score, kind: &str) {
        let (name, sense) = split_sense(concept);
        let name = if name.len() > 1 { name.replace('-', "") } else { name.to_owned() };
        let next = self.concepts.len() as ConceptId;
        let concept = *self.concepts.entry(name.into_bytes().into()).or_insert(next);
        let (first, phrase) = match word.split_once('_') {
            Some((first, _)) => (first, Some(word.replace('_', "").into_bytes().into())),
            None => (word, None),
        };
        let entry = self.words.entry(first.as_bytes().into()).or_default();
        let (shared, is_unit) = (kind == "shared", kind == "unit");
        entry.is_unit |= is_unit;
        entry.cues.push(Cue { concept, sense, phrase, score, shared, is_unit });
    }

    pub fn concept(&self, name: &[u8]) -> Option<ConceptId> {
        self.concepts.get(name).copied()
    }

    /// The entry of a word or of its singular.
    pub fn word(&self, word: &[u8]) -> Option<&Entry> {
        self.words.get(word).or_else(|| match word {
            [singular @ .., b's'] if singular.len() > 1 => self.words.get(singular),
            _ => None,
        })
    }
}

/// Parts `decide-01` into `decide` and 1.
pub(super) fn split_sense(concept: &str) -> (&str, Option<u8>) {
    match *concept.as_bytes() {
        [.., letter, b'-', tens @ b'0'..=b'9', ones @ b'0'..=b'9'] if !letter.is_ascii_digit() => {
            (&concept[..concept.len() - 3], Some((tens - b'0') * 10 + (ones - b'0')))
        }
        _ => (concept, None),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_line_is_a_comment_a_known_heading_or_a_lower_case_entry() {
        let headings =
            ["[form]", "[related]", "[shared]", "[weak]", "[hint]", "[unit]", "[either]"];
        for line in FILES.iter().flat_map(|file| file.lines()) {
            let is_entry = line.contains(':') && line == line.to_lowercase();
            let is_comment = line.is_empty() || line.starts_with('#');
            assert!(is_entry || is_comment || headings.contains(&line), "{line}");
        }
    }
}

//! Gives each document its sentences from a file of parser output.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use foldhash::{HashMap, HashSet};

use super::Pairing;
use super::matching::{Matcher, Matches};
use super::notices::Remark;
use super::source::read_text;
use crate::document::locate::push_letters;
use crate::document::{Document, GraphKind};
use crate::graph::lines::excerpt;
use crate::graph::{Graph, conllu, penman};
use crate::{Error, Result};

struct Sentence {
    line: usize,
    id: Option<String>,
    words: String,
    source: String,
    has_graph: bool,
    claimed: bool,
}

enum Index {
    Text(Matcher),
    Id(HashMap<String, Vec<usize>>),
}

pub(super) struct Parses {
    kind: GraphKind,
    path: PathBuf,
    sentences: Vec<Sentence>,
    index: Index,
    /// The sentence after the last that was claimed.
    due: usize,
    /// A document's id and its text that no sentence covers, by the sentence that was then due.
    gaps: BTreeMap<usize, (String, String)>,
}

impl Parses {
    /// Reads the file. Each record that is malformed is left out and added to `faults`.
    pub fn open(
        path: &Path,
        kind: GraphKind,
        pairing: Pairing,
        faults: &mut Vec<Error>,
    ) -> Result<Self> {
        let mut sentences = Vec::new();
        for sentence in read_sentences(&read_text(path)?, kind) {
            match sentence {
                Ok(sentence) => sentences.push(sentence),
                Err(fault) => faults.push(fault.in_file(path)),
            }
        }
        let index = match pairing {
            Pairing::Text => text_index(&mut sentences),
            Pairing::Id => id_index(&sentences),
        };
        let index = index.map_err(|error| error.in_file(path))?;
        if sentences.is_empty() {
            let nothing = Error::input(format_args!("no {} found", name(kind))).in_file(path);
            return Err(faults.drain(..).next().unwrap_or(nothing));
        }
        Ok(Self { kind, path: path.to_owned(), sentences, index, due: 0, gaps: BTreeMap::new() })
    }

    /// Marks the document's sentences as accounted for.
    pub fn claim(&mut self, document: &Document) -> Matches {
        let matches = match &mut self.index {
            Index::Text(matcher) => matcher.find(document.text()),
            Index::Id(by_id) => {
                let sentences = document.id().and_then(|id| by_id.get(id.as_str()));
                let first_gap = sentences.is_none().then_some(0);
                Matches { sentences: sentences.cloned().unwrap_or_default(), first_gap }
            }
        };
        matches.sentences.iter().for_each(|&sentence| self.sentences[sentence].claimed = true);
        self.due = matches.sentences.last().map_or(self.due, |last| last + 1);
        matches
    }

    pub fn attach(&mut self, document: &mut Document, remarks: &mut Vec<Remark>) -> Result<()> {
        let due = self.due;
        let Matches { sentences, first_gap } = self.claim(document);
        if let Some(gap) = first_gap {
            let remark = if sentences.is_empty() { Remark::NoParse } else { Remark::PartialParse };
            remarks.push(remark(name(self.kind)));
            let id = document.id().map(ToString::to_string).unwrap_or_default();
            self.gaps.entry(due).or_insert_with(|| (id, excerpt(document.text()[gap..].trim())));
        }
        let sentences = sentences.iter().map(|&sentence| &self.sentences[sentence]);
        remarks.extend(sentences.clone().filter(|s| !s.has_graph).map(|_| Remark::FailedParse));
        // Set even when empty: graphs of two parsers, which label differently, must not mix.
        let source = sentences.map(|sentence| &*sentence.source).collect::<Vec<_>>().join("\n");
        match self.kind {
            _ if source.is_empty() && !document.has_graph(self.kind) => Ok(()),
            GraphKind::Dependency => document.set_conllu(source),
            GraphKind::Amr => document.set_amr(source),
        }
    }

    /// A notice of the sentences that no document took. If text also went without a sentence,
    /// the parser and the corpus disagree, which is an error.
    pub fn leftovers(&self) -> Result<Option<String>> {
        let numbered = || self.sentences.iter().enumerate();
        // A copy of a claimed sentence is no sign of disagreement.
        let key = |number: usize| match &self.index {
            Index::Text(matcher) => Some(matcher.key(number)),
            Index::Id(_) => None,
        };
        let claimed: HashSet<&str> =
            numbered().filter(|(_, s)| s.claimed).filter_map(|(n, _)| key(n)).collect();
        let is_copy = |number| key(number).is_some_and(|key| claimed.contains(key));
        let mut unclaimed = numbered().filter(|(n, s)| !s.claimed && !is_copy(*n));
        let Some((number, first)) = unclaimed.next() else { return Ok(None) };
        let count = 1 + unclaimed.count();
        let id = first.id.as_ref().map(|id| format!(" (id {id})")).unwrap_or_default();
        let words = excerpt(&first.words);
        let message = format!("sentences that belong to no document: {count}, first {words:?}{id}");
        let located = |cause| Error::input(cause).in_file(&self.path).at_line(first.line);
        let nearest_gap = self.gaps.range(..=number).next_back().or(self.gaps.first_key_value());
        match nearest_gap {
            None => Ok(Some(located(message).to_string())),
            Some((_, (id, text))) => {
                Err(located(format!("{message}, while document {id:?} has none for {text:?}")))
            }
        }
    }
}

fn name(kind: GraphKind) -> &'static str {
    match kind {
        GraphKind::Dependency => "dependency trees",
        GraphKind::Amr => "AMR graphs",
    }
}

fn read_sentences(text: &str, kind: GraphKind) -> Vec<Result<Sentence>> {
    let tree = |record: conllu::Record<'_>| {
        Ok(Sentence::new(&record.parse()?, record.text(), record.id(), record.line()))
    };
    let amr = |record: penman::Record<'_>| {
        let source = String::from_utf8_lossy(record.bytes());
        Ok(Sentence::new(&record.parse()?, &source, record.id(), record.line()))
    };
    match kind {
        GraphKind::Dependency => conllu::records(text).map(tree).collect(),
        GraphKind::Amr => penman::records(text).map(amr).collect(),
    }
}

impl Sentence {
    fn new(graph: &Graph, source: &str, id: Option<&str>, line: usize) -> Self {
        // The words that a document locates the graph by.
        let tokens = || graph.surface_tokens().map(|token| token.1).collect::<Vec<_>>().join(" ");
        let stated = graph
            .sentence()
            .filter(|_| graph.kind() == GraphKind::Amr || graph.tokens().len() == 0);
        Self {
            line,
            id: id.map(str::to_owned),
            words: stated.map_or_else(tokens, str::to_owned),
            source: source.lines().flat_map(|line| [line, "\n"]).collect(),
            has_graph: graph.absence().is_none(),
            claimed: false,
        }
    }
}

fn text_index(sentences: &mut Vec<Sentence>) -> Result<Index> {
    if let Some(bare) = sentences.iter().find(|s| s.has_graph && s.words.is_empty()) {
        let cause = "the graph has no `# ::snt` or `# ::tok` to find its text by; \
                     add one, or give it a `# ::id` and pair by id";
        return Err(Error::input(cause).at_line(bare.line));
    }
    let mut keys = Vec::new();
    // A sentence of punctuation alone would fit anywhere.
    sentences.retain(|sentence| {
        let mut key = String::new();
        push_letters(&sentence.words, &mut key);
        let has_letters = !key.is_empty();
        keys.extend(has_letters.then_some(key));
        has_letters
    });
    Ok(Index::Text(Matcher::new(keys)))
}

/// Sentence `news-7.2` is filed under that id and under `news-7`, unless a sentence has that id.
fn id_index(sentences: &[Sentence]) -> Result<Index> {
    let mut whole: HashMap<String, Vec<usize>> = HashMap::default();
    let mut by_id = whole.clone();
    for (number, sentence) in sentences.iter().enumerate() {
        let Some(id) = &sentence.id else {
            return Err(Error::input("the sentence has no id to pair it by").at_line(sentence.line));
        };
        whole.entry(id.clone()).or_default().push(number);
        let numbered = id.rsplit_once(['.', '-']).filter(|(_, last)| last.parse::<usize>().is_ok());
        if let Some((document, _)) = numbered {
            by_id.entry(document.to_owned()).or_default().push(number);
        }
    }
    by_id.extend(whole);
    Ok(Index::Id(by_id))
}

//! Reads a document's AMRs, finds the sentence of each, and gives them tokens.

use super::Span;
use super::layer::{LocatedGraph, overlapping, words_from};
use super::locate::Locator;
use crate::graph::lines::{excerpt, in_record};
use crate::graph::{penman, tokenize};
use crate::{Error, Result};

/// The records of a document's `amr`, on their way to being located and aligned.
pub(super) struct Amrs<'a> {
    source: &'a str,
    text: &'a str,
    graphs: Vec<LocatedGraph>,
}

impl<'a> Amrs<'a> {
    /// Reads the records, or only their comments, and locates those that name their sentence.
    pub fn read(source: &'a str, text: &'a str, with_graphs: bool) -> Result<Self> {
        let mut amrs = Self { source, text, graphs: Vec::with_capacity(1) };
        let mut locator = Locator::new(text, Span::new(0, text.len()));
        for record in penman::records(source) {
            let mut located = LocatedGraph::unplaced(if with_graphs {
                record.parse()
            } else {
                record.parse_tokens()
            }?);
            let span = match located.graph.sentence() {
                Some(_) => located.locate_sentence(&mut locator),
                None => located.locate_tokens(&mut locator, text),
            };
            located.span = span.ok_or_else(|| {
                amrs.blame(amrs.graphs.len(), &located.mismatch(text, locator.cursor()))
            })?;
            amrs.graphs.push(located);
        }
        Ok(amrs)
    }

    /// The sentences that the records name. The other records have empty spans.
    pub fn graphs(&self) -> &[LocatedGraph] {
        &self.graphs
    }

    /// Gives every graph a sentence and tokens, with the lemmas of the CoNLL-U `words`, and aligns it.
    pub fn align(
        mut self,
        sentences: &[Span],
        words: &[LocatedGraph],
    ) -> Result<Vec<LocatedGraph>> {
        let mut index = 0;
        while index < self.graphs.len() {
            let unnamed =
                self.graphs[index..].iter().take_while(|located| is_unnamed(located)).count();
            if unnamed > 0 {
                self.pair_by_position(index..index + unnamed, sentences)?;
            }
            for index in index..index + unnamed.max(1) {
                let located = &mut self.graphs[index];
                if located.graph.absence().is_none() {
                    give_tokens(located, self.text, words);
                    located.graph.align();
                }
                if unnamed > 0 && located.graph.is_foreign() {
                    let sentence = excerpt(&self.text[located.span.range()]);
                    let cause = format!(
                        "it belongs to another sentence: its concepts are not the words of {sentence:?}; if they are, say so with `# ::snt`"
                    );
                    return Err(self.blame(index, &Error::input(cause)));
                }
            }
            index += unnamed.max(1);
        }
        Ok(self.graphs)
    }

    /// Hands the text between two named graphs to the `run` of unnamed ones there: a sentence
    /// each, or all of it if there is one graph.
    fn pair_by_position(&mut self, run: std::ops::Range<usize>, sentences: &[Span]) -> Result<()> {
        let start = self.graphs[run.start].span.start;
        let end = self.graphs.get(run.end).map_or(self.text.len(), |next| next.span.start);
        let free = Span::new(start, end).trimmed(self.text);
        let mut spans: Vec<_> = (sentences[overlapping(sentences, free, |span| *span)].iter())
            .map(|span| Span::new(span.start.max(start), span.end.min(end)).trimmed(self.text))
            .filter(|span| !self.text[span.range()].trim().is_empty())
            .collect();
        if run.len() == 1 && spans.len() > 1 {
            spans = vec![free];
        }
        let graphs = &mut self.graphs[run.clone()];
        if spans.len() != graphs.len() {
            if graphs.iter().all(|located| located.graph.absence().is_some()) {
                return Ok(());
            }
            let cause = format!(
                "{} without `# ::snt` or `# ::tok` cannot be paired with {} of text; add those comments",
                counted(graphs.len(), "graph"),
                counted(spans.len(), "sentence"),
            );
            return Err(self.blame(run.start, &Error::input(cause)));
        }
        for (located, span) in graphs.iter_mut().zip(spans) {
            located.span = span;
            located.graph.adopt_sentence(&self.text[span.range()]);
        }
        Ok(())
    }

    fn blame(&self, index: usize, error: &Error) -> Error {
        let record = penman::records(self.source).nth(index);
        record.map_or_else(
            || error.clone(),
            |record| in_record(error, "graph", record.number(), record.id(), record.line()),
        )
    }
}

fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

fn is_unnamed(located: &LocatedGraph) -> bool {
    located.graph.sentence().is_none() && located.graph.tokens().len() == 0
}

/// Keeps the graph's own tokens if they are in its sentence. Otherwise takes the CoNLL-U words, or
/// splits the sentence where those do not cover it.
fn give_tokens(located: &mut LocatedGraph, text: &str, words: &[LocatedGraph]) {
    let sentence = located.span;
    if located.token_spans.len() < located.graph.tokens().len()
        && located.locate_tokens(&mut Locator::new(text, sentence), text).is_none()
    {
        located.graph.discard_tokens();
    }
    let LocatedGraph { graph, token_spans, .. } = located;
    let words = || {
        words_from(words, sentence.start)
            .take_while(|word| word.0.end <= sentence.end)
            .filter(|word| !word.0.is_empty())
    };
    if token_spans.is_empty() {
        token_spans.reserve(sentence.len() / 4);
        let split = |gap: Span, spans: &mut Vec<Span>| {
            let tokens = tokenize::tokens(&text[gap.range()]);
            spans.extend(
                tokens.map(|token| Span::new(gap.start + token.start, gap.start + token.end)),
            );
        };
        let mut end = sentence.start;
        for (span, _) in words() {
            // The words of a multiword token may share its span, and are then one token here.
            if span.start >= end {
                if !matches!(&text.as_bytes()[end..span.start], b"" | b" ") {
                    split(Span::new(end, span.start), token_spans);
                }
                token_spans.push(span);
                end = span.end;
            }
        }
        split(Span::new(end, sentence.end), token_spans);
        graph.set_tokens(
            &text[sentence.range()],
            token_spans.iter().map(|span| span.start - sentence.start..span.end - sentence.start),
        );
    }
    let mut words = words().peekable();
    for (token, span) in token_spans.iter().enumerate() {
        while words.next_if(|word| word.0.start < span.start).is_some() {}
        if let Some((_, word)) = words.next_if(|word| word.0 == *span) {
            graph.annotate_token(token, word);
        }
    }
}

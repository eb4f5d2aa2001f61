//! A document's pieces, and the window of each of its pairs.

use std::collections::hash_map::Entry;
use std::ops::Range;

use foldhash::{HashMap, HashMapExt};
use rayon::prelude::*;

use super::window::Window;
use super::{AsDocument, Lineariser, Sources, WholeGraph};
use crate::document::{Analysis, BadDocument, Document, GraphKind, Relation, Span};
use crate::network::{Checkpoint, Pieces};
use crate::{Error, Result};

/// Pairs of one document that are to be encoded.
pub(crate) struct Job<'a> {
    pub analysis: Analysis<'a>,
    pub pairs: Vec<Relation>,
}

impl<'a> Job<'a> {
    /// The jobs of documents whose pairs are already chosen. Call it inside a pool.
    pub fn of_selections(
        selections: &[(&'a Document, Vec<Relation>)],
        sources: Sources,
    ) -> Vec<Result<Self, BadDocument>> {
        let kinds = sources.graph_kinds();
        selections
            .par_iter()
            .map(|(document, pairs)| Self::new(*document, &kinds, |_| Ok(pairs.clone())))
            .collect()
    }

    /// Reads the document's graphs of the given `kinds`, and lets `choose` pick its pairs.
    pub fn new(
        document: &'a impl AsDocument,
        kinds: &[GraphKind],
        choose: impl FnOnce(&Analysis) -> Result<Vec<Relation>>,
    ) -> Result<Self, BadDocument> {
        let document = document.as_document()?;
        let job = document
            .analyze(kinds)
            .and_then(|analysis| Ok(Self { pairs: choose(&analysis)?, analysis }));
        job.map_err(|error| BadDocument::new(document, error))
    }
}

pub(crate) struct Layout {
    pub(super) pieces: Pieces,
    pub(super) windows: Vec<Window>,
    /// For a graph encoder, the AMR graphs that the entities are in, by their indices.
    graphs: HashMap<usize, WholeGraph>,
}

impl Layout {
    pub fn new(job: &Job, checkpoint: &Checkpoint) -> Result<Self, BadDocument> {
        Self::build(job, checkpoint)
            .map_err(|error| BadDocument::new(job.analysis.document(), error))
    }

    fn build(job: &Job, checkpoint: &Checkpoint) -> Result<Self> {
        let Checkpoint { config, tokenizer, .. } = checkpoint;
        let has_markers = config.pairs().is_some_and(|pairs| pairs.has_markers());
        let limit = config.max_pieces().saturating_sub(if has_markers { 4 } else { 0 });
        let Job { analysis, pairs } = job;
        let document = analysis.document();
        let too_long = |&Relation { head, tail, .. }: &Relation| {
            Error::limit(format!(
                "entities {head} and {tail} are longer together than the encoder's limit of \
                 {limit} word pieces"
            ))
        };
        // Splitting megabytes takes seconds, and each word has at least one piece.
        let texts = |pair: &Relation| [pair.head, pair.tail].map(|at| document.entity_text(at));
        let words = |text: &str| {
            let words = text.split(' ').filter(|word| word.contains(char::is_alphanumeric));
            words.take(limit + 1).count()
        };
        if let Some(pair) =
            pairs.iter().max_by_key(|pair| texts(pair).map(str::len).into_iter().max())
            && texts(pair).into_iter().any(|text| words(text) > limit)
        {
            return Err(too_long(pair));
        }

        let contexts: Vec<Span> =
            pairs.iter().map(|pair| analysis.context(pair.head, pair.tail)).collect();

        // Each sentence is split once, and only if a context holds it.
        let mut ahead = contexts.clone();
        ahead.sort_unstable_by_key(|context| context.start);
        let (mut ahead, mut reach) = (ahead.into_iter().peekable(), 0);
        let mut pieces = Pieces::default();
        for sentence in analysis.sentences() {
            while let Some(context) = ahead.next_if(|context| context.start < sentence.end) {
                reach = reach.max(context.end);
            }
            if sentence.start < reach {
                tokenizer.split(document.text(), sentence.start..sentence.end, &mut pieces)?;
            }
        }

        let entity_pieces = |entity: usize| {
            let found = pieces_of(&pieces, document.entities()[entity].span);
            if found.is_empty() {
                let text = document.entity_text(entity);
                let cause =
                    format!("entity {entity}, {text:?}, has no character that the encoder reads");
                return Err(Error::input(cause));
            }
            Ok(found)
        };
        let window = |(pair, context): (&Relation, _)| {
            let entities = [entity_pieces(pair.head)?, entity_pieces(pair.tail)?];
            let window = Window::around(entities.clone(), pieces_of(&pieces, context), limit);
            let window = window.ok_or_else(|| too_long(pair))?;
            Ok(if has_markers { window.with_markers(entities) } else { window })
        };
        let windows = pairs.iter().zip(contexts).map(window).collect::<Result<_>>()?;

        let mut graphs = HashMap::new();
        let reads_amr = config.pairs().is_some_and(|pairs| pairs.reads_amr);
        for entity in pairs.iter().filter(|_| reads_amr).flat_map(|pair| [pair.head, pair.tail]) {
            if let Some(anchor) = analysis.anchor(GraphKind::Amr, entity)
                && let Entry::Vacant(slot) = graphs.entry(anchor.node.graph_index())
            {
                let graph = analysis.graphs(GraphKind::Amr)[*slot.key()].graph();
                slot.insert(Lineariser::new(checkpoint).graph(graph)?);
            }
        }
        Ok(Self { pieces, windows, graphs })
    }

    /// The graph that an entity's head node is in, with its index.
    pub(super) fn graph_of(&self, job: &Job, entity: usize) -> Option<(usize, &WholeGraph)> {
        if self.graphs.is_empty() {
            return None;
        }
        let index = job.analysis.anchor(GraphKind::Amr, entity)?.node.graph_index();
        Some((index, self.graphs.get(&index)?))
    }

    /// The rows of a pair's sequence that cover the span.
    pub fn rows(&self, pair: usize, span: Span) -> Range<usize> {
        self.windows[pair].rows(pieces_of(&self.pieces, span))
    }
}

fn pieces_of(pieces: &Pieces, span: Span) -> Range<usize> {
    if span.start < span.end { pieces.overlapping(span.start..span.end) } else { 0..0 }
}

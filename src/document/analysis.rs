//! A document with its sentences found and its graphs read.

use std::ops::Range;

use serde::{Serialize, Serializer};

use super::amr::Amrs;
use super::layer::{self, Layer, LocatedGraph, overlapping};
use super::{Document, GraphKind, Relation, Span, sentences};
use crate::{Error, Result};

/// The most entities in one sentence when pairs are generated.
pub const MAX_ENTITIES_PER_SENTENCE: usize = 512;

/// Something that was missing for a pair.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Note {
    /// An entity's sentence has no graph.
    NoGraph,
    /// No node is aligned to an entity.
    UnalignedEntity,
    /// The entities' nodes are not connected, as when they are in different sentences.
    NoPath,
    /// Both entities are one node, so the path has no edges.
    SameNode,
    /// An entity has no type.
    NoTypes,
    /// The context was too long for the encoder, and its middle was dropped.
    ContextCut,
}

impl Note {
    /// The name that results use.
    pub const fn as_str(self) -> &'static str {
        match self {
            Self::NoGraph => "no_graph",
            Self::UnalignedEntity => "unaligned_entity",
            Self::NoPath => "no_path",
            Self::SameNode => "same_node",
            Self::NoTypes => "no_types",
            Self::ContextCut => "context_cut",
        }
    }
}

impl Serialize for Note {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.as_str())
    }
}

/// A document's sentences, pairs and paths. Methods that take an entity's index panic if the
/// document has no such entity.
#[derive(Debug)]
pub struct Analysis<'d> {
    document: &'d Document,
    sentences: Vec<Span>,
    dependencies: Layer,
    amrs: Layer,
}

impl Document {
    /// Finds the sentences, and reads, locates and aligns the graphs of the given `kinds`.
    /// The sentences are the same whichever kinds are asked for.
    ///
    /// Fails if a graph is malformed or belongs to another sentence.
    pub fn analyze(&self, kinds: &[GraphKind]) -> Result<Analysis<'_>> {
        let text = self.text();
        let with_trees = kinds.contains(&GraphKind::Dependency);
        let with_amrs = kinds.contains(&GraphKind::Amr);
        let in_amr = |error: Error| error.within("amr");

        let trees = layer::read_conllu(self.conllu().unwrap_or(""), text, with_trees)
            .map_err(|error| error.within("conllu"))?;
        let amrs = self.amr().filter(|_| with_amrs || trees.is_empty());
        let amrs = amrs.map(|amr| Amrs::read(amr, text, with_amrs)).transpose().map_err(in_amr)?;
        let known = amrs.as_ref().filter(|_| trees.is_empty()).map_or(&trees[..], Amrs::graphs);
        let sentences = sentences::tile(text, known.iter().map(LocatedGraph::span));
        let amrs = amrs.filter(|_| with_amrs).map(|amrs| amrs.align(&sentences, &trees));
        Ok(Analysis {
            document: self,
            sentences,
            amrs: amrs.transpose().map_err(in_amr)?.map(Layer::new).unwrap_or_default(),
            dependencies: if with_trees { Layer::new(trees) } else { Layer::default() },
        })
    }
}

impl<'d> Analysis<'d> {
    pub fn document(&self) -> &'d Document {
        self.document
    }

    /// At least one sentence, and together all of the text: each runs up to the start of the next.
    pub fn sentences(&self) -> &[Span] {
        &self.sentences
    }

    /// The index of the sentence in which an entity begins.
    pub fn sentence_of(&self, entity: usize) -> usize {
        self.sentences_of(entity).start
    }

    /// The shortest run of sentences that holds both entities.
    pub fn context(&self, head: usize, tail: usize) -> Span {
        let [head, tail] = [head, tail].map(|entity| self.document.entities[entity].span);
        let run = overlapping(
            &self.sentences,
            Span::new(head.start.min(tail.start), head.end.max(tail.end)),
            |span| *span,
        );
        Span::new(self.sentences[run.start].start, self.sentences[run.end - 1].end)
    }

    /// The graphs of one kind, a record each and in text order; none if they were not asked for.
    pub fn graphs(&self, kind: GraphKind) -> &[LocatedGraph] {
        &self.layer(kind).graphs
    }

    /// The listed pairs, or the [`candidates`](Self::candidates) if the document has no list.
    pub fn pairs(&self) -> Result<Vec<Relation>> {
        self.document.relations().map_or_else(|| self.candidates(), |listed| Ok(listed.to_vec()))
    }

    /// Every ordered pair of distinct entities that share a sentence, by head and then by tail.
    /// Fails if a sentence has more than [`MAX_ENTITIES_PER_SENTENCE`].
    pub fn candidates(&self) -> Result<Vec<Relation>> {
        let count = self.document.entities.len();
        let mut entities: Vec<_> =
            (0..count).map(|entity| (self.sentences_of(entity), entity)).collect();
        entities.sort_by_key(|(sentences, _)| sentences.start);
        let mut pairs = Vec::new();
        // The limit is checked first, so that refusing takes no memory.
        for with_pairs in [false, true] {
            let mut open: Vec<(usize, u32)> = Vec::new();
            for (sentences, entity) in &entities {
                open.retain(|(end, _)| *end > sentences.start);
                if open.len() >= MAX_ENTITIES_PER_SENTENCE {
                    return Err(Error::limit(format_args!(
                        "sentence {} has more than the limit of {MAX_ENTITIES_PER_SENTENCE} entities for generating pairs; list the pairs in `relations`",
                        sentences.start + 1
                    )));
                }
                let entity = *entity as u32;
                if with_pairs {
                    pairs.extend(
                        open.iter().flat_map(|&(_, other)| [(other, entity), (entity, other)]),
                    );
                }
                open.push((sentences.end, entity));
            }
        }
        pairs.sort_unstable();
        Ok(pairs
            .into_iter()
            .map(|(head, tail)| Relation { head: head as usize, tail: tail as usize, label: None })
            .collect())
    }

    fn sentences_of(&self, entity: usize) -> Range<usize> {
        let span = self.document.entities[entity].span.trimmed(self.document.text());
        overlapping(&self.sentences, span, |span| *span)
    }

    pub(super) fn layer(&self, kind: GraphKind) -> &Layer {
        match kind {
            GraphKind::Dependency => &self.dependencies,
            GraphKind::Amr => &self.amrs,
        }
    }
}

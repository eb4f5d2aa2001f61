//! What a linear head sees of a pair: pooled encoder states and symbols.

use std::ops::Range;

use smallvec::{SmallVec, smallvec};
use unicode_normalization::UnicodeNormalization;

use super::symbols::{Symbol, Symbols};
use super::{Request, Source, Sources, Unit};
use crate::compute::{Matrix, add_scaled, dot};
use crate::document::{Document, Note, Relation, Span};
use crate::network::Checkpoint;

/// A mean of encoder states, which is centred and then scaled to the length `weight`.
#[derive(Clone, Copy)]
pub(crate) struct Block {
    pub source: Source,
    weight: f32,
}

/// The weights were chosen on dev splits. Saved models rely on them, and on this order.
const BLOCKS: [Block; 7] = [
    Block { source: Source::Text, weight: 1.0 },  // the head
    Block { source: Source::Text, weight: 1.0 },  // the tail
    Block { source: Source::Text, weight: 0.6 },  // the tail's first piece
    Block { source: Source::Text, weight: 0.75 }, // the text between them
    Block { source: Source::Text, weight: 0.45 }, // what leads in to the tail and the later
    Block { source: Source::Dependencies, weight: 1.25 }, // the words inside the path
    Block { source: Source::Amr, weight: 0.6 },   // the words of the nodes inside the path
];

/// How much a trained pair network's vector counts beside them.
const PAIR_VECTOR_WEIGHT: f32 = 1.0;

/// The blocks of a closed-form head that reads these sources: the pair network's, then the rest.
pub(crate) fn blocks(sources: Sources, checkpoint: &Checkpoint) -> Vec<Block> {
    let learned = checkpoint.config.pairs().map_or(0, |pairs| pairs.vector_blocks());
    let block =
        Block { source: Source::Text, weight: PAIR_VECTOR_WEIGHT / (learned as f32).sqrt() };
    std::iter::repeat_n(block, learned)
        .chain(BLOCKS.into_iter().filter(|block| sources.contains(block.source)))
        .collect()
}

/// The types of a pair's entities in lower case and composed (NFC), if both have one.
pub(crate) fn types(document: &Document, pair: &Relation) -> Option<[String; 2]> {
    let name = |entity| {
        let name: String = document.entity_type(entity)?.trim().to_lowercase().nfc().collect();
        Some(name).filter(|name| !name.is_empty())
    };
    Some([name(pair.head)?, name(pair.tail)?])
}

type Rows = SmallVec<[Range<usize>; 2]>;

/// A pair's features before the encoder has run.
pub(super) struct Outline {
    /// The rows of the batch that each block averages.
    blocks: Vec<Rows>,
    symbols: Symbols,
    present: Sources,
    notes: Vec<Note>,
}

pub(crate) struct Features {
    /// Any pair network's vector, then the blocks. One with no rows is zero.
    pub vectors: Vec<f32>,
    pub symbols: Vec<Symbol>,
    /// The sources that this pair has.
    pub present: Sources,
    pub notes: Vec<Note>,
}

impl Outline {
    /// The pair's sequence starts at the batch's `first_row`.
    pub fn new(unit: &Unit, pair: usize, first_row: usize, request: Request) -> Self {
        let (Unit { job, layout, .. }, sources) = (unit, request.sources);
        let Relation { head, tail, .. } = job.pairs[pair];
        let (analysis, document) = (&job.analysis, job.analysis.document());
        let spans = [head, tail].map(|entity| document.entities()[entity].span);
        let [head_rows, tail_rows] = spans.map(|span| layout.rows(pair, span));
        let later_start = head_rows.start.max(tail_rows.start);
        let just_before = |row: usize| row - 1..row;

        let mut outline = Self {
            blocks: vec![
                smallvec![head_rows.clone()],
                smallvec![tail_rows.clone()],
                smallvec![tail_rows.start..tail_rows.start + 1],
                smallvec![head_rows.end.min(tail_rows.end).min(later_start)..later_start],
                smallvec![just_before(tail_rows.start), just_before(later_start)],
            ],
            symbols: Symbols::default(),
            present: Sources::TEXT,
            notes: Vec::from_iter(unit.is_cut(pair).then_some(Note::ContextCut)),
        };
        let gap = Span::new(spans[0].end.min(spans[1].end), spans[0].start.max(spans[1].start));
        outline
            .symbols
            .add_text(spans[0] < spans[1], document.text().get(gap.range()).unwrap_or(""));

        for kind in sources.graph_kinds() {
            let source = Source::of_graph(kind);
            if let [Some(head), Some(tail)] =
                [head, tail].map(|entity| analysis.anchor(kind, entity))
            {
                outline.symbols.add_anchors(source, [head, tail]);
            }
            let path = analysis.path(kind, head, tail);
            outline.symbols.add_path(source, path.as_ref().ok());
            let inner_nodes =
                path.iter().flat_map(|path| path.nodes().take(path.steps().len()).skip(1));
            let inner_rows =
                inner_nodes.flat_map(|node| node.spans()).map(|span| layout.rows(pair, span));
            outline.blocks.push(inner_rows.collect());
            outline.record(source, path.map(drop));
        }
        if sources.contains(Source::Types) {
            let added =
                types(document, &job.pairs[pair]).map(|types| outline.symbols.add_types(types));
            outline.record(Source::Types, added.ok_or(Note::NoTypes));
        }
        if request.pair_vector_only {
            outline.blocks.clear();
        }
        for rows in outline.blocks.iter_mut().flatten() {
            *rows = first_row + rows.start..first_row + rows.end;
        }
        outline
    }

    fn record(&mut self, source: Source, found: Result<(), Note>) {
        match found {
            Ok(()) => self.present = self.present.with(source),
            Err(note) if self.notes.contains(&note) => {}
            Err(note) => self.notes.push(note),
        }
    }

    pub fn rows(&self) -> impl Iterator<Item = Range<usize>> {
        self.blocks.iter().flatten().cloned()
    }

    /// `states` are those of the batch's ascending `read_rows`.
    pub fn pool(self, pair_vector: &[f32], states: &Matrix, read_rows: &[u32]) -> Features {
        let index = |row| read_rows.partition_point(|&read| (read as usize) < row);
        let mut vectors = pair_vector.to_vec();
        vectors.resize(pair_vector.len() + self.blocks.len() * states.width, 0.0);
        for (vector, block) in
            vectors[pair_vector.len()..].chunks_mut(states.width).zip(&self.blocks)
        {
            let share = 1.0 / block.iter().map(Range::len).sum::<usize>() as f32;
            for rows in block {
                for row in (index(rows.start)..).take(rows.len()) {
                    add_scaled(vector, share, states.row(row));
                }
            }
        }
        Features { vectors, symbols: self.symbols.0, present: self.present, notes: self.notes }
    }
}

impl Features {
    pub fn is_filled(block: &[f32]) -> bool {
        block.iter().any(|&value| value != 0.0)
    }

    /// Centres each block that has rows, and scales it to its weight.
    pub fn standardize(vectors: &mut [f32], blocks: &[Block], centres: &Matrix) {
        let vectors = vectors.chunks_mut(centres.width).zip(centres.rows()).zip(blocks);
        for ((vector, centre), block) in vectors.filter(|((vector, _), _)| Self::is_filled(vector))
        {
            add_scaled(vector, -1.0, centre);
            let scale = block.weight / dot(vector, vector).sqrt().max(1e-6);
            vector.iter_mut().for_each(|value| *value *= scale);
        }
    }
}

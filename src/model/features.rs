//! What a linear head sees of a pair: pooled encoder states and symbols.

use std::ops::Range;

use smallvec::{SmallVec, smallvec};

use super::layout::{Job, Layout};
use super::symbols::{Symbol, Symbols};
use super::{Source, Sources};
use crate::compute::{Matrix, add_scaled, dot};
use crate::document::{Note, Relation, Span};

pub(super) fn lab(source: Source, name: &str, weight: f32) -> f32 {
    static LAB: once_cell::sync::Lazy<String> =
        once_cell::sync::Lazy::new(|| std::env::var("LAB").unwrap_or_default());
    let key = format!("{source:?}.{name}=");
    LAB.split(',')
        .find_map(|item| item.strip_prefix(&key))
        .map_or(weight, |value| value.parse().unwrap())
}

/// A mean of encoder states, which is centred and then scaled to the length `weight`.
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

/// The blocks of a model that reads these sources.
pub(crate) fn blocks(sources: Sources) -> impl Iterator<Item = &'static Block> {
    BLOCKS.iter().filter(move |block| sources.contains(block.source))
}

type Rows = SmallVec<[Range<usize>; 2]>;

/// A pair's features before the encoder has run.
pub(super) struct Outline {
    /// The rows of the pair's sequence that each block averages.
    blocks: Vec<Rows>,
    symbols: Symbols,
    present: Sources,
    notes: Vec<Note>,
}

pub(crate) struct Features {
    /// The blocks end to end. One with no rows is zero.
    pub vectors: Vec<f32>,
    pub symbols: Vec<Symbol>,
    /// The sources that this pair has.
    pub present: Sources,
    pub notes: Vec<Note>,
}

impl Outline {
    pub fn new(job: &Job, layout: &Layout, pair: usize, sources: Sources) -> Self {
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
            notes: Vec::from_iter(layout.windows[pair].is_cut.then_some(Note::ContextCut)),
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
            if path.as_ref().err() == Some(&Note::NoPath) && lab(source, "keep", 0.0) > 0.0 {
                outline.present = outline.present.with(source);
            }
            outline.record(source, path.map(drop));
        }
        if sources.contains(Source::Types) {
            let types = [head, tail]
                .map(|entity| document.entity_type(entity).filter(|name| !name.is_empty()));
            let types = types[0].zip(types[1]).ok_or(Note::NoTypes);
            let added = types.map(|types| outline.symbols.add_types(types.into()));
            outline.record(Source::Types, added);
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

    /// `index` finds a row of the pair's sequence in `states`.
    pub fn pool(self, states: &Matrix, index: impl Fn(usize) -> usize) -> Features {
        let mut vectors = vec![0.0; self.blocks.len() * states.width];
        for (vector, block) in vectors.chunks_mut(states.width).zip(&self.blocks) {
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
    pub fn standardize(vectors: &mut [f32], sources: Sources, centres: &Matrix) {
        let vectors = vectors.chunks_mut(centres.width).zip(centres.rows()).zip(blocks(sources));
        for ((vector, centre), block) in vectors.filter(|((vector, _), _)| Self::is_filled(vector))
        {
            add_scaled(vector, -1.0, centre);
            let scale =
                lab(block.source, "block", block.weight) / dot(vector, vector).sqrt().max(1e-6);
            vector.iter_mut().for_each(|value| *value *= scale);
        }
    }
}

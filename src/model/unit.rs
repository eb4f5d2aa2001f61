//! Pairs that share one sequence, and what a pair network reads of them.

use std::ops::Range;

use foldhash::{HashMap, HashMapExt};

use super::layout::{Job, Layout};
use super::window::Window;
use super::{Source, Sources};
use crate::document::{LocatedGraph, Relation, Span};
use crate::graph::{Edge, GraphKind};
use crate::network::{
    Architecture, Batch, Checkpoint, GraphConfig, Linearised, PairConfig, Tokenizer,
};

/// Pairs of one job that have the same window.
pub(crate) struct Unit<'a> {
    pub job: &'a Job<'a>,
    pub layout: &'a Layout,
    pub pairs: Vec<usize>,
}

impl GraphConfig {
    pub(crate) fn kind(&self) -> GraphKind {
        if self.is_amr { GraphKind::Amr } else { GraphKind::Dependency }
    }
}

impl PairConfig {
    /// What the network was trained to read.
    pub(crate) fn sources(&self) -> Sources {
        let graph = self.graph.as_ref().map(|graph| Source::of_graph(graph.kind()));
        let others = [
            (!self.types.is_empty()).then_some(Source::Types),
            self.reads_amr.then_some(Source::Amr),
        ];
        graph.into_iter().chain(others.into_iter().flatten()).fold(Sources::TEXT, Sources::with)
    }
}

/// A role as an edge type knows it: in lower case, and without a dependency's subtype.
pub(crate) fn role_name(edge: Edge) -> String {
    edge.role().split(':').next().unwrap_or_default().to_lowercase()
}

impl<'a> Unit<'a> {
    pub fn of(job: &'a Job<'a>, layout: &'a Layout) -> Vec<Self> {
        let (mut units, mut by_window) = (Vec::new(), HashMap::new());
        for (pair, window) in layout.windows.iter().enumerate() {
            // Markers carry their own pair's types.
            let index = *by_window
                .entry((window, window.marker_rows().map(|_| pair)))
                .or_insert(units.len());
            if index == units.len() {
                units.push(Self { job, layout, pairs: Vec::new() });
            }
            units[index].pairs.push(pair);
        }
        units
    }

    fn window(&self) -> &Window {
        &self.layout.windows[self.pairs[0]]
    }

    /// The sequence. A marker is the unknown piece, and its tags tell it apart.
    pub fn ids(&self, tokenizer: &Tokenizer) -> Vec<u32> {
        let mut ids = vec![tokenizer.start_id];
        ids.extend(self.window().pieces().map(|piece| self.layout.pieces.ids[piece]));
        ids.push(tokenizer.end_id);
        if let Some(mut rows) = self.window().marker_rows() {
            rows.sort_unstable();
            rows.into_iter().for_each(|row| ids.insert(row, tokenizer.unknown_id));
        }
        ids
    }

    /// Whether the pair's context, or a graph that is read of it, is longer than the encoder reads.
    pub fn is_cut(&self, pair: usize) -> bool {
        let Relation { head, tail, .. } = self.job.pairs[pair];
        let mut graphs =
            [head, tail].into_iter().filter_map(|end| self.layout.graph_of(self.job, end));
        self.window().is_cut || graphs.any(|(_, graph)| graph.linearised.is_cut)
    }

    /// Adds what any pair network reads of the pairs, to a batch with their sequence at `first_row`.
    pub fn add_to(
        &self,
        batch: &mut Batch,
        first_row: usize,
        checkpoint: &Checkpoint,
        sources: Sources,
    ) {
        let Some(config) = checkpoint.config.pairs() else { return };
        let rows = |span: Span| {
            let rows = self.layout.rows(self.pairs[0], span);
            first_row + rows.start..first_row + rows.end
        };
        let graph =
            config.graph.as_ref().filter(|graph| sources.contains(Source::of_graph(graph.kind())));
        let mut mentions =
            graph.map(|graph| self.add_graphs(batch, graph, rows)).unwrap_or_default();
        mentions.sort_unstable();

        let document = self.job.analysis.document();
        for pair in self.pairs.iter().map(|&pair| &self.job.pairs[pair]) {
            let types =
                super::features::types(document, pair).filter(|_| sources.contains(Source::Types));
            let tags = [0, 1]
                .map(|end| types.as_ref().map_or(0, |types| config.type_tag(&types[end], end)));
            for entity in [pair.head, pair.tail].into_iter().filter(|_| config.reads_amr) {
                let rows =
                    sources.contains(Source::Amr).then(|| self.add_amr(batch, entity, checkpoint));
                batch.amr.pooled.push(rows.into_iter().flatten().flatten());
            }
            if config.architecture == Architecture::Graph {
                // The graph encoder has to run, even if no pair of the batch has a graph.
                batch.amr.push(&Linearised::of_ids([]), checkpoint);
                batch.part_tags.extend(tags);
                continue;
            }
            if let Some(markers) = self.window().marker_rows() {
                for (index, row) in markers.into_iter().enumerate() {
                    batch.markers.push((first_row + row, [1 + index as u32, tags[index / 2]]));
                }
                [markers[0], markers[2]]
                    .into_iter()
                    .for_each(|row| batch.parts.push([first_row + row]));
                continue;
            }
            batch.parts.push([first_row]);
            batch.part_nodes.push([]);
            batch.part_tags.extend([0, tags[0], tags[1]]);
            for span in [pair.head, pair.tail].map(|entity| document.entities()[entity].span) {
                let near = mentions
                    [mentions.partition_point(|(token, _)| token.end <= span.start)..]
                    .iter();
                let mut nodes: Vec<usize> = near
                    .take_while(|(token, _)| token.start < span.end)
                    .map(|&(_, node)| node)
                    .collect();
                nodes.sort_unstable();
                nodes.dedup();
                batch.parts.push(rows(span));
                batch.part_nodes.push(nodes);
            }
        }
    }

    /// Adds an entity's graph for the graph encoder, and returns the rows of the entity's nodes.
    fn add_amr(
        &self,
        batch: &mut Batch,
        entity: usize,
        checkpoint: &Checkpoint,
    ) -> Option<Vec<usize>> {
        let (index, graph) = self.layout.graph_of(self.job, entity)?;
        let placed = batch.amr.push(&graph.linearised, checkpoint);
        let nodes = self.job.analysis.entity_nodes(GraphKind::Amr, entity).ok()?;
        let nodes = nodes.iter().filter(|node| node.graph_index() == index);
        let units = nodes.filter_map(|node| graph.units.get(&node.node().index()));
        Some(units.flat_map(|&unit| batch.amr.rows_of(&placed, unit)).collect())
    }

    /// Adds the graphs of the window's sentences, joined by a top node that stands for all its text.
    /// Returns each aligned token with its node.
    fn add_graphs(
        &self,
        batch: &mut Batch,
        config: &GraphConfig,
        rows: impl Fn(Span) -> Range<usize>,
    ) -> Vec<(Span, usize)> {
        let top = batch.nodes.len();
        // Without inverse edges the top sends nothing, so its state is never read.
        let whole = Span::new(0, self.job.analysis.document().text().len());
        batch.nodes.push(if config.inverse_edges { rows(whole) } else { 0..0 });

        let mut mentions = Vec::new();
        for located in self.graphs(config.kind()) {
            let (graph, first) = (located.graph(), batch.nodes.len());
            for node in graph.nodes() {
                let spans =
                    node.tokens().iter().map(|&token| located.token_spans()[token as usize]);
                let spans = spans.filter(|span| !span.is_empty());
                batch.nodes.push(spans.clone().flat_map(&rows));
                mentions.extend(spans.map(|span| (span, first + node.index())));
            }
            for edge in graph.edges() {
                // As in the paper, a word hears its dependents and a concept hears its predicates.
                let ends = if config.is_amr {
                    [edge.source(), edge.target()]
                } else {
                    [edge.target(), edge.source()]
                };
                let [from, to] = ends.map(|node| first + node.index());
                batch.messages.extend(config.messages(
                    config.edge_type(&role_name(edge)),
                    from,
                    to,
                ));
            }
            if let Some(root) = graph.root() {
                batch.messages.extend(config.messages(GraphConfig::TOP, first + root.index(), top));
            }
        }
        mentions
    }

    /// The graphs of the sentences that the window keeps a part of.
    fn graphs(&self, kind: GraphKind) -> impl Iterator<Item = &LocatedGraph> {
        let graphs = self.job.analysis.graphs(kind);
        let mut next = 0;
        self.window().runs().flat_map(move |run| {
            let bytes = self.layout.pieces.bytes(run);
            let start = graphs.partition_point(|graph| graph.span().end <= bytes.start).max(next);
            next = graphs.partition_point(|graph| graph.span().start < bytes.end).max(start);
            &graphs[start..next]
        })
    }
}

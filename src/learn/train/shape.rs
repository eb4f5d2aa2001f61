//! The networks that training adds to an encoder.

use std::collections::BTreeMap;

use super::TrainOptions;
use crate::graph::{Graph, GraphKind};
use crate::learn::{Examples, Graphs};
use crate::model::{Job, Source, Sources, role_name, special_frame, types};
use crate::network::{AmrConfig, Architecture, Checkpoint, GraphConfig, PAIR_PREFIX, PairConfig};
use crate::{Error, Result};

const DEFAULT_BASES: usize = 4;
/// Rarer roles train the edge type for unseen ones.
const LEAST_ROLE_COUNT: usize = 3;
/// Further types count as no type, and further roles as unseen.
const MOST_TYPES: usize = 1024;
const MOST_ROLES: usize = 256;
/// FTSim's, between the entities' states and the head.
const HIDDEN_LAYERS: usize = 2;

/// The architecture to train from this checkpoint, and what it reads of the examples.
pub(super) fn choose(
    examples: &Examples,
    options: &TrainOptions,
    checkpoint: &Checkpoint,
) -> Result<(Architecture, Sources)> {
    use Architecture::{Amrsim, Graph, Markers, Pooled, Tagsim};
    let (earlier, has_graph_encoder) =
        (checkpoint.config.pairs(), checkpoint.config.amr().is_some());
    let usual = if has_graph_encoder { Markers } else { Pooled };
    let architecture =
        options.architecture.or(earlier.map(|pairs| pairs.architecture)).unwrap_or(usual);
    let available = examples.sources.graph_kinds();
    let amr = Some(GraphKind::Amr).filter(|amr| available.contains(amr));
    let refuse = |cause| Err(Error::argument(cause));
    let kind = match (architecture, examples.graphs) {
        (Amrsim | Tagsim, _) => return refuse("amrsim and tagsim are embedders, not classifiers"),
        (Pooled, _) => {
            let learned = earlier.and_then(|pairs| pairs.graph.as_ref()).map(GraphConfig::kind);
            learned.filter(|kind| available.contains(kind)).or(available.first().copied())
        }
        _ if options.paper => {
            return refuse("the papers' presets are for pooled, amrsim and tagsim");
        }
        (_, Graphs::Only(GraphKind::Dependency)) => {
            return refuse("only the pooled architecture reads dependency trees");
        }
        (Graph, _) if amr.is_none() => return refuse("the graph architecture needs AMR graphs"),
        (Markers, Graphs::Auto) => amr.filter(|_| has_graph_encoder),
        (Markers | Graph, _) => amr,
    };
    let has_types = examples.sources.contains(Source::Types) && !options.paper;
    let sources = kind.map(Source::of_graph).into_iter().chain(has_types.then_some(Source::Types));
    Ok((architecture, sources.fold(Sources::TEXT, Sources::with)))
}

/// Gives the checkpoint a pair network for these jobs. Whatever fits of an earlier one stays.
pub(super) fn add_pair_network(
    checkpoint: &mut Checkpoint,
    (architecture, sources): (Architecture, Sources),
    jobs: &[Job],
    options: &TrainOptions,
) {
    let reads_amr = architecture != Architecture::Pooled && sources.contains(Source::Amr);
    let amr =
        reads_amr.then(|| graph_encoder(checkpoint, graphs_of(jobs, GraphKind::Amr), options));
    let (earlier, tensors) = (checkpoint.config.pairs().cloned(), &mut checkpoint.tensors);
    let earlier = earlier
        .filter(|earlier| (earlier.architecture, earlier.reads_amr) == (architecture, reads_amr));
    if earlier.is_none() {
        tensors.retain(|name| !name.starts_with(PAIR_PREFIX));
    }
    let (earlier_graph, mut known_types) =
        earlier.map(|pairs| (pairs.graph, pairs.types)).unwrap_or_default();

    let graph = sources.graph_kinds().first().filter(|_| !reads_amr).map(|&kind| {
        let earlier = earlier_graph.as_ref().filter(|graph| graph.kind() == kind);
        let inverse_edges = options
            .inverse_edges
            .or(earlier.map(|graph| graph.inverse_edges))
            .unwrap_or(!options.paper);
        let bases = options
            .bases
            .or(earlier.map(|graph| graph.bases))
            .unwrap_or(if options.paper { 0 } else { DEFAULT_BASES });
        let kept =
            earlier.filter(|graph| (graph.inverse_edges, graph.bases) == (inverse_edges, bases));
        let roles = kept.map(|graph| graph.roles.clone()).unwrap_or_default();
        (
            kept.is_some(),
            GraphConfig {
                is_amr: kind == GraphKind::Amr,
                roles: add_common(
                    roles,
                    graphs_of(jobs, kind).flat_map(Graph::edges).map(role_name),
                ),
                inverse_edges,
                bases,
            },
        )
    });
    if !graph.as_ref().is_some_and(|(is_kept, _)| *is_kept) {
        tensors.retain(|name| !name.starts_with(&format!("{PAIR_PREFIX}graph.")));
    }

    for job in jobs.iter().filter(|_| sources.contains(Source::Types)) {
        for name in
            job.pairs.iter().filter_map(|pair| types(job.analysis.document(), pair)).flatten()
        {
            if known_types.len() < MOST_TYPES && !known_types.contains(&name) {
                known_types.push(name);
            }
        }
    }
    let (graph, types) = (graph.map(|(_, graph)| graph), known_types);
    let hidden_layers = if reads_amr { HIDDEN_LAYERS } else { 0 };
    let pairs = PairConfig { architecture, graph, types, reads_amr, hidden_layers };
    checkpoint.set_networks(Some(pairs), amr);
}

/// The checkpoint's graph encoder or a new one, with tags for the symbols of these graphs.
pub(super) fn graph_encoder<'a>(
    checkpoint: &Checkpoint,
    graphs: impl Iterator<Item = &'a Graph>,
    options: &TrainOptions,
) -> AmrConfig {
    let new = AmrConfig { inverse_edges: !options.paper, ..AmrConfig::default() };
    let earlier = checkpoint.config.amr().cloned().unwrap_or(new);
    let symbols = graphs.flat_map(|graph| {
        let frames = graph.nodes().filter_map(special_frame).map(str::to_owned);
        graph.edges().map(role_name).chain(frames)
    });
    AmrConfig {
        paper: earlier.paper || options.paper,
        symbols: add_common(earlier.symbols, symbols),
        inverse_edges: options.inverse_edges.unwrap_or(earlier.inverse_edges),
        trimmed: false,
    }
}

pub(super) fn graphs_of<'a>(jobs: &'a [Job], kind: GraphKind) -> impl Iterator<Item = &'a Graph> {
    jobs.iter().flat_map(move |job| job.analysis.graphs(kind)).map(|located| located.graph())
}

/// Appends the new ones among the names that are `seen` often enough, commonest first.
fn add_common(mut known: Vec<String>, seen: impl Iterator<Item = String>) -> Vec<String> {
    let mut counts = BTreeMap::new();
    seen.for_each(|name| *counts.entry(name).or_insert(0) += 1);
    let mut new: Vec<_> = counts
        .into_iter()
        .filter(|(name, count)| *count >= LEAST_ROLE_COUNT && !known.contains(name))
        .collect();
    new.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
    let room = MOST_ROLES.saturating_sub(known.len());
    known.extend(new.into_iter().map(|(name, _)| name).take(room));
    known
}

//! The network that training starts from: its shape, and the first values of its new weights.

use std::collections::BTreeMap;

use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use twox_hash::XxHash3_64;

use super::TrainOptions;
use crate::compute::Matrix;
use crate::graph::GraphKind;
use crate::learn::{Examples, Graphs};
use crate::model::{Classifier, Job, Source, Sources, role_name, types};
use crate::network::{Architecture, GRAPH_LAYERS, GraphConfig, PAIR_PREFIX, PairConfig, Tensors};
use crate::{Error, Result};

const DEFAULT_BASES: usize = 4;
/// Rarer roles train the edge type for unseen ones.
const LEAST_ROLE_COUNT: usize = 3;
/// Further types count as no type, and further roles as unseen.
const MOST_TYPES: usize = 1024;
const MOST_ROLES: usize = 256;

/// What a model of this architecture reads of the examples. `earlier` is the network trained on.
pub(super) fn choose(
    examples: &Examples,
    options: &TrainOptions,
    earlier: Option<&PairConfig>,
) -> Result<(Architecture, Sources)> {
    let architecture =
        options.architecture.or(earlier.map(|pairs| pairs.architecture)).unwrap_or_default();
    let available = examples.sources.graph_kinds();
    let kind = match (architecture, examples.graphs) {
        (Architecture::Markers, _) if options.paper => {
            return Err(Error::argument("the paper's preset is for the pooled architecture"));
        }
        (Architecture::Markers, Graphs::Only(_)) => {
            return Err(Error::argument("the markers architecture reads no graph: use pooled"));
        }
        (Architecture::Markers, _) => None,
        (Architecture::Pooled, _) => {
            let learned = earlier.and_then(|pairs| pairs.graph.as_ref()).map(GraphConfig::kind);
            learned.filter(|kind| available.contains(kind)).or(available.first().copied())
        }
    };
    let has_types = examples.sources.contains(Source::Types) && !options.paper;
    let sources = kind.map(Source::of_graph).into_iter().chain(has_types.then_some(Source::Types));
    Ok((architecture, sources.fold(Sources::TEXT, Sources::with)))
}

/// The pair network for these jobs. Whatever fits of the `earlier` one stays, with its tensors.
pub(super) fn describe(
    (architecture, sources): (Architecture, Sources),
    jobs: &[Job],
    options: &TrainOptions,
    earlier: Option<PairConfig>,
    tensors: &mut Tensors,
) -> PairConfig {
    let earlier = earlier.filter(|earlier| earlier.architecture == architecture);
    if earlier.is_none() {
        tensors.retain(|name| !name.starts_with(PAIR_PREFIX));
    }
    let (earlier_graph, mut known_types) =
        earlier.map(|pairs| (pairs.graph, pairs.types)).unwrap_or_default();

    let graph = sources.graph_kinds().first().map(|&kind| {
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
                roles: add_roles(roles, jobs, kind),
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
    PairConfig { architecture, graph: graph.map(|(_, graph)| graph), types: known_types }
}

fn add_roles(mut roles: Vec<String>, jobs: &[Job], kind: GraphKind) -> Vec<String> {
    let mut counts = BTreeMap::new();
    for edge in jobs
        .iter()
        .flat_map(|job| job.analysis.graphs(kind))
        .flat_map(|located| located.graph().edges())
    {
        *counts.entry(role_name(edge)).or_insert(0) += 1;
    }
    let mut new: Vec<_> = counts
        .into_iter()
        .filter(|(role, count)| *count >= LEAST_ROLE_COUNT && !roles.contains(role))
        .collect();
    new.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
    roles
        .extend(new.into_iter().map(|(role, _)| role).take(MOST_ROLES.saturating_sub(roles.len())));
    roles
}

/// Whether a tensor is the pair network's or the head's, and not the encoder's.
pub(super) fn is_ours(name: &str) -> bool {
    name.starts_with(PAIR_PREFIX) || name.starts_with(Classifier::TRAINED)
}

/// A parameter as it was saved. Where one of ours is new, or has new rows, those are drawn.
pub(super) fn first_values(
    tensors: &Tensors,
    names: &[String],
    shape: &[usize],
    paper: bool,
    seed: u64,
) -> Result<Matrix> {
    let name = names[0].as_str();
    if !is_ours(name) || tensors.shape(name) == Some(shape) {
        return tensors.stacked(names, shape);
    }
    let width = shape[shape.len() - 1];
    let deviation = match name {
        _ if shape.len() == 1 => 0.0,
        _ if name.ends_with(".mixes") => (width as f32).sqrt().recip(),
        // Glorot's, but for a last layer that starts small enough not to drown the entities' states.
        _ if name.contains(&format!(".graph.{}.", GRAPH_LAYERS - 1)) && !paper => {
            0.1 / (shape[0] as f32).sqrt()
        }
        _ if name.contains(".graph.") => (shape[0] as f32).sqrt().recip(),
        _ => 0.02,
    };
    let mean = f32::from(name.ends_with("LayerNorm.weight"));
    let mut random =
        ChaCha8Rng::seed_from_u64(XxHash3_64::oneshot_with_seed(seed, name.as_bytes()));
    let mut values = tensors
        .shape(name)
        .map(|saved| tensors.values(name, saved))
        .transpose()?
        .unwrap_or_default();
    values.resize_with(shape.iter().product(), || {
        mean + deviation * 3_f32.sqrt() * random.random_range(-1.0..1.0)
    });
    Ok(Matrix { width, values })
}

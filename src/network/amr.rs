//! AMRSim (Shou and Lin 2023): a transformer over a linearised graph, then a graph adapter.

use std::ops::Range;

use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use super::encoder::{Encoder, WORDS};
use super::{Checkpoint, Linearised, Loader, Sequences};
use crate::Result;
use crate::compute::{Activation, Compute, ComputeTask, Groups, Matrix, Pooling};

/// Starts the name of each tensor of a trained graph encoder.
pub(crate) const AMR_PREFIX: &str = "amr.";
pub(crate) const ADAPTER_LAYERS: usize = 4;
/// The adapter's messages are this many times narrower than the encoder: 128 for BERT's 768.
const NARROWING: usize = 6;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct AmrConfig {
    /// The paper's linearisation and depth positions, in place of English words in a row.
    pub paper: bool,
    /// The roles and frames that have tags.
    pub symbols: Vec<String>,
    /// Whether a unit hears its parents as well as its children.
    pub inverse_edges: bool,
    /// Whether it was last trained on paths.
    pub trimmed: bool,
}

impl AmrConfig {
    /// The learned vector of a symbol. Tag 0 is that of everything else.
    pub fn tag(&self, symbol: &str, is_inverted: bool) -> u32 {
        let index = self.symbols.iter().position(|known| known == symbol);
        index.map_or(0, |index| 1 + 2 * index as u32 + u32::from(is_inverted))
    }
}

/// Linearised graphs, packed end to end, and the rows to average.
#[derive(Default)]
pub(crate) struct AmrBatch {
    pub sequences: Sequences,
    tags: Vec<u32>,
    /// A unit is a node, a role, or a sequence's two special pieces.
    unit_of_row: Vec<u32>,
    unit_rows: Vec<Vec<usize>>,
    /// The units that each unit hears.
    heard: Vec<Vec<usize>>,
    placed: HashMap<Linearised, Placed>,
    /// The rows of each vector to make.
    pub pooled: Groups,
}

/// Where a graph lies in a batch.
#[derive(Clone)]
pub(crate) struct Placed {
    pub rows: Range<usize>,
    first_unit: usize,
}

impl AmrBatch {
    /// Adds a graph, unless the batch has it already.
    pub fn push(&mut self, graph: &Linearised, checkpoint: &Checkpoint) -> Placed {
        if let Some(placed) = self.placed.get(graph) {
            return placed.clone();
        }
        let (first_row, first_unit) = (self.tags.len(), self.heard.len());
        self.unit_rows.resize_with(first_unit + graph.units + 1, Vec::new);
        self.heard.resize_with(first_unit + graph.units + 1, Vec::new);
        for (row, piece) in (first_row..).zip(graph.rows(&checkpoint.tokenizer)) {
            let unit = first_unit + piece.unit as usize;
            self.sequences.ids.push(piece.id);
            self.sequences.positions.push(piece.position);
            self.tags.push(piece.tag);
            self.unit_of_row.push(unit as u32);
            self.unit_rows[unit].push(row);
        }
        self.sequences.lengths.push(self.tags.len() - first_row);
        let inverse_edges = checkpoint.config.amr().is_some_and(|config| config.inverse_edges);
        for link in &graph.links {
            let [parent, child] = link.map(|unit| first_unit + unit as usize);
            self.heard[parent].push(child);
            self.heard[child].extend(inverse_edges.then_some(parent));
        }
        let placed = Placed { rows: first_row..self.tags.len(), first_unit };
        self.placed.insert(graph.clone(), placed.clone());
        placed
    }

    /// The rows of one of a graph's units.
    pub fn rows_of(&self, placed: &Placed, unit: usize) -> impl Iterator<Item = usize> + use<'_> {
        self.unit_rows[placed.first_unit + unit].iter().copied()
    }
}

pub(crate) struct AmrEncoder<C: Compute> {
    encoder: Encoder<C>,
    adapter: Option<Adapter<C>>,
}

struct Adapter<C: Compute> {
    tags: C::Table,
    layers: Vec<Layer<C>>,
    output: C::Linear,
}

struct Layer<C: Compute> {
    norm: C::Norm,
    own: C::Linear,
    heard: C::Linear,
    widen: C::Linear,
}

impl<C: Compute> AmrEncoder<C> {
    /// The trained encoder whose tensors start with `prefix`. It shares the text's word vectors.
    pub fn load(loader: &Loader<C>, config: &AmrConfig, prefix: &str) -> Result<Self> {
        let fetch = |names: &[String], shape: &[usize]| {
            let rename = |name: &String| [if name == WORDS { "" } else { prefix }, name].concat();
            (loader.fetch)(&Vec::from_iter(names.iter().map(rename)), shape)
        };
        let loader = &Loader { fetch: &fetch, ..*loader };
        let width = loader.checkpoint.config.width;
        let narrow = width.div_ceil(NARROWING);
        let layer = |index| {
            let name = |part: &str| format!("adapter.{index}.{part}");
            Ok(Layer {
                norm: loader.norm(&name("LayerNorm"), width)?,
                own: loader.linear(&name("own"), narrow, width)?,
                heard: loader.linear_without_bias(name("heard"), narrow, width)?,
                widen: loader.linear_without_bias(name("widen"), width, narrow)?,
            })
        };
        let adapter = Adapter {
            tags: loader.table("adapter.tags", 1 + 2 * config.symbols.len(), width)?,
            layers: (0..ADAPTER_LAYERS).map(layer).collect::<Result<_>>()?,
            output: loader.linear("adapter.output", width, ADAPTER_LAYERS * width)?,
        };
        Ok(Self { encoder: Encoder::load(loader)?, adapter: Some(adapter) })
    }

    /// A row for each of the batch's `pooled` groups.
    pub fn run(&self, compute: &C, batch: &AmrBatch) -> C::Rows {
        let tags = self.adapter.as_ref().map(|adapter| compute.look_up(&adapter.tags, &batch.tags));
        let states = |rows: &[u32]| self.encoder.run(compute, &batch.sequences, tags, rows, 0).0;
        match &self.adapter {
            Some(adapter) => {
                adapter.run(compute, states(&Vec::from_iter(0..batch.tags.len() as u32)), batch)
            }
            None => {
                // The first row is always read, so that there is one.
                let mut rows = [&batch.pooled.rows[..], &[0]].concat();
                rows.sort_unstable();
                rows.dedup();
                compute.pool(&states(&rows), &batch.pooled.among(&rows), Pooling::Mean)
            }
        }
    }
}

impl<C: Compute> Adapter<C> {
    fn run(&self, compute: &C, mut x: C::Rows, batch: &AmrBatch) -> C::Rows {
        let [unit_rows, heard]: [Groups; 2] = [&batch.unit_rows, &batch.heard]
            .map(|lists| lists.iter().map(|list| list.iter().copied()).collect());
        let mut means = Vec::new();
        for layer in &self.layers {
            let normal = compute.normalize(x.clone(), &layer.norm);
            // An edge links every piece of one unit to every piece of the other. Summing by unit
            // first gives the same in linear time.
            let sent = compute.pool(&normal, &unit_rows, Pooling::Sum);
            let sent = compute.linear(&sent, &layer.heard, Activation::None);
            let received =
                compute.gather(&compute.pool(&sent, &heard, Pooling::Sum), &batch.unit_of_row);
            let own = compute.linear(&normal, &layer.own, Activation::None);
            let message = compute.activate(compute.add(own, &received), Activation::Elu);
            let update = compute.linear(&compute.dropout(message), &layer.widen, Activation::None);
            x = compute.add(compute.dropout(update), &x);
            means.push(compute.pool(&x, &batch.pooled, Pooling::Mean));
        }

        // The output layer is linear, so it can follow the mean, on far fewer rows.
        let count = batch.pooled.len();
        let by_group: Vec<u32> = (0..count)
            .flat_map(|group| (0..ADAPTER_LAYERS).map(move |layer| (layer * count + group) as u32))
            .collect();
        let joined = compute.join(compute.gather(&compute.stack(means), &by_group), ADAPTER_LAYERS);
        let vectors = compute.linear(&joined, &self.output, Activation::None);
        // An empty group stays zero, whatever the bias.
        let filled = batch.pooled.iter().enumerate();
        let filled = filled.map(|(group, rows)| (!rows.is_empty()).then_some(group)).collect();
        compute.pool(&vectors, &filled, Pooling::Sum)
    }
}

/// An encoder on any device that averages its states.
pub(crate) trait Summarize: Send + Sync {
    fn batch_rows(&self) -> usize;
    fn summarize(&self, batch: &AmrBatch) -> Matrix;
}

impl<C: Compute> Summarize for (C, AmrEncoder<C>) {
    fn batch_rows(&self) -> usize {
        C::BATCH_ROWS
    }

    fn summarize(&self, batch: &AmrBatch) -> Matrix {
        self.0.to_host(self.1.run(&self.0, batch))
    }
}

/// Prepares a checkpoint's trained graph encoder or, given none, its text encoder.
pub(crate) struct Summarizer<'a>(pub &'a Checkpoint, pub Option<&'a AmrConfig>);

impl ComputeTask for Summarizer<'_> {
    type Output = Box<dyn Summarize>;

    fn run<C: Compute>(self, compute: C) -> Result<Self::Output> {
        let encoder = self.0.prepare(&compute, |loader| match self.1 {
            Some(config) => AmrEncoder::load(loader, config, AMR_PREFIX),
            None => Ok(AmrEncoder { encoder: Encoder::load(loader)?, adapter: None }),
        })?;
        Ok(Box::new((compute, encoder)))
    }
}

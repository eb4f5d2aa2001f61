//! The relational graph convolutional network of Schlichtkrull et al. (2018).
//!
//! A layer sets each node to `relu(W x + b + the sum over edge types t of W_t * mean(senders))`.

use serde::{Deserialize, Serialize};

use super::{Loader, Message, PAIR_PREFIX};
use crate::Result;
use crate::compute::{Activation, Compute, Groups, Pooling};

pub(crate) const GRAPH_LAYERS: usize = 4;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct GraphConfig {
    pub is_amr: bool,
    /// The roles that have an edge type. The types for unseen roles and for the top come first.
    pub roles: Vec<String>,
    /// Whether each edge also carries information backwards, under a type of its own.
    pub inverse_edges: bool,
    /// How many shared matrices each type's matrix is a mix of; 0 gives each type its own.
    pub bases: usize,
}

impl GraphConfig {
    pub const UNSEEN: usize = 0;
    pub const TOP: usize = 1;

    /// The edge type of a role that is already in the form of `roles`.
    pub fn edge_type(&self, role: &str) -> usize {
        self.roles.iter().position(|known| known == role).map_or(Self::UNSEEN, |index| 2 + index)
    }

    /// What an edge of this type sends.
    pub fn messages(
        &self,
        edge_type: usize,
        from: usize,
        to: usize,
    ) -> impl Iterator<Item = Message> + use<> {
        let edge_type = edge_type * self.directions();
        let both = [
            Message { edge_type, from, to },
            Message { edge_type: edge_type + 1, from: to, to: from },
        ];
        both.into_iter().take(self.directions())
    }

    fn directions(&self) -> usize {
        1 + usize::from(self.inverse_edges)
    }
}

pub(super) struct Rgcn<C: Compute>(Vec<Layer<C>>);

struct Layer<C: Compute> {
    own: C::Linear,
    typed: Typed<C>,
}

enum Typed<C: Compute> {
    Full(Vec<C::Linear>),
    Bases { mixes: C::Table, bases: C::Linear },
}

/// The messages of one type to one node, which are averaged.
type Bundle<'a> = &'a [Message];

impl<C: Compute> Rgcn<C> {
    pub fn load(loader: &Loader<C>, config: &GraphConfig) -> Result<Self> {
        let width = loader.checkpoint.config.width;
        let types = (2 + config.roles.len()) * config.directions();
        let layer = |index| {
            let name = |part: &str| format!("{PAIR_PREFIX}graph.{index}.{part}");
            let of_type =
                |index| loader.linear_without_bias(name(&format!("type.{index}")), width, width);
            let typed = match config.bases {
                0 => Typed::Full((0..types).map(of_type).collect::<Result<_>>()?),
                count => Typed::Bases {
                    mixes: loader.table(&name("mixes"), types, count)?,
                    bases: loader.linear_without_bias(name("bases"), width, count * width)?,
                },
            };
            Ok(Layer { own: loader.linear(&name("own"), width, width)?, typed })
        };
        (0..GRAPH_LAYERS).map(layer).collect::<Result<_>>().map(Self)
    }

    /// The final states of the `wanted` nodes, which are ascending and not empty.
    pub fn run(
        &self,
        compute: &C,
        nodes: &C::Rows,
        messages: &[Message],
        wanted: &[u32],
    ) -> C::Rows {
        let mut messages = messages.to_vec();
        messages.sort_unstable();
        // Each layer computes only the nodes that the layers above it read.
        let reaching = |targets: &[u32]| -> Vec<Message> {
            messages
                .iter()
                .filter(|message| targets.binary_search(&(message.to as u32)).is_ok())
                .copied()
                .collect()
        };
        let mut plans = Vec::new();
        let mut read = wanted.to_vec();
        for _ in &self.0 {
            let (messages, targets) = (reaching(&read), read.clone());
            read.extend(messages.iter().map(|message| message.from as u32));
            read.sort_unstable();
            read.dedup();
            plans.push((messages, targets));
        }

        let mut x = compute.gather(nodes, &read);
        for (index, (layer, (messages, targets))) in
            self.0.iter().zip(plans.into_iter().rev()).enumerate()
        {
            let input = if index == 0 { x } else { compute.dropout(x) };
            x = layer.run(compute, &input, &read, &messages, &targets);
            read = targets;
        }
        x
    }
}

impl<C: Compute> Layer<C> {
    /// `x` has a row for each of `sources`, and the result one for each of `targets`.
    fn run(
        &self,
        compute: &C,
        x: &C::Rows,
        sources: &[u32],
        messages: &[Message],
        targets: &[u32],
    ) -> C::Rows {
        let own_rows =
            Groups::from_iter([targets.iter().map(|&node| node as usize)]).among(sources).rows;
        let own = compute.linear(&compute.gather(x, &own_rows), &self.own, Activation::None);
        let bundles: Vec<Bundle> =
            messages.chunk_by(|a, b| (a.edge_type, a.to) == (b.edge_type, b.to)).collect();
        if bundles.is_empty() {
            return compute.activate(own, Activation::Relu);
        }

        let senders: Groups =
            bundles.iter().map(|bundle| bundle.iter().map(|message| message.from)).collect();
        let means = compute.pool(x, &senders.among(sources), Pooling::Mean);
        let mut inboxes = vec![Vec::new(); targets.len()];
        for (index, bundle) in bundles.iter().enumerate() {
            inboxes[targets.partition_point(|&node| (node as usize) < bundle[0].to)].push(index);
        }
        let deliver = |rows| compute.pool(&rows, &inboxes.into_iter().collect(), Pooling::Sum);

        let received = match &self.typed {
            Typed::Full(matrices) => {
                let mut indices = 0..;
                let transform = |run: &[Bundle]| {
                    let rows: Vec<u32> = indices.by_ref().take(run.len()).collect();
                    compute.linear(
                        &compute.gather(&means, &rows),
                        &matrices[run[0][0].edge_type],
                        Activation::None,
                    )
                };
                let runs = bundles.chunk_by(|a, b| a[0].edge_type == b[0].edge_type);
                deliver(compute.stack(runs.map(transform).collect()))
            }
            Typed::Bases { mixes, bases } => {
                let types: Vec<u32> =
                    bundles.iter().map(|bundle| bundle[0].edge_type as u32).collect();
                let spread = compute.outer(&compute.look_up(mixes, &types), &means);
                compute.linear(&deliver(spread), bases, Activation::None)
            }
        };
        compute.activate(compute.add(own, &received), Activation::Relu)
    }
}

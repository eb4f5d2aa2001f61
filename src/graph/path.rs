//! The shortest path between two sets of nodes, whichever way its edges point.

use std::collections::hash_map::Entry;
use std::fmt::Write;

use foldhash::{HashMap, HashMapExt};
use smallvec::SmallVec;

use super::penman::{write_label, write_role};
use super::store::NO_EDGE;
use super::{Edge, Graph, Node};

/// A walk through one graph. It has no steps when it starts and ends at one node.
#[derive(Clone)]
pub struct GraphPath<'g> {
    start: Node<'g>,
    edges: SmallVec<[u32; 8]>,
}

/// One edge of a path.
#[derive(Clone, Copy)]
pub struct Step<'g> {
    pub edge: Edge<'g>,
    /// The edge's role, without `-of`.
    pub role: &'g str,
    /// Whether the edge is walked from its source to its target, as from a head to its dependent.
    pub along: bool,
    /// The node that the step arrives at.
    pub to: Node<'g>,
}

impl<'g> GraphPath<'g> {
    pub fn steps(&self) -> impl ExactSizeIterator<Item = Step<'g>> {
        let mut at = self.start;
        self.edges.iter().map(move |&edge| {
            let edge = at.graph.edge(edge as usize);
            let along = edge.source().index == at.index;
            at = edge.opposite(at);
            Step { edge, role: edge.role(), along, to: at }
        })
    }

    /// The nodes from start to end: one more than the steps.
    pub fn nodes(&self) -> impl Iterator<Item = Node<'g>> {
        std::iter::once(self.start).chain(self.steps().map(|step| step.to))
    }

    /// The path on one line, rooted at its start, with `-of` on the edges walked backwards.
    pub fn to_penman(&self) -> String {
        let mut out = String::with_capacity(32 * (self.edges.len() + 1));
        open_node(self.start, &mut out);
        for step in self.steps() {
            out.push(' ');
            // A dependency subtype's colon would start another role.
            let is_reserved =
                |c: char| c.is_ascii_whitespace() || matches!(c, '(' | ')' | '/' | ':' | '~' | '"');
            if step.role.contains(is_reserved) {
                write_role(&step.role.replace(is_reserved, "_"), !step.along, &mut out);
            } else {
                write_role(step.role, !step.along, &mut out);
            }
            out.push(' ');
            open_node(step.to, &mut out);
        }
        out.extend(std::iter::repeat_n(')', self.edges.len() + 1));
        out
    }
}

fn open_node(node: Node<'_>, out: &mut String) {
    if let Some(variable) = node.variable() {
        out.extend(["(", variable, " / ", node.written()]);
    } else {
        let _ = write!(out, "(w{} / ", node.index + 1);
        write_label(node.label(), out);
    }
}

/// How the search came to a node.
#[derive(Clone, Copy)]
struct Visit {
    side: u8,
    edge: u32,
}

type Frontier = SmallVec<[u32; 16]>;

impl Graph {
    /// The shortest path from any node of `from` to any of `to`. Of several, the same one is found
    /// on every run, preferring nodes that are listed first and edges that are written first.
    pub fn shortest_path(&self, from: &[usize], to: &[usize]) -> Option<GraphPath<'_>> {
        // Searching from both ends, the cheaper first, touches little of a large graph.
        let mut visits = HashMap::with_capacity(28);
        let mut frontiers = [Frontier::new(), Frontier::new()];
        for (side, nodes) in [(0, from), (1, to)] {
            for &node in nodes {
                match visits.insert(node as u32, Visit { side, edge: NO_EDGE }) {
                    None => frontiers[side as usize].push(node as u32),
                    Some(visit) if visit.side == side => {}
                    Some(_) => {
                        return Some(GraphPath { start: self.node(node), edges: SmallVec::new() });
                    }
                }
            }
        }
        let cost = |nodes: &Frontier| {
            nodes.iter().map(|&node| self.nodes[node as usize].degree).sum::<u32>()
        };
        let mut costs = frontiers.each_ref().map(cost);
        while costs[0] > 0 && costs[1] > 0 {
            let side = usize::from(costs[1] < costs[0]);
            for node in std::mem::take(&mut frontiers[side]) {
                let node = self.node(node as usize);
                for edge in node.edges() {
                    let next = edge.opposite(node);
                    match visits.entry(next.index as u32) {
                        Entry::Vacant(slot) => {
                            slot.insert(Visit { side: side as u8, edge: edge.index as u32 });
                            frontiers[side].push(next.index as u32);
                        }
                        Entry::Occupied(visit) if visit.get().side == side as u8 => {}
                        Entry::Occupied(_) if side == 0 => return Some(join(&visits, node, edge)),
                        Entry::Occupied(_) => return Some(join(&visits, next, edge)),
                    }
                }
            }
            costs[side] = cost(&frontiers[side]);
        }
        None
    }
}

/// The path through `bridge`, where the two searches met; `near` is its end on the start's side.
fn join<'g>(visits: &HashMap<u32, Visit>, near: Node<'g>, bridge: Edge<'g>) -> GraphPath<'g> {
    let retrace = |mut node: Node<'g>, edges: &mut SmallVec<[u32; 8]>| {
        while let edge = visits[&(node.index as u32)].edge
            && edge != NO_EDGE
        {
            edges.push(edge);
            node = node.graph.edge(edge as usize).opposite(node);
        }
        node
    };
    let mut edges = SmallVec::new();
    let start = retrace(near, &mut edges);
    edges.reverse();
    edges.push(bridge.index as u32);
    retrace(bridge.opposite(near), &mut edges);
    GraphPath { start, edges }
}

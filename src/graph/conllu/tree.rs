//! Turns the heads of a sentence's words into edges, and checks that they form a tree.

use crate::graph::store::{EdgeData, NodeData, Text};
use crate::graph::{Graph, NodeKind};
use crate::{Error, Result};

/// A word's HEAD and DEPREL, and the line they are on.
pub(super) struct Arc {
    pub head: usize,
    pub role: Text,
    pub line: usize,
}

/// Adds a node for each arc. A sentence may have several roots; the first is the graph's.
pub(super) fn build(graph: &mut Graph, arcs: &[Arc]) -> Result<()> {
    graph.nodes.reserve(arcs.len());
    graph.edges.reserve(arcs.len());
    graph.marks.reserve(arcs.len());
    for (word, arc) in arcs.iter().enumerate() {
        let fail = |cause: String| Err(Error::input(cause).at_line(arc.line));
        if arc.head > arcs.len() {
            return fail(format!("head {} in a sentence of {} words", arc.head, arcs.len()));
        }
        if arc.head == word + 1 {
            return fail(format!("word {} is its own head; the root's head must be 0", arc.head));
        }
        let token = graph.tokens[word];
        let label = if token.lemma.is_empty() { token.form } else { token.lemma };
        let mut node = NodeData::new(NodeKind::Word, label, graph.add_marks([word as u32]));
        if let Some(parent) = arc.head.checked_sub(1) {
            node.parent_edge = graph.edges.len() as u32;
            let (parent, child) = (parent as u32, word as u32);
            graph.edges.push(EdgeData { parent, child, role: arc.role, ..Default::default() });
        }
        graph.nodes.push(node);
    }
    graph.root = arcs.iter().position(|arc| arc.head == 0).unwrap_or(0) as u32;
    graph.link_edges();
    set_depths(graph, arcs)
}

fn set_depths(graph: &mut Graph, arcs: &[Arc]) -> Result<()> {
    for start in 0..arcs.len() {
        // Climb to a word whose depth is known, then set the depths on the way there.
        let (mut word, mut climbed) = (start, 0);
        while arcs[word].head != 0 && graph.nodes[word].depth == 0 {
            word = arcs[word].head - 1;
            climbed += 1;
            if climbed > arcs.len() {
                let cause = format!("the heads form a cycle through word {}", word + 1);
                return Err(Error::input(cause).at_line(arcs[word].line));
            }
        }
        let base = graph.nodes[word].depth;
        word = start;
        for height in (1..=climbed as u32).rev() {
            graph.nodes[word].depth = base + height;
            word = arcs[word].head - 1;
        }
    }
    Ok(())
}

//! Ties the nodes of an AMR to the tokens of its sentence.

use super::Graph;

/// Marks the nodes that have no marks. The graph is an AMR with nodes and tokens.
pub(super) fn align(_graph: &mut Graph) {}

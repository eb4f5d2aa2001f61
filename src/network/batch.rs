//! The input of a network.

use std::ops::Range;

use super::AmrBatch;
use crate::compute::Groups;

/// An edge of the batch's graphs, in the direction that information flows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Message {
    pub edge_type: usize,
    pub to: usize,
    pub from: usize,
}

/// Sequences of piece ids, packed end to end.
#[derive(Default)]
pub(crate) struct Sequences {
    pub ids: Vec<u32>,
    pub positions: Vec<u32>,
    pub lengths: Vec<usize>,
}

/// Texts, and what a pair network reads of them.
#[derive(Default)]
pub(crate) struct Batch {
    pub texts: Sequences,
    /// The row of each marker, and the two tags that are added to its embedding.
    pub markers: Vec<(usize, [u32; 2])>,
    /// The rows of each part of each pair's vector.
    pub parts: Groups,
    /// The tag of each part, and its nodes.
    pub part_tags: Vec<u32>,
    pub part_nodes: Groups,
    /// The rows of each node.
    pub nodes: Groups,
    pub messages: Vec<Message>,
    /// The input of a graph encoder, with a group for each part.
    pub amr: AmrBatch,
}

impl Batch {
    /// Adds a sequence and returns its first row.
    pub fn push(&mut self, ids: &[u32]) -> usize {
        self.texts.lengths.push(ids.len());
        self.texts.positions.extend(0..ids.len() as u32);
        self.texts.ids.extend(ids);
        self.texts.ids.len() - ids.len()
    }

    /// The rows that the pairs read, with `others`, in ascending order.
    pub fn read_rows(&self, others: impl IntoIterator<Item = Range<usize>>) -> Vec<u32> {
        let mut is_read = vec![false; self.texts.ids.len()];
        others.into_iter().for_each(|rows| is_read[rows].fill(true));
        self.parts
            .rows
            .iter()
            .chain(&self.nodes.rows)
            .for_each(|&row| is_read[row as usize] = true);
        (0..).zip(is_read).filter_map(|(row, is_read)| is_read.then_some(row)).collect()
    }
}

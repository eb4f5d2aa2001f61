//! The best vectors that a query has met so far.

use std::cmp::Ordering;
use std::collections::BinaryHeap;

use crate::compute::vectorized;

/// A vector that a search found.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Hit {
    /// How many vectors were added before it.
    pub row: usize,
    pub similarity: f32,
}

/// Orders hits from best to worst.
#[derive(Clone, PartialEq)]
struct Ranked(Hit);

impl Eq for Ranked {}

impl Ord for Ranked {
    fn cmp(&self, other: &Self) -> Ordering {
        other.0.similarity.total_cmp(&self.0.similarity).then(self.0.row.cmp(&other.0.row))
    }
}

impl PartialOrd for Ranked {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

#[derive(Clone)]
pub(super) struct Nearest {
    k: usize,
    /// The worst is on top.
    hits: BinaryHeap<Ranked>,
    /// The similarity of the k-th best. Nothing below it can enter.
    floor: f32,
}

impl Nearest {
    pub fn new(k: usize) -> Self {
        Self { k, hits: BinaryHeap::new(), floor: f32::NEG_INFINITY }
    }

    /// How many vectors with these ceilings could enter.
    pub fn count_contenders(&self, ceilings: &[f32]) -> usize {
        let floor = self.floor;
        vectorized(
            #[inline(always)]
            move || ceilings.iter().map(|&ceiling| u32::from(ceiling >= floor)).sum::<u32>(),
        ) as usize
    }

    /// Scores those of the rows from `first` on whose ceilings could let them enter.
    pub fn consider(&mut self, first: usize, ceilings: &[f32], similarity: impl Fn(usize) -> f32) {
        for (row, &ceiling) in (first..).zip(ceilings) {
            if ceiling >= self.floor {
                // Adding zero makes -0 equal to 0 in the total order.
                self.offer(Ranked(Hit { row, similarity: similarity(row) + 0.0 }));
            }
        }
    }

    fn offer(&mut self, hit: Ranked) {
        if self.hits.len() < self.k {
            self.hits.push(hit);
        } else if let Some(mut worst) = self.hits.peek_mut().filter(|worst| hit < **worst) {
            *worst = hit;
        }
        if let Some(worst) = self.hits.peek().filter(|_| self.hits.len() == self.k) {
            self.floor = worst.0.similarity;
        }
    }

    pub fn merge((mut one, other): (Self, Self)) -> Self {
        other.hits.into_iter().for_each(|hit| one.offer(hit));
        one
    }

    pub fn into_hits(self) -> Vec<Hit> {
        self.hits.into_sorted_vec().into_iter().map(|ranked| ranked.0).collect()
    }
}

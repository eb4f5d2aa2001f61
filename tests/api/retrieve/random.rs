//! Examples drawn at random.

use std::collections::{BTreeMap, BTreeSet};

use relgraph::model::By;

use super::{contexts, drawn, index_of, retrieve};
use crate::model::{pair, samples};

#[test]
fn labels_get_equal_shares_until_they_run_out() {
    let labels = [["common"; 12].as_slice(), &["usual"; 6], &["rare"]].concat();
    let example = |(number, label): (usize, &&str)| pair(&format!("[Ada] met [{number}]."), label);
    let index = index_of(&Vec::from_iter(labels.iter().enumerate().map(example)), By::Sentence);
    let (query, mut seen) = ([pair("[Cy] saw [Di].", "saw")], BTreeSet::new());
    for seed in 0..20 {
        for (k, expected) in [(3, [1, 1, 1]), (9, [4, 1, 4]), (15, [8, 1, 6]), (99, [12, 1, 6])] {
            let found = retrieve(&index, &query, &drawn(k, seed)).remove(0);
            let mut counts = BTreeMap::new();
            for near in &found.neighbours {
                *counts.entry(&near.example.label).or_insert(0) += 1;
            }
            assert_eq!(Vec::from_iter(counts.into_values()), expected);
            assert_eq!(BTreeSet::from_iter(contexts(&found)).len(), found.neighbours.len());
        }
        seen.insert(retrieve(&index, &query, &drawn(1, seed)).remove(0).label);
    }
    assert_eq!(seen.len(), 3);
}

#[test]
fn a_draw_depends_on_the_seed_and_the_pair_alone() {
    let (index, queries) = (index_of(&samples("train"), By::Sentence), samples("test"));
    let together = retrieve(&index, &queries, &drawn(6, 7));
    let singly = queries.chunks(1).flat_map(|one| retrieve(&index, one, &drawn(6, 7)));
    assert_eq!(Vec::from_iter(singly), together);
    assert_ne!(together, retrieve(&index, &queries, &drawn(6, 8)));
    assert_ne!(together[0].neighbours, together[1].neighbours);
}

//! Indexes that earlier versions saved still give their results.

use std::fs::read_to_string;

use relgraph::retrieve::Index;
use relgraph::{Document, Precision};
use serde_json::Value;

use super::{contexts, nearest, retrieve};
use crate::model::{pair, repo, threads};

fn open(by: &str) -> Index {
    let mut runtime = threads(2);
    runtime.precision = Precision::F32;
    Index::open(repo(&format!("tests/indexes/1/{by}")), &runtime).unwrap()
}

/// Takes the similarities out of a result line, since they may differ by rounding.
fn similarities(line: &mut Value) -> Vec<f64> {
    let neighbours = line["neighbours"].as_array_mut().unwrap().iter_mut();
    neighbours.map(|near| near["similarity"].take().as_f64().unwrap()).collect()
}

#[test]
fn indexes_of_format_1_give_their_saved_neighbours() {
    let input = read_to_string(repo("tests/models/input.jsonl")).unwrap();
    let documents = Vec::from_iter(input.lines().map(|line| Document::from_json(line).unwrap()));
    for by in ["path", "graph", "sentence", "entities", "relation"] {
        let index = open(by);
        assert_eq!((index.len(), index.none_label()), (12, Some("none")));
        let saved = read_to_string(repo(&format!("tests/indexes/1/{by}.jsonl"))).unwrap();
        let mut saved = saved.lines();
        for document in documents.chunks(1) {
            for found in retrieve(&index, document, &nearest(3)) {
                let found = serde_json::to_string(&found.record(&document[0])).unwrap();
                let [mut found, mut saved] =
                    [&found, saved.next().unwrap()].map(|line| line.parse::<Value>().unwrap());
                let cosines = similarities(&mut found).into_iter().zip(similarities(&mut saved));
                assert!(cosines.map(|(a, b)| (a - b).abs()).all(|gap| gap < 1e-4), "{by}");
                assert_eq!(found, saved, "{by}");
            }
        }
        assert_eq!(saved.next(), None);
    }
}

/// It was indexed with a graph of the whole text, so only its saved hash identifies it.
#[test]
fn an_index_of_format_1_knows_its_own_pair_in_other_sentences() {
    let index = open("sentence");
    let has_it = |text| {
        let found = retrieve(&index, &[pair(text, "met")], &nearest(99));
        contexts(&found[0]).contains(&"Dr. Ada met Bo.")
    };
    assert!(!has_it("Dr. [Ada] met [Bo].") && has_it("Dr. [Ada] [met] Bo."));
}

//! Models that earlier versions saved still give their results.

use std::path::PathBuf;

use relgraph::learn::EncoderOptions;
use relgraph::{Document, Embedder, Model, Precision, Runtime};
use serde_json::Value;

use super::{predict, repo, threads};

fn saved(path: &str) -> PathBuf {
    repo("tests/models").join(path)
}

fn lines<T>(path: &str, parse: impl Fn(&str) -> T) -> Vec<T> {
    std::fs::read_to_string(saved(path)).unwrap().lines().map(parse).collect()
}

fn input() -> Vec<Document> {
    lines("input.jsonl", |line| Document::from_json(line).unwrap())
}

fn in_f32() -> Runtime {
    let mut runtime = threads(2);
    runtime.precision = Precision::F32;
    runtime
}

#[test]
fn models_of_format_1_give_their_saved_results() {
    for name in ["fitted", "pooled", "fitted-on-markers", "ftsim"] {
        let model = Model::open(saved(&format!("1/{name}")), &in_f32()).unwrap();
        let found = predict(&model, &input());
        let saved: Vec<Value> = lines(&format!("1/{name}.jsonl"), |line| line.parse().unwrap());
        assert_eq!(found.len(), saved.len());
        for (found, saved) in found.iter().zip(saved) {
            assert_eq!(saved["label"], *found.label, "{name}");
            assert!((saved["score"].as_f64().unwrap() - f64::from(found.score)).abs() < 1e-3);
        }
    }
}

#[test]
fn embedders_of_format_1_give_their_saved_vectors() {
    for name in ["tagsim", "tagsim-paper"] {
        let encoder = EncoderOptions::new(saved(&format!("1/{name}")));
        let embedder = Embedder::open(&encoder, None, &in_f32()).unwrap();
        let pairs = embedder.embed(&input()).into_iter().flat_map(Result::unwrap);
        let found = Vec::from_iter(pairs.flat_map(|pair| pair.vector));
        let vector = |line: &str| serde_json::from_str::<Vec<f32>>(line).unwrap();
        let saved = lines(&format!("1/{name}.jsonl"), vector).concat();
        assert_eq!(found.len(), saved.len());
        assert!(
            found.iter().zip(saved).all(|(found, saved)| (found - saved).abs() < 1e-4),
            "{name}"
        );
    }
}

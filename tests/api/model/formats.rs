//! Models that earlier versions saved still give their results.

use relgraph::{Document, Model, Precision};
use serde_json::Value;

use super::{predict, repo, threads};

#[test]
fn models_of_format_1_give_their_saved_results() {
    let read = |path: &str| std::fs::read_to_string(repo(&format!("tests/models/{path}"))).unwrap();
    let documents = Vec::from_iter(read("input.jsonl").lines().flat_map(Document::from_json));
    let mut runtime = threads(2);
    runtime.precision = Precision::F32;
    for name in ["fitted", "pooled", "fitted-on-markers"] {
        let model = Model::open(repo(&format!("tests/models/1/{name}")), &runtime).unwrap();
        let (found, saved) = (predict(&model, &documents), read(&format!("1/{name}.jsonl")));
        assert_eq!(found.len(), saved.lines().count());
        for (found, line) in found.iter().zip(saved.lines()) {
            let saved: Value = serde_json::from_str(line).unwrap();
            assert_eq!(saved["label"], *found.label, "{name}");
            assert!((saved["score"].as_f64().unwrap() - f64::from(found.score)).abs() < 1e-3);
        }
    }
}

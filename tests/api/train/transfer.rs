//! Trained models as the start of `train` and of `fit`.

use std::sync::Arc;

use super::*;
use crate::model::{accuracy, assert_fails, try_fit};

fn trained(documents: Vec<Document>, options: Value) -> Saved {
    Saved::of(&Training::new(documents, options).run().unwrap())
}

fn further(source: &Saved, documents: Vec<Document>, options: Value) -> Result<Model> {
    let encoder = EncoderOptions::new(source.path());
    Training { encoder, ..Training::new(documents, options) }.run()
}

/// The values of one of a model's tensors.
fn tensor(saved: &Saved, name: &str) -> Vec<f32> {
    let bytes = fs::read(saved.path().join("model.safetensors")).unwrap();
    let tensors = safetensors::SafeTensors::deserialize(&bytes).unwrap();
    let (values, _) = tensors.tensor(name).unwrap().data().as_chunks();
    values.iter().copied().map(f32::from_le_bytes).collect()
}

/// Trains on with steps too small to change a weight, and checks that the old ones stay in place.
#[track_caller]
fn assert_grows(source: &Saved, documents: Vec<Document>, names: &[&str]) -> Value {
    let options = json!({"epochs": 1, "learning_rate": 1e-30, "seed": 1});
    let grown = Saved::of(&further(source, documents, options).unwrap());
    for name in names {
        assert!(tensor(&grown, name).starts_with(&tensor(source, name)), "{name}");
    }
    grown.network()
}

#[test]
fn new_labels_and_roles_are_learned_on_top_of_a_model() {
    let source = trained(task(6, &["obj", "obl"], by_dependency), json!({"epochs": 1}));
    let documents = task(9, &["iobj", "obl", "xcomp"], by_dependency);
    let model =
        further(&source, documents.clone(), json!({"epochs": 15, "batch_size": 3})).unwrap();
    assert_eq!(model.labels(), ["iobj", "obl", "xcomp"].map(Arc::from));
    assert_eq!((model.layers(), accuracy(&model, &documents)), (1, 1.0));
}

#[test]
fn known_roles_keep_their_places_and_weights() {
    for (bases, name) in [(2, "pairs.graph.0.mixes"), (0, "pairs.graph.3.type.7.weight")] {
        let options = json!({"epochs": 1, "bases": bases});
        let source = trained(task(6, &["obj", "obl"], by_dependency), options);
        let names = [name, "pairs.hidden.weight", "encoder.layer.0.attention.self.key.weight"];
        let network = assert_grows(&source, task(6, &["iobj", "obl"], by_dependency), &names);
        assert_eq!(network["graph"]["roles"], json!(["nsubj", "obj", "obl", "iobj"]));
        assert_eq!(network["graph"]["bases"], bases);
    }
}

#[test]
fn known_types_keep_their_places_and_weights() {
    let options = json!({"epochs": 1, "architecture": "markers"});
    let source = trained(task(2, &["pet", "pest"], by_type), options);
    let network = assert_grows(&source, task(2, &["prey", "pet"], by_type), &["pairs.tags"]);
    assert_eq!(network["types"], json!(["animal", "pet", "pest", "prey"]));
    assert_eq!(network["architecture"], "markers");
}

#[test]
fn the_graph_or_the_architecture_may_change() {
    let source = trained(task(6, &["obj", "obl"], by_dependency), json!({"epochs": 1}));
    let network = |documents, options| {
        Saved::of(&further(&source, documents, options).unwrap()).network()["graph"].take()
    };
    let amr = network(task(6, &["ARG1", "ARG2"], by_amr), json!({"epochs": 1}));
    assert_eq!(amr["roles"], json!(["arg0", "arg1", "arg2"]));
    let trees = || task(2, &["obj", "obl"], by_dependency);
    assert_eq!(network(trees(), json!({"epochs": 1, "bases": 2}))["bases"], 2);
    assert!(network(trees(), json!({"epochs": 1, "architecture": "markers"})).is_null());
    assert!(network(task(2, &["bit", "fed"], by_verb), json!({"epochs": 1})).is_null());
}

#[test]
fn fit_reads_a_trained_models_network_and_keeps_it() {
    for architecture in ["pooled", "markers"] {
        let options = json!({"epochs": 1, "architecture": architecture});
        let source = trained(task(6, &["obj", "obl"], by_dependency), options);
        let encoder = EncoderOptions::new(source.path());
        // With and without the graph that the source was trained on.
        for documents in [task(4, &["iobj", "obj"], by_dependency), task(4, &["a", "b"], by_verb)] {
            let model = try_fit(&documents, &Default::default(), &encoder, &threads(1)).unwrap();
            let saved = Saved::of(&model);
            assert_eq!(saved.network(), source.network());
            assert_eq!(accuracy(&Model::open(saved.path(), &threads(1)).unwrap(), &documents), 1.0);
        }
    }
}

#[test]
fn an_altered_source_is_refused() {
    let documents = task(2, &["bit", "fed"], by_verb);
    let source = trained(documents.clone(), json!({"epochs": 1}));
    let path = source.path().join("model.safetensors");
    let mut bytes = fs::read(&path).unwrap();
    *bytes.last_mut().unwrap() ^= 1;
    fs::write(path, bytes).unwrap();
    assert_fails(further(&source, documents, json!({})), &["model.safetensors", "altered"]);
}

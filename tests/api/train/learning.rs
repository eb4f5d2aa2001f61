//! What each network can learn, and what is refused.

use relgraph::Precision;
use relgraph::model::Source;

use super::*;
use crate::model::{accuracy, assert_fails, distance, edited, predict, samples};

#[track_caller]
fn assert_learns(documents: Vec<Document>, options: Value) -> Model {
    let training = Training::new(documents, options);
    let model = training.run().unwrap();
    assert_eq!(accuracy(&model, &training.documents), 1.0, "{:?}", training.options);
    model
}

#[test]
fn the_defaults_learn_a_few_examples_and_apply_them_to_others() {
    let mut documents = task(36, &["bit", "fed", "saw"], by_verb);
    let unseen = documents.split_off(24);
    assert_eq!(accuracy(&assert_learns(documents, json!({})), &unseen), 1.0);
}

#[test]
fn both_architectures_tell_the_pairs_of_one_sentence_apart() {
    let both_ways = |animals: [&str; 2], verb: &str| {
        let mut document = by_verb(animals, verb);
        document.add_relation(1, 0, Some("backwards")).unwrap();
        document
    };
    for architecture in ["pooled", "markers"] {
        let options = json!({"architecture": architecture, "epochs": 20});
        assert_learns(task(4, &["bit"], both_ways), options);
    }
}

#[test]
fn both_architectures_read_types() {
    for architecture in ["pooled", "markers"] {
        let options = json!({"architecture": architecture, "epochs": 30});
        let model = assert_learns(task(4, &["pet", "pest"], by_type), options);
        assert_eq!(model.sources(), [Source::Text, Source::Types]);
    }
}

#[test]
fn a_type_is_the_same_in_any_letter_case_and_composition() {
    let documents = task(4, &["café", "CAFE\u{301}"], by_type);
    let model = Training::new(documents.clone(), json!({"epochs": 1})).run().unwrap();
    assert_eq!(Saved::of(&model).network()["types"], json!(["animal", "café"]));
    let found = predict(&crate::model::fit(&documents), &documents);
    assert_eq!(found[0], found[1]);
}

#[test]
fn the_graph_network_reads_dependencies() {
    let model = assert_learns(task(8, &["obj", "obl"], by_dependency), json!({"epochs": 15}));
    assert_eq!(model.sources(), [Source::Text, Source::Dependencies]);
}

#[test]
fn the_papers_preset_reads_amr_with_a_matrix_for_each_role() {
    let options = json!({"paper": true, "epochs": 15, "learning_rate": 0.003});
    let model = assert_learns(task(8, &["ARG1", "ARG2"], by_amr), options);
    let roles = ["arg0", "arg1", "arg2"];
    let graph = json!({"is_amr": true, "roles": roles, "inverse_edges": false, "bases": 0});
    assert_eq!(Saved::of(&model).network()["graph"], graph);
}

#[test]
fn a_seed_gives_the_same_bytes_on_any_number_of_threads() {
    let manifest = |(seed, count)| {
        let options = json!({"epochs": 1, "batch_size": 16, "seed": seed});
        let training = Training::new(samples("train"), options);
        Saved::of(&Training { runtime: threads(count), ..training }.run().unwrap()).manifest()
    };
    let [first, again, other] = [(1, 1), (1, 3), (2, 1)].map(manifest);
    assert_eq!(first, again);
    assert_ne!(first, other);
}

#[test]
fn a_saved_model_answers_as_it_did_in_any_batch_and_nearly_so_in_f32() {
    let (test, mut exact) = (samples("test"), threads(1));
    exact.precision = Precision::F32;
    for architecture in ["pooled", "markers"] {
        let options = json!({"architecture": architecture, "epochs": 2, "batch_size": 16});
        let model = Training::new(samples("train"), options).run().unwrap();
        let (expected, saved) = (predict(&model, &test), Saved::of(&model));
        let opened = Model::open(saved.path(), &threads(2)).unwrap();
        assert_eq!(predict(&opened, &test), expected);
        assert_eq!(Vec::from_iter(test.chunks(1).flat_map(|one| predict(&opened, one))), expected);
        let exact = predict(&Model::open(saved.path(), &exact).unwrap(), &test);
        assert!(distance(&exact, &expected) < 0.02, "{}", distance(&exact, &expected));
    }
}

#[test]
fn a_pair_without_a_graph_or_types_is_answered_with_notes() {
    let options = json!({"epochs": 1, "batch_size": 64});
    let model = Training::new(samples("train"), options).run().unwrap();
    let bare = edited("test", |json| {
        json["conllu"].take();
        json["entities"][0]["type"].take();
    });
    let found = &predict(&model, &bare)[0];
    assert!(found.notes.len() == 2 && found.score.is_finite(), "{found:?}");
}

#[test]
fn contexts_longer_than_the_encoder_and_nested_entities_are_trained_on() {
    let filler = "and so on ".repeat(60);
    let mut nested = pair("[the big cat] met [a dog]", "a");
    let inner = nested.add_entity((4..7).into(), None).unwrap();
    nested.add_relation(inner, 0, Some("b")).unwrap();
    let documents = vec![pair(&format!("{filler}[cat] {filler}[dog] {filler}"), "b"), nested];
    for architecture in ["pooled", "markers"] {
        let options = json!({"architecture": architecture, "epochs": 1});
        let model = Training::new(documents.clone(), options).run().unwrap();
        let notes = predict(&model, &documents).into_iter().map(|found| found.notes.len());
        assert_eq!(Vec::from_iter(notes), [1, 0, 0]);
    }
}

#[test]
fn a_run_that_diverges_is_an_error_even_in_its_last_step() {
    for (rate, epochs) in [(30.0, 4), (1e30, 4), (1e4, 1), (1e30, 1)] {
        let options = json!({"learning_rate": rate, "epochs": epochs});
        let outcome = Training::new(task(4, &["bit", "fed"], by_verb), options).run();
        assert!(outcome.is_err(), "a rate of {rate} for {epochs} steps");
        assert_fails(outcome, &["diverged", "lower the learning rate"]);
    }
}

#[test]
fn options_that_cannot_be_followed_are_refused() {
    let run = |options| Training::new(task(2, &["bit", "fed"], by_verb), options).run();
    assert_fails(run(json!({"learning_rate": 0})), &["above 0"]);
    assert_fails(run(json!({"bases": 257})), &["256 bases"]);
    assert_fails(run(json!({"architecture": "markers", "paper": true})), &["pooled"]);
}

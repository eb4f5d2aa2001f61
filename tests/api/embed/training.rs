use std::ops::ControlFlow;

use relgraph::learn::{EncoderOptions, GraphCorpus, Observer, TrainOptions, train_embedder};
use relgraph::{ErrorKind, Model, Result};
use serde_json::{Value, json};
use tempfile::TempDir;

use super::*;
use crate::model::assert_fails;

/// Sixteen different paths.
fn corpus() -> Vec<Document> {
    let sentence = |index: usize| {
        let verb = ["pour", "move", "put", "take"][index % 4];
        let role = ["destination", "source"][index / 4 % 2];
        let head = ["rum", "oil"][index / 8];
        let graph = format!("(v / {verb}-01 :ARG1 (h / {head}) :{role} (t / pan))");
        parsed(&format!("{verb} [{head}] to the [pan]"), &graph)
    };
    (0..16).map(sentence).collect()
}

fn one_layer() -> EncoderOptions {
    let mut encoder = encoder("bert");
    encoder.layers = Some(1);
    encoder
}

fn observed(
    from: &EncoderOptions,
    options: &TrainOptions,
    observer: &mut Observer,
) -> Result<Embedder> {
    let documents = corpus();
    let corpus = GraphCorpus::Documents(&Vec::from_iter(&documents));
    train_embedder(&corpus, from, options, &threads(1), observer)
}

fn options(fields: Value) -> TrainOptions {
    serde_json::from_value(fields).unwrap()
}

/// The embedder, and the loss of each epoch.
fn trained(from: &EncoderOptions, fields: Value) -> (Embedder, Vec<f32>) {
    let mut losses = Vec::new();
    let embedder = observed(from, &options(fields), &mut |progress| {
        losses.extend(progress.loss.filter(|_| progress.ends_epoch));
        ControlFlow::Continue(())
    });
    (embedder.unwrap(), losses)
}

fn saved(embedder: &Embedder) -> TempDir {
    let folder = TempDir::new().unwrap();
    embedder.save(&folder).unwrap();
    folder
}

#[test]
fn each_objective_and_form_lowers_its_loss() {
    for fields in [
        json!({"architecture": "tagsim"}),
        json!({"architecture": "amrsim"}),
        json!({"architecture": "tagsim", "objective": "tension"}),
        json!({"architecture": "amrsim", "paper": true}),
    ] {
        let mut all = json!({"epochs": 12, "learning_rate": 2e-3, "batch_size": 8});
        all.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
        let (_, losses) = trained(&one_layer(), all);
        assert!(
            losses[9..].iter().sum::<f32>() < 0.9 * losses[..3].iter().sum::<f32>(),
            "{fields}: {losses:?}"
        );
    }
}

#[test]
fn a_new_graph_encoder_starts_as_the_plain_encoder() {
    let (embedder, _) =
        trained(&one_layer(), json!({"architecture": "amrsim", "learning_rate": 1e-12}));
    let plain = Embedder::open(&one_layer(), Some(By::Graph), &threads(1)).unwrap();
    let documents = corpus();
    for (a, b) in vectors(&embedder, &documents).iter().zip(vectors(&plain, &documents)) {
        assert!(cosine(a, &b) > 0.999);
    }
}

#[test]
fn a_saved_embedder_gives_the_same_vectors_and_is_trained_further() {
    let documents = corpus();
    let (whole, _) =
        trained(&one_layer(), json!({"architecture": "amrsim", "learning_rate": 1e-2}));
    let folder = saved(&whole);
    let from = EncoderOptions::new(&folder);
    let opened = Embedder::open(&from, None, &threads(2)).unwrap();
    assert_eq!(opened.by(), By::Graph);
    assert_eq!(vectors(&opened, &documents), vectors(&whole, &documents));
    assert_fails(Model::open(&folder, &threads(1)), &["no labels", "embed"]);

    let (trimmed, _) = trained(&from, json!({"learning_rate": 1e-12}));
    assert_eq!(trimmed.by(), By::Path);
    let folder = saved(&trimmed);
    let kept = Embedder::open(&EncoderOptions::new(folder.path()), Some(By::Graph), &threads(1));
    for (a, b) in vectors(&kept.unwrap(), &documents).iter().zip(vectors(&whole, &documents)) {
        assert!(cosine(a, &b) > 0.9999);
    }
}

#[test]
fn training_leaves_the_text_encoder_as_it_was() {
    let folder = saved(&trained(&one_layer(), json!({"learning_rate": 1e-2})).0);
    let [after, before] = [EncoderOptions::new(&folder), one_layer()]
        .map(|encoder| Embedder::open(&encoder, Some(By::Sentence), &threads(1)).unwrap());
    assert_eq!(vectors(&after, &corpus()), vectors(&before, &corpus()));
}

#[test]
fn a_resumed_run_ends_as_an_unbroken_one() {
    for objective in ["in-batch", "tension"] {
        let fields = json!({"objective": objective, "batch_size": 4, "learning_rate": 1e-3});
        let folder = TempDir::new().unwrap();
        let mut resumed = options(fields.clone());
        resumed.checkpoint = Some(folder.path().join("checkpoint"));
        let stopped = observed(&one_layer(), &resumed, &mut |progress| match progress.done {
            8.. => ControlFlow::Break(()),
            _ => ControlFlow::Continue(()),
        });
        assert_eq!(stopped.err().unwrap().kind(), ErrorKind::Cancelled);
        let mut first = None;
        let finished = observed(&one_layer(), &resumed, &mut |progress| {
            first.get_or_insert(progress.done);
            ControlFlow::Continue(())
        });
        assert_eq!(first, Some(12));
        let unbroken = trained(&one_layer(), fields).0;
        assert_eq!(vectors(&finished.unwrap(), &corpus()), vectors(&unbroken, &corpus()));
    }
}

#[test]
fn a_corpus_with_nothing_to_tell_apart_is_refused() {
    let attempt = |corpus, fields| {
        let mut observer = |_| ControlFlow::Continue(());
        train_embedder(&corpus, &one_layer(), &options(fields), &threads(1), &mut observer)
    };
    let graphs = ["(a / cat)", "(b / cat)", "(c / dog)"].map(graph);
    assert!(attempt(GraphCorpus::Graphs(&graphs), json!({})).is_ok());
    assert_fails(attempt(GraphCorpus::Graphs(&graphs[..2]), json!({})), &["not two that differ"]);
    let tagsim = json!({"architecture": "tagsim"});
    assert_fails(attempt(GraphCorpus::Graphs(&graphs), tagsim), &["needs documents"]);
    let unparsed = [&pair("[cat] met [dog]", "a"), &pair("[hen] saw [fox]", "b")];
    assert_fails(attempt(GraphCorpus::Documents(&unparsed), json!({})), &["AMR paths"]);
}

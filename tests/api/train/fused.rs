//! FTSim, and its graph encoder alone.

use relgraph::Embedder;
use relgraph::graph::GraphKind;
use relgraph::learn::Graphs;
use relgraph::model::{By, Source};

use super::*;
use crate::model::{accuracy, assert_fails, predict};

fn training(architecture: &str, graphs: Graphs) -> Training {
    let options = json!({"architecture": architecture, "epochs": 16, "learning_rate": 3e-3});
    Training { graphs, ..Training::new(task(16, &["source", "purpose"], by_amr), options) }
}

#[test]
fn a_label_that_only_the_graph_shows_is_learned_and_embedded() {
    for architecture in ["markers", "graph"] {
        let training = training(architecture, Graphs::Only(GraphKind::Amr));
        let (model, documents) = (training.run().unwrap(), &training.documents);
        assert_eq!(accuracy(&model, documents), 1.0, "{architecture}");
        let saved = Saved::of(&model);
        let opened = Model::open(saved.path(), &threads(2)).unwrap();
        assert_eq!(predict(&opened, documents), predict(&model, documents));
        assert_eq!(predict(&opened, &[pair("[cat] met [dog]", "source")])[0].notes.len(), 1);

        let embedder =
            Embedder::open(&EncoderOptions::new(saved.path()), None, &threads(1)).unwrap();
        assert_eq!(embedder.by(), By::Relation);
        let vectors =
            embedder.embed(documents).into_iter().map(|found| found.unwrap().remove(0).vector);
        let vectors = Vec::from_iter(vectors);
        assert_eq!(vectors[0].len(), embedder.width());
        let cosine =
            |other: usize| vectors[0].iter().zip(&vectors[other]).map(|(a, b)| a * b).sum::<f32>();
        // The second has the first's text and the other label, and the third the reverse.
        assert!(cosine(2) > cosine(1), "{architecture}");
    }
}

#[test]
fn markers_read_a_graph_only_when_asked() {
    let mut training = training("markers", Graphs::Auto);
    training.options.epochs = 1.try_into().ok();
    assert_eq!(training.run().unwrap().sources(), [Source::Text]);
}

#[test]
fn an_architecture_that_cannot_learn_these_examples_is_refused() {
    assert_fails(training("graph", Graphs::None).run(), &["needs AMR graphs"]);
    assert_fails(training("tagsim", Graphs::Auto).run(), &["embedders"]);
}

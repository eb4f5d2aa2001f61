//! A pair that lacks something says so, and is scored as by a model that never had it.

use relgraph::document::{GraphKind, Note};
use relgraph::learn::Graphs;

use super::*;
use crate::cases::conllu;

#[track_caller]
fn assert_falls_back(input: &[Document], note: Note, graphs: Graphs, no_types: bool) {
    let train = samples("train");
    let found = predict(&fit(&train), input);
    assert!(found.iter().all(|found| found.notes == [note]), "{found:?}");

    let lesser = fit_with(&train, &options(|o| (o.graphs, o.no_types) = (graphs, no_types)));
    let distance = distance(&found, &predict(&lesser, input));
    assert!(distance < 0.005, "the scores differ by {distance}");
}

/// The sample inputs that lack nothing, as `edit` leaves them.
fn whole_inputs(edit: impl Fn(&mut Value)) -> Vec<Document> {
    let answers = fit(&samples("train")).classify(&samples("input"), 0);
    let is_whole = answers.iter().map(|answer| answer.iter().flatten().all(|p| p.notes.is_empty()));
    edited("input", edit)
        .into_iter()
        .zip(is_whole)
        .filter(|pair| pair.1)
        .map(|pair| pair.0)
        .collect()
}

fn without(keys: &[&str]) -> Vec<Document> {
    whole_inputs(|json| json.as_object_mut().unwrap().retain(|key, _| !keys.contains(&&**key)))
}

fn with_types(name: Value) -> Vec<Document> {
    whole_inputs(|json| {
        json["entities"].as_array_mut().unwrap().iter_mut().for_each(|e| e["type"] = name.clone())
    })
}

/// A pair of typed entities with the given graphs.
fn parsed(text: &str, trees: &[&str], amr: &str) -> [Document; 1] {
    let mut json = marked(text);
    (json["entities"][0]["type"], json["entities"][1]["type"]) = (json!("PERSON"), json!("ORG"));
    (json["conllu"], json["amr"]) =
        (trees.iter().map(|tree| conllu(tree)).collect::<String>().into(), amr.into());
    json["relations"] = json!([{"head": 0, "tail": 1}]);
    [parse(&json)]
}

#[test]
fn no_graph() {
    let only = Graphs::Only;
    assert_falls_back(&without(&["amr"]), Note::NoGraph, only(GraphKind::Dependency), false);
    assert_falls_back(&without(&["conllu"]), Note::NoGraph, only(GraphKind::Amr), false);
    assert_falls_back(&without(&["amr", "conllu"]), Note::NoGraph, Graphs::None, false);
}

#[test]
fn no_types_or_none_that_the_examples_had() {
    for name in [Value::Null, json!(""), json!("GALAXY")] {
        assert_falls_back(&with_types(name), Note::NoTypes, Graphs::Auto, true);
    }
}

#[test]
fn unaligned_entity() {
    let tree = "Ana/2/nsubj sued/0/root Acme/2/dobj";
    let input = parsed("[Ana] sued [Acme]", &[tree], "(s / sue-02~e.1 :ARG0 (p / person~e.0))");
    assert_falls_back(&input, Note::UnalignedEntity, Graphs::Only(GraphKind::Dependency), false);
}

#[test]
fn no_path() {
    let trees = ["Ana/2/nsubj left/0/root ./2/punct", "Acme/2/nsubj fell/0/root ./2/punct"];
    let amr = "# ::snt Ana left.\n(l / leave-11 :ARG0 (a / Ana))\n\n\
               # ::snt Acme fell.\n(f / fall-01 :ARG1 (a / Acme))";
    let input = parsed("[Ana] left. [Acme] fell.", &trees, amr);
    assert_falls_back(&input, Note::NoPath, Graphs::None, false);
}

#[test]
fn the_graphs_and_types_change_the_scores_when_they_are_there() {
    let model = fit(&samples("train"));
    let whole = predict(&model, &without(&[]));
    for input in [without(&["amr"]), without(&["conllu"]), with_types(Value::Null)] {
        assert!(distance(&whole, &predict(&model, &input)) > 0.02);
    }
}

#[test]
fn a_model_does_not_miss_what_it_never_reads() {
    let model =
        fit_with(&samples("train"), &options(|o| (o.graphs, o.no_types) = (Graphs::None, true)));
    assert_eq!(predict(&model, &[pair("[Ana] sued [Acme]", "")])[0].notes, []);
}

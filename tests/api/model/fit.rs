use std::num::NonZeroUsize;
use std::ops::ControlFlow;

use rand::prelude::*;
use rand_chacha::ChaCha8Rng;
use relgraph::document::{GraphKind, Reader};
use relgraph::learn::{Examples, Graphs, Progress};
use relgraph::model::Source;
use relgraph::{Document, ErrorKind};

use super::*;

const VERBS: [&str; 5] = ["founded", "sued", "bought", "joined", "supplies"];

/// Sentences that all differ, whose verbs are their labels and go round in turn.
fn rotation(numbers: std::ops::Range<usize>, labels: usize) -> Vec<Document> {
    let sentence = |number: usize| {
        let verb = VERBS[number % labels];
        pair(&format!("[{}] {verb} [{}]", number / 53, number % 53), verb)
    };
    numbers.map(sentence).collect()
}

#[test]
fn every_family_of_encoder_learns_the_samples() {
    let train = samples("train");
    for name in ["bert", "bert-legacy", "distilbert", "roberta", "xlm-roberta"] {
        let model = try_fit(&train, &options(|_| ()), &encoder(name), &threads(2)).unwrap();
        assert!(accuracy(&model, &train) > 0.95, "{name}");
        assert!(model.labels().is_sorted() && model.labels().len() == 6);
    }
}

#[test]
fn one_example_a_label_is_enough() {
    let model = fit(&rotation(0..3, 3));
    assert_eq!(accuracy(&model, &rotation(0..3, 3)), 1.0);
    let unseen = VERBS[..3].iter().map(|verb| pair(&format!("[7] {verb} [9]"), verb));
    assert_eq!(accuracy(&model, &Vec::from_iter(unseen)), 1.0);
}

#[test]
fn identical_examples_with_different_labels_share_the_probability() {
    let train = ["a", "b"].map(|label| pair("[Ana] met [Bo].", label));
    assert!((predict(&fit(&train), &train)[0].score - 0.5).abs() < 0.01);
}

/// Past 2,000 pairs another solver takes over.
#[test]
fn a_large_fit_is_right_and_confident_whatever_the_order_of_its_labels() {
    let mut shallow = encoder("distilbert");
    shallow.layers = Some(1);
    let model = try_fit(&rotation(0..2050, 5), &options(|_| ()), &shallow, &threads(2)).unwrap();
    let test = rotation(2050..2100, 5);
    assert_eq!(accuracy(&model, &test), 1.0);
    let least = predict(&model, &test).iter().map(|found| found.score).fold(1.0, f32::min);
    assert!(least > 0.9, "the least score is {least}");
}

#[test]
fn scores_are_low_when_the_labels_cannot_be_learned() {
    let arbitrary = |number: usize| {
        let label = if ChaCha8Rng::seed_from_u64(number as u64).random() { "a" } else { "b" };
        pair(&format!("[{}] met [{}]", number / 13, number % 13), label)
    };
    let model = fit(&Vec::from_iter((0..150).map(arbitrary)));
    let found = predict(&model, &Vec::from_iter((150..200).map(arbitrary)));
    let mean = found.iter().map(|found| found.score).sum::<f32>() / 50.0;
    assert!(mean < 0.65, "the mean score is {mean}");
}

#[test]
fn the_options_and_the_examples_choose_the_sources() {
    use Source::{Amr, Dependencies, Text, Types};
    let train = &samples("train")[..14];
    let sources = |graphs, no_types| {
        fit_with(train, &options(|o| (o.graphs, o.no_types) = (graphs, no_types))).sources()
    };
    assert_eq!(sources(Graphs::Auto, false), [Text, Dependencies, Amr, Types]);
    assert_eq!(sources(Graphs::Only(GraphKind::Amr), true), [Text, Amr]);
    assert_eq!(sources(Graphs::None, false), [Text, Types]);

    let plain = rotation(0..4, 2);
    assert_eq!(fit(&plain).sources(), [Text]);
    let trees = options(|o| o.graphs = Graphs::Only(GraphKind::Dependency));
    assert_fails(Examples::select(&plain, &trees), &["no example has `conllu`"]);
}

#[test]
fn three_quarters_of_the_layers_are_read_unless_told_otherwise() {
    let layers = |layers| {
        let mut encoder = encoder("bert");
        encoder.layers = layers;
        try_fit(&rotation(0..2, 2), &options(|_| ()), &encoder, &threads(1)).map(|m| m.layers())
    };
    assert_eq!([None, Some(1), Some(4)].map(layers), [Ok(3), Ok(1), Ok(4)]);
    assert_fails(layers(Some(5)), &["1 to 4"]);
}

#[test]
fn shots_are_drawn_by_the_seed() {
    let (train, input) = (samples("train"), samples("input"));
    let shots = |count, seed| options(|o| (o.shots, o.seed) = (NonZeroUsize::new(count), seed));
    let count = |count| Examples::select(&train, &shots(count, 0)).unwrap().pair_count();
    assert_eq!([1, 2, 100].map(count), [6, 12, 42]);

    let [first, again, other] = [1, 1, 2].map(|seed| fit_with(&train, &shots(2, seed)));
    assert_eq!(first.labels().len(), 6);
    assert_eq!(predict(&first, &input), predict(&again, &input));
    assert_ne!(predict(&first, &input), predict(&other, &input));
}

#[test]
fn the_none_label_is_a_usual_name_or_the_one_given() {
    let none_label = |labels: [&str; 2], given: Option<&str>| {
        let train = labels.map(|label| pair(&format!("[a] {label} [b]"), label));
        let options = options(|o| o.none_label = given.map(str::to_owned));
        let model = try_fit(&train, &options, &encoder("bert"), &threads(1));
        model.map(|model| model.none_label().map(str::to_owned))
    };
    for usual in ["none", "no_relation", "NA", "Other", "NO_RELATION"] {
        assert_eq!(none_label(["a", usual], None), Ok(Some(usual.into())));
    }
    assert_eq!(none_label(["a", "b"], None), Ok(None));
    assert_eq!(none_label(["a", "Other"], Some("a")), Ok(Some("a".into())));
    assert_fails(none_label(["a", "b"], Some("c")), &["\"c\""]);
}

#[test]
fn negatives_are_added_before_shots_are_drawn() {
    let mut document = parse(&marked("[Ana] met [Bo] and [Cy]. Then [Di] left."));
    document.add_relation(0, 1, Some("met")).unwrap();
    let count = |shots| {
        let options = options(|o| (o.negatives, o.shots) = (true, NonZeroUsize::new(shots)));
        Examples::select(std::slice::from_ref(&document), &options).unwrap().pair_count()
    };
    assert_eq!([0, 2].map(count), [6, 3]);
}

#[test]
fn examples_that_teach_nothing_are_refused() {
    let select = |documents: &[Document]| Examples::select(documents, &options(|_| ())).map(drop);
    assert_fails(select(&[]), &["no labelled pairs"]);
    assert_fails(select(&rotation(0..3, 1)), &["\"founded\"", "second label"]);

    let mut both_ways = pair("[Ana] met [Bo].", "met");
    both_ways.add_relation(1, 0, Some("met by")).unwrap();
    assert_fails(
        Examples::select(&[both_ways], &options(|o| o.negatives = true)),
        &["no negatives"],
    );
}

#[test]
fn every_bad_document_is_listed_before_learning_starts() {
    let mut unlabelled = parse(&marked("[Ana] met [Bo]."));
    let unlisted = unlabelled.to_json();
    unlabelled.add_relation(0, 1, None).unwrap();
    let mut broken_graph = pair("[Ana] met [Bo].", "met");
    broken_graph.set_amr("(m / meet-03").unwrap();
    let good = rotation(0..2, 2);
    let [first, second, unlabelled, broken_graph] =
        [&good[0], &good[1], &unlabelled, &broken_graph].map(Document::to_json);
    let lines = [&first, "{", &second, &unlabelled, &unlisted, &broken_graph].join("\n");

    let documents = Vec::from_iter(Reader::new(lines.as_bytes()));
    let causes = ["4 of the", "line 2: ", "4: relation 0 has no label", "line 5: ", "line 6: "];
    assert_fails(Examples::select(&documents, &options(|_| ())), &causes);
}

#[test]
fn progress_reaches_its_total_and_can_cancel() {
    let train = rotation(0..140, 2);
    let examples = Examples::select(&train, &options(|_| ())).unwrap();
    let run = |stop_at: usize| {
        let mut seen = Vec::new();
        let mut observe = |progress: Progress| {
            seen.push((progress.done, progress.total));
            if progress.done < stop_at { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        };
        let model = relgraph::learn::fit(&examples, &encoder("bert"), &threads(1), &mut observe);
        (model.err().map(|error| error.kind()), seen)
    };
    let (error, seen) = run(usize::MAX);
    assert!(error.is_none() && seen.is_sorted() && seen.ends_with(&[(140, 140)]), "{seen:?}");
    let (error, seen) = run(1);
    assert!(error == Some(ErrorKind::Cancelled) && seen.last().unwrap().0 < 140, "{seen:?}");
}

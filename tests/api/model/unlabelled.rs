//! Pairs that `fit` reads without their labels.

use rand::prelude::*;
use rand_chacha::ChaCha8Rng;

use super::*;

/// Sentences labelled 0, 1 or 2. Half have their label's verb, and half one that says nothing.
fn hinted(labels: impl Iterator<Item = usize>, seed: u64) -> Vec<Document> {
    let mut random = ChaCha8Rng::seed_from_u64(seed);
    let document = |label: usize| {
        let verb = if random.random() { ["sued", "bought", "joined"][label] } else { "met" };
        pair(&format!("[Ana] {verb} [them]"), &label.to_string())
    };
    labels.map(document).collect()
}

/// Eight of every ten are 0.
fn skewed(count: usize) -> impl Iterator<Item = usize> {
    (0..count).map(|index| (index % 10).saturating_sub(7))
}

fn fit_beside(labelled: &[Document], unlabelled: &[Document]) -> Result<Model> {
    let mut examples = Examples::select(labelled, &options(|_| ()))?;
    examples.add_unlabelled(unlabelled)?;
    let mut observer = |_| ControlFlow::Continue(());
    relgraph::learn::fit(&examples, &encoder("distilbert"), &threads(2), &mut observer)
}

#[test]
fn they_help_when_some_labels_are_rare() {
    let (train, test) = (hinted(skewed(300), 1), hinted(skewed(100), 2));
    let [with, without] = [false, true].map(|no_unlabelled| {
        let trial = |seed| {
            let mut shots = options(|o| (o.seed, o.no_unlabelled) = (seed, no_unlabelled));
            shots.shots = NonZeroUsize::new(8);
            accuracy(&try_fit(&train, &shots, &encoder("distilbert"), &threads(2)).unwrap(), &test)
        };
        (0..3).map(trial).sum::<f32>() / 3.0
    });
    assert!(with > without + 0.05, "{with} with them, {without} without");
}

#[test]
fn their_labels_are_never_read() {
    let train = &samples("train")[..14];
    let answers = |label: Value| {
        let unlabelled = edited("test", |json| json["relations"][0]["label"] = label.clone());
        predict(&fit_beside(train, &unlabelled).unwrap(), &samples("input"))
    };
    let found = answers(Value::Null);
    assert_eq!(found, answers(json!("founded")));
    assert_eq!(found, answers(json!("a new label")));
    assert_ne!(found, predict(&fit_beside(train, &[]).unwrap(), &samples("input")));
}

#[test]
fn a_document_that_lists_no_pairs_is_refused() {
    let unlisted = parse(&marked("[Ana] met [Bo]."));
    assert_fails(fit_beside(&hinted(0..3, 1), &[unlisted]), &["no `relations` list"]);
}

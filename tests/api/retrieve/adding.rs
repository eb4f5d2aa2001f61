//! What an index takes, and what it refuses.

use std::ops::ControlFlow;

use relgraph::document::Note;
use relgraph::model::By;
use relgraph::retrieve::MAX_CONTEXT_BYTES;

use super::{add, index_of, nearest, retrieve};
use crate::model::{assert_fails, marked, options, pair, parse, samples};

#[test]
fn a_pair_is_held_once_for_each_of_its_labels() {
    let mut index = index_of(&[pair("[Ada] met [Bo].", "met")], By::Path);
    let more = [
        pair("It rained. [Ada] met [Bo].", "met"),
        pair("[Ada] met [Bo].", "knows"),
        pair("[Cy] saw [Di].", "saw"),
        pair("[Cy] saw [Di].", "saw"),
    ];
    let first = add(&mut index, &more, &Default::default()).unwrap();
    assert_eq!((first.added, first.known, first.notes), (2, 2, [(Note::NoGraph, 2)].into()));
    let again = add(&mut index, &more, &Default::default()).unwrap();
    assert_eq!((again.added, again.known, index.len()), (0, 4, 3));
    assert_eq!(index.labels(), ["knows", "met", "saw"].map(Into::into));
}

#[test]
fn a_failed_or_cancelled_add_changes_nothing() {
    let (mut index, queries) = (index_of(&samples("train"), By::Sentence), samples("input"));
    let before = retrieve(&index, &queries, &nearest(99));
    let good = pair("[Cy] saw [Di].", "new");
    let faults = [
        (parse(&marked("[Ed] paid [Flo].")), "no `relations` list"),
        (pair("Ed[ ]paid [Flo].", "paid"), "no character that the encoder reads"),
        (pair(&format!("[Ed] {} [Flo]", "a".repeat(MAX_CONTEXT_BYTES)), "paid"), "limit of 64 KiB"),
    ];
    for (bad, cause) in faults {
        assert_fails(add(&mut index, &[good.clone(), bad], &Default::default()), &[cause]);
    }
    let good = [good];
    let examples = index.select(&good, &Default::default()).unwrap();
    let cancelled = index.add(&examples, &mut |progress| match progress.done {
        0 => ControlFlow::Continue(()),
        _ => ControlFlow::Break(()),
    });
    assert_fails(cancelled, &["cancelled"]);
    assert_eq!(retrieve(&index, &queries, &nearest(99)), before);
    assert_eq!(add(&mut index, &good, &Default::default()).unwrap().added, 1);
}

#[test]
fn later_pairs_keep_to_the_first_name_for_no_relation() {
    let mut index = index_of(&[pair("[Ada] met [Bo].", "met")], By::Sentence);
    assert_eq!(index.none_label(), None);
    let named = |name: &str| options(|options| options.none_label = Some(name.into()));
    add(&mut index, &[pair("[Ada] or [Bo].", "nil")], &named("nil")).unwrap();

    let more = [pair("[Cy] saw [Di].", "saw")];
    assert_fails(add(&mut index, &more, &named("saw")), &[r#"is "nil", not "saw""#]);
    add(&mut index, &more, &named("nil")).unwrap();
    assert!(!index.has_negatives());
    add(&mut index, &more, &options(|options| options.negatives = true)).unwrap();
    assert_eq!((index.none_label(), index.has_negatives()), (Some("nil"), true));
    assert_eq!(index.labels(), ["met", "nil", "saw"].map(Into::into));
}

//! Which examples are retrieved, and how they vote.

use relgraph::document::{Relation, Span};
use relgraph::model::By;
use relgraph::retrieve::Index;
use relgraph::{Document, Embedder};

use super::{add, contexts, drawn, embedder, index_of, nearest, retrieve};
use crate::model::{encoder, marked, options, pair, parse, samples, threads};

#[test]
fn the_neighbours_have_the_greatest_cosines() {
    let (pool, queries) = (samples("train"), samples("test"));
    for by in [By::Path, By::Graph, By::Sentence, By::Entities] {
        let index = index_of(&pool, by);
        let vectors = |documents: &[Document]| {
            let pairs = index.embedder().embed(documents).into_iter().flat_map(Result::unwrap);
            Vec::from_iter(pairs.map(|pair| pair.vector))
        };
        let (examples, found) = (vectors(&pool), retrieve(&index, &queries, &nearest(5)));
        let ids = Vec::from_iter(pool.iter().flat_map(|document| {
            document.relations().unwrap().iter().map(|pair| (document.id(), pair.head, pair.tail))
        }));
        assert_eq!((index.len(), found.len()), (examples.len(), vectors(&queries).len()));
        for (query, found) in vectors(&queries).iter().zip(found) {
            let cosine = |vector: &Vec<f32>| vector.iter().zip(query).map(|(a, b)| a * b).sum();
            let cosines: Vec<f32> = examples.iter().map(cosine).collect();
            let mut greatest = cosines.clone();
            greatest.sort_by(|a, b| b.total_cmp(a));
            assert_eq!(found.neighbours.len(), 5);
            for (near, expected) in found.neighbours.iter().zip(greatest) {
                let id = (near.example.id.as_ref(), near.example.head, near.example.tail);
                let own = cosines[ids.iter().position(|known| *known == id).unwrap()];
                assert!((near.similarity - expected).abs().max((own - expected).abs()) < 1e-5);
            }
        }
    }
}

#[test]
fn neither_batch_nor_threads_change_a_result() {
    let (pool, queries) = (samples("train"), samples("input"));
    let expected = retrieve(&index_of(&pool, By::Path), &queries, &nearest(10));
    for count in [1, 5] {
        let embedder = Embedder::open(&encoder("bert"), Some(By::Path), &threads(count)).unwrap();
        let mut index = Index::new(embedder.into());
        for part in pool.chunks(5 * count) {
            add(&mut index, part, &Default::default()).unwrap();
        }
        let singly = queries.chunks(1).flat_map(|one| retrieve(&index, one, &nearest(10)));
        assert_eq!(Vec::from_iter(singly), expected);
    }
}

#[test]
fn the_commonest_label_wins_and_the_nearest_breaks_a_tie() {
    // By sentence, the first is nearest, and the others are equal and so stay in order.
    let pool = [
        pair("[Ada] met Bo [today].", "z"),
        pair("[Rain] fell [on] us.", "a"),
        pair("[Rain] fell on [us].", "b"),
        pair("Rain [fell] on [us].", "b"),
    ];
    let index = index_of(&pool, By::Sentence);
    for (k, label, score) in [(1, "z", 1.0), (2, "z", 0.5), (4, "b", 0.5), (usize::MAX, "b", 0.5)] {
        let found = retrieve(&index, &[pair("[Ada] met [Bo] today.", "a")], &nearest(k)).remove(0);
        assert_eq!((&*found.label, found.score), (label, score), "{k}");
    }
}

#[test]
fn a_pair_is_never_its_own_neighbour_whatever_its_id_label_or_document() {
    let mut pool = [
        pair("[Ada] met [Bo].", "met"),
        pair("[Ada] met [Bo].", "knows"),
        pair("[Cy] saw [Di].", "saw"),
        pair("[Ed] paid [Flo].", "paid"),
    ];
    pool.iter_mut().zip(1..).for_each(|(document, line)| document.set_line(line));
    let index = index_of(&pool, By::Entities);
    for text in ["[Ada] met [Bo].", "It rained.  [Ada] met [Bo]. Then it cleared."] {
        let mut query = pair(text, "other");
        query.set_line(3);
        for options in [nearest(2), nearest(9), drawn(2, 0), drawn(9, 1)] {
            let found = retrieve(&index, std::slice::from_ref(&query), &options).remove(0);
            let mut contexts = contexts(&found);
            contexts.sort_unstable();
            assert_eq!(contexts, ["Cy saw Di.", "Ed paid Flo."]);
        }
    }
    let other = retrieve(&index, &[pair("[Ada] [met] Bo.", "other")], &nearest(9));
    assert_eq!(other[0].neighbours.len(), 4);
}

#[test]
fn nor_is_it_when_a_parser_has_split_its_sentences_differently() {
    let unparsed = pair("Dr. [Ada] met [Bo].", "met");
    let mut parsed = unparsed.clone();
    parsed.set_amr("# ::snt Dr. Ada met Bo.\n(m / meet-03)").unwrap();
    let index = index_of(&[parsed, pair("[Cy] saw [Di].", "saw")], By::Sentence);
    let found = retrieve(&index, &[unparsed], &nearest(9)).remove(0);
    assert_eq!((found.context, contexts(&found)), (Span::new(4, 15), vec!["Cy saw Di."]));
}

#[test]
fn an_example_shows_its_entities_in_its_own_sentences() {
    let index = index_of(&[pair("Où? Voilà [Zoë] et [🦉 Bo].  Fin.", "et")], By::Sentence);
    let found = retrieve(&index, &[pair("[Cy] saw [Di].", "saw")], &nearest(1)).remove(0);
    let example = &found.neighbours[0].example;
    assert_eq!(&*example.context, "Voilà Zoë et 🦉 Bo.");
    assert_eq!([&*example.head_text, &*example.tail_text], ["Zoë", "🦉 Bo"]);
    assert_eq!([example.head_span, example.tail_span], [Span::new(7, 11), Span::new(15, 22)]);
}

#[test]
fn a_pair_with_nothing_to_retrieve_is_an_error_in_its_place() {
    let queries = [pair("[Ada] met [Bo].", "met"), pair("[Cy] saw [Di].", "saw")];
    let answers = index_of(&queries[..1], By::Path).retrieve(&queries, &nearest(1));
    assert!(answers[0].as_ref().unwrap_err().to_string().contains("no example other than"));
    assert_eq!(contexts(&answers[1].as_ref().unwrap()[0]), ["Ada met Bo."]);

    let empty = Index::new(embedder("bert", By::Path).into());
    for options in [nearest(1), drawn(1, 0)] {
        let bad = empty.retrieve(&queries, &options).remove(1).unwrap_err();
        assert_eq!(bad.error.cause(), "the index is empty");
    }
}

#[test]
fn unlisted_pairs_need_an_index_of_negatives() {
    let (pool, query) = ([pair("[Ada] met [Bo].", "met")], [parse(&marked("[Ada] met [Bo]!"))]);
    let mut index = index_of(&pool, By::Entities);
    let bad = index.retrieve(&query, &nearest(1)).remove(0).unwrap_err();
    assert!(bad.to_string().contains("index with negatives"));

    add(&mut index, &pool, &options(|options| options.negatives = true)).unwrap();
    let mut options = nearest(1);
    let mut labels = |keep_unrelated| {
        options.keep_unrelated = keep_unrelated;
        let found = retrieve(&index, &query, &options);
        Vec::from_iter(found.iter().map(|pair| format!("{} {}", pair.head, pair.label)))
    };
    assert_eq!(labels(false), ["0 met"]);
    assert_eq!(labels(true), ["0 met", "1 none"]);
}

#[test]
fn a_document_of_very_many_pairs_keeps_their_order() {
    let index = index_of(&[pair("[Cy] saw [Di].", "saw")], By::Sentence);
    let mut crowded = parse(&marked("[a] [b] [c]"));
    let pairs = (0..8200).map(|at| Relation { head: at % 3, tail: at / 3 % 3, label: None });
    crowded.set_relations(Some(pairs.clone().collect())).unwrap();
    let mut answers = index.retrieve(&[crowded, pair("[Ed] paid [Flo].", "paid")], &nearest(1));
    let found = answers.remove(0).unwrap().into_iter().map(|pair| (pair.head, pair.tail));
    assert!(found.eq(pairs.map(|pair| (pair.head, pair.tail))));
    assert_eq!(answers[0].as_ref().unwrap().len(), 1);
}

//! Every case in `tests/cases/conllu`.

use relgraph::document::GraphKind::Dependency;
use relgraph::document::{Note, Relation};
use relgraph::graph::conllu;

use crate::cases;

fn source(name: &str) -> String {
    cases::read(&format!("conllu/{name}.conllu"))
}

/// The heads of each sentence, or its error.
fn heads(source: &str) -> Vec<String> {
    let heads = conllu::records(source).map(|record| {
        let graph = record.parse().map_err(|error| error.to_string())?;
        let heads = graph
            .nodes()
            .map(|word| word.parent_edge().map_or(0, |edge| edge.parent().index() + 1));
        Ok(heads.map(|head| head.to_string()).collect::<Vec<_>>().join(" "))
    });
    heads.map(|heads: Result<_, _>| heads.unwrap_or_else(|error| error)).collect()
}

/// The span of each word in `text`, in code points.
fn spans(name: &str, text: &str) -> Vec<(usize, usize)> {
    let document = cases::document(text, Dependency, &source(name));
    let analysis = document.analyze(&[Dependency]).unwrap();
    let code_points = |byte: usize| text[..byte].chars().count();
    let spans = analysis.graphs(Dependency).iter().flat_map(|graph| graph.token_spans());
    spans.map(|span| (code_points(span.start), code_points(span.end))).collect()
}

#[test]
fn each_case_gives_its_heads_however_it_is_saved() {
    let expected: [(_, &[_]); 9] = [
        ("multiword_token_english", &["3 1 6 6 6 0 6"]),
        ("multiword_token_not_substring", &["2 6 5 5 2 0 9 9 6 6"]),
        ("range_of_one_word", &["2 0 2 2"]),
        ("empty_nodes", &["2 0 2 5 2 5 2", "2 0 2"]),
        ("space_hash_underscore_forms", &["4 3 1 0 6 4 4"]),
        ("udpipe_document_offsets", &["2 0 2", "2 0 2"]),
        ("spacy_space_token", &["3 1 0 3 3"]),
        ("ptb_escaped_forms", &["5 3 1 3 0 7 9 7 5 5"]),
        ("one_example_split_in_two", &["2 0", "2 0 2 2"]),
    ];
    for (name, expected) in expected {
        let clean = source(name);
        let windows = format!("\u{feff}{}", clean.replace('\n', "\r\n"));
        let padded = format!("\n# newdoc\n\n{}", clean.replace("\n\n", "\n \t\n\n"));
        for source in [clean.trim_end(), &clean, &windows, &padded] {
            assert_eq!(heads(source), expected, "{name}");
        }
    }
}

#[test]
fn words_that_spell_a_multiword_token_divide_it() {
    let name = "multiword_token_english";
    assert_eq!(
        spans(name, "Marek's kiln won't heat.")[..5],
        [(0, 5), (5, 7), (8, 12), (13, 15), (15, 18)]
    );
    let path = cases::path("[Marek]'s [kiln] won't heat.", Dependency, &source(name));
    assert_eq!(path.unwrap(), "(w1 / Marek :nmod_poss-of (w3 / kiln))");
}

#[test]
fn other_words_of_a_multiword_token_each_cover_it() {
    let spans = spans("multiword_token_not_substring", "Le goût du miel vient des fleurs.");
    assert_eq!(spans[2..9], [(8, 10), (8, 10), (11, 15), (16, 21), (22, 25), (22, 25), (26, 32)]);
}

#[test]
fn odd_forms_are_found_in_the_text() {
    assert_eq!(spans("range_of_one_word", "Soot blocks flues.")[1], (5, 11));
    assert_eq!(
        spans("empty_nodes", "Ana grows rye and Teo barley. More oats.")[5..8],
        [(22, 28), (28, 29), (30, 34)]
    );
    assert_eq!(
        spans("space_hash_underscore_forms", "Lot # 4 yields 20 000 litres _")[4..],
        [(15, 21), (22, 28), (29, 30)]
    );
    assert_eq!(
        spans("udpipe_document_offsets", " Zoë  rows.\r\nOars bend.\n")[1..4],
        [(6, 10), (10, 11), (13, 17)]
    );
    assert_eq!(spans("spacy_space_token", "Bees  make wax.")[2..4], [(6, 10), (11, 14)]);
    assert_eq!(
        spans("ptb_escaped_forms", "Lye (NaOH) makes \"hard\" soap.")[1..9],
        [(4, 5), (5, 9), (9, 10), (11, 16), (17, 18), (18, 22), (22, 23), (24, 28)]
    );
}

#[test]
fn a_newline_token_spoils_only_its_sentence() {
    let broken = "line 5: sentence 1: the row has 2 columns, not 10; a token that is a newline breaks its row, so leave such tokens out";
    assert_eq!(heads(&source("spacy_newline_token")), [broken, "2 0 2"]);
}

#[test]
fn an_entity_cut_by_a_sentence_break_belongs_to_both_sentences() {
    let source = source("one_example_split_in_two");
    let marked = "[Brill Co. Holdings] owns [Fenwick].";
    assert_eq!(
        cases::path(marked, Dependency, &source).unwrap(),
        "(w1 / Holdings :nsubj-of (w2 / own :obj (w3 / Fenwick)))"
    );
    let document = cases::document(marked, Dependency, &source);
    let pair = |head, tail| Relation { head, tail, label: None };
    assert_eq!(document.analyze(&[]).unwrap().candidates().unwrap(), [pair(0, 1), pair(1, 0)]);
    assert_eq!(
        cases::path("[Brill] Co. Holdings owns [Fenwick].", Dependency, &source),
        Err(Note::NoPath)
    );
}

#[test]
fn heads_that_are_no_tree_each_have_their_cause() {
    assert_eq!(
        heads(&source("heads_missing_or_not_a_tree")),
        [
            "line 2: sentence 1 (id tagged-only): no dependency heads: HEAD is `_`; run a parser as well as a tagger",
            "line 8: sentence 2 (id root-points-at-itself): word 2 is its own head; the root's head must be 0",
            "line 14: sentence 3 (id head-past-end): head 8 in a sentence of 3 words",
        ]
    );
    assert!(
        heads(&cases::conllu("a/0/root b/3/dep c/2/dep"))[0].contains("the heads form a cycle")
    );
}

#[test]
fn a_tagger_still_gives_sentences() {
    let document = cases::document(
        "Hail dents roofs Wind lifts tiles Rain fills gutters",
        Dependency,
        &source("heads_missing_or_not_a_tree"),
    );
    assert_eq!(document.analyze(&[]).unwrap().sentences().len(), 3);
    assert!(
        document
            .analyze(&[Dependency])
            .unwrap_err()
            .to_string()
            .starts_with("conllu, line 2: sentence 1")
    );
}

#[test]
fn a_space_for_a_tab_is_named() {
    let cause = "line 3: sentence 1: the row has 9 columns, not 10; columns are separated by tabs, not spaces";
    assert_eq!(heads(&source("space_instead_of_tab")), [cause]);
}

#[test]
fn carriage_returns_alone_are_not_read_as_one_comment() {
    let outcome = heads(&source("udpipe_document_offsets").replace('\n', "\r"));
    assert!(outcome[0].contains("lines end in a carriage return alone"), "{outcome:?}");
}

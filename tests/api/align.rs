//! Aligning Penman and documents: the input cases, coverage and properties.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use relgraph::document::{Document, GraphKind};
use relgraph::graph::Graph;
use relgraph::graph::align::align_penman;
use serde_json::json;

const CASES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/cases/penman");

fn case(name: &str) -> String {
    std::fs::read_to_string(format!("{CASES}/{name}.amr")).unwrap()
}

fn document(json: serde_json::Value) -> Document {
    Document::from_json(&json.to_string()).unwrap()
}

/// The length of the AMR path between two spans of a case's sentence.
fn edges_between(name: &str, [head, tail]: [(usize, usize); 2]) -> usize {
    let amr = case(name);
    let document = document(json!({
        "text": Graph::from_penman(&amr).unwrap().sentence(),
        "entities": [{"start": head.0, "end": head.1}, {"start": tail.0, "end": tail.1}],
        "amr": amr,
    }));
    let analysis = document.analyze(&[GraphKind::Amr]).unwrap();
    analysis.trim(GraphKind::Amr, 0, 1).edges.unwrap()
}

#[track_caller]
fn assert_marks(name: &str, marks: &[&str]) {
    let text = align_penman(&case(name)).text;
    for mark in marks {
        assert!(text.contains(mark), "no {mark} in\n{text}");
    }
}

#[test]
fn node_lines_without_spans_are_aligned() {
    assert_marks(
        "leamr_node_lines_without_spans",
        &["damage-01~e.1", "wasp~e.0", "plum~e.3", "ripe~e.2"],
    );
}

#[test]
fn a_repeated_word_goes_to_the_node_beside_its_modifier() {
    assert_marks("unaligned_repeated_word", &["z3 / bank~e.2", "z1 / bank~e.6", "sue-02~e.3"]);
    assert_eq!(edges_between("unaligned_repeated_word", [(8, 12), (26, 30)]), 2);
}

#[test]
fn entities_that_are_constants_find_their_nodes() {
    let name = "entity_is_constant_or_same_node";
    assert_marks(name, &[":month 3~e.6", "company~e.0,1,2", ":wiki -\n"]);
    assert_eq!(edges_between(name, [(0, 19), (35, 45)]), 2);
    assert_eq!(edges_between(name, [(35, 40), (41, 45)]), 0);
    assert_eq!(edges_between(name, [(0, 11), (12, 19)]), 0);
}

#[test]
fn marks_that_do_not_fit_are_replaced_and_counted() {
    let name = "alignment_past_last_token";
    assert_marks(name, &["turn-01~e.4", "-~e.3", "wheel~e.2", "mill~e.1"]);
    assert_eq!(align_penman(&case(name)).coverage.distrusted_graphs, 1);
}

#[test]
fn placeholders_are_counted_and_never_aligned() {
    let aligned = align_penman(&case("parser_placeholder_graphs"));
    let coverage = aligned.coverage;
    assert_eq!((coverage.graphs, coverage.absent_graphs, coverage.aligned_nodes), (4, 3, 3));
    assert_eq!(aligned.text.matches('~').count(), 3);
}

#[test]
fn a_bad_record_keeps_its_place() {
    let aligned = align_penman(&case("unclosed_graph_in_batch"));
    let records: Vec<_> = aligned.text.split_terminator("\n\n").collect();
    assert_eq!(records.iter().map(|it| it.contains('~')).collect::<Vec<_>>(), [true, false, true]);
    assert_eq!(aligned.errors.iter().map(|error| error.line()).collect::<Vec<_>>(), [Some(7)]);
}

#[test]
fn a_graph_without_a_sentence_is_an_error() {
    let aligned = align_penman("(r / rain-01)");
    assert_eq!(aligned.text, "(r / rain-01)\n\n");
    assert!(aligned.errors[0].cause().contains("no sentence"), "{}", aligned.errors[0]);
}

#[test]
fn aligning_any_case_again_changes_nothing() {
    for entry in std::fs::read_dir(CASES).unwrap() {
        let path = entry.unwrap().path();
        let once = align_penman(&std::fs::read_to_string(&path).unwrap());
        assert_eq!(align_penman(&once.text).text, once.text, "{}", path.display());
    }
}

#[test]
fn a_document_is_aligned_in_place_and_only_once() {
    let mut document = document(json!({
        "text": "Geese flew.", "entities": [], "amr": "(f / fly-01 :ARG0 (g / goose))",
    }));
    assert_eq!(document.align().unwrap().aligned_share(), Some(1.0));
    let once = document.to_json();
    assert!(document.amr().unwrap().contains("# ::tok Geese flew .\n(f / fly-01~e.1"), "{once}");
    document.align().unwrap();
    assert_eq!(document.to_json(), once);
}

#[test]
fn conllu_lemmas_reach_forms_that_no_rule_does() {
    let mut document = document(json!({
        "text": "Kine graze", "entities": [], "amr": "(g / graze-01 :ARG0 (c / cow))",
    }));
    assert_eq!(document.clone().align().unwrap().unaligned_nodes, 1);
    let conllu =
        "1\tKine\tcow\tNOUN\t_\t_\t2\tnsubj\t_\t_\n2\tgraze\tgraze\tVERB\t_\t_\t0\troot\t_\t_\n";
    document.set_conllu(conllu).unwrap();
    assert_eq!(document.align().unwrap().unaligned_nodes, 0);
}

#[test]
fn pairs_without_a_node_are_counted_by_cause() {
    let text = "Cut cork, pine and cobalt. Sand it.";
    let entities = ["Cut", "cork", "pine", "cobalt", "Sand"].map(|word| {
        let start = text.find(word).unwrap();
        json!({"start": start, "end": start + word.len()})
    });
    let relations = [1, 2, 3, 4].map(|tail| json!({"head": 0, "tail": tail}));
    let amr =
        "# ::snt Cut cork, pine and cobalt.\n(c / cut-01 :ARG1 (k / cork) :ARG2 (b / cobweb))";
    let json = json!({"text": text, "entities": entities, "relations": relations, "amr": amr});
    let coverage = document(json).align().unwrap();
    assert_eq!((coverage.pairs, coverage.pairs_without_node), (4, 3));
    let causes = [
        coverage.pairs_without_graph,
        coverage.pairs_dropped_by_parser,
        coverage.pairs_unmatched(),
    ];
    assert_eq!(causes, [1, 1, 1]);
}

#[test]
fn a_huge_graph_of_one_word_is_aligned_on_a_small_stack() {
    const COUNT: usize = 2_000;
    let operands: String = (1..=COUNT).map(|n| format!(" :op{n} (s{n} / stone)")).collect();
    let text = format!("# ::snt {}\n(a / and{operands})", "stone ".repeat(COUNT));
    let thread = std::thread::Builder::new().stack_size(128 << 10);
    let aligned = thread.spawn(move || align_penman(&text)).unwrap().join().unwrap();
    assert_eq!(aligned.coverage.aligned_nodes, COUNT);
}

const WORDS: &str = "the a and , . - / % not never I my you it can because larger more teacher \
    teaches unsafe 1 2 1/2 two hundred g 5g hours March pm Oslo of gave up café ½ n't banks bank";
const CONCEPTS: &str = "and i you it possible-01 cause-01 large more have-degree-91 person thing \
    teach-01 safe-01 mass-quantity -quantity date-entity percentage-entity gram hour name city \
    give-up-07 cafe bank ever have-rel-role-91 multiple équal";
const CONSTANTS: &str = r#"- + 1 2 0.5 200 3 "Oslo" "of" "" "14:00" "99:99" "1/0" imperative"#;
const ROLES: &str =
    "ARG0 ARG1 ARG2 ARG3 ARG0-of ARG1-of op1 op2 name quant unit value month polarity mode mod";

fn one_of(list: &'static str) -> impl Strategy<Value = &'static str> {
    prop::sample::select(list.split_whitespace().collect::<Vec<_>>())
}

/// Any sentence with any graph, made of the words and concepts that the rules know.
fn records() -> impl Strategy<Value = String> {
    let word = prop_oneof![9 => one_of(WORDS).prop_map(String::from), 1 => "[^\\s:]{1,6}"];
    let edge = (one_of(ROLES), one_of(CONCEPTS), one_of(CONSTANTS), 0..6usize);
    let parts = (prop::collection::vec(word, 1..24), prop::collection::vec(edge, 0..20));
    parts.prop_map(|(words, edges)| {
        let mut text = format!("# ::snt x {}\n(v0 / and", words.join(" "));
        let (mut depth, mut variables) = (1, 1);
        for (role, concept, constant, shape) in edges {
            match shape {
                0 => text += &format!(" :{role} {constant}"),
                1 => text += &format!(" :{role} v{}", concept.len() % variables),
                2 if depth > 1 => {
                    text += ")";
                    depth -= 1;
                }
                _ => {
                    text += &format!(" :{role} (v{variables} / {concept}");
                    (depth, variables) = (depth + 1, variables + 1);
                }
            }
        }
        text + &")".repeat(depth)
    })
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn marks_are_in_range_and_aligning_again_changes_nothing(record in records()) {
        let mut graph = Graph::from_penman(&record).unwrap();
        graph.align();
        let count = graph.tokens().len() as u32;
        prop_assert!(graph.nodes().flat_map(|node| node.tokens()).all(|&token| token < count));
        let once = graph.to_penman();
        graph.align();
        prop_assert_eq!(graph.to_penman(), once);
    }

    #[test]
    fn the_output_is_read_back_as_it_was_written(record in records()) {
        let once = align_penman(&record).text;
        prop_assert_eq!(align_penman(&once).text, once);
    }
}

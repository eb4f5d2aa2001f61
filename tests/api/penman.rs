//! The records and syntax of `tests/cases/penman`, and the other ways that such files are saved.

use relgraph::document::GraphKind::Amr;
use relgraph::graph::{Absence, Graph, NodeKind, penman};
use relgraph::{ErrorKind, Result};

use crate::cases;

pub fn source(name: &str) -> String {
    cases::read(&format!("penman/{name}.amr"))
}

fn parse(text: &str) -> Vec<Result<Graph>> {
    penman::records(text).map(|record| record.parse()).collect()
}

pub fn graph(name: &str) -> Graph {
    Graph::from_penman(&source(name)).unwrap()
}

fn error(name: &str) -> String {
    Graph::from_penman(&source(name)).unwrap_err().to_string()
}

pub fn path(name: &str, marked: &str) -> String {
    cases::path(marked, Amr, &source(name)).unwrap()
}

/// Variables, edges between variables, and constants.
pub fn counts(graph: &Graph) -> (usize, usize, usize) {
    let constants = graph.nodes().filter(|node| node.kind() == NodeKind::Constant).count();
    (graph.nodes().len() - constants, graph.edges().len() - constants, constants)
}

#[test]
fn placeholders_are_parser_failures() {
    let graphs: Vec<_> =
        parse(&source("parser_placeholder_graphs")).into_iter().flatten().collect();
    let failure = Some(Absence::ParserFailure);
    assert_eq!(
        graphs.iter().map(Graph::absence).collect::<Vec<_>>(),
        [failure, failure, failure, None]
    );
    assert_eq!(counts(&graphs[3]), (3, 2, 0));
    assert_eq!(graphs[1].to_penman(), "# ::snt The tide lifts the buoy.\n()");

    let dog = |sentence| {
        Graph::from_penman(&format!("# ::snt {sentence}\n(b1 / bark-01 :ARG0 (d2 / dog))")).unwrap()
    };
    assert_eq!((dog("Resin seals it.").absence(), dog("A dog barks.").absence()), (failure, None));
}

#[test]
fn a_missing_graph_keeps_its_place() {
    let text = source("missing_graph_in_batch");
    for (text, line) in [(text.clone(), 5), (text.replace("\n\n", "\n"), 4)] {
        let records: Vec<_> = penman::records(&text).collect();
        let sizes: Vec<_> = records.iter().map(|record| counts(&record.parse().unwrap())).collect();
        assert_eq!(sizes, [(3, 2, 0), (0, 0, 0), (3, 2, 0)]);
        assert_eq!((records[1].id(), records[1].line()), (Some("2"), line));
        assert_eq!(records[1].parse().unwrap().absence(), Some(Absence::Missing));
    }
}

#[test]
fn an_unclosed_graph_spoils_only_itself() {
    let outcomes = parse(&source("unclosed_graph_in_batch"));
    let outcomes: Vec<_> = outcomes
        .iter()
        .map(|graph| graph.as_ref().map(counts).map_err(|e| e.to_string()))
        .collect();
    let unclosed = "line 7: graph 2 (id 2): unclosed parenthesis in the graph that begins here";
    assert_eq!(outcomes, [Ok((3, 2, 0)), Err(unclosed.into()), Ok((3, 2, 0))]);
}

#[test]
fn malformed_graphs_name_the_line_and_cause() {
    assert_eq!(error("lone_quote_in_name"), "line 4: graph 1: unterminated string");
    assert_eq!(
        error("space_in_concept"),
        "line 3: graph 1: unexpected `battery` after concept `backup`"
    );
    assert_eq!(
        error("variable_declared_twice"),
        "line 4: graph 1: variable `n` is declared twice, on lines 3 and 4"
    );
}

#[test]
fn symbols_and_strings_stay_whole() {
    let constants = |graph: &Graph| {
        let constants = graph.nodes().filter(|node| node.kind() == NodeKind::Constant);
        constants.map(|node| node.label().to_owned()).collect::<Vec<_>>()
    };
    assert_eq!(constants(&graph("no_break_space_in_symbol")), ["12\u{a0}500"]);
    assert_eq!(constants(&graph("variable_or_constant")), ["imperative", "c"]);
    assert_eq!(
        constants(&Graph::from_penman("(c / cup :quant 1/2 :time 12:30 :mod ~5)").unwrap()),
        ["1/2", "12:30", "~5"]
    );

    let reserved = graph("reserved_characters_in_text");
    assert_eq!(
        constants(&reserved),
        ["Ring::push", "(the", "\"fast\"", "one)", "http://example.org/~lab/a#b"]
    );
    assert_eq!(
        (reserved.metadata("id"), reserved.metadata("preferred")),
        (Some("notes.7"), Some(""))
    );
    assert_eq!(
        reserved.sentence(),
        Some("Ring::push (the \"fast\" one) is described at http://example.org/~lab/a#b")
    );
}

#[test]
fn only_true_inverses_are_turned_round() {
    let name = "inverse_roles_cycle_duplicate";
    let graph = graph(name);
    let triples = graph
        .edges()
        .map(|edge| [edge.source().label(), edge.role(), edge.target().label()].join(" "));
    assert!(triples.skip(1).take(2).eq(["spring consist-of steel", "drive-02 ARG0 spring"]));
    assert_eq!(
        path(name, "The steel [spring] that drives the [clock] is part of it."),
        "(s / spring :part-of (c / clock))"
    );
    assert_eq!(
        path(name, "The [steel] [spring] that drives the clock is part of it."),
        "(s2 / steel :consist-of-of (s / spring))"
    );
}

#[test]
fn a_multi_sentence_root_joins_its_sentences() {
    assert_eq!(
        path("multi_sentence_root", "The [dam] failed. The [village] flooded."),
        "(d / dam :ARG1-of (f / fail-01 :snt1-of (m / multi-sentence :snt2 (f2 / flood-01 :ARG1 (v / village)))))"
    );
}

#[test]
fn a_windows_file_with_a_header_reads_alike_when_streamed() {
    let text = source("bom_crlf_file_header");
    let streamed = penman::Reader::new(text.as_bytes()).map(|record| record.unwrap().parse());
    for outcomes in [parse(&text), streamed.collect()] {
        let graphs: Vec<_> = outcomes.into_iter().map(Result::unwrap).collect();
        let found: Vec<_> = graphs
            .iter()
            .map(|graph| (graph.metadata("id"), graph.sentence(), counts(graph)))
            .collect();
        assert_eq!(
            found,
            [
                (Some("g.1"), Some("Ivy covers the wall."), (3, 2, 0)),
                (Some("g.2"), Some("Snails climb it."), (3, 2, 0))
            ]
        );
        assert!(graphs.iter().all(|graph| !graph.to_penman().contains(['\r', '\u{feff}'])));
    }
}

#[test]
fn records_need_no_blank_line_and_survive_extra_ones() {
    let text =
        "(a / ant)\n(b / bee\n\n  # a remark\n  :mod (c / calm))\n\n\n# ::snt Dogs.\n\n(d / dog)\n";
    let sizes: Vec<_> =
        parse(text).iter().map(|graph| graph.as_ref().unwrap().nodes().len()).collect();
    assert_eq!(sizes, [1, 2, 1]);
}

#[test]
fn invalid_utf8_spoils_only_its_record() {
    let outcomes: Vec<_> = penman::Reader::new(&b"# ::id 1\n(c / caf\xe9)\n\n(b / bar)"[..])
        .map(|record| record.unwrap().parse())
        .collect();
    assert_eq!(
        outcomes[0].as_ref().unwrap_err().to_string(),
        "line 2: graph 1 (id 1): invalid UTF-8; save the file as UTF-8"
    );
    assert_eq!(outcomes[1].as_ref().unwrap().nodes().len(), 1);
}

#[test]
fn nesting_up_to_the_limit_needs_little_stack() {
    let nested = |depth: usize| {
        let opening: String = (1..depth).map(|level| format!("(v{level} / box :part ")).collect();
        format!("# ::snt Box lid\n{opening}(last / lid{}", ")".repeat(depth))
    };
    let check = move || {
        let deepest = nested(penman::MAX_DEPTH);
        let written = Graph::from_penman(&deepest).unwrap().to_penman();
        assert_eq!(Graph::from_penman(&written).unwrap().nodes().len(), penman::MAX_DEPTH);
        assert!(cases::path("[Box] [lid]", Amr, &deepest).unwrap().contains("(last / lid)"));
        assert_eq!(
            Graph::from_penman(&nested(penman::MAX_DEPTH + 1)).unwrap_err().kind(),
            ErrorKind::Limit
        );
    };
    std::thread::Builder::new().stack_size(128 << 10).spawn(check).unwrap().join().unwrap();
}

#[test]
fn carriage_returns_alone_are_not_read_as_one_comment() {
    for name in ["missing_graph_in_batch", "bom_crlf_file_header"] {
        let error = Graph::from_penman(&source(name).replace('\n', "\r")).unwrap_err();
        assert!(error.cause().contains("lines end in a carriage return alone"), "{error}");
    }
}

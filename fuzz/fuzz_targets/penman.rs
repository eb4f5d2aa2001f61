//! Any bytes are cut into the same records by both readers, and what is read can be aligned,
//! written and read again.

#![no_main]

use relgraph::graph::{Graph, penman};

mod common;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let streamed: Vec<_> = penman::Reader::new(bytes).map(Result::unwrap).collect();
    for mut graph in streamed.iter().flat_map(penman::Record::parse) {
        graph.align();
        if graph.absence().is_none() {
            let again = Graph::from_penman(&graph.to_penman()).unwrap();
            assert_eq!(triples(&graph), triples(&again));
        }
    }
    if let Ok(text) = str::from_utf8(bytes) {
        assert!(
            penman::records(text)
                .map(|record| record.line())
                .eq(streamed.iter().map(penman::Record::line))
        );
        let sentences =
            streamed.iter().filter_map(|record| record.metadata("snt").or(record.metadata("tok")));
        common::exercise_text(&sentences.collect::<Vec<_>>().join(" "), "", text);
    }
});

fn triples(graph: &Graph) -> Vec<[&str; 3]> {
    graph.edges().map(|edge| [edge.source().label(), edge.role(), edge.target().label()]).collect()
}

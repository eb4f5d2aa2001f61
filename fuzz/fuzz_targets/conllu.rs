//! Any text is read or refused, and what is read can be located and walked.

#![no_main]

use relgraph::graph::conllu;

mod common;

libfuzzer_sys::fuzz_target!(|source: &str| {
    let mut text = String::new();
    for graph in conllu::records(source).flat_map(|record| record.parse_tokens()) {
        match graph.sentence() {
            Some(sentence) => text.extend([sentence, " "]),
            None => text.extend(graph.surface_tokens().flat_map(|token| [token.1, " "])),
        }
    }
    common::exercise_text(&text, source, "");
});

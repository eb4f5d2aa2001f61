//! Any JSON Lines are read or refused, and what is read can be written and read again.

#![no_main]

use relgraph::document::{Document, Reader};

mod common;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    for document in Reader::new(bytes).flatten() {
        let json = document.to_json();
        assert_eq!(Document::from_json(&json).unwrap().to_json(), json);
        common::exercise_text(
            document.text(),
            document.conllu().unwrap_or(""),
            document.amr().unwrap_or(""),
        );
    }
});

//! Any text and annotations, parted by a NUL, are refused or give a valid document.

#![no_main]

use relgraph::document::{Document, corpus};

libfuzzer_sys::fuzz_target!(|files: &str| {
    let (text, annotations) =
        files.split_once('\0').unwrap_or(("The crane lifts\r\nthe gïrder 🎉 high.", files));
    if let Ok((document, _notices)) = corpus::read_brat(text, annotations) {
        let again = Document::from_json(&document.to_json()).unwrap();
        assert_eq!(
            (again.entities(), again.relations()),
            (document.entities(), document.relations())
        );
    }
});

//! Helpers for the tests that read `tests/cases`.

use relgraph::document::{Document, GraphKind, Note, Span};

/// A case file, exactly as stored.
pub fn read(path: &str) -> String {
    std::fs::read_to_string(format!("{}/tests/cases/{path}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

/// A document whose entities are the [bracketed] parts of `marked`, with graphs of one kind.
pub fn document(marked: &str, kind: GraphKind, graphs: &str) -> Document {
    let mut document = Document::new(marked.replace(['[', ']'], "")).unwrap();
    let mut open = Vec::new();
    for (brackets_before, (at, bracket)) in marked.match_indices(['[', ']']).enumerate() {
        let at = at - brackets_before;
        if bracket == "[" {
            open.push(at);
        } else {
            document.add_entity(Span::new(open.pop().unwrap(), at), None).unwrap();
        }
    }
    match kind {
        GraphKind::Amr => document.set_amr(graphs).unwrap(),
        GraphKind::Dependency => document.set_conllu(graphs).unwrap(),
    }
    document
}

/// The path from the first bracketed entity to the second.
pub fn path(marked: &str, kind: GraphKind, graphs: &str) -> Result<String, Note> {
    let document = document(marked, kind, graphs);
    document.analyze(&[kind]).unwrap().path(kind, 0, 1).map(|path| path.to_penman())
}

/// CoNLL-U for words that are written as `form/head/relation`.
pub fn conllu(words: &str) -> String {
    let rows = words.split(' ').enumerate().map(|(index, word)| {
        let [relation, head, form] = word.rsplitn(3, '/').collect::<Vec<_>>()[..] else {
            panic!("{word}")
        };
        format!("{}\t{form}\t_\t_\t_\t_\t{head}\t{relation}\t_\t_\n", index + 1)
    });
    rows.collect::<String>() + "\n"
}

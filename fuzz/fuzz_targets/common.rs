//! What must hold for any text and graphs that are accepted.

use relgraph::document::{Document, GraphKind, Span};
use relgraph::graph::Graph;

const KINDS: [GraphKind; 2] = [GraphKind::Dependency, GraphKind::Amr];

/// Takes the first few words as entities, and walks from each to the next.
pub fn exercise_text(text: &str, conllu: &str, amr: &str) {
    let mut document = Document::new(text).unwrap();
    document.set_conllu(conllu).unwrap();
    document.set_amr(amr).unwrap();
    let mut start = 0;
    for word in text.split_inclusive(' ').take(8) {
        document.add_entity(Span::new(start, start + word.len()), None).unwrap();
        start += word.len();
    }
    let Ok(analysis) = document.analyze(&KINDS) else { return };
    assert_eq!(analysis.sentences(), document.analyze(&[]).unwrap().sentences());
    let tiles: String = analysis.sentences().iter().map(|span| &text[span.range()]).collect();
    assert_eq!(tiles, text);
    analysis.candidates().unwrap();

    for kind in KINDS {
        let spans = analysis.graphs(kind).iter().flat_map(|graph| graph.token_spans());
        assert!(spans.clone().all(|span| text.get(span.range()).is_some()));
        assert!(spans.is_sorted());
        for tail in 1..document.entities().len() {
            assert!(!analysis.context(tail - 1, tail).is_empty());
            if let Ok(path) = analysis.path(kind, tail - 1, tail) {
                let written = Graph::from_penman(&path.to_penman()).unwrap();
                assert_eq!(written.edges().len(), path.steps().len());
            }
        }
    }
}

//! Seeded property tests of graphs, paths and token location.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::{Config, RngSeed};
use relgraph::document::GraphKind::{Amr, Dependency};
use relgraph::document::{Document, Span};
use relgraph::graph::Graph;

use crate::cases;

const ROLES: [&str; 4] = ["ARG0", "ARG1-of", "consist-of", "mod"];

/// A graph that is written by opening a node, closing one, or adding a re-entrancy or a constant.
fn penman() -> impl Strategy<Value = String> {
    vec((0..5, select(&ROLES[..]), any::<Index>()), 0..40).prop_map(|moves| {
        let (mut text, mut nodes, mut depth) = ("# ::tok x x x\n(v0 / c".to_owned(), 1, 1);
        for (kind, role, index) in moves {
            match kind {
                0 | 1 => {
                    text += &format!(" :{role} (v{nodes} / c~e.{}", index.index(3));
                    (nodes, depth) = (nodes + 1, depth + 1);
                }
                2 if depth > 1 => {
                    text.push(')');
                    depth -= 1;
                }
                3 => text += &format!(" :{role}~e.1 v{}~e.0,2", index.index(nodes)),
                _ => text += &format!(r#" :{role} "a \"(b)\" ~1"~e.2"#),
            }
        }
        text + &")".repeat(depth)
    })
}

fn distances(graph: &Graph, from: &[usize]) -> Vec<usize> {
    let count = graph.nodes().len();
    let mut distances: Vec<_> =
        (0..count).map(|node| if from.contains(&node) { 0 } else { count }).collect();
    for edge in (0..count).flat_map(|_| graph.edges()) {
        let (a, b) = (edge.parent().index(), edge.child().index());
        distances[a] = distances[a].min(distances[b] + 1);
        distances[b] = distances[b].min(distances[a] + 1);
    }
    distances
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() })]

    #[test]
    fn writing_changes_only_the_whitespace(text in penman()) {
        let written = Graph::from_penman(&text).unwrap().to_penman();
        prop_assert!(written.split_whitespace().eq(text.split_whitespace()));
    }

    #[test]
    fn a_path_is_as_short_as_any(text in penman(), ends in [vec(any::<Index>(), 1..4), vec(any::<Index>(), 1..4)]) {
        let graph = Graph::from_penman(&text).unwrap();
        let [from, to] = ends.map(|ends| ends.iter().map(|end| end.index(graph.nodes().len())).collect::<Vec<_>>());
        let path = graph.shortest_path(&from, &to).unwrap();
        let distances = distances(&graph, &from);
        prop_assert_eq!(Some(path.steps().len()), to.iter().map(|&node| distances[node]).min());
        prop_assert!(path.nodes().enumerate().all(|(step, node)| distances[node.index()] == step));
        prop_assert!(to.contains(&path.nodes().last().unwrap().index()));
    }

    #[test]
    fn words_are_found_in_any_case_and_spacing(words in vec(("[a-zéßж0-9]{1,4}|[,.()]", "[ \n\u{a0}]{0,2}"), 1..12)) {
        let text: String = words.iter().map(|(word, gap)| word.to_uppercase() + gap).collect();
        let tree: Vec<_> = words.iter().map(|(word, _)| format!("{word}/0/root")).collect();
        let document = cases::document(&text, Dependency, &cases::conllu(&tree.join(" ")));
        let analysis = document.analyze(&[Dependency]).unwrap();
        let found = analysis.graphs(Dependency)[0].token_spans().iter().map(|span| &text[span.range()]);
        prop_assert_eq!(found.collect::<Vec<_>>(), words.iter().map(|(word, _)| word.to_uppercase()).collect::<Vec<_>>());
    }

    #[test]
    fn any_text_is_tiled_and_survives_json(text in "[aA🎉é .?\n\"]{1,30}", start: Index) {
        let mut document = Document::new(&*text).unwrap();
        let start = text.floor_char_boundary(start.index(text.len()));
        document.add_entity(Span::new(start, text.len()), None).unwrap();
        let again = Document::from_json(&document.to_json()).unwrap();
        prop_assert_eq!(again.entities(), document.entities());
        let analysis = document.analyze(&[Amr]).unwrap();
        prop_assert_eq!(&analysis.sentences().iter().map(|span| &text[span.range()]).collect::<String>(), &text);
        prop_assert!(analysis.context(0, 0).start <= start);
    }
}

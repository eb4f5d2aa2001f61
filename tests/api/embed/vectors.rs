use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed, TestRunner};
use relgraph::document::Note;

use super::*;
use crate::model::{assert_fails, marked, parse, samples};

const PLAIN: [By; 4] = [By::Path, By::Graph, By::Sentence, By::Entities];
const POUR: &str = "(p / pour-01 :ARG1 (r / rum) :destination (b / bottle))";

#[test]
fn a_vector_has_length_one_and_depends_on_no_other_pair() {
    let documents = samples("train");
    for (name, by) in ["bert", "roberta"].into_iter().flat_map(|name| PLAIN.map(|by| (name, by))) {
        let [alone, together] =
            [1, 2].map(|count| Embedder::open(&encoder(name), Some(by), &threads(count)).unwrap());
        let all = vectors(&together, &documents);
        assert_eq!(all.len(), 42);
        for (document, vector) in documents.iter().zip(&all).step_by(7) {
            assert_eq!(vector.len(), together.width());
            assert!((cosine(vector, vector) - 1.0).abs() < 1e-5);
            assert_eq!(&vectors(&alone, std::slice::from_ref(document))[0], vector, "{by}");
        }
    }
}

#[test]
fn a_path_leaves_out_the_rest_of_its_sentence() {
    let longer =
        "(p / pour-01 :ARG0 (c / cook) :ARG1 (r / rum :mod (d / dark)) :destination (b / bottle))";
    let documents = [
        parsed("Pour [rum] into a [bottle]", POUR),
        parsed("The cook pours dark [rum] into the [bottle]", longer),
    ];
    for by in PLAIN {
        let found = vectors(&open("bert", by), &documents);
        assert_eq!(found[0] == found[1], by == By::Path, "{by}");
    }
}

#[test]
fn only_a_path_and_the_entities_tell_the_pairs_of_a_sentence_apart() {
    let mut document = parsed("Pour [rum] into a [bottle]", POUR);
    document.add_relation(1, 0, None).unwrap();
    for by in PLAIN {
        let found = vectors(&open("bert", by), std::slice::from_ref(&document));
        assert_eq!(found[0] != found[1], matches!(by, By::Path | By::Entities), "{by}");
    }
}

#[test]
fn a_role_changes_the_path() {
    let documents = ["destination", "source"]
        .map(|role| parsed("Pour [rum] into a [bottle]", &POUR.replace("destination", role)));
    let found = vectors(&open("bert", By::Path), &documents);
    assert!(cosine(&found[0], &found[1]) < 0.9999);
}

#[test]
fn without_a_graph_the_text_stands_in_and_a_note_says_so() {
    let documents = ["Pour [rum] into a [bottle]", "Now pour [rum] into a [bottle] slowly"]
        .map(|text| pair(text, "related"));
    let paths = embed(&open("bert", By::Path), &documents);
    assert_eq!(paths[0].notes, [Note::NoGraph]);
    assert_eq!(paths[0].vector, paths[1].vector);
    let graphs = embed(&open("bert", By::Graph), &documents);
    assert_eq!(graphs[0].notes, [Note::NoGraph]);
    assert_eq!(graphs[0].vector, vectors(&open("bert", By::Sentence), &documents)[0]);
}

#[test]
fn a_bare_graph_gets_the_vector_that_it_has_in_a_document() {
    let embedder = open("bert", By::Graph);
    let renamed = "(x / pour-01 :ARG1 (y / rum :wiki \"Rum\") :destination (z / bottle))";
    let bare = embedder.embed_graphs(&[graph(renamed)]).unwrap();
    let within = vectors(&embedder, &[parsed("Pour [rum] into a [bottle]", POUR)]);
    assert_eq!(bare[0].vector.as_ref(), Some(&within[0]));
    assert_fails(open("bert", By::Path).embed_graphs(&[graph(POUR)]), &["embed it by graph"]);
}

#[test]
fn a_graph_longer_than_the_encoder_reads_is_cut_with_a_note() {
    let members: String = (1..3000).map(|index| format!(" :op{index} (v{index} / rum)")).collect();
    let found = open("bert", By::Graph).embed_graphs(&[graph(&format!("(a / and{members})"))]);
    assert_eq!(found.unwrap()[0].note, Some(Note::ContextCut));
}

#[test]
fn a_document_without_a_list_gives_every_pair_and_a_bad_one_spoils_no_other() {
    let mut bad = pair("[cat] met [dog]", "related");
    bad.set_amr("(m / meet-03 :ARG0 (c / cat").unwrap();
    let found = open("bert", By::Path).embed(&[bad, parse(&marked("[cat] met [dog] and [hen]"))]);
    assert!(found[0].is_err());
    assert_eq!(found[1].as_ref().unwrap().len(), 6);
}

#[test]
fn a_plain_encoder_has_no_relation_vector() {
    let opened = Embedder::open(&encoder("bert"), Some(By::Relation), &threads(1));
    assert_fails(opened, &["`train`"]);
}

#[test]
fn any_tree_and_entities_give_a_finite_vector_of_length_one() {
    const WORDS: [&str; 6] = ["cat", "dog", "name", "rum", "é😀", "and"];
    const ROLES: [&str; 6] = ["ARG0", "ARG1-of", "op1", "name", "wiki", "prep-on"];
    let embedders = PLAIN.map(|by| open("bert", by));
    let nodes = prop::collection::vec((0..6_usize, 0..6_usize, any::<bool>()), 2..8);
    let property = |nodes: Vec<(usize, usize, bool)>| {
        let (mut text, mut graph, mut open) = (String::new(), String::from("(r / see-01"), 1);
        for (index, &(word, role, is_leaf)) in nodes.iter().enumerate() {
            let is_entity = index == 0 || index + 1 == nodes.len();
            let (word, role) = (WORDS[word], ROLES[role]);
            text += &if is_entity { format!("[{word}{index}] ") } else { format!("{word} ") };
            graph +=
                &format!(" :{role} (v{index} / {word}{index}{}", if is_leaf { ")" } else { "" });
            open += usize::from(!is_leaf);
        }
        let document = [parsed(text.trim(), &(graph + &")".repeat(open)))];
        for embedder in &embedders {
            let vector = &vectors(embedder, &document)[0];
            prop_assert!((cosine(vector, vector) - 1.0).abs() < 1e-5);
        }
        Ok(())
    };
    let (rng_seed, failure_persistence) = (RngSeed::Fixed(5), None);
    let config = Config { cases: 24, rng_seed, failure_persistence, ..Config::default() };
    TestRunner::new(config).run(&nodes, property).unwrap();
}

//! Sentences, pairs and paths of an analysed document.

use relgraph::ErrorKind;
use relgraph::document::GraphKind::{self, Amr, Dependency};
use relgraph::document::{Document, MAX_ENTITIES_PER_SENTENCE, Note};

use crate::cases::{conllu, document, path};

const POUR: &str = "(p / pour-01 :ARG1 (r / rum) :ARG3 (b / bottle))";
const SHAKE: &str = "(s / shake-01 :ARG1 (j / jar))";
const POUR_WORDS: &str =
    "Pour/0/root the/3/det rum/1/obj into/6/case a/6/det bottle/1/obl ./1/punct";

fn sentences(document: &Document) -> Vec<&str> {
    let [none, both] = [&[][..], &[Dependency, Amr]].map(|kinds| document.analyze(kinds).unwrap());
    assert_eq!(none.sentences(), both.sentences());
    none.sentences().iter().map(|span| &document.text()[span.range()]).collect()
}

fn error(text: &str, kind: GraphKind, graphs: &str) -> String {
    document(text, kind, graphs).analyze(&[kind]).unwrap_err().to_string()
}

#[test]
fn sentences_come_from_conllu_else_amr_else_unicode() {
    let text = " Ask Dr. Rao. Go\n\n";
    assert_eq!(sentences(&document(text, Amr, "")), [" Ask Dr. ", "Rao. ", "Go\n\n"]);
    let mut document = document(text, Amr, "# ::snt Ask Dr. Rao.\n(a / ask-02)");
    assert_eq!(sentences(&document), [" Ask Dr. Rao. ", "Go\n\n"]);
    document.set_conllu(conllu("Rao/0/root ./1/punct Go/1/dep")).unwrap();
    assert_eq!(sentences(&document), [" Ask Dr. ", "Rao. Go\n\n"]);
}

#[test]
fn a_context_is_the_shortest_run_of_sentences() {
    let document = document("One. [Two] and [three]. Four.[ Five]. Six.", Amr, "");
    let analysis = document.analyze(&[]).unwrap();
    let context = |head, tail| &document.text()[analysis.context(head, tail).range()];
    assert_eq!((context(1, 0), context(2, 0)), ("Two and three. ", "Two and three. Four. Five. "));
    assert_eq!([0, 1, 2].map(|entity| analysis.sentence_of(entity)), [1, 1, 3]);
}

#[test]
fn candidates_stay_within_a_sentence_and_its_limit() {
    let pairs = |marked: &str| {
        let pairs = document(marked, Amr, "").analyze(&[]).unwrap().pairs()?;
        Ok::<Vec<_>, relgraph::Error>(pairs.iter().map(|pair| (pair.head, pair.tail)).collect())
    };
    assert_eq!(
        pairs("[A] and [b]. [C] too. [D] or [e].").unwrap(),
        [(0, 1), (1, 0), (3, 4), (4, 3)]
    );
    assert_eq!(pairs(&"[a] ".repeat(MAX_ENTITIES_PER_SENTENCE)).unwrap().len(), 512 * 511);
    assert_eq!(
        pairs(&"[a] ".repeat(MAX_ENTITIES_PER_SENTENCE + 1)).unwrap_err().kind(),
        ErrorKind::Limit
    );
}

#[test]
fn a_path_gives_its_nodes_steps_and_text() {
    let document = document("Pour [the rum] into [a bottle].", Dependency, &conllu(POUR_WORDS));
    let analysis = document.analyze(&[Dependency]).unwrap();
    let path = analysis.path(Dependency, 0, 1).unwrap();
    let covered =
        path.nodes().flat_map(|node| node.spans()).map(|span| &document.text()[span.range()]);
    assert!(covered.eq(["rum", "Pour", "bottle"]));
    assert!(path.steps().map(|step| (step.role, step.along)).eq([("obj", false), ("obl", true)]));
    let anchor = analysis.anchor(Dependency, 1).unwrap();
    assert_eq!((anchor.node.label(), anchor.role), ("bottle", "obl"));
    assert_eq!(analysis.path(Amr, 0, 1).err(), Some(Note::NoGraph));
}

#[test]
fn nested_entities_are_joined_by_their_head_nodes() {
    let tree = conllu("apple/2/compound juice/0/root");
    assert_eq!(
        path("[[apple] juice]", Dependency, &tree).unwrap(),
        "(w1 / apple :compound-of (w2 / juice))"
    );
    assert_eq!(path("[apple [juice]]", Dependency, &tree).unwrap(), "(w2 / juice)");
}

#[test]
fn each_missing_part_has_its_note() {
    let amr = format!(
        "# ::snt Pour the rum into a bottle.\n{POUR}\n\n# ::snt Wait.\n()\n\n# ::snt Shake the jar.\n{SHAKE}"
    );
    let note = |marked| path(marked, Amr, &amr).unwrap_err();
    assert_eq!(
        note("Pour [the] rum into a [bottle]. Wait. Rest. Shake the jar."),
        Note::UnalignedEntity
    );
    assert_eq!(note("Pour the [rum] into a bottle. Wait. Rest. Shake the [jar]."), Note::NoPath);
    assert_eq!(note("Pour the [rum] into a bottle. [Wait]. Rest. Shake the jar."), Note::NoGraph);
    assert_eq!(note("Pour [the] rum into a bottle. Wait. [Rest]. Shake the jar."), Note::NoGraph);
}

#[test]
fn an_imperatives_subject_is_no_shortcut() {
    let amr = "# ::tok Mix then bake\n(a / and :op1 (m / mix-01~0 :ARG0 (y / you~0)) :op2 (b / bake-01~2 :ARG0 y~2))";
    assert!(path("[Mix] then [bake]", Amr, amr).unwrap().starts_with("(m / mix-01 :"));
}

#[test]
fn tokens_are_found_whatever_the_tokeniser_did() {
    let text = "“Zoe\u{308}’s CAFÉ” — ½ (R&D)… can’t";
    let amr = "# ::tok `` zoë 's café '' -- 1/2 -LRB- r &amp; d -RRB- ... ca n't !\n(c / cafe)";
    let document = document(text, Amr, amr);
    let analysis = document.analyze(&[Amr]).unwrap();
    let found: Vec<_> =
        analysis.graphs(Amr)[0].token_spans().iter().map(|span| &text[span.range()]).collect();
    assert_eq!(
        found,
        [
            "“",
            "Zoe\u{308}",
            "’s",
            "CAFÉ",
            "”",
            "—",
            "½",
            "(",
            "R",
            "&",
            "D",
            ")",
            "…",
            "ca",
            "n’t",
            ""
        ]
    );
}

#[test]
fn a_graph_is_not_given_to_part_of_a_sentence_that_lacks_one() {
    let amr = format!("# ::snt Shake the jar.\n{SHAKE}");
    for first in ["Shake the jar and wait.", "Then shake the jar.", "Milkshake the jar."] {
        assert!(path(&format!("{first} [Shake] the [jar]."), Amr, &amr).is_ok(), "{first}");
    }
}

#[test]
fn graphs_that_name_no_sentence_are_paired_by_position() {
    let text = "Pour the rum into a bottle. [Shake] the [jar].";
    let both = format!("(m / multi-sentence :snt1 {POUR} :snt2 {SHAKE})");
    let named_first = format!("# ::snt Pour the rum into a bottle.\n{POUR}\n\n{SHAKE}");
    for amr in [format!("{POUR}\n{SHAKE}"), format!("()\n\n{SHAKE}"), both, named_first] {
        assert_eq!(path(text, Amr, &amr).unwrap(), "(s / shake-01 :ARG1 (j / jar))", "{amr}");
    }
    assert_eq!(
        error(&format!("{text} Rest."), Amr, &format!("{POUR}\n{SHAKE}")),
        "amr, line 1: graph 1: 2 graphs without `# ::snt` or `# ::tok` cannot be paired with 3 sentences of text; add those comments"
    );
}

#[test]
fn a_graph_of_another_sentence_is_refused() {
    let text = "Pour the gin into a bottle.";
    assert_eq!(
        error(text, Dependency, &conllu(POUR_WORDS)),
        r#"conllu, line 1: sentence 1: it belongs to another sentence: its words are "Pour the rum into a bottle .", but the text is "Pour the gin into a bottle.""#
    );
    let swapped = format!("# ::snt Shake the jar.\n{SHAKE}\n\n# ::snt {text}\n{POUR}");
    for (text, amr) in [
        (text, format!("# ::tok Pour the rum\n{POUR}")),
        (text, SHAKE.into()),
        (&format!("{text} Shake the jar."), swapped),
    ] {
        assert!(error(text, Amr, &amr).contains("it belongs to another sentence"), "{amr}");
    }
}

#[test]
fn an_amr_takes_its_lemmas_from_conllu() {
    let mut document = document("Mice ran", Amr, "(r / run-02 :ARG0 (m / mouse))");
    document
        .set_conllu(
            "1\tMice\tmouse\tNOUN\t_\t_\t2\tnsubj\t_\t_\n2\tran\trun\tVERB\tVBD\t_\t0\troot\t_\t_",
        )
        .unwrap();
    let analysis = document.analyze(&[Amr]).unwrap();
    let tokens = analysis.graphs(Amr)[0]
        .graph()
        .tokens()
        .map(|token| (token.form(), token.lemma(), token.xpos()));
    assert!(tokens.eq([("Mice", Some("mouse"), None), ("ran", Some("run"), Some("VBD"))]));
}

#[test]
fn a_graph_that_is_not_asked_for_is_not_read() {
    let document = document("Shake the jar.", Amr, "# ::snt Shake the jar.\n(s / shake-01 :ARG1");
    assert_eq!(document.analyze(&[Dependency]).unwrap().sentences().len(), 1);
    assert!(
        document
            .analyze(&[Amr])
            .unwrap_err()
            .to_string()
            .starts_with("amr, line 2: graph 1: unclosed parenthesis")
    );
}

#[test]
fn a_long_pause_after_a_full_stop_takes_linear_time() {
    let text = format!("One.{}Two.", " ".repeat(1_000_000));
    assert!(
        sentences(&document(&text, Amr, ""))
            .iter()
            .map(|sentence| sentence.trim())
            .eq(["One.", "Two."])
    );
}

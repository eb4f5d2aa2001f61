use relgraph::document::Document;
use relgraph::document::corpus::{Format, Options, Pairing, convert};

use super::{Files, Outcome, case};

/// Documents with the ids `d0`, `d1` and so on.
fn corpus(texts: &[&str]) -> String {
    let line = |(index, text)| serde_json::json!({"id": format!("d{index}"), "text": text, "entities": [], "kept": 1});
    texts.iter().enumerate().map(|text| format!("{}\n", line(text))).collect()
}

fn with_amr(texts: &[&str], amr: &str, pairing: Pairing) -> Outcome {
    let (files, mut options) = (Files::new(), Options::default());
    (options.amr, options.pairing) = (Some(files.write("parses.amr", amr)), pairing);
    Outcome::of_text(Format::Documents, &corpus(texts), &options)
}

/// The root concepts of each document's graphs.
fn roots(outcome: &Outcome) -> Vec<String> {
    let roots = |document: &Document| {
        let graphs =
            document.amr().unwrap_or("").lines().filter_map(|line| line.strip_prefix("(x / "));
        graphs.map(|graph| graph.trim_end_matches(')')).collect::<Vec<_>>().join(" ")
    };
    outcome.documents.iter().map(roots).collect()
}

const CHOP: &str = "# ::id d0.1\n# ::snt Chop.\n(x / chop-01)\n\n";
const FRY: &str = "# ::id d0.2\n# ::tok fry .\n(x / fry-01)\n\n";
const SERVE: &str = "# ::id d1\n# ::snt Serve!\n(x / serve-01)\n\n";

#[test]
fn sentences_find_their_documents_in_any_order() {
    let outcome = with_amr(&["Chop. Fry.", "Serve!"], &[SERVE, FRY, CHOP].concat(), Pairing::Text);
    assert_eq!(roots(&outcome), ["chop-01 fry-01", "serve-01"]);
    assert!(outcome.documents[0].to_json().contains(r#""kept":1"#));
    outcome.assert_errors(&[]);
}

#[test]
fn a_missing_or_broken_graph_shifts_nothing() {
    let broken = "# ::snt Fry.\n(x / fry-01\n\n";
    for (middle, errors) in
        [("", &[][..]), ("# ::snt Fry.\n\n", &[]), (broken, &["parses.amr, line 6"])]
    {
        let outcome =
            with_amr(&["Chop.", "Fry.", "Serve!"], &[CHOP, middle, SERVE].concat(), Pairing::Text);
        assert_eq!(roots(&outcome), ["chop-01", "", "serve-01"]);
        outcome.assert_errors(errors);
        outcome.assert_notice(r#"1, first in document "d1""#);
    }
}

#[test]
fn a_mismatch_is_an_error_that_shows_both_sentences() {
    let outcome = with_amr(&["Chop.", "Boil it."], &[CHOP, SERVE].concat(), Pairing::Text);
    outcome.assert_errors(&[
        r#"line 5: sentences that belong to no document: 1, first "Serve!" (id d1), while document "d1" has none for "Boil it.""#,
    ]);
}

#[test]
fn parses_of_a_larger_corpus_are_only_noted() {
    let outcome = with_amr(&["Serve!"], &[CHOP, SERVE].concat(), Pairing::Text);
    outcome.assert_errors(&[]);
    outcome.assert_notice("belong to no document: 1");
}

#[test]
fn pairing_by_id_still_checks_the_text() {
    let outcome = with_amr(&["Chop. Fry.", "Boil it."], &[SERVE, CHOP, FRY].concat(), Pairing::Id);
    assert_eq!(roots(&outcome), ["chop-01 fry-01"]);
    outcome.assert_errors(&["belongs to another sentence"]);
}

#[test]
fn a_graph_without_its_sentence_needs_pairing_by_id() {
    let bare = "# ::id d0\n(x / chop-01)\n";
    assert_eq!(roots(&with_amr(&["Chop."], bare, Pairing::Id)), ["chop-01"]);

    let (files, mut options) = (Files::new(), Options::default());
    options.amr = Some(files.write("parses.amr", bare));
    let documents = files.write("corpus", corpus(&["Chop."]));
    let refusal = convert(Format::Documents, documents, &options).err().unwrap();
    assert!(refusal.cause().contains("pair by id"), "{refusal}");
}

#[test]
fn an_example_that_the_parser_split_keeps_both_halves() {
    let mut options = Options::default();
    options.conllu = Some(case("conllu/one_example_split_in_two.conllu"));
    let texts = corpus(&["Brill Co. Holdings owns Fenwick.", "Nobody owns Fenwick."]);
    let outcome = Outcome::of_text(Format::Documents, &texts, &options);
    assert_eq!(outcome.documents[0].analyze(&[]).unwrap().sentences().len(), 2);
    assert_eq!(outcome.documents[1].conllu(), None);
}

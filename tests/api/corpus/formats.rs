use relgraph::document::GraphKind;
use relgraph::document::corpus::{Direction, Format, LabelMap, Options, convert};

use super::{Files, Outcome};

const SEMEVAL: &str = "1\t\"The <e1>café</e1> sells <e2>bread</e2>.\"\nMaker(e2,e1)\nComment: <e1> is a shop\n\n\
    2\t\"<e2> Rain</e2> caused the <e1>flood</e1> < 1 m.\"\nOther\nComment:\n\n";

const SCIERC: &str = r#"{"doc_key": "p", "sentences": [["Title"], ["A", "parser", "-LRB-", "PX", "-RRB-", "reads", "noisy", "text"]], "ner": [[], [[2, 2, "Method"], [4, 4, "Name", 9.5, 0.9], [7, 8, "Data"]]], "relations": [[], [[2, 2, 7, 8, "USED-FOR"]]]}"#;

const OPENNRE: &str = r#"{"token": ["Zoë", "runs", "Vela", "Labs"], "h": {"name": "Vela Labs Ltd", "pos": [2, 4]}, "t": {"name": "zoë", "pos": [0, 1]}, "relation": "led_by"}
{"text": "🎉 Zoë left Vela", "h": {"pos": [2, 5]}, "t": {"pos": [11, 15]}, "relation": "left"}
"#;

const TACRED: &str = r#"{"id": "a", "token": ["Zoë", "runs", "Vela", "Labs"], "subj_start": 2, "subj_end": 3, "subj_type": "ORG", "obj_start": 0, "obj_end": 0, "obj_type": "PERSON", "relation": "led_by", "stanford_head": [2, 0, 4, 2], "stanford_deprel": ["nsubj", "ROOT", "compound", "dobj"]}"#;

const EFGC: &str = "1\tChop\t_\tVV0\tB-Ac\t_\t5\tt\t[(2, 'f-eq'), (5, 'd')]\t_\n\
    2\tred\t_\tJJ\tB-F\t_\t1\ts\t[(5,\t'f-comp')]\n\
    3\tonion\t_\tNN1\tI-F\t_\t0\troot\t_\t_\n\
    4\t.\t_\t.\tO\t_\t0\troot\t_\t_\n\
    5\tFry\t_\tVV0\tB-Ac\t_\t1\t-\t_\t_\n\n\
    1\tServe\t_\tVV0\tB-Ac\t_\t0\troot\t_\t_\n";

fn read(format: Format, corpus: &str) -> Outcome {
    Outcome::of_text(format, corpus, &Options::default())
}

#[test]
fn semeval_spans_are_found_after_the_tags_are_removed() {
    let outcome = read(Format::SemEval, SEMEVAL);
    assert_eq!(outcome.documents[1].text(), " Rain caused the flood < 1 m.");
    assert_eq!(outcome.pairs(), ["café -Maker(e2,e1)-> bread", "flood -Other-> Rain"]);
    let unlabelled = "8\t\"<e1>a</e1> <e2>b</e2>\"\n9\t\"<e1>c</e1> <e2>d</e2>\"";
    assert_eq!(read(Format::SemEval, unlabelled).pairs(), ["a -?-> b", "c -?-> d"]);
}

#[test]
fn a_given_direction_orders_the_pair_before_labels_are_mapped() {
    let mut options = Options::default();
    options.direction = Direction::Given;
    options.labels =
        LabelMap::from_json(r#"{"Maker": "made_by", "Oth*": null, "Typo": "x"}"#).unwrap();
    let outcome = Outcome::of_text(Format::SemEval, SEMEVAL, &options);
    assert_eq!(outcome.pairs(), ["bread -made_by-> café"]);
    assert_eq!(outcome.documents[1].relations(), Some(&[][..]));
    outcome.assert_notice(r#"relations labelled "Other" dropped: 1"#);
    outcome.assert_notice(r#"fitted nothing: ["Typo"]"#);
}

#[test]
fn scierc_ends_are_inclusive_and_count_over_the_document() {
    let outcome = read(Format::SciErc, SCIERC);
    assert_eq!(outcome.ids(), ["p-0", "p-1"]);
    assert_eq!(outcome.documents[1].text(), "A parser ( PX ) reads noisy text");
    assert_eq!(outcome.pairs(), ["parser -USED-FOR-> noisy text"]);
    outcome.assert_notice("unrelated pairs generated: 0");
}

#[test]
fn negatives_complete_a_sentence_to_all_ordered_pairs() {
    let mut options = Options::default();
    options.negatives = true;
    let outcome = Outcome::of_text(Format::SciErc, SCIERC, &options);
    assert_eq!(outcome.pairs()[..2], ["parser -none-> PX", "parser -USED-FOR-> noisy text"]);
    outcome.assert_notice("pairs: 6, unrelated pairs generated: 5");
    let refusal = convert(Format::Brat, "anywhere", &options).err().unwrap();
    assert!(refusal.cause().contains("scierc format only"));
}

#[test]
fn opennre_ends_are_exclusive_in_tokens_or_characters_and_names_only_warn() {
    let outcome = read(Format::OpenNre, OPENNRE);
    assert_eq!(outcome.pairs(), ["Vela Labs -led_by-> Zoë", "Zoë -left-> Vela"]);
    outcome.assert_notice("not the text at their position: 1");
}

#[test]
fn tacred_ends_are_inclusive_and_its_tree_is_kept() {
    for corpus in [TACRED.to_owned(), format!("[\n{TACRED}\n]")] {
        let outcome = read(Format::Tacred, &corpus);
        assert_eq!(outcome.pairs(), ["Vela Labs -led_by-> Zoë"]);
        assert_eq!(outcome.documents[0].entity_type(1), Some("PERSON"));
        let analysis = outcome.documents[0].analyze(&[GraphKind::Dependency]).unwrap();
        assert_eq!(analysis.trim(GraphKind::Dependency, 0, 1).edges, Some(2));
    }
}

#[test]
fn efgc_has_further_edges_and_abbreviated_labels() {
    let outcome = read(Format::Efgc, EFGC);
    assert_eq!(outcome.ids(), ["corpus-0", "corpus-1"]);
    assert_eq!(outcome.documents[0].text(), "Chop red onion. Fry");
    let expected = [
        "Chop -targ-> Fry",
        "Chop -f-eq-> red onion",
        "Chop -dest-> Fry",
        "red onion -targ-> Chop",
        "red onion -f-comp-> Fry",
    ];
    assert_eq!(outcome.pairs(), expected);
}

#[test]
fn a_bad_example_is_named_by_its_line_and_the_rest_goes_on() {
    let tacred = format!("[{TACRED},\n{}]", TACRED.replace(r#""subj_end": 3"#, r#""subj_end": 4"#));
    for (format, corpus, cause) in [
        (
            Format::SemEval,
            SEMEVAL.replacen("</e2>", "", 1),
            "line 1: the sentence has no words between <e2> and </e2>",
        ),
        (
            Format::SciErc,
            SCIERC.replace("[2, 2, \"M", "[0, 2, \"M"),
            "line 1: span [0, 2] is not in its sentence",
        ),
        (Format::OpenNre, OPENNRE.replace("[11, 15]", "[11, 16]"), "line 2: `t` has pos [11, 16]"),
        (Format::OpenNre, OPENNRE.replacen('{', "", 1), "line 1: not OpenNRE JSON"),
        (Format::Tacred, tacred, "line 2: the subject runs from token 2 to token 4"),
        (Format::Efgc, EFGC.replace("\t1\ts", "\t4\ts"), "line 2: the \"s\" edge to word 4"),
        (Format::Efgc, EFGC.replace("onion\t_", "onion _"), "line 3: 9 columns, not 10"),
    ] {
        let outcome = read(format, &corpus);
        outcome.assert_errors(&[cause]);
        assert_eq!(outcome.documents.len(), 1, "{cause}");
    }
}

#[test]
fn files_as_windows_and_macs_save_them_give_the_same_documents() {
    for (format, corpus) in [
        (Format::SemEval, SEMEVAL),
        (Format::SciErc, SCIERC),
        (Format::OpenNre, OPENNRE),
        (Format::Tacred, &format!("[\n{TACRED}\n]")),
        (Format::Efgc, EFGC),
    ] {
        let json = |corpus: &str| -> Vec<String> {
            read(format, corpus).documents.iter().map(|document| document.to_json()).collect()
        };
        for ending in ["\r\n", "\r", " \n"] {
            let saved = format!("\u{feff}{}{ending}{ending}", corpus.replace('\n', ending));
            assert_eq!(json(&saved), json(corpus), "{format:?} with {ending:?}");
        }
    }
}

#[test]
fn an_empty_or_wrongly_encoded_corpus_is_refused() {
    let files = Files::new();
    let refusal = |bytes: &[u8]| {
        let path = files.write("corpus", bytes);
        convert(Format::SemEval, path, &Options::default()).err().unwrap().to_string()
    };
    assert!(refusal(b"\n\n").contains("the corpus is empty"));
    assert!(refusal(b"\ncaf\xe9").contains("line 2: invalid UTF-8"));
}

#[test]
fn a_list_of_ids_selects_documents_and_an_unknown_id_is_an_error() {
    let (files, mut options) = (Files::new(), Options::default());
    options.ids = Some(files.write("ids", "2\r\n7\r\n"));
    let outcome = Outcome::of_text(Format::SemEval, SEMEVAL, &options);
    assert_eq!(outcome.ids(), ["2"]);
    outcome.assert_errors(&[r#"line 2: ids that no document has: 1, first "7""#]);
}

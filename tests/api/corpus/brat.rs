use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use relgraph::document::corpus::{Format, Options, read_brat};
use relgraph::document::{Document, MAX_BYTES};

use super::{Files, Outcome, case, pairs};

fn read(name: &str) -> Outcome {
    Outcome::of(Format::Brat, &case(&format!("brat/{name}.ann")), &Options::default())
}

/// The spans as JSON has them, in code points.
fn spans(document: &Document) -> Vec<(u64, u64)> {
    let json: serde_json::Value = serde_json::from_str(&document.to_json()).unwrap();
    let span = |e: &serde_json::Value| (e["start"].as_u64().unwrap(), e["end"].as_u64().unwrap());
    json["entities"].as_array().unwrap().iter().map(span).collect()
}

#[test]
fn a_discontinuous_span_is_widened_with_a_notice() {
    let outcome = read("discontinuous_span");
    assert_eq!(spans(&outcome.documents[0]), [(0, 9), (16, 41), (27, 41)]);
    assert_eq!(outcome.pairs().len(), 2);
    outcome.assert_notice("widened to one span: 1");
}

#[test]
fn crlf_counted_as_two_or_as_one_gives_the_stored_offsets() {
    let [two, one] = ["crlf_counted_as_two", "crlf_counted_as_one"].map(read);
    for outcome in [&two, &one] {
        assert_eq!(spans(&outcome.documents[0]), [(26, 31), (42, 48)]);
        assert_eq!(outcome.pairs(), ["crane -Moves-> girder"]);
    }
    assert_eq!(two.notices.len(), 1);
    one.assert_notice("CRLF");
}

#[test]
fn code_points_and_utf16_units_give_the_same_spans() {
    let [points, units] = ["offsets_in_code_points", "offsets_in_utf16_units"].map(read);
    for outcome in [&points, &units] {
        assert_eq!(spans(&outcome.documents[0]), [(3, 12), (20, 29)]);
        assert_eq!(outcome.documents[0].entities()[0].span.range(), 9..20);
        assert_eq!(outcome.pairs(), ["Søren Öst -Works_for-> Vela Labs"]);
    }
    assert_eq!(points.notices.len(), 1);
    units.assert_notice("UTF-16");
}

#[test]
fn events_become_relations_of_their_trigger() {
    let outcome = read("events_attributes_notes");
    assert_eq!(outcome.documents[0].entities().len(), 5);
    let expected = [
        "Corby Fen -Based_in-> Pell Yarn",
        "acquire -Buyer-> Arden Mills",
        "acquire -Target-> Pell Yarn",
        "acquire -Concerns-> Corby Fen",
    ];
    assert_eq!(outcome.pairs(), expected);
    outcome.assert_notice("equivalence (*) lines left out: 1");
}

#[test]
fn nested_subword_and_twice_labelled_pairs_are_all_kept() {
    let expected = [
        "Lindow Port Authority -Located_in-> Lindow",
        "ore -Contains-> CO2",
        "Lindow Port Authority -Ships-> ore",
        "Lindow Port Authority -Named_after-> Lindow",
    ];
    assert_eq!(read("nested_subword_cross_sentence").pairs(), expected);
}

#[test]
fn stale_offsets_and_a_dangling_argument_are_both_named() {
    read("stale_offsets_dangling_argument").assert_errors(&[
        r#".ann, line 2: T2 says "boiler" but 20-26 is "the bo"; line 4: R2 refers to the undefined T7"#,
    ]);
}

#[test]
fn arg1_is_the_head_and_a_repeated_role_loses_its_number() {
    let spans = "T1\tX 0 1\ta\nT2\tX 2 3\tb\nT3\tX 4 5\tc\nT4\tX 5 5\t\n";
    let links = "R1\tr Arg2:T1 Arg1:T2\nE1\tX:T1 Theme:T2 Theme2:T3 Arg1:T3\nR2\tr Arg1:T4 Arg2:T1";
    let (document, notices) = read_brat("a b c", &format!("{spans}{links}")).unwrap();
    assert_eq!(pairs(&document), ["b -r-> a", "a -Theme-> b", "a -Theme-> c", "a -Arg1-> c"]);
    assert_eq!(
        notices,
        ["empty entities left out: 1", "relations left out with their empty entity: 1"]
    );
}

#[test]
fn malformed_annotations_are_refused_with_their_cause() {
    let cause = |annotations| read_brat("a🎉", annotations).unwrap_err().to_string();
    assert!(cause("T1\tX 0 1\ta\nT1\tX 0 1\ta").contains("line 2: T1 is defined twice"));
    assert!(cause("T1\tX 1 0\ta").contains("T1 is not of the form"));
    assert!(cause("T1\tX 0 99\ta").contains("past the end"));
    assert!(cause("T1\tX 0 1\ta\nE1\tX:T2").contains("E1 refers to the undefined T2"));
    assert!(cause("1,a,b").contains("not a brat line"));
    assert!(read_brat(&" ".repeat(MAX_BYTES + 1), "").unwrap_err().to_string().contains("16 MiB"));
}

#[test]
fn a_folder_is_read_in_order_and_a_lone_file_does_not_stop_it() {
    let files = Files::new();
    for name in ["b.ann", "sub/a.v2.ANN", "lone.ann", "._b.ann"] {
        files.write(name, "T1\tX 0 1\ta");
    }
    for name in ["b.txt", "sub/a.v2.TXT", "unread.txt"] {
        files.write(name, "a");
    }
    let outcome = Outcome::of(Format::Brat, files.0.path(), &Options::default());
    assert_eq!(outcome.ids(), ["b", "sub/a.v2"]);
    outcome.assert_errors(&["lone.ann: the .ann file has no .txt file"]);
    outcome.assert_notice("without a .ann file left out: 1");
    outcome.assert_notice("unrelated pairs generated: 0");
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(3), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn every_way_of_counting_finds_the_entity(
        before in "[aé🎉 \n]{0,12}",
        unit in 0..3_usize,
        crlf in any::<[bool; 2]>(),
        bom in any::<[bool; 2]>(),
    ) {
        let saved = |crlf: bool, bom: bool| {
            let text = if crlf { before.replace('\n', "\r\n") } else { before.clone() };
            if bom { format!("\u{feff}{text}") } else { text }
        };
        let counted = saved(crlf[0], bom[0] && bom[1]);
        let start = [counted.chars().count(), counted.encode_utf16().count(), counted.len()][unit];
        let annotations = format!("T1\tX {start} {}\tword", start + 4);
        let (document, _) = read_brat(&(saved(crlf[1], bom[1]) + "word é"), &annotations).unwrap();
        prop_assert_eq!(document.entity_text(0), "word");
    }

    #[test]
    fn any_annotations_give_a_cause_or_a_document_that_reads_back(
        text in "[aé🎉 \r\n]{0,6}",
        annotations in "(T[12]\tX [0-3] [0-6](;[0-3] [0-6])?\t[aé🎉 ]{0,2}\n|[RE][12]\t(r )?(A:[TE][12] ){1,2}\n){0,3}",
    ) {
        match read_brat(&text, &annotations) {
            Ok((document, _)) => {
                let reread = Document::from_json(&document.to_json()).unwrap();
                prop_assert_eq!(reread.entities(), document.entities());
            }
            Err(error) => prop_assert!(error.line().is_some()),
        }
    }
}

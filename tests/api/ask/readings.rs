//! Which label an answer gives.

use proptest::collection::{btree_set, vec};
use proptest::prelude::*;
use proptest::sample::{Index, select};
use relgraph::retrieve::ask::Found::{self, Exact, NoAnswer, NoLabel, Several, Within};

use super::{prompter, seeded};

const PLAIN: &[&str] = &["founded", "founded_by", "works_for", "per:title", "no_relation"];
const SEMEVAL: &[&str] = &["Cause-Effect(e1,e2)", "Cause-Effect(e2,e1)", "Other"];

/// Each case is an answer, its label or "", and how that was found.
#[track_caller]
fn assert_read(labels: &[&str], finished: bool, cases: &[(&str, &str, Found)]) {
    let prompter = prompter(labels, |_| ()).unwrap();
    for &(answer, label, found) in cases {
        let reading = prompter.read(answer, finished);
        let read = (reading.label.as_deref().unwrap_or(""), reading.found);
        assert_eq!(read, (label, found), "{answer:?}");
    }
}

#[test]
fn case_spacing_and_decoration_do_not_matter() {
    let answers =
        ["works_for", " WORKS FOR.\n", "**Works-for**", r"`works\_for`", "ｗｏｒｋｓ ｆｏｒ"];
    assert_read(PLAIN, true, &answers.map(|answer| (answer, "works_for", Exact)));
}

#[test]
fn the_earliest_and_longest_name_on_word_boundaries_wins() {
    let cases = [
        ("It was founded by her.", "founded_by", Within),
        ("Relation:founded, yes, founded", "founded", Within),
        ("It's per:title's case", "per:title", Within),
        ("There is no relation between them.", "no_relation", Within),
        ("works_for, or else founded_by", "works_for", Several),
        ("unfounded, co-founded, founded_in or founded2", "", NoLabel),
        ("title", "", NoLabel),
    ];
    assert_read(PLAIN, true, &cases);
}

#[test]
fn a_direction_is_part_of_the_name() {
    let cases = [
        ("cause-effect (e2, e1)", SEMEVAL[1], Exact),
        ("So: Cause\u{2011}Effect(e1,e2).", SEMEVAL[0], Within),
        ("Cause-Effect", "", NoLabel),
    ];
    assert_read(SEMEVAL, true, &cases);
}

#[test]
fn no_relation_has_to_be_meant() {
    let cases = [
        ("other.", "Other", Exact),
        ("The label is Other.", "Other", Within),
        ("Other\nThey are unrelated.", "Other", Within),
        ("They depend on each other.", "", NoLabel),
        ("Other than that, I cannot say.", "", NoLabel),
        ("In other words, Cause-Effect(e1,e2)", SEMEVAL[0], Within),
        ("Not Other, but Cause-Effect(e1,e2)", "", Several),
        ("**Other**\n\nIt is not Cause-Effect(e1,e2).", "Other", Several),
        ("It is Other because it is not Cause-Effect(e1,e2).", "", Several),
        ("I cannot help with that.", "", NoLabel),
        (" \n", "", NoAnswer),
    ];
    assert_read(SEMEVAL, true, &cases);
}

#[test]
fn labels_that_look_alike_need_their_own_spelling() {
    let cases = [
        ("Part", "Part", Exact),
        ("It is PART.", "PART", Within),
        ("part", "", Several),
        ("I say -1", "-1", Within),
        ("I say 1", "1", Within),
        ("-", "-", Exact),
    ];
    assert_read(&["Part", "PART", "1", "-1", "-", "NA"], true, &cases);
}

#[test]
fn labels_may_be_in_any_script() {
    let cases = [
        ("GRÜNDET", "gründet", Exact),
        ("Sie gru\u{308}ndet es", "gründet", Within),
        ("begründet", "", NoLabel),
        ("«ОСНОВАЛ»", "основал", Exact),
        ("他们的关系是创始人。", "创始人", Within),
        ("I pick ❤️!", "❤️", Within),
    ];
    assert_read(&["gründet", "основал", "创始", "创始人", "❤️", "无"], true, &cases);
}

#[test]
fn reasoning_is_never_searched() {
    let cases = [
        ("<think>founded?</think>\nworks_for", "works_for", Exact),
        ("founded?</think>works_for", "works_for", Exact),
        ("works_for <THINK>founded</THINK>", "works_for", Exact),
        ("[THINK]founded[/THINK]works_for<think>founded", "works_for", Exact),
        (r#"<think>{"label": "founded"}</think>Hard to say."#, "", NoLabel),
        ("<think>no_relation</think>", "", NoAnswer),
        ("<think>It must be no_relation", "", NoAnswer),
    ];
    assert_read(PLAIN, true, &cases);
}

#[test]
fn an_answer_that_was_cut_off_has_to_begin_with_its_label() {
    let cases = [
        ("works_for, because the", "works_for", Within),
        ("works_for", "works_for", Exact),
        ("Let me see. Is it works_for? Or", "", NoAnswer),
        ("founded", "", NoAnswer),
    ];
    assert_read(PLAIN, false, &cases);
}

#[test]
fn of_json_only_the_label_is_read() {
    let cases = [
        (r#"{"why": "not founded", "label": "works\u005ffor"}"#, "works_for", Exact),
        ("```json\n{\"label\": \"founded\"}\n```", "founded", Exact),
        (r#"{"label": "owns", "why": "founded"}"#, "", NoLabel),
    ];
    assert_read(PLAIN, true, &cases);
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn each_label_reads_as_itself(labels in btree_set("[aAbß中é(),:_.1-]{1,5}", 1..8), at: Index) {
        let labels = Vec::from_iter(labels.iter().map(String::as_str));
        let (prompter, label) = (prompter(&labels, |_| ()).unwrap(), *at.get(&labels));
        let thought = format!("<think>{}</think> {label}\n", labels.join(" "));
        for answer in [label, &thought, &serde_json::json!({"label": label}).to_string()] {
            let reading = prompter.read(answer, true);
            prop_assert_eq!((reading.label.as_deref(), reading.found), (Some(label), Exact));
        }
    }

    #[test]
    fn a_label_is_found_among_any_words_and_only_then(
        [before, after] in [r"[g-k ,.\né中]{0,20}", r"[g-k ,.\né中]{0,20}"],
        label in select(PLAIN),
    ) {
        let prompter = prompter(PLAIN, |_| ()).unwrap();
        let read = |answer: String| prompter.read(&answer, true).label;
        prop_assert_eq!(read(format!("{before} {} {after}", label.to_uppercase())), Some(label.into()));
        prop_assert_eq!(read(format!("{before}x{label}{after}")), None);
        prop_assert_eq!(read(format!("{before}<think> {label} {after}")), None);
    }

    #[test]
    fn any_text_can_be_read(
        pieces in vec("</?think>|[{}\"İ\u{301}_ ]|Other|Cause-Effect|.", 0..12),
        finished: bool,
    ) {
        let answer = pieces.concat();
        let reading = prompter(SEMEVAL, |_| ()).unwrap().read(&answer, finished);
        if reading.found != Several {
            prop_assert_eq!(reading.label.is_some(), matches!(reading.found, Exact | Within));
        }
        prop_assert!(reading.label.is_none_or(|label| answer.contains(&*label)));
    }
}

//! `relgraph evaluate`.

use serde_json::json;

use crate::workspace::Workspace;

/// `gold.jsonl` and `results.jsonl` for pairs given as their label and their answer.
fn scored(pairs: &[(&str, &str)]) -> Workspace {
    let (mut gold, mut results) = (String::new(), String::new());
    for (id, (label, answer)) in (1..).zip(pairs) {
        let entities = json!([{"start": 0, "end": 1}, {"start": 2, "end": 3}]);
        let relations = json!([{"head": 0, "tail": 1, "label": label}]);
        gold +=
            &format!("{}\n", json!({"text": "a b", "entities": entities, "relations": relations}));
        let result = match *answer {
            "" => json!({"id": id, "line": id, "error": "too long"}),
            _ => json!({"id": id, "head": 0, "tail": 1, "label": answer}),
        };
        results = format!("{result}\n{results}");
    }
    let workspace = Workspace::new();
    workspace.write("gold.jsonl", &gold);
    workspace.write("results.jsonl", &results);
    workspace
}

#[test]
fn results_are_matched_by_id_and_scored() {
    let workspace = scored(&[
        ("Cause(e1,e2)", "Cause(e1,e2)"),
        ("Cause(e2,e1)", "Cause(e1,e2)"),
        ("Part(e1,e2)", "Part(e1,e2)"),
        ("Part(e1,e2)", "Part(e1,e2)"),
        ("Part(e1,e2)", ""),
        ("Part(e1,e2)", "Other"),
        ("Other", "Part(e1,e2)"),
        ("Other", "Other"),
    ]);
    insta::assert_snapshot!(workspace.transcript(&[
        "evaluate gold.jsonl --results results.jsonl",
        "evaluate gold.jsonl --results - --json --none-label Part(e1,e2) < results.jsonl",
    ]));
}

#[test]
fn a_model_and_its_saved_results_get_the_same_report() {
    let workspace = Workspace::with_model();
    workspace.write("results.jsonl", &workspace.run("classify test.jsonl --model model").stdout);
    let report = workspace.run("evaluate - --model model --json < test.jsonl").records();
    assert_eq!(report[0]["pairs"], 11);
    assert_eq!(
        workspace.run("evaluate test.jsonl --results results.jsonl --json").records(),
        report
    );
}

#[test]
fn the_relations_that_a_model_found_get_the_models_own_report() {
    let workspace = Workspace::new();
    workspace.run("fit train.jsonl -o model --encoder bert --negatives").records();
    workspace.write("bare.jsonl", &workspace.read("test.jsonl").replace("relations", "unused"));
    workspace.write("found.jsonl", &workspace.run("classify bare.jsonl --model model").stdout);
    let report = workspace.run("evaluate test.jsonl --model model --json").records();
    assert!(report[0]["pairs"].as_u64() > Some(11));
    let scored = workspace.run("evaluate test.jsonl --results found.jsonl --negatives --json");
    assert_eq!(scored.records(), report);
}

#[test]
fn with_negatives_a_missing_line_is_no_relation_but_a_failure_is_not() {
    let workspace = scored(&[("a", "a"), ("a", ""), ("Other", "a"), ("Other", "a")]);
    let lines = workspace.read("results.jsonl");
    let failed_pair = r#"{"id": 3, "head": 0, "tail": 1, "label": null, "error": "timed out"}"#;
    let kept = Vec::from_iter(lines.lines().skip(2).chain([failed_pair]));
    workspace.write("results.jsonl", &kept.join("\n"));
    let run = workspace.run("evaluate gold.jsonl --results results.jsonl --negatives --json");
    let report = &run.records()[0];
    assert!(report["pairs"] == 8 && report["unanswered"] == 3, "{report}");
    assert!(report["accuracy"] == 62.5 && report["none_label"] == "Other", "{report}");
}

#[test]
fn mistakes_are_explained() {
    let workspace = scored(&[("a", "a"), ("b", "a")]);
    workspace.write("foreign.jsonl", r#"{"id": "x", "head": 0, "tail": 1, "label": "a"}"#);
    workspace.write("twice.jsonl", &workspace.read("results.jsonl").repeat(2));
    workspace.write("key.txt", "1\ta\n");
    workspace.write("empty.jsonl", "");
    workspace.write("other.jsonl", r#"{"id": 1, "head": 0, "tail": 1, "tail_text": "c"}"#);
    let with_one_id = workspace.read("gold.jsonl").replace(r#""text""#, r#""id":1,"text""#);
    workspace.write("one-id.jsonl", &with_one_id);
    insta::assert_snapshot!(workspace.transcript(&[
        "evaluate gold.jsonl --results foreign.jsonl",
        "evaluate gold.jsonl --results twice.jsonl",
        "evaluate gold.jsonl --results key.txt",
        "evaluate empty.jsonl --results empty.jsonl",
        "evaluate gold.jsonl --results other.jsonl",
        "evaluate test.jsonl --results test.jsonl",
        "evaluate one-id.jsonl --results empty.jsonl --negatives",
        "evaluate - --results - < gold.jsonl",
    ]));
}

#[test]
fn a_none_label_that_no_pair_has_is_refused() {
    let workspace = scored(&[("a", "a"), ("unrelated", "unrelated")]);
    let run = workspace.run("evaluate gold.jsonl --results results.jsonl --none-label unrelatd");
    run.assert_failed("unrelatd");
}

#[test]
fn a_document_that_cannot_be_scored_is_reported_and_the_rest_are_scored() {
    let workspace = Workspace::with_model();
    let test = workspace.read("test.jsonl");
    workspace.write("results.jsonl", &workspace.run("classify test.jsonl --model model").stdout);
    for bad in ["{", r#"{"text": "No list.", "entities": []}"#] {
        workspace.write("bad.jsonl", &format!("{test}{bad}\n"));
        for answers in ["--model model", "--results results.jsonl"] {
            let run = workspace.run(&format!("evaluate bad.jsonl {answers} --json"));
            run.assert_failed("bad.jsonl, line 9");
            assert!(run.stdout.starts_with(r#"{"pairs":11,"#), "{run:?}");
        }
    }
}

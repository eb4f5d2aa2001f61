//! `relgraph trim`, and the input and output that all commands share.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Command, Stdio};

use serde_json::{Value, json};

use crate::workspace::Workspace;

fn pour() -> Value {
    json!({
        "text": "Pour the rum.",
        "entities": [{"start": 0, "end": 4}, {"start": 9, "end": 12}, {"start": 5, "end": 8}],
        "relations": [{"head": 1, "tail": 0}, {"head": 2, "tail": 0}],
        "conllu": "1\tPour\tpour\tVERB\t_\t_\t0\troot\t_\t_\n2\tthe\tthe\tDET\t_\t_\t3\tdet\t_\t_\n3\trum\trum\tNOUN\t_\t_\t1\tobj\t_\t_\n",
        "amr": "(p / pour-01 :ARG1 (r / rum))",
    })
}

fn trim(lines: &str, options: &[&str]) -> crate::Run {
    let mut file = tempfile::NamedTempFile::new().unwrap();
    file.write_all(lines.as_bytes()).unwrap();
    crate::relgraph(&[&["trim", file.path().to_str().unwrap()], options].concat())
}

fn trim_from_pipe() -> Child {
    let mut command = Command::new(env!("CARGO_BIN_EXE_relgraph"));
    command.args(["trim", "-"]).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    command.spawn().unwrap()
}

#[test]
fn each_pair_gets_its_path_or_a_note() {
    let run = trim(&pour().to_string(), &[]);
    let expected = [
        r#"{"id":1,"head":1,"tail":0,"head_text":"rum","tail_text":"Pour","graph":"amr","path":"(r / rum :ARG1-of (p / pour-01))","edges":1}"#,
        r#"{"id":1,"head":2,"tail":0,"head_text":"the","tail_text":"Pour","graph":"amr","path":null,"edges":null,"notes":["unaligned_entity"]}"#,
    ];
    assert_eq!(run.stdout.lines().collect::<Vec<_>>(), expected);
    assert_eq!(
        (run.status, run.stderr.trim()),
        (0, "pairs: 2, with a path: 1, unaligned_entity: 1")
    );
}

#[test]
fn dependencies_are_used_when_asked_for_or_when_there_is_no_amr() {
    let mut without_amr = pour();
    without_amr["amr"] = Value::Null;
    for run in [trim(&pour().to_string(), &["--graph", "dep"]), trim(&without_amr.to_string(), &[])]
    {
        assert!(
            run.stdout.contains(r#""graph":"dep","path":"(w3 / rum :obj-of (w1 / pour))""#),
            "{}",
            run.stdout
        );
    }
    assert!(trim(&without_amr.to_string(), &["--graph", "amr"]).stdout.contains("no_graph"));
}

#[test]
fn a_bad_document_is_reported_in_its_place_and_the_rest_go_on() {
    let mut foreign = pour();
    foreign["id"] = json!("odd");
    foreign["amr"] = json!("# ::snt Shake it.\n(s / shake-01)");
    let run = trim(&format!("{{\n{foreign}\n{}\n", pour()), &[]);
    let records: Vec<Value> =
        run.stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let places: Vec<_> =
        records.iter().map(|record| json!([record["id"], record["line"]])).collect();
    assert_eq!(json!(places), json!([[1, 1], ["odd", 2], [3, null], [3, null]]));
    assert_eq!(run.status, 1);
    assert!(
        run.stderr.contains(
            ", line 2: document odd: amr, line 1: graph 1: it belongs to another sentence"
        ),
        "{}",
        run.stderr
    );
}

#[test]
fn a_pipe_is_answered_before_it_closes() {
    let mut child = trim_from_pipe();
    let mut answers = BufReader::new(child.stdout.take().unwrap()).lines();
    for id in 1..=2 {
        writeln!(child.stdin.as_mut().unwrap(), "{}", pour()).unwrap();
        for answer in answers.by_ref().take(2) {
            assert!(answer.unwrap().starts_with(&format!(r#"{{"id":{id},"#)));
        }
    }
    assert!(child.wait().unwrap().success());
}

#[test]
fn closed_output_ends_the_run_quietly() {
    let mut child = trim_from_pipe();
    drop(child.stdout.take());
    writeln!(child.stdin.as_mut().unwrap(), "{}", pour()).unwrap();
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), &output.stderr[..]), (Some(0), &b""[..]));
}

#[test]
fn a_large_answer_keeps_its_place_among_small_ones() {
    let crowded = json!({"text": "a", "entities": vec![json!({"start": 0, "end": 1}); 40]});
    let run = trim(&format!("{0}\n{crowded}\n{0}\n", pour()), &[]);
    let ids: String = run.stdout.lines().map(|line| &line[6..7]).collect();
    assert_eq!(ids, format!("11{}33", "2".repeat(40 * 39)));
}

#[test]
fn mistakes_are_explained() {
    let workspace = Workspace::new();
    workspace.write("graph.amr", "(p / pour-01)\n");
    insta::assert_snapshot!(workspace.transcript(&[
        "trim absent.jsonl",
        "trim graph.amr",
        "trim input.jsonl --graph tree",
        "trim input.jsonl --svg train.jsonl",
    ]));
}

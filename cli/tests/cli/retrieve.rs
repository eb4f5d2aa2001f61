//! `relgraph retrieve`.

use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

use crate::workspace::Workspace;

#[test]
fn results_and_errors_keep_their_places() {
    let workspace = Workspace::new();
    let people =
        r#"{"text": "Zoë met Bo.", "entities": [{"start": 0, "end": 3}, {"start": 8, "end": 10}]"#;
    let listed = |head, tail, label| {
        format!(
            r#"{people}, "relations": [{{"head": {head}, "tail": {tail}, "label": "{label}"}}]}}"#
        )
    };
    workspace.write("pool.jsonl", &[listed(0, 1, "met"), listed(1, 0, "met_by")].join("\n"));
    let lines = [listed(0, 1, ""), "{".into(), format!("{people}}}"), listed(1, 0, "")];
    workspace.write("mixed.jsonl", &lines.join("\n"));
    let transcript = workspace.transcript(&[
        "index pool.jsonl -o index --encoder bert",
        "retrieve mixed.jsonl --index index",
        "retrieve mixed.jsonl --index index --random --seed 3",
    ]);
    let filters = vec![(r#""similarity":[\d.e-]+"#, r#""similarity":COSINE"#)];
    insta::with_settings!({filters => filters}, { insta::assert_snapshot!(transcript) });
}

#[test]
fn its_lines_are_the_same_on_any_threads_and_can_be_scored() {
    let workspace = Workspace::with_index();
    let run = workspace.run("retrieve test.jsonl --index index -k 4");
    assert!(run.records().iter().all(|line| line["neighbours"].as_array().unwrap().len() == 4));
    let piped = workspace.run("retrieve - --index index -k 4 --threads 5 < test.jsonl");
    assert_eq!(piped.stdout, run.stdout);

    workspace.write("votes.jsonl", &run.stdout);
    let report = workspace.run("evaluate test.jsonl --results votes.jsonl --json").records();
    assert_eq!(report[0]["pairs"], run.records().len());
    assert_eq!(report[0]["unanswered"], 0);
}

#[test]
fn a_line_from_a_pipe_is_answered_at_once() {
    let workspace = Workspace::with_index();
    for line in ["retrieve - --index index", "embed - --encoder bert"] {
        let mut command = workspace.command(line);
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let first = workspace.read("train.jsonl").lines().next().unwrap().to_owned();
        writeln!(child.stdin.as_mut().unwrap(), "{first}").unwrap();
        let answer = BufReader::new(child.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        assert!(answer.starts_with(r#"{"id":"train-1""#), "{answer}");
        assert!(child.wait().unwrap().success());
    }
}

#[test]
fn mistakes_are_explained() {
    insta::assert_snapshot!(Workspace::with_index().transcript(&[
        "retrieve input.jsonl",
        "retrieve absent.jsonl --index index",
        "retrieve input.jsonl --index absent",
        "retrieve input.jsonl --index bert",
        "retrieve input.jsonl --index index -k 0",
        "retrieve input.jsonl --index index --seed 1",
    ]));
}

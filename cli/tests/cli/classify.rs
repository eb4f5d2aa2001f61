//! `relgraph classify`.

use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

use crate::workspace::Workspace;

const PEOPLE: &str =
    r#"{"text": "Zoë met Bo.", "entities": [{"start": 0, "end": 3}, {"start": 8, "end": 10}]"#;

#[test]
fn results_and_errors_keep_their_places() {
    let workspace = Workspace::with_model();
    let known = workspace.read("train.jsonl").lines().next().unwrap().to_owned();
    let lines = [
        known,
        "{\"id\": 7, \"text\": ".into(),
        format!(r#"{PEOPLE}, "id": "unlisted"}}"#),
        format!(r#"{PEOPLE}, "relations": [{{"head": 0, "tail": 2}}]}}"#),
        format!(r#"{PEOPLE}, "relations": []}}"#),
        format!(r#"{PEOPLE}, "relations": [{{"head": 1, "tail": 0}}]}}"#),
    ];
    workspace.write("mixed.jsonl", &lines.join("\n"));
    let transcript = workspace.transcript(&["classify mixed.jsonl --model model --top 2"]);
    let filters = vec![(r#""label":"\w+","score":[\d.e-]+"#, r#""label":LABEL,"score":SCORE"#)];
    insta::with_settings!({filters => filters}, { insta::assert_snapshot!(transcript) });
}

#[test]
fn every_route_to_a_model_and_its_input_gives_the_same_lines() {
    let workspace = Workspace::with_model();
    let windows = workspace.read("input.jsonl").replace('\n', "\r\n\r\n");
    workspace.write("windows.jsonl", &format!("\u{feff}{windows}"));
    let expected = workspace.run("classify input.jsonl --model model").records();
    assert_eq!(expected.len(), 11);
    for line in [
        "classify - --model model --threads 1 --device cpu < input.jsonl",
        "classify windows.jsonl --model model --threads 5",
        "classify input.jsonl --examples train.jsonl --encoder bert",
        "classify input.jsonl --examples - --encoder bert < train.jsonl",
    ] {
        assert_eq!(workspace.run(line).records(), expected, "{line}");
    }
}

#[test]
fn a_line_from_a_pipe_is_answered_at_once_and_a_closed_pipe_ends_it_quietly() {
    let workspace = Workspace::with_model();
    let mut command = workspace.command("classify - --model model");
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = command.spawn().unwrap();
    let (mut stdin, train) = (child.stdin.take().unwrap(), workspace.read("train.jsonl"));
    let mut send = || writeln!(stdin, "{}", train.lines().next().unwrap()).unwrap();

    send();
    let answer = BufReader::new(child.stdout.take().unwrap()).lines().next().unwrap().unwrap();
    assert!(answer.contains(r#""label":"founded""#), "{answer}");
    send();
    drop(stdin);
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), output.stderr), (Some(0), vec![]));
}

#[test]
fn mistakes_are_explained() {
    let workspace = Workspace::with_model();
    workspace.write("empty.jsonl", "");
    insta::assert_snapshot!(workspace.transcript(&[
        "classify empty.jsonl --model model",
        "classify absent.jsonl --model model",
        "classify model --model model",
        "classify input.jsonl --model absent",
        "classify input.jsonl --model bert",
        "classify - --examples - --encoder bert",
        "classify input.jsonl --model model --threads 0",
        "classify input.jsonl --model model --device cuda --precision int8",
    ]));
}

#[test]
fn options_for_fitting_do_not_go_with_a_saved_model() {
    let workspace = Workspace::new();
    for option in ["--examples train.jsonl", "--shots 2", "--encoder bert", "--graph none"] {
        let run = workspace.run(&format!("classify input.jsonl --model model {option}"));
        assert!(run.status == 2 && run.stderr.contains("cannot be used with"), "{run:?}");
    }
    assert_eq!(workspace.run("classify input.jsonl").status, 2);
}

//! `relgraph train`.

use std::fs;
use std::io::{BufRead, BufReader};
use std::process::Stdio;

use crate::workspace::Workspace;

/// A line for an epoch has measurements, which depend on the processor; they become `#`.
fn without_measurements(transcript: &str) -> String {
    let mask = |line: &str| match line.split_once(", loss ") {
        Some((epoch, rest)) => {
            let rest = rest.replace("F1", "F-one");
            let words = rest.split(|c: char| c.is_ascii_digit() || c == '.');
            let words = Vec::from_iter(words.filter(|words| !words.is_empty()));
            format!("{epoch}, loss #{}\n", words.join("#").replace("F-one", "F1"))
        }
        None => format!("{line}\n"),
    };
    transcript.lines().map(mask).collect()
}

#[test]
fn it_reports_each_epoch_and_what_it_learned() {
    let workspace = Workspace::new();
    insta::assert_snapshot!(without_measurements(&workspace.transcript(&[
        "train train.jsonl --dev test.jsonl -o model --encoder bert --layers 1 --epochs 2 --batch-size 32",
        "train - -o adapted --from model --epochs 1 --shots 1 --no-types < test.jsonl",
        "train test.jsonl -o other --encoder bert --layers 1 --epochs 1 --arch markers --negatives",
        "train test.jsonl -o other --encoder bert --layers 1 --epochs 1 --paper --graph amr",
        "fit test.jsonl -o fitted --encoder model --unlabelled input.jsonl",
    ])));
    for model in ["adapted", "other", "fitted"] {
        assert_eq!(
            workspace.run(&format!("classify input.jsonl --model {model}")).records().len(),
            11
        );
    }
}

#[test]
fn graphs_without_labels_train_an_embedder_that_a_classifier_starts_from() {
    let workspace = Workspace::new();
    workspace.write("bare.amr", "\u{feff}(a / cat)\r\n\r\n(b / dog :mod (c / big))\r\n");
    workspace.write("bad.amr", "(a / cat)\n\n(b / dog :mod\n");
    insta::assert_snapshot!(without_measurements(&workspace.transcript(&[
        "train bare.amr -o amrsim --arch amrsim --encoder bert --layers 1 --paper",
        "train train.jsonl -o tagsim --arch tagsim --from amrsim",
        "train test.jsonl -o ftsim --from tagsim --epochs 1",
        "train bad.amr -o model --arch amrsim --encoder bert",
        "train bare.amr -o model --arch tagsim --encoder bert",
        "train train.jsonl -o model --arch tagsim --encoder bert --dev test.jsonl",
        "train train.jsonl -o model --encoder bert --objective tension",
        "classify input.jsonl --model tagsim",
    ])));
    assert_eq!(workspace.run("embed bare.amr --model amrsim").records().len(), 2);
    assert_eq!(workspace.run("embed input.jsonl --model ftsim").records().len(), 11);
}

#[test]
fn mistakes_are_explained_and_leave_no_model() {
    let workspace = Workspace::new();
    workspace.write("bad.jsonl", "{\n");
    fs::create_dir(workspace.path("taken.checkpoint")).unwrap();
    workspace.write("taken.checkpoint/thesis.txt", "draft");
    insta::assert_snapshot!(without_measurements(&workspace.transcript(&[
        "train bad.jsonl -o model --encoder bert",
        "train test.jsonl -o model --encoder bert --dev bad.jsonl",
        "train - -o model --encoder bert --dev - < test.jsonl",
        "train test.jsonl -o model --from absent",
        "train test.jsonl -o model --from bert --encoder bert",
        "train test.jsonl -o model --encoder bert --arch lstm",
        "train test.jsonl -o model --encoder bert --arch markers --graph dep",
        "train test.jsonl -o model --encoder bert --epochs 0",
        "train test.jsonl -o model --encoder bert --patience 2",
        "train test.jsonl -o model --encoder bert --learning-rate nan",
        "train test.jsonl -o model --encoder bert --learning-rate 1e30 --checkpoint-interval 0",
        "train test.jsonl -o taken --encoder bert",
    ])));
    assert!(!workspace.path("model").exists());
    assert_eq!(workspace.read("taken.checkpoint/thesis.txt"), "draft");
}

#[test]
fn the_same_command_resumes_a_killed_run() {
    let workspace = Workspace::new();
    let line = |output: &str| {
        format!("train test.jsonl -o {output} --encoder bert --layers 1 --graph none --epochs 20")
    };
    let mut command = workspace.command(&line("model/ --checkpoint-interval 0"));
    let mut child = command.stderr(Stdio::piped()).spawn().unwrap();
    let mut lines = BufReader::new(child.stderr.take().unwrap()).lines();
    assert!(lines.any(|line| line.unwrap().starts_with("epoch 2,")));
    child.kill().unwrap();
    child.wait().unwrap();

    let resumed = workspace.run(&line("model"));
    assert!(resumed.stderr.starts_with("Resuming from model.checkpoint\n"), "{resumed:?}");
    assert!(resumed.status == 0 && !resumed.stderr.contains("epoch 1,"), "{resumed:?}");
    assert!(!workspace.path("model.checkpoint").exists());
    workspace.run(&line("unbroken")).records();
    assert_eq!(workspace.read("model/manifest.json"), workspace.read("unbroken/manifest.json"));
}

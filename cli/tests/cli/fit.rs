//! `relgraph fit`.

use crate::workspace::Workspace;

#[test]
fn it_says_what_it_learned() {
    insta::assert_snapshot!(Workspace::new().transcript(&[
        "fit train.jsonl -o model --encoder bert",
        "fit - -o model --encoder bert --graph dep --no-types --shots 2 --seed 3 < train.jsonl",
        "fit test.jsonl -o model --encoder bert --graph none --negatives --layers 1",
        "fit test.jsonl -o model --encoder bert --lowercase false --precision f32 --threads 3",
    ]));
}

#[test]
fn mistakes_are_explained_and_leave_no_model() {
    let workspace = Workspace::new();
    workspace.write("empty.jsonl", "");
    let unlabelled = workspace.read("input.jsonl").lines().next().unwrap().to_owned();
    workspace.write("bad.jsonl", &format!("{}{{\n{unlabelled}\n", workspace.read("test.jsonl")));
    insta::assert_snapshot!(workspace.transcript(&[
        "fit absent.jsonl -o model --encoder bert",
        "fit empty.jsonl -o model --encoder bert",
        "fit bad.jsonl -o model --encoder bert",
        "fit train.jsonl -o model --encoder ./absent",
        "fit train.jsonl -o model --encoder .",
        "fit train.jsonl -o model",
        "fit train.jsonl -o model --encoder bert --layers 9",
        "fit train.jsonl -o model --encoder bert --none-label nothing",
        "fit train.jsonl -o model --encoder bert --shots 0",
        "fit train.jsonl -o model --encoder bert --graph tree",
        "fit train.jsonl -o model --encoder bert --device tpu",
        "fit train.jsonl -o . --encoder bert",
        "fit train.jsonl -o train.jsonl --encoder bert",
    ]));
    assert!(!workspace.path("model").exists());
}

#[test]
fn a_failed_fit_leaves_the_earlier_model() {
    let workspace = Workspace::with_model();
    let classify = || workspace.run("classify input.jsonl --model model").records();
    let before = classify();
    workspace.run("fit input.jsonl -o model --encoder bert").assert_failed("has no label");
    assert_eq!(classify(), before);
}

#[test]
fn a_gpu_that_is_not_there_is_an_error() {
    let run = Workspace::new().run("fit train.jsonl -o model --encoder bert --device cuda:999");
    run.assert_failed("error: cannot use CUDA: ");
    assert_eq!(run.stderr.lines().count(), 1);
}

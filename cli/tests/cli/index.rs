//! `relgraph index`.

use std::process::Stdio;

use crate::workspace::Workspace;

#[test]
fn it_says_what_it_added() {
    insta::assert_snapshot!(Workspace::new().transcript(&[
        "index train.jsonl -o index --encoder bert --shots 2",
        "index - -o index --add < train.jsonl",
        "index train.jsonl -o index --add --encoder bert --by path",
        "index test.jsonl -o index --add --negatives",
        "index test.jsonl -o index --replace --encoder bert --by sentence",
    ]));
}

#[test]
fn mistakes_are_explained_and_leave_the_index_as_it_was() {
    let workspace = Workspace::with_index();
    workspace.run("fit train.jsonl -o model --encoder bert").records();
    workspace.write("empty.jsonl", "");
    let first = workspace.read("test.jsonl").lines().next().unwrap().to_owned();
    workspace.write("bad.jsonl", &format!("{first}\n{{\"text\": \"\", \"entities\": []}}\n[]\n"));
    let manifest = workspace.read("index/manifest.json");
    insta::assert_snapshot!(workspace.transcript(&[
        "index test.jsonl -o index --encoder bert",
        "index test.jsonl -o index --add --replace",
        "index test.jsonl -o index --add --model model",
        "index test.jsonl -o index --add --encoder bert --lowercase false",
        "index test.jsonl -o index --add --by sentence",
        "index bad.jsonl -o index --add",
        "index empty.jsonl -o index --replace --encoder bert",
        "index test.jsonl -o absent --add",
        "index test.jsonl -o model --replace --encoder bert",
        "index test.jsonl -o other --model index",
    ]));
    assert_eq!(workspace.read("index/manifest.json"), manifest);
}

#[test]
fn runs_that_add_at_once_lose_no_pairs() {
    let workspace = Workspace::new();
    workspace.run("index test.jsonl -o index --encoder bert").records();
    let train = workspace.read("train.jsonl");
    let start = |(number, lines): (usize, &[&str])| {
        workspace.write(&number.to_string(), &lines.join("\n"));
        let mut command = workspace.command(&format!("index {number} -o index --add"));
        command.stderr(Stdio::null()).spawn().unwrap()
    };
    let runs = Vec::from_iter(Vec::from_iter(train.lines()).chunks(14).enumerate().map(start));
    assert!(runs.into_iter().all(|mut run| run.wait().unwrap().success()));
    let again = workspace.run("index train.jsonl -o index --add");
    assert!(again.stderr.starts_with("Added 0 pairs"), "{again:?}");
}

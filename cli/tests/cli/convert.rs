use serde_json::Value;

use crate::workspace::Workspace;
use crate::{relgraph, repo};

#[test]
fn a_bad_document_keeps_its_place_and_sets_the_status() {
    let run = relgraph(&["convert", "--from", "brat", &repo("tests/cases/brat")]);
    let lines: Vec<Value> =
        run.stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert_eq!((run.status, lines.len()), (1, 8));
    assert_eq!(lines[7]["id"], "stale_offsets_dangling_argument");
    assert_eq!(lines[7]["line"], 2);
    assert!(run.stderr.contains("stale_offsets_dangling_argument.ann, line 2: T2 says"));
    assert!(run.stderr.ends_with("documents: 7, pairs: 14, unrelated pairs generated: 0\n"));
}

#[test]
fn direction_labels_and_parses_are_applied() {
    let folder = tempfile::tempdir().unwrap();
    let file = |name: &str, contents: &str| {
        std::fs::write(folder.path().join(name), contents).unwrap();
        folder.path().join(name).display().to_string()
    };
    let corpus =
        file("corpus.txt", "7\t\"<e1>Floods</e1> follow <e2>rain</e2>.\"\nCause-Effect(e2,e1)\n");
    let labels = file("labels.json", r#"{"Cause-Effect": "causes"}"#);
    let amr = file("parses.amr", "# ::snt Floods follow rain.\n(f / follow-01)\n");
    let options = ["--direction", "given", "--labels", &labels, "--amr", &amr];
    let run = relgraph(&[&["convert", "--from", "SemEval", &corpus], &options[..]].concat());
    assert_eq!(run.status, 0, "{}", run.stderr);
    insta::assert_snapshot!(run.stdout, @r##"{"id":"7","text":"Floods follow rain.","entities":[{"start":0,"end":6},{"start":14,"end":18}],"relations":[{"head":1,"tail":0,"label":"causes"}],"amr":"# ::snt Floods follow rain.\n(f / follow-01)\n"}"##);
}

#[test]
fn mistakes_are_explained() {
    let workspace = Workspace::new();
    workspace.write("corpus.txt", "7\t\"<e1>Floods</e1> follow <e2>rain</e2>.\"\nOther\n");
    workspace.write("labels.json", "[\"Other\"]");
    insta::assert_snapshot!(workspace.transcript(&[
        "convert corpus.txt",
        "convert corpus.txt --from ace",
        "convert corpus.txt --from tacred",
        "convert absent.txt --from semeval",
        "convert corpus.txt --from semeval --amr absent.amr",
        "convert corpus.txt --from semeval --labels labels.json",
        "convert corpus.txt --from semeval --negatives",
    ]));
}

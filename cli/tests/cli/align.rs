//! `relgraph align`.

use crate::workspace::Workspace;
use crate::{Run, relgraph, repo};

fn align_text(text: &str) -> Run {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("input");
    std::fs::write(&path, text).unwrap();
    relgraph(&["align", path.to_str().unwrap()])
}

#[test]
fn penman_gives_penman_and_coverage() {
    let run = relgraph(&["align", &repo("tests/cases/penman/unaligned_repeated_word.amr")]);
    assert_eq!(run.status, 0);
    insta::assert_snapshot!(run.stdout.trim_end(), @r"
    # ::snt The old bank sued the new bank.
    # ::tok The old bank sued the new bank .
    (z0 / sue-02~e.3
        :ARG1 (z1 / bank~e.6
            :ARG1-of (z2 / new-01~e.5))
        :ARG0 (z3 / bank~e.2
            :mod (z4 / old~e.1)))
    ");
    assert_eq!(run.stderr, "graphs: 1\nnodes aligned: 5 of 5 (100.0%)\n");
    assert_eq!(align_text(&run.stdout).stdout, run.stdout);
}

#[test]
fn a_bad_graph_is_reported_and_keeps_its_place() {
    let run = relgraph(&["align", &repo("tests/cases/penman/unclosed_graph_in_batch.amr")]);
    assert_eq!(run.status, 1);
    assert_eq!(run.stdout.matches("# ::id").count(), 3);
    assert!(run.stderr.contains("unclosed_graph_in_batch.amr, line 7"), "{}", run.stderr);
}

#[test]
fn documents_give_documents_whatever_comes_before_them() {
    let document = r#"{"text": "Owls hunt voles.", "source": "notes",
        "entities": [{"start": 0, "end": 4}, {"start": 10, "end": 15}],
        "relations": [{"head": 0, "tail": 1}], "amr": "(h / hunt-01 :ARG0 (o / owl))"}"#;
    let document = document.replace('\n', "");
    let run = align_text(&format!("\u{feff}\r\n{document}\r\n{{\r\n{document}"));
    assert_eq!(run.status, 1);
    let lines: Vec<serde_json::Value> =
        run.stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert!(lines[0]["amr"].as_str().unwrap().contains("owl~e.0"));
    assert_eq!(lines[0]["source"], "notes");
    assert_eq!(lines[1]["line"], 3);
    assert_eq!(lines[2], lines[0]);
    insta::assert_snapshot!(run.stderr.split_once('\n').unwrap().1, @r"
    graphs: 2
    nodes aligned: 4 of 4 (100.0%)
    pairs with an entity that has no node: 2 of 2 (100.0%)
      its sentence has no graph: 0 (0.0%)
      the parser dropped it: 2 (100.0%)
      no match was found: 0 (0.0%)
    ");
}

#[test]
fn mistakes_are_explained() {
    let workspace = Workspace::new();
    workspace.write("unclosed.amr", "# ::snt Owls hunt.\n(h / hunt-01 :ARG0 (o / owl)\n");
    workspace.write("wordless.amr", "(h / hunt-01)\n");
    insta::assert_snapshot!(workspace.transcript(&[
        "align absent.amr",
        "align bert",
        "align unclosed.amr",
        "align wordless.amr",
    ]));
}

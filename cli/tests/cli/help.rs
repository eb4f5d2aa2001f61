//! What `--help` and `--version` print.

use crate::relgraph;

const COMMANDS: [&str; 13] = [
    "fit",
    "train",
    "experiment",
    "classify",
    "evaluate",
    "align",
    "trim",
    "convert",
    "embed",
    "index",
    "retrieve",
    "ask",
    "completions",
];

#[test]
fn each_command_explains_itself() {
    for command in COMMANDS {
        let run = relgraph(&[command, "--help"]);
        assert_eq!((run.status, &*run.stderr), (0, ""));
        insta::assert_snapshot!(command, run.stdout);
    }
}

#[test]
fn the_program_explains_itself() {
    let run = relgraph(&["--help"]);
    assert_eq!((run.status, &*run.stderr), (0, ""));
    insta::assert_snapshot!("relgraph", run.stdout);
}

#[test]
fn no_arguments_list_the_commands() {
    let run = relgraph(&[]);
    assert_eq!((run.status, &*run.stdout), (2, ""));
    assert!(COMMANDS.iter().all(|command| run.stderr.contains(&format!("\n  {command} "))));
}

#[test]
fn the_version_is_the_packages() {
    assert_eq!(
        relgraph(&["--version"]).stdout,
        format!("relgraph {}\n", env!("CARGO_PKG_VERSION"))
    );
}

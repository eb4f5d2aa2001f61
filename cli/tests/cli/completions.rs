//! `relgraph completions`.

use std::process::Command;

use crate::workspace::Workspace;
use crate::{relgraph, run};

#[test]
fn bash_completes_commands_and_options() {
    let workspace = Workspace::new();
    workspace.write("script", &relgraph(&["completions", "bash"]).stdout);
    let complete = r#"source "$0"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1))
                      _relgraph relgraph "${COMP_WORDS[COMP_CWORD]}" "${COMP_WORDS[COMP_CWORD - 1]}"
                      echo "${COMPREPLY[@]}""#;
    for (typed, expected) in [("relgraph ret", "retrieve\n"), ("relgraph embed --np", "--npy\n")] {
        let mut bash = Command::new("bash");
        bash.args(["-c", complete]).arg(workspace.path("script")).args(typed.split(' '));
        assert_eq!(run(&mut bash).stdout, expected);
    }
}

#[test]
fn other_shells_get_a_script_or_the_list_of_shells() {
    for shell in ["zsh", "fish", "elvish", "PowerShell"] {
        let run = relgraph(&["completions", shell]);
        assert!(run.status == 0 && run.stdout.contains("none-label"), "{shell}");
    }
    insta::assert_snapshot!(Workspace::new().transcript(&["completions csh"]));
}

//! A folder to run commands in, so that their messages name short, fixed paths.

use std::fs::{self, File};
use std::os::unix::fs::symlink;
use std::path::PathBuf;
use std::process::Command;

use serde_json::Value;
use tempfile::TempDir;

use crate::{Run, command, repo, run};

/// Starts with `train.jsonl`, `test.jsonl`, `input.jsonl` and the tiny encoder `bert`.
pub struct Workspace(TempDir);

impl Workspace {
    pub fn new() -> Self {
        let workspace = Self(TempDir::new().unwrap());
        for name in ["train.jsonl", "test.jsonl", "input.jsonl"] {
            fs::copy(repo(&format!("examples-c/data/{name}")), workspace.path(name)).unwrap();
        }
        symlink(repo("tests/encoders/bert"), workspace.path("bert")).unwrap();
        workspace
    }

    /// Also has `model`, fitted on `train.jsonl`.
    pub fn with_model() -> Self {
        let workspace = Self::new();
        workspace.run("fit train.jsonl -o model --encoder bert").records();
        workspace
    }

    /// Also has `index`, of `train.jsonl`.
    pub fn with_index() -> Self {
        let workspace = Self::new();
        workspace.run("index train.jsonl -o index --encoder bert").records();
        workspace
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn write(&self, name: &str, text: &str) {
        fs::write(self.path(name), text).unwrap();
    }

    /// `line` holds the arguments between spaces, and may end in `< FILE`.
    pub fn command(&self, line: &str) -> Command {
        let (arguments, stdin) = line.split_once(" < ").map_or((line, None), |(a, b)| (a, Some(b)));
        let mut command = command(&Vec::from_iter(arguments.split_whitespace()));
        command.current_dir(&self.0).env("HF_HUB_CACHE", self.path("cache"));
        if let Some(name) = stdin {
            command.stdin(File::open(self.path(name)).unwrap());
        }
        command
    }

    pub fn run(&self, line: &str) -> Run {
        run(&mut self.command(line))
    }

    /// Each command with what it printed and its exit status.
    pub fn transcript(&self, lines: &[&str]) -> String {
        let entry = |line: &&str| {
            let Run { status, stdout, stderr } = self.run(line);
            format!("$ relgraph {line}\n{stdout}{stderr}[status {status}]\n")
        };
        Vec::from_iter(lines.iter().map(entry)).join("\n")
    }
}

impl Run {
    /// The JSON lines of a run that succeeded.
    #[track_caller]
    pub fn records(&self) -> Vec<Value> {
        assert_eq!(self.status, 0, "{}", self.stderr);
        self.stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }

    #[track_caller]
    pub fn assert_failed(&self, cause: &str) {
        assert!(self.status == 1 && self.stderr.contains(cause), "{cause:?}: {self:?}");
    }
}

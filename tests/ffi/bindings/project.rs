//! A user's folder, with the scenario's inputs and a model that the command line fitted to them.

use std::ffi::OsStr;
use std::fs;
use std::os::unix::fs::symlink;
use std::path::PathBuf;
use std::process::Command;

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::ENCODER;
use crate::install::{cli, prefix, run};
use crate::program::{read, repo};

const SENTENCES: &str = "ffi-tests/bindings/sentences.tsv";

/// The compiler's flags for the installed shared library.
pub const LINK: &str = r#"-I"$PREFIX/include" -L"$PREFIX/lib" -lrelgraph -Wl,-rpath,"$PREFIX/lib""#;

pub struct Project(TempDir);

impl Project {
    pub fn new() -> Self {
        let project = Self(tempfile::tempdir().unwrap());
        symlink(repo(ENCODER), project.path("encoder")).unwrap();
        symlink(repo(SENTENCES), project.path("sentences.tsv")).unwrap();
        for (name, labelled) in [("examples.jsonl", true), ("input.jsonl", false)] {
            let lines = documents(labelled).into_iter().map(|document| format!("{document}\n"));
            project.write(name, String::from_iter(lines));
        }
        let plan = json!({
            "encoder": "named/elsewhere", "targets": ["news"], "cases": ["amr"],
            "corpora": {"news": {"train": "examples.jsonl", "test": "examples.jsonl"}},
            "shots": [2], "seeds": [0],
        });
        project.write("plan.json", plan.to_string());
        project.relgraph(&["fit", "examples.jsonl", "-o", "model", "--encoder", "encoder"]);
        project
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::write(self.path(name), contents).unwrap();
    }

    pub fn cli(&self, arguments: &[&str]) -> Command {
        let mut command = self.command(cli());
        command.args(arguments);
        command
    }

    pub fn relgraph(&self, arguments: &[&str]) -> String {
        run(&mut self.cli(arguments))
    }

    /// Each line that the command line prints, and its value.
    pub fn rows(&self, arguments: &[&str]) -> Vec<(String, Value)> {
        let printed = self.relgraph(arguments);
        printed.lines().map(|line| (line.into(), serde_json::from_str(line).unwrap())).collect()
    }

    pub fn script(&self, script: &str) -> Command {
        let mut shell = self.command("sh");
        shell.args(["-ec", script]).env("PREFIX", prefix());
        shell.env("SOURCES", repo("ffi-tests/bindings")).env("LC_ALL", "C.UTF-8").env("CC", "cc");
        // The empty entry keeps Julia's own packages.
        shell.env("JULIA_DEPOT_PATH", concat!(env!("CARGO_TARGET_TMPDIR"), "/julia:"));
        shell.env_remove("RELGRAPH_LIBRARY").env_remove("LD_LIBRARY_PATH");
        shell
    }

    pub fn shell(&self, script: &str) -> String {
        run(&mut self.script(script))
    }

    /// Saves the page's program as `file`, and runs the page's commands.
    pub fn assert_page_classifies(&self, language: &str, file: &str) {
        let sentence = json!({
            "text": "Zoë Adler founded Café Lumen in 2019.", "relations": [{"head": 0, "tail": 1}],
            "entities": [{"start": 0, "end": 9, "type": "PERSON"}, {"start": 18, "end": 28, "type": "ORG"}],
        });
        self.write("sentence.jsonl", sentence.to_string());
        let rows = self.rows(&["classify", "sentence.jsonl", "--model", "model"]);
        self.write(file, code_block(language, language));
        assert_eq!(self.shell(&code_block(language, "sh")), arrow(&rows[0].1));
    }

    pub fn assert_explains_a_missing_library(&self, command: &str) {
        let failure = self.shell(&format!("! RELGRAPH_LIBRARY=./absent.so {command} 2>&1"));
        assert!(failure.contains("absent.so") && failure.contains("RELGRAPH_LIBRARY"), "{failure}");
    }

    fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        command.current_dir(&self.0);
        command
    }
}

/// The first block in `language` on a page of the manual.
pub fn code_block(page: &str, language: &str) -> String {
    let text = read(&format!("docs/{page}.md"));
    let (_, rest) = text.split_once(&format!("```{language}\n")).unwrap();
    rest.split_once("```").unwrap().0.into()
}

/// A classified pair, as the examples print it.
pub fn arrow(row: &Value) -> String {
    let [head, label, tail] = ["head_text", "label", "tail_text"].map(|key| row[key].as_str());
    format!("{} -[{}]-> {}\n", head.unwrap(), label.unwrap(), tail.unwrap())
}

/// The scenario's sentences, with spans in code points.
fn documents(labelled: bool) -> Vec<Value> {
    let document = |line: &str| {
        let cells = Vec::from_iter(line.split('\t'));
        let [id, text, head, tail, label, amr] = cells[..] else { panic!("{line}") };
        let entity = |words: &str, kind: Option<&str>| {
            let start = text.split_once(words).unwrap().0.chars().count();
            json!({"start": start, "end": start + words.chars().count(), "type": kind})
        };
        let [label, amr] = [label, amr].map(|cell| Some(cell).filter(|it| !it.is_empty()));
        (label.is_some() == labelled).then(|| {
            json!({
                "id": id, "text": text, "amr": amr,
                "entities": [entity(head, Some("PERSON")), entity(tail, None)],
                "relations": [{"head": 0, "tail": 1, "label": label}],
            })
        })
    };
    read(SENTENCES).lines().filter_map(document).collect()
}

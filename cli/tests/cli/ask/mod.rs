//! `relgraph ask`.

mod keys;
mod mock;
mod prompts;
mod resume;
mod servers;

use std::process::Command;

use serde_json::{Value, json};

use crate::workspace::Workspace;
use crate::{Run, run};
use mock::Server;

/// The head of each query, which is also its id.
const NAMES: [&str; 4] = ["Ada", "Ben", "Cleo", "Dov"];

/// A line in which `name` relates to Acme.
fn document(name: &str, verb: &str, label: &str) -> String {
    let text = format!("{name} {verb} Acme.");
    let entities =
        json!([{"start": 0, "end": name.len()}, {"start": text.len() - 5, "end": text.len() - 1}]);
    let relations = json!([{"head": 0, "tail": 1, "label": label}]);
    format!("{}\n", json!({"id": name, "text": text, "entities": entities, "relations": relations}))
}

fn queries(names: &[&str]) -> String {
    names.iter().map(|name| document(name, "began", "founded")).collect()
}

/// Has `queries.jsonl` about [`NAMES`], and `index`, of the three pairs in `pool.jsonl`.
fn workspace() -> Workspace {
    let workspace = Workspace::new();
    let pool = [("Mara", "founded", "founded"), ("Noah", "sued", "sued"), ("Olga", "saw", "none")];
    let pool = pool.map(|(name, verb, label)| document(name, verb, label));
    workspace.write("pool.jsonl", &pool.concat());
    workspace.write("queries.jsonl", &queries(&NAMES));
    workspace.run("index pool.jsonl -o index --encoder bert --by sentence").records();
    workspace
}

impl Workspace {
    /// Asks one pair at a time unless `options` say otherwise, with nothing of the caller's
    /// environment, such as a key or a proxy.
    fn asking(&self, server: &Server, options: &str) -> Command {
        let input = if options.starts_with("- ") { "" } else { "queries.jsonl" };
        let serial = if options.contains("--concurrency") { "" } else { "--concurrency 1" };
        let mut command = self.command(&format!("ask {input} {options} --index index {serial}"));
        command.env_clear().args(["--url", &server.url, "--llm", "tiny"]);
        command
    }

    fn ask(&self, server: &Server, options: &str) -> Run {
        run(&mut self.asking(server, options))
    }
}

/// One field of each line, with `-` for null, between spaces.
fn column(lines: &str, field: &str) -> String {
    let cell = |line| match &serde_json::from_str::<Value>(line).unwrap()[field] {
        Value::Null => "-".into(),
        Value::String(text) => text.clone(),
        value => value.to_string(),
    };
    Vec::from_iter(lines.lines().map(cell)).join(" ")
}

impl Run {
    #[track_caller]
    fn assert_said(&self, words: &str) {
        assert!(self.stderr.contains(words), "{words:?}: {self:?}");
    }
}

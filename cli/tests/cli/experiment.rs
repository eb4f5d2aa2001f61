use std::fs;
use std::path::PathBuf;

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::workspace::Workspace;
use crate::{Run, relgraph, repo};

/// A folder that holds the sample documents, and a plan that names them by relative paths.
struct Lab {
    folder: TempDir,
    plan: Value,
}

impl Lab {
    fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        for name in ["train.jsonl", "test.jsonl"] {
            fs::copy(repo(&format!("examples-c/data/{name}")), folder.path().join(name)).unwrap();
        }
        let plan = json!({
            "encoder": repo("tests/encoders/bert"),
            "corpora": {"news": {"train": "train.jsonl", "test": "test.jsonl"}},
            "targets": ["news"], "cases": ["baseline"], "shots": [1], "seeds": [0, 1],
        });
        Self { folder, plan }
    }

    fn with(mut self, changes: Value) -> Self {
        self.plan.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
        self
    }

    fn path(&self, name: &str) -> String {
        self.folder.path().join(name).display().to_string()
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    fn run_text(&self, plan: &str) -> Run {
        fs::write(self.path("plan.json"), plan).unwrap();
        relgraph(&["experiment", &self.path("plan.json"), "-o", &self.path("out")])
    }

    #[track_caller]
    fn expect(&self, status: i32, message: &str) {
        let run = self.run_text(&self.plan.to_string());
        assert!(run.status == status && run.stderr.contains(message), "{run:?}");
    }

    fn runs(&self) -> Vec<Value> {
        let results: Value = serde_json::from_str(&self.read("out/results.json")).unwrap();
        results["runs"].as_array().unwrap().clone()
    }

    /// Learns with a command of its own, and returns the test macro-F1.
    fn score(&self, command: &str, model: &str, options: &[&str]) -> f64 {
        let (train, model) = (self.path("train.jsonl"), self.path(model));
        let run = relgraph(&[&[command, &train, "-o", &model, "--no-types"], options].concat());
        assert_eq!(run.status, 0, "{run:?}");
        let run = relgraph(&["evaluate", &self.path("test.jsonl"), "--model", &model, "--json"]);
        serde_json::from_str::<Value>(&run.stdout).unwrap()["macro_f1"].as_f64().unwrap()
    }
}

#[track_caller]
fn assert_score(run: &Value, expected: f64) {
    assert!((run["macro_f1"].as_f64().unwrap() - expected).abs() < 1e-4, "{run} {expected}");
}

#[test]
fn runs_score_as_fit_and_evaluate_do() {
    let lab = Lab::new().with(json!({
        "cases": ["amr"], "shots": ["full", 2], "seeds": [0, 7],
        "sources": ["given"], "models": {"given": {"amr": "source"}},
    }));
    lab.score("fit", "source", &["--encoder", &repo("tests/encoders/roberta")]);
    lab.expect(0, "6 run now, 0 kept");
    let runs = lab.runs();
    let outline =
        |run: &Value| json!([run["source"], run["shots"], run["seed"], run["train_pairs"]]);
    assert_eq!(outline(&runs[3]), json!(["given", "full", 0, 42]));
    assert_eq!(outline(&runs[4]), json!([null, 2, 7, 12]));
    for (run, encoder) in runs[4..].iter().zip([repo("tests/encoders/bert"), lab.path("source")]) {
        let options = ["--encoder", &encoder, "--graph", "amr", "--shots", "2", "--seed", "7"];
        assert_score(run, lab.score("fit", "model", &options));
    }
    assert_eq!(lab.read("out/runs.csv").lines().count(), 7);
    assert!(lab.read("out/report.md").contains("| news | given | +AMR |"));

    lab.score("fit", "source", &["--encoder", &repo("tests/encoders/distilbert")]);
    lab.expect(0, "3 run now, 3 kept");
}

#[test]
fn trained_runs_score_as_train_does_from_their_source() {
    let news = json!({"train": "train.jsonl", "test": "test.jsonl"});
    let lab = Lab::new().with(json!({
        "corpora": {"news": news, "other": {"train": "test.jsonl", "dev": "test.jsonl"}}, "sources": ["other"],
        "method": "train", "training": {"epochs": 2}, "source_training": {"epochs": 1},
        "cases": ["dep"], "seeds": [3],
    }));
    lab.expect(0, "2 run now");
    let runs = lab.runs();
    let source = lab.path(&format!("out/{}", runs[1]["source_model"].as_str().unwrap()));
    assert_eq!(fs::read_dir(lab.path("out/checkpoints")).into_iter().flatten().count(), 0);
    let options = ["--graph", "dep", "--shots", "1", "--seed", "3", "--epochs", "2"];
    let starts = [["--encoder", &repo("tests/encoders/bert")], ["--from", &source]];
    for (run, start) in runs.iter().zip(starts) {
        assert_score(run, lab.score("train", "model", &[&options[..], &start].concat()));
    }
}

#[test]
fn finished_runs_are_kept_until_what_went_into_them_changes() {
    let lab = Lab::new();
    lab.expect(0, "2 run now, 0 kept");
    let first = lab.read("out/results.json");
    lab.expect(0, "0 run now, 2 kept");
    assert_eq!(lab.read("out/results.json"), first);

    let kept: PathBuf =
        [&lab.path("out"), lab.runs()[0]["file"].as_str().unwrap()].iter().collect();
    fs::write(kept, "{\"figures\":").unwrap();
    lab.expect(0, "1 run now, 1 kept");
    let lab = lab.with(json!({"seeds": [2, 1, 0]}));
    lab.expect(0, "1 run now, 2 kept");

    let mut lab = lab.with(json!({"seeds": [0]}));
    for name in ["train.jsonl", "test.jsonl"] {
        fs::write(lab.path(name), lab.read(name).split_once('\n').unwrap().1).unwrap();
        lab.expect(0, "1 run now, 0 kept");
    }
    let encoder = repo("tests/encoders/roberta");
    for change in [
        json!({"types": true}),
        json!({"unlabelled": false}),
        json!({"layers": 1}),
        json!({"encoder": encoder}),
    ] {
        lab = lab.with(change);
        lab.expect(0, "1 run now, 0 kept");
    }
}

#[test]
fn a_faulty_plan_is_refused_with_its_cause() {
    let corpus = |corpus: Value| json!({"corpora": {"news": corpus}});
    let faults = [
        (json!({"seed": 1}), "plan.json: unknown field `seed`"),
        (corpus(json!({"train": "a", "valid": "b"})), "unknown field `valid`"),
        (corpus(json!({"train": "a"})), "the target \"news\" has no `test` file"),
        (corpus(json!({"train": "gone.jsonl", "test": "b"})), "gone.jsonl: No such file"),
        (json!({"shots": [0]}), "`shots` takes whole numbers from 1, or \"full\", not 0"),
        (json!({"seeds": []}), "`seeds` is empty"),
        (json!({"cases": ["dep", "dep"]}), "`cases` lists \"dep\" twice"),
        (json!({"targets": ["sport"]}), "the target \"sport\" is not in `corpora`"),
        (json!({"sources": ["news"]}), "the source \"news\" has no target but itself"),
        (json!({"sources": ["a"], "models": {"a": {}}}), "has no \"baseline\" folder"),
        (json!({"models": {"a": {}}}), "\"a\" is in `models` but not in `sources`"),
        (json!({"sources": ["a"]}), "\"a\" is in neither `corpora` nor `models`"),
        (json!({"training": {"epochs": 1}}), "`training` has no effect"),
        (json!({"method": "train", "training": {"epoch": 1}}), "unknown field `epoch`"),
        (json!({"method": "train", "training": {"seed": 1}}), "sets the training option `seed`"),
        (json!({"method": "train", "few_shot_dev": true}), "has no `dev` file"),
        (json!({"encoder": "./gone"}), "gone: cannot read the encoder"),
    ];
    for (change, message) in faults {
        Lab::new().with(change).expect(1, message);
    }
    let run = Lab::new().run_text(r#"{"corpora": {"a": {"train": "a"}, "a": {"train": "b"}}}"#);
    assert!(run.stderr.contains("\"a\" is given twice at line 1"), "{run:?}");
}

#[test]
fn faulty_data_stops_the_grid_before_its_first_run() {
    let lab = Lab::new().with(json!({"cases": ["baseline", "amr"]}));
    let test = lab.read("test.jsonl");
    for (text, message) in [
        (test.replace("\"amr\":", "\"notes\":"), "test.jsonl: no document has `amr`"),
        (test.clone() + r#"{"text": "a", "entities": []}"#, "test.jsonl, line 9: there is no"),
        (test + "{", "test.jsonl, line 9: "),
    ] {
        fs::write(lab.path("test.jsonl"), text).unwrap();
        lab.expect(1, message);
        assert_eq!(fs::read_dir(lab.path("out/runs")).into_iter().flatten().count(), 0);
    }
}

#[test]
fn a_folder_of_other_files_is_left_alone() {
    let lab = Lab::new();
    fs::create_dir(lab.path("out")).unwrap();
    fs::write(lab.path("out/report.md"), "mine").unwrap();
    lab.expect(1, "neither empty nor an earlier experiment's");
    assert_eq!(lab.read("out/report.md"), "mine");
}

#[test]
fn a_name_stays_text_in_every_output() {
    let name = "=<b>|&\"";
    let corpora = json!({name: {"train": "train.jsonl", "test": "test.jsonl"}});
    let lab = Lab::new().with(json!({"corpora": corpora, "targets": [name]}));
    lab.expect(0, "2 run now");
    assert!(lab.read("out/f1.svg").contains(">=&lt;b&gt;|&amp;\" from scratch</text>"));
    assert!(lab.read("out/report.md").contains(r#"| =\<b\>\|\&\" | scratch |"#));
    assert!(lab.read("out/runs.csv").contains("\n\"'=<b>|&\"\"\",scratch,"));
}

#[test]
fn mistakes_are_explained() {
    let workspace = Workspace::new();
    workspace.write("cut.json", r#"{"encoder": "bert","#);
    workspace.write("short.json", r#"{"encoder": "bert"}"#);
    insta::assert_snapshot!(workspace.transcript(&[
        "experiment short.json",
        "experiment absent.json -o out",
        "experiment cut.json -o out",
        "experiment short.json -o out",
    ]));
}

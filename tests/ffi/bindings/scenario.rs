//! What each language's scenario must print, according to the command line.

use serde_json::Value;

use super::project::Project;

/// The programs print at least six digits.
const ROUNDING: f64 = 2e-6;

/// Runs a scenario, and checks what it prints and what it saves.
pub fn assert_agrees(project: &Project, script: &str) {
    let printed = project.shell(script);
    let pool = ["index", "examples.jsonl", "-o", "index", "--encoder", "encoder"];
    project.relgraph(&pool);
    let expected = transcript(project);
    for (line, cells) in printed.lines().zip(&expected) {
        let found = Vec::from_iter(line.split('\t'));
        let agree = found.len() == cells.len() && found.iter().zip(cells).all(is_same);
        assert!(agree, "printed  {found:?}\nexpected {cells:?}");
    }
    assert_eq!(printed.lines().count(), expected.len(), "{printed}");

    assert_eq!(classify(project, "modèle"), classify(project, "model"));
    assert_eq!(retrieve(project, "índice"), retrieve(project, "index"));
}

fn is_same((found, expected): (&&str, &Value)) -> bool {
    match expected.as_f64() {
        Some(number) => found.parse().is_ok_and(|found: f64| (found - number).abs() < ROUNDING),
        None => expected == found,
    }
}

fn classify(project: &Project, model: &str) -> Vec<(String, Value)> {
    project.rows(&["classify", "input.jsonl", "--model", model, "--top", "2"])
}

fn retrieve(project: &Project, index: &str) -> Vec<(String, Value)> {
    project.rows(&["retrieve", "input.jsonl", "--index", index, "-k", "3"])
}

fn items(list: &Value) -> Vec<Value> {
    list.as_array().cloned().unwrap_or_default()
}

fn fields(objects: &[Value], keys: &[&str]) -> Vec<Value> {
    objects.iter().flat_map(|object| keys.iter().map(|key| object[key].clone())).collect()
}

/// The cells of each line. A row's line is its JSON or id, then the wrapper's own fields.
fn transcript(project: &Project) -> Vec<Vec<Value>> {
    let mut lines = vec![vec![project.relgraph(&["--version"]).trim_end().into()]];

    let mut entities = Vec::new();
    for (document, (json, row)) in classify(project, "model").into_iter().enumerate() {
        let (top, notes) = (fields(&items(&row["top"]), &["label", "score"]), items(&row["notes"]));
        entities.extend(["head_text", "tail_text"].map(|key| vec![row[key].clone()]));
        let keys = ["id", "head", "tail", "head_text", "tail_text", "label", "score"];
        lines
            .push([vec![json.into(), document.into()], fields(&[row], &keys), top, notes].concat());
    }
    assert_eq!(entities.len(), 6);

    let aligned = project.relgraph(&["align", "input.jsonl"]);
    assert!(aligned.contains("~e."), "{aligned}");
    lines.extend(aligned.lines().map(|line| vec![line.into()]));
    lines.extend(entities);

    for (_, row) in project.rows(&["embed", "input.jsonl", "--encoder", "encoder"]) {
        lines.push([vec![row["id"].clone()], items(&row["vector"])].concat());
    }
    for (json, row) in retrieve(project, "index") {
        let neighbours = fields(&items(&row["neighbours"]), &["id", "label", "similarity"]);
        lines.push([vec![json.into(), row["label"].clone()], neighbours].concat());
    }

    let refusal =
        project.cli(&["classify", "input.jsonl", "--model", "égaré 🚫"]).output().unwrap();
    lines.push(vec![String::from_utf8(refusal.stderr).unwrap().trim_end().into()]);
    lines
}

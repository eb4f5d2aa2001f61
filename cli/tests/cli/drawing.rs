use std::collections::BTreeMap;
use std::fs;

use serde_json::{Value, json};

use crate::{relgraph, repo};

/// The pictures of `documents`, by file name.
fn draw(documents: &[Value], graph: &str) -> BTreeMap<String, String> {
    let folder = tempfile::tempdir().unwrap();
    let (input, pictures) = (folder.path().join("in.jsonl"), folder.path().join("out/pictures"));
    fs::write(&input, documents.iter().map(|line| format!("{line}\n")).collect::<String>())
        .unwrap();
    let [input_name, pictures_name] = [&input, &pictures].map(|path| path.to_str().unwrap());
    let run = relgraph(&["trim", input_name, "--graph", graph, "--svg", pictures_name]);
    assert_eq!(run.status, 0, "{}", run.stderr);
    let read = |entry: std::io::Result<fs::DirEntry>| {
        let entry = entry.unwrap();
        (entry.file_name().into_string().unwrap(), fs::read_to_string(entry.path()).unwrap())
    };
    let drawn: BTreeMap<_, _> = fs::read_dir(pictures).unwrap().map(read).collect();
    assert_eq!(drawn.len(), run.stdout.lines().count());
    drawn
}

fn document(id: &str, text: &str) -> Value {
    let entities = json!([{"start": 0, "end": 1}, {"start": 2, "end": 3}]);
    json!({"id": id, "text": text, "entities": entities, "relations": [{"head": 0, "tail": 1}]})
}

#[test]
fn the_pictures_in_the_docs_are_what_trim_draws() {
    let samples = fs::read_to_string(repo("examples-c/data/test.jsonl")).unwrap();
    let sample: Value = serde_json::from_str(samples.lines().nth(1).unwrap()).unwrap();
    for (graph, image) in [("amr", "amr-path.svg"), ("dep", "dependency-path.svg")] {
        let committed = fs::read_to_string(repo(&format!("docs/images/{image}"))).unwrap();
        let drawn = &draw(std::slice::from_ref(&sample), graph)["0001-news-2-1-0.svg"];
        assert!(drawn.lines().eq(committed.lines()), "draw docs/images/{image} again");
    }
}

#[test]
fn names_stay_in_the_folder_and_never_collide() {
    let ids = ["../a", "..\\a", "../a", &"é".repeat(500)];
    let names: Vec<String> = draw(&ids.map(|id| document(id, "a b")), "amr").into_keys().collect();
    assert_eq!(names[..3], ["0001-___a-0-1.svg", "0002-___a-0-1.svg", "0003-___a-0-1.svg"]);
    assert!(names[3].len() < 100);
}

#[test]
fn text_stays_text_and_a_missing_graph_is_said() {
    let pictures = draw(&[document("x", "< & <script>\u{1}")], "dep");
    let svg = &pictures["0001-x-0-1.svg"];
    assert!(svg.contains(">&lt;script&gt;\u{fffd}</text>") && !svg.contains("<script"));
    assert!(svg.contains("a sentence has no graph"));
}

#[test]
fn an_endless_sentence_is_not_drawn() {
    let pictures = draw(&[document("x", &"a ".repeat(5000))], "amr");
    assert!(pictures["0001-x-0-1.svg"].contains("over 2000 words and nodes"));
}

//! The Spark job, in local mode.

use std::fs;

use serde_json::Value;

use super::project::{LINK, Project, code_block};
use crate::install::has;

/// The corpus's files are split in several places, and some partitions span both.
const SETTINGS: &str = "spark.master local[2]
spark.ui.enabled false
spark.sql.shuffle.partitions 2
spark.sql.files.maxPartitionBytes 1500
spark.sql.files.openCostInBytes 0
";

fn values(jsonl: &str) -> impl Iterator<Item = Value> {
    jsonl.lines().map(|line| serde_json::from_str(line).unwrap())
}

/// One file is clean. The other has a byte order mark, CRLF, blank and bad lines, and no ids.
fn write_corpus(project: &Project) {
    let clean = fs::read_to_string(project.path("examples.jsonl")).unwrap();
    let mut untidy = Vec::from("\u{feff}");
    for mut document in values(&clean) {
        document.as_object_mut().unwrap().remove("id");
        untidy.extend(format!("{document}\r\n\r\n").bytes());
    }
    untidy.extend(b"{\"text\": \"caf\xe9\", \"entities\": []}\r\n{\"id\": 2}");
    fs::create_dir_all(project.path("corpus/more")).unwrap();
    project.write("corpus/clean.jsonl", clean);
    project.write("corpus/more/untidy.jsonl", untidy);
}

#[test]
fn each_task_loads_one_model_and_answers_as_the_command_line_does() {
    if !has("PySpark", &["spark-submit", "--version"]) {
        return;
    }
    let project = Project::new();
    write_corpus(&project);
    project.write("spark-defaults.conf", SETTINGS);
    let counter = r#"cc -shared -fPIC -o counting.so "$SOURCES/count_loads.c" -Wl,--no-as-needed"#;
    project.shell(&format!("{counter} {LINK} -ldl"));

    let script =
        code_block("spark", "sh").replace("$PREFIX/lib/librelgraph.so", "$PWD/counting.so");
    let mut job = project.script(&script);
    job.env("SPARK_CONF_DIR", project.path("")).env("SPARK_LOCAL_IP", "127.0.0.1");
    let output = job.env("LOADS", project.path("loads")).output().unwrap();
    let log = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    assert!(output.status.code() == Some(1) && log.contains("error: bad documents"), "{log}");

    let tasks = project.shell("ls results/part-*").lines().count();
    assert!(tasks > 2, "{tasks}");
    assert_eq!(project.shell("cat loads").lines().count(), tasks);

    let mut rows = Vec::from_iter(values(&project.shell("cat results/part-*")));
    rows.sort_by_key(|row| (row["file"].to_string(), row["line"].as_u64()));
    let mut expected = Vec::new();
    let (clean, untidy) = (&[1, 2, 3, 4, 5, 6][..], &[1, 3, 5, 7, 9, 11, 13, 14][..]);
    for (file, lines) in [("corpus/clean.jsonl", clean), ("corpus/more/untidy.jsonl", untidy)] {
        let printed = project.cli(&["classify", file, "--model", "model"]).output().unwrap().stdout;
        for (mut row, &line) in values(&String::from_utf8(printed).unwrap()).zip(lines) {
            row["file"] = format!("file:{}", project.path(file).display()).into();
            row["line"] = line.into();
            expected.push(row);
        }
    }
    assert_eq!(rows, expected);
}

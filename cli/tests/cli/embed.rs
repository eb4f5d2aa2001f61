//! `relgraph embed`.

use std::fs;
use std::process::Stdio;

use serde_json::{Value, json};

use crate::workspace::Workspace;

const GRAPHS: &str = "# ::id owls\n(h / hunt-01 :ARG0 (o / owl))\n\n(u / unclosed :mod\n\n\
                      # ::snt Never parsed.\n()\n\n(v / vole)\n";

/// The header's fields and the values of a NumPy file.
fn read_npy(workspace: &Workspace, name: &str) -> (String, Vec<f32>) {
    let bytes = fs::read(workspace.path(name)).unwrap();
    assert_eq!(bytes[..8], *b"\x93NUMPY\x01\x00");
    let start = 10 + usize::from(u16::from_le_bytes([bytes[8], bytes[9]]));
    assert_eq!((start % 64, bytes[start - 1]), (0, b'\n'));
    let values = bytes[start..].as_chunks().0.iter().map(|&bytes| f32::from_le_bytes(bytes));
    (String::from_utf8_lossy(&bytes[10..start]).trim_end().into(), values.collect())
}

fn vector(record: &Value) -> Vec<f32> {
    serde_json::from_value(record["vector"].clone()).unwrap()
}

#[test]
fn results_and_errors_keep_their_places() {
    let workspace = Workspace::new();
    let first = workspace.read("train.jsonl").lines().next().unwrap().to_owned();
    let unlisted = json!({"text": "Zoë met Bo.", "entities": [{"start": 0, "end": 3}, {"start": 8, "end": 10}]});
    workspace.write("mixed.jsonl", &format!("{first}\n{{\"id\": 7,\n{unlisted}\n"));
    workspace.write("graphs.amr", GRAPHS);
    let transcript = workspace.transcript(&[
        "embed mixed.jsonl --encoder bert",
        "embed mixed.jsonl --encoder bert --by sentence --npy pairs.npy",
        "embed graphs.amr --encoder bert",
        "embed - --encoder bert --npy graphs.npy < graphs.amr",
    ]);
    let filters = vec![(r#""vector":\[[\d.e,-]+\]"#, r#""vector":VECTOR"#)];
    insta::with_settings!({filters => filters}, { insta::assert_snapshot!(transcript) });
}

#[test]
fn the_matrix_holds_the_vectors_of_the_lines() {
    let workspace = Workspace::new();
    let lines = workspace.run("embed input.jsonl --encoder bert").records();
    let rows = workspace.run("embed input.jsonl --encoder bert --threads 3 --npy v.npy").records();
    assert!(rows.iter().map(|line| line["row"].as_u64().unwrap()).eq(0..11));
    let (fields, values) = read_npy(&workspace, "v.npy");
    let width = vector(&lines[0]).len();
    assert_eq!(
        fields,
        format!("{{'descr': '<f4', 'fortran_order': False, 'shape': (11, {width})}}")
    );
    assert_eq!(values, Vec::from_iter(lines.iter().flat_map(vector)));
}

#[test]
fn each_penman_record_has_a_row_even_without_a_vector() {
    let workspace = Workspace::new();
    workspace.write("graphs.amr", &format!("\u{feff}{}", GRAPHS.replace('\n', "\r\n")));
    workspace.run("embed graphs.amr --encoder bert --npy v.npy").assert_failed("line 4");
    workspace.write("vole.amr", "(x / vole)");
    let vole = vector(&workspace.run("embed vole.amr --encoder bert").records()[0]);
    let (_, values) = read_npy(&workspace, "v.npy");
    assert_eq!(values[vole.len()..], [vec![0.0; 2 * vole.len()], vole].concat());
}

#[test]
fn the_matrix_is_finished_though_nothing_reads_the_lines() {
    let workspace = Workspace::new();
    let mut command = workspace.command("embed input.jsonl --encoder bert --npy v.npy");
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    assert!(command.stdout(writer).stderr(Stdio::null()).status().unwrap().success());
    assert!(read_npy(&workspace, "v.npy").0.contains("(11, "));
}

#[test]
fn mistakes_are_explained_and_harm_no_file() {
    let workspace = Workspace::new();
    workspace.write("graphs.amr", GRAPHS);
    workspace.write("empty.jsonl", "");
    let input = workspace.read("input.jsonl");
    insta::assert_snapshot!(workspace.transcript(&[
        "embed empty.jsonl --encoder bert",
        "embed input.jsonl",
        "embed input.jsonl --model absent",
        "embed input.jsonl --model bert --encoder bert",
        "embed input.jsonl --encoder bert --by words",
        "embed input.jsonl --encoder bert --by relation",
        "embed graphs.amr --encoder bert --by path --npy v.npy",
        "embed input.jsonl --encoder bert --npy input.jsonl",
        "embed input.jsonl --encoder bert --npy absent/v.npy",
        "embed input.jsonl --encoder bert --npy -",
    ]));
    assert_eq!(workspace.read("input.jsonl"), input);
    assert_eq!(fs::read_dir(workspace.path("")).unwrap().count(), 6);
}

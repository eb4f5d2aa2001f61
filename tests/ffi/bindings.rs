//! Each language follows its page of the manual, and then runs the programs of ffi-tests/bindings.

mod project;
mod scenario;
mod spark;

use std::collections::BTreeSet;
use std::fs;

use crate::install::{has, has_go};
use crate::program::{read, repo, sanitizer_flags};
use project::{LINK, Project};

#[test]
fn c() {
    let (project, checked) = (Project::new(), sanitizer_flags().join(" "));
    project.shell(&format!(r#"cc -std=c99 {checked} "$SOURCES/c/scenario.c" {LINK}"#));
    scenario::assert_agrees(&project, "./a.out");
}

#[test]
fn cpp() {
    let (project, checked) = (Project::new(), sanitizer_flags().join(" "));
    project.assert_page_classifies("cpp", "classify.cpp");
    project.shell(&format!(r#"c++ -std=c++17 {checked} "$SOURCES"/cpp/*.cpp {LINK}"#));
    scenario::assert_agrees(&project, "./a.out");
}

#[test]
fn cpp_threads_print_what_one_thread_would() {
    let project = Project::new();
    let example = repo("examples-c/threads.cpp");
    project.shell(&format!("c++ -std=c++17 -pthread '{}' {LINK}", example.display()));
    let files = ["examples.jsonl", "input.jsonl"].repeat(4);
    let rows = files.iter().flat_map(|file| project.rows(&["classify", file, "--model", "model"]));
    let expected: String = rows.map(|(_, row)| project::arrow(&row)).collect();
    assert_eq!(project.shell(&format!("./a.out model {}", files.join(" "))), expected);
    let failure = project.shell("! ./a.out model input.jsonl absent.jsonl 2>&1 >/dev/null");
    assert!(failure.starts_with("error: ") && failure.contains("absent.jsonl"), "{failure}");
}

#[test]
fn go() {
    if !has_go() {
        return;
    }
    let project = Project::new();
    project.assert_page_classifies("go", "main.go");
    let script = r#"cp -R "$SOURCES/go" scenario
        PKG_CONFIG_PATH="$PREFIX/lib/pkgconfig" LD_LIBRARY_PATH="$PREFIX/lib" go run ./scenario"#;
    scenario::assert_agrees(&project, script);
}

#[test]
fn java() {
    if !has("Java 22", &["javac", "--release", "22", "--version"]) {
        return;
    }
    let project = Project::new();
    project.assert_page_classifies("java", "Classify.java");
    let script = r#"LD_LIBRARY_PATH="$PREFIX/lib" java --enable-native-access=relgraph \
        --module-path relgraph.jar --add-modules relgraph "$SOURCES/java/Scenario.java""#;
    scenario::assert_agrees(&project, script);
    project.assert_explains_a_missing_library("java -cp relgraph.jar Classify.java");
}

#[test]
fn julia() {
    if !has("Julia 1.12", &["julia", "--compile=min", "--eval", r#"exit(VERSION < v"1.12")"#]) {
        return;
    }
    let project = Project::new();
    project.assert_page_classifies("julia", "classify.jl");
    let script = r#"LD_LIBRARY_PATH="$PREFIX/lib" julia --threads=2 --depwarn=error -O0 \
        --project="$PREFIX/share/relgraph/bindings/julia" "$SOURCES/julia/scenario.jl""#;
    scenario::assert_agrees(&project, script);
    let command = r#"julia --project="$PREFIX/share/relgraph/bindings/julia" classify.jl"#;
    project.assert_explains_a_missing_library(command);
}

#[test]
fn each_wrapper_reaches_every_function() {
    fn words(code: &str) -> impl Iterator<Item = &str> {
        code.split(|letter: char| !letter.is_alphanumeric() && letter != '_')
    }
    let header = read("include/relgraph.h");
    let names = words(&header).filter(|word| header.contains(&format!("{word}(")));
    let mut functions = BTreeSet::from_iter(names.filter_map(|it| it.strip_prefix("relgraph_")));
    assert!(functions.contains("classify"));
    // A list also ends at its first NULL.
    functions.retain(|name| !["model_label_count", "results_count"].contains(name));

    for (folders, unneeded) in [
        (&["include", "include/relgraph"][..], &[][..]),
        // Go's standard library reads a report's JSON.
        (&["bindings/go"], &["report_length", "report_number", "report_text"]),
        (&["bindings/java/relgraph"], &[]),
        (&["bindings/julia/src"], &[]),
    ] {
        let files = folders.iter().flat_map(|folder| fs::read_dir(repo(folder)).unwrap());
        let files = files.map(|entry| entry.unwrap().path());
        let files = files.filter(|path| path.extension().is_some_and(|it| it != "h"));
        let code: String = files.map(|path| fs::read_to_string(path).unwrap()).collect();
        let used = words(&code).map(|word| word.trim_start_matches("relgraph_")).collect();
        assert_eq!(Vec::from_iter(&functions - &used), unneeded, "{folders:?}");
    }
}

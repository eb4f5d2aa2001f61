//! The header agrees with the source, the shared library and the NULL test.

use std::collections::BTreeSet;
use std::process::Command;
use std::{env, fs};

use crate::program::{library, output_of, read, repo};

const HEADER: &str = "include/relgraph.h";
const GENERATED: &str = include_str!(concat!(env!("OUT_DIR"), "/relgraph.h"));

/// The functions that some C code declares or calls.
fn functions(code: &str) -> BTreeSet<&str> {
    let is_in_name = |letter: char| letter.is_ascii_alphanumeric() || letter == '_';
    let words = code.split_inclusive(|letter| !is_in_name(letter));
    words
        .filter_map(|word| word.strip_suffix('('))
        .filter(|it| it.starts_with("relgraph_"))
        .collect()
}

#[test]
fn is_current() {
    if env::var_os("RELGRAPH_UPDATE_HEADER").is_some() {
        fs::write(repo(HEADER), GENERATED).unwrap();
    }
    assert!(
        read(HEADER) == GENERATED,
        "{HEADER} is stale: RELGRAPH_UPDATE_HEADER=1 cargo test --release --test ffi is_current"
    );
}

#[test]
fn declares_exactly_what_the_shared_library_exports() {
    let mut nm = Command::new("nm");
    let table = output_of(nm.args(["--dynamic", "--defined-only"]).arg(library("librelgraph.so")));
    let exported: BTreeSet<_> = table.lines().filter_map(|line| line.rsplit(' ').next()).collect();
    assert_eq!(exported, functions(GENERATED));
}

#[test]
fn the_shared_library_has_its_soname() {
    let section = output_of(Command::new("readelf").arg("-d").arg(library("librelgraph.so")));
    let soname = section.lines().find(|line| line.contains("(SONAME)")).unwrap();
    assert!(soname.ends_with("[librelgraph.so]"), "{soname}");
}

#[test]
fn every_function_is_given_null() {
    let source = read("ffi-tests/null.c");
    assert_eq!(Vec::from_iter(&functions(GENERATED) - &functions(&source)), ["relgraph_version"]);
}

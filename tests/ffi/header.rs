//! The header agrees with the source, the shared library, the NULL test and the manual.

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

/// What stands between the parentheses wherever `code` declares or calls `function`.
fn argument_lists<'a>(code: &'a str, function: &str) -> impl Iterator<Item = Vec<&'a str>> {
    code.split(function).skip(1).filter_map(|rest| {
        let rest = rest.strip_prefix('(')?;
        let (mut depth, mut start, mut arguments) = (0, 0, Vec::new());
        for (at, letter) in rest.char_indices() {
            if depth == 0 && matches!(letter, ',' | ')') {
                arguments.push(rest[start..at].trim());
                start = at + 1;
            }
            depth += i32::from(letter == '(') - i32::from(letter == ')');
            if depth < 0 {
                break;
            }
        }
        Some(arguments)
    })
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
fn every_pointer_of_every_function_is_given_null() {
    let source = read("ffi-tests/null.c");
    for function in functions(GENERATED) {
        let parameters = argument_lists(GENERATED, function).next().unwrap();
        for (place, parameter) in parameters.iter().enumerate().filter(|(_, it)| it.contains('*')) {
            let is_given = argument_lists(&source, function).any(|call| call[place] == "NULL");
            assert!(is_given, "ffi-tests/null.c never passes NULL as `{parameter}` of {function}");
        }
    }
}

#[test]
fn the_manual_names_every_function() {
    let manual = read("docs/c-api.md");
    let is_named = |name: &str| manual.contains(&format!("`{}", &name["relgraph_".len()..]));
    let missing = functions(GENERATED).into_iter().filter(|name| !name.ends_with("_free"));
    assert_eq!(Vec::from_iter(missing.filter(|name| !is_named(name))), [""; 0]);
}

//! The static archive in a program that has other Rust code.

use std::path::Path;
use std::process::Command;

use crate::program::{Program, library, output_of};

/// Links `archive` before and after a Rust static library that is built with `flags`.
pub fn assert_works_beside_rust(archive: &Path, flags: &[&str]) {
    let folder = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
    let neighbour = folder.path().join("libneighbour.a");
    let mut rustc = Command::new("rustc");
    rustc.args(["--edition=2024", "--crate-type=staticlib", "ffi-tests/neighbour.rs"]).args(flags);
    output_of(rustc.arg("-o").arg(&neighbour));
    for archives in [[archive, &neighbour], [&neighbour, archive]] {
        assert_eq!(Program::statically_linked("ffi-tests/neighbour.c", &archives).run(&[]), "");
    }
}

#[test]
fn cargos_archive_works_beside_another_from_the_same_compiler() {
    assert_works_beside_rust(&library("librelgraph.a"), &[]);
}

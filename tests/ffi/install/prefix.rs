//! What `packaging/install` writes, and removes.

use std::collections::BTreeSet;
use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::process::Command;

use super::{installer, package, prefix, run};
use crate::linking::assert_works_beside_rust;
use crate::program::library;

const VERSION: &str = env!("CARGO_PKG_VERSION");

fn files_in(folder: &Path) -> BTreeSet<String> {
    let listing =
        run(Command::new("find").arg(folder).args(["!", "-type", "d", "-printf", "%P\n"]));
    listing.lines().map(String::from).collect()
}

fn global_symbols(table: &str, file: &Path) -> BTreeSet<String> {
    let listing = run(Command::new("nm").args([table, "--defined-only"]).arg(file));
    listing.lines().filter_map(|line| line.split(' ').nth(2)).map(String::from).collect()
}

#[test]
fn holds_every_part() {
    let mut files = files_in(prefix());
    files.retain(|file| !file.starts_with("share/relgraph/bindings/"));
    let expected = [
        "bin/relgraph",
        "include/relgraph.h",
        "include/relgraph.hpp",
        "include/relgraph/detail.hpp",
        "include/relgraph/values.hpp",
        "lib/cmake/relgraph/relgraph-config-version.cmake",
        "lib/cmake/relgraph/relgraph-config.cmake",
        "lib/librelgraph.a",
        "lib/librelgraph.so",
        "lib/librelgraph.so.0.1",
        &format!("lib/librelgraph.so.{VERSION}"),
        "lib/pkgconfig/relgraph-static.pc",
        "lib/pkgconfig/relgraph.pc",
        "share/bash-completion/completions/relgraph",
        "share/fish/vendor_completions.d/relgraph.fish",
        "share/licenses/relgraph/LICENSE-APACHE",
        "share/licenses/relgraph/LICENSE-MIT",
        "share/zsh/site-functions/_relgraph",
    ];
    assert_eq!(Vec::from_iter(&files), expected);
    assert!(files.iter().all(|file| prefix().join(file).metadata().unwrap().len() > 0));
}

#[test]
fn both_libraries_expose_the_api_and_nothing_else() {
    let api = global_symbols("--dynamic", &library("librelgraph.so"));
    assert!(api.contains("relgraph_classify"));
    assert_eq!(global_symbols("--dynamic", &prefix().join("lib/librelgraph.so")), api);
    assert_eq!(global_symbols("--extern-only", &prefix().join("lib/librelgraph.a")), api);
}

#[test]
fn the_shared_library_has_a_versioned_soname_and_stays_loaded() {
    let section = run(Command::new("readelf").arg("-d").arg(prefix().join("lib/librelgraph.so")));
    assert!(section.contains("[librelgraph.so.0.1]") && section.contains("NODELETE"), "{section}");
}

#[test]
fn the_archive_works_beside_rust_that_is_built_with_lto_and_aborts() {
    let archive = prefix().join("lib/librelgraph.a");
    assert_works_beside_rust(&archive, &["-Clto", "-Cpanic=abort"]);
}

#[test]
fn the_private_libraries_are_those_that_rustc_reports() {
    let scratch = tempfile::tempdir().unwrap();
    fs::write(scratch.path().join("whole.rs"), "extern crate relgraph;").unwrap();
    let mut rustc = Command::new("rustc");
    rustc.args(["whole.rs", "--crate-type=staticlib", "--print=native-static-libs=reported"]);
    rustc.arg(format!("--extern=relgraph={}", library("librelgraph.rlib").display()));
    run(rustc.arg("-L").arg(library("")).current_dir(&scratch));
    let reported = fs::read_to_string(scratch.path().join("reported")).unwrap();

    let file = fs::read_to_string(prefix().join("lib/pkgconfig/relgraph.pc")).unwrap();
    let listed = file.lines().find_map(|line| line.strip_prefix("Libs.private:")).unwrap();
    let [listed, reported] =
        [listed, &reported].map(|it| BTreeSet::from_iter(it.split_whitespace()));
    assert_eq!(listed, reported);
}

#[test]
fn a_staged_upgrade_and_its_removal_touch_nothing_else() {
    let scratch = tempfile::tempdir().unwrap();
    let (stage, wanted) = (scratch.path().join("a stage"), scratch.path().join("a prefix"));
    let root = stage.join(wanted.strip_prefix("/").unwrap());
    let (bin, private) = (root.join("bin"), fs::Permissions::from_mode(0o700));
    fs::create_dir_all(&bin).unwrap();
    fs::set_permissions(&bin, private.clone()).unwrap();
    fs::write(bin.join("other"), "earlier").unwrap();
    fs::hard_link(bin.join("other"), bin.join("relgraph")).unwrap();
    let staged = || {
        let mut command = installer();
        command.env("DESTDIR", &stage).arg(format!("--prefix={}", wanted.display()));
        command
    };

    package(&mut staged());
    assert_eq!(Vec::from_iter(&files_in(&root) ^ &files_in(prefix())), ["bin/other"]);
    assert!(run(Command::new(bin.join("relgraph")).arg("--version")).contains(VERSION));
    assert_eq!(fs::read(bin.join("other")).unwrap(), b"earlier");
    assert_eq!(bin.metadata().unwrap().permissions().mode() & 0o777, private.mode());
    assert!(!wanted.exists());

    run(staged().arg("--uninstall"));
    assert_eq!(Vec::from_iter(files_in(&root)), ["bin/other"]);
}

#[test]
fn mistakes_are_explained_and_write_nothing() {
    let scratch = tempfile::tempdir().unwrap();
    for (arguments, cause) in [
        ("--prefix", "the last option needs a folder"),
        ("--from . --prefix=", "--prefix needs a folder"),
        ("--from . --prefix=~/.local", "with any ~ written out"),
        ("--from . --prefix here --cpu", "unknown argument --cpu"),
        ("--from . --prefix here --cpu-only", "--cpu-only cannot change what --from has"),
        ("--from missing --prefix here", "missing has no relgraph"),
        ("--uninstall --prefix here", "is not in"),
    ] {
        let mut command = installer();
        command.args(arguments.split(' ')).env("DESTDIR", scratch.path()).current_dir(&scratch);
        let output = command.output().unwrap();
        let message = String::from_utf8(output.stderr).unwrap();
        assert!(
            output.status.code() == Some(2) && message.contains(cause),
            "{arguments}: {message}"
        );
    }
    assert_eq!(fs::read_dir(&scratch).unwrap().count(), 0);
}

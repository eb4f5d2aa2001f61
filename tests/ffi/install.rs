//! An installed copy, from outside the checkout. Nothing is rebuilt: the files are Cargo's.

mod prefix;
mod tarball;

use std::io::{self, Write};
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;
use std::{env, fs, thread};

use crate::program::{library, repo};

/// Whether `probe` succeeds. If not, the test is named as skipped, or fails where none may be.
pub fn has(tool: &str, probe: &[&str]) -> bool {
    let output = Command::new(probe[0]).args(&probe[1..]).output();
    let found = output.is_ok_and(|output| output.status.success());
    if !found {
        let required = env::var_os("RELGRAPH_TEST_ALL").is_some_and(|value| value == "1");
        assert!(!required, "RELGRAPH_TEST_ALL is 1, and this test needs {tool}");
        let line = format!("SKIPPED {}: needs {tool}\n", thread::current().name().unwrap());
        // The harness would hide what `eprintln!` prints.
        io::stderr().write_all(line.as_bytes()).unwrap();
    }
    found
}

/// The package `weak` came with Go 1.24.
pub fn has_go() -> bool {
    has("Go 1.24", &["go", "list", "weak"]) && has("pkg-config", &["pkg-config", "--version"])
}

pub fn cli() -> PathBuf {
    let path = library("").parent().unwrap().join("relgraph");
    assert!(path.exists(), "{path:?} is missing: run all the tests, or `cargo build` first");
    path
}

/// An installation that all tests share.
pub fn prefix() -> &'static Path {
    static PREFIX: LazyLock<PathBuf> = LazyLock::new(|| {
        let prefix = Path::new(env!("CARGO_TARGET_TMPDIR")).join("prefix");
        fs::remove_dir_all(&prefix).ok();
        package(installer().arg("--prefix").arg(&prefix));
        prefix
    });
    &PREFIX
}

fn installer() -> Command {
    let mut command = Command::new(repo("packaging/install"));
    command.env_remove("DESTDIR");
    command
}

/// Runs a packaging script on the files that are already built.
fn package(script: &mut Command) -> String {
    let built = tempfile::tempdir().unwrap();
    symlink(cli(), built.path().join("relgraph")).unwrap();
    symlink(library("librelgraph.a"), built.path().join("librelgraph.a")).unwrap();
    run(script.arg("--from").arg(built.path()))
}

/// Returns standard output.
pub fn run(command: &mut Command) -> String {
    // Cargo's search path leads into the checkout.
    let output = command.env_remove("LD_LIBRARY_PATH").output().unwrap();
    let [printed, errors] = [&output.stdout, &output.stderr].map(|it| String::from_utf8_lossy(it));
    assert!(output.status.success(), "{command:?}\n{printed}\n{errors}");
    printed.into_owned()
}

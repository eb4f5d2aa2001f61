//! Compiles C programs against the libraries that Cargo builds beside this test.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use tempfile::TempDir;

const STRICT: [&str; 6] = ["-std=c99", "-Wall", "-Wextra", "-Werror", "-pedantic", "-Iinclude"];

pub fn repo(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

pub fn read(path: &str) -> String {
    fs::read_to_string(repo(path)).unwrap()
}

pub fn library(name: &str) -> PathBuf {
    env::current_exe().unwrap().with_file_name(name)
}

/// Runs a command in the repository's root, which must succeed and keep standard error empty.
pub fn output_of(command: &mut Command) -> String {
    let output = command.current_dir(repo("")).output().unwrap();
    let errors = String::from_utf8_lossy(&output.stderr);
    assert!(
        output.status.success() && errors.is_empty(),
        "{command:?}\n{}\n{errors}",
        output.status
    );
    String::from_utf8(output.stdout).unwrap()
}

/// A C program in a folder of its own.
pub struct Program(TempDir);

impl Program {
    /// The folder gets librelgraph.so under that name alone, as `target/release` has it.
    pub fn dynamic(source: &str) -> Self {
        let program = Self::unbuilt();
        std::os::unix::fs::symlink(library("librelgraph.so"), program.path("librelgraph.so"))
            .unwrap();
        let folder = program.0.path().display();
        let (search, rpath) = (format!("-L{folder}"), format!("-Wl,-rpath,{folder}"));
        program.build(source, &[&search, "-lrelgraph", &rpath, "-pthread"])
    }

    /// Links with the flags that follow the archive in the manual.
    pub fn statically_linked(source: &str) -> Self {
        let manual = read("docs/c-api.md");
        let flags = manual.lines().find_map(|line| line.split_once("/librelgraph.a ")).unwrap().1;
        let archive = library("librelgraph.a");
        let flags = [archive.to_str().unwrap()].into_iter().chain(flags.split_whitespace());
        Self::unbuilt().build(source, &flags.collect::<Vec<_>>())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    /// Returns standard output.
    pub fn run(&self, arguments: &[&str]) -> String {
        let scratch = tempfile::tempdir_in(&self.0).unwrap();
        let mut command = Command::new(self.path("program"));
        // Cargo's search path would win over the program's own, and may hold an older build.
        command.env_remove("LD_LIBRARY_PATH").env("SCRATCH", scratch.path());
        output_of(command.args(arguments))
    }

    fn unbuilt() -> Self {
        Self(tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap())
    }

    fn build(self, source: &str, libraries: &[&str]) -> Self {
        let mut cc = Command::new(env::var("CC").unwrap_or_else(|_| "cc".into()));
        cc.args(STRICT)
            .args(env::var("RELGRAPH_TEST_CFLAGS").unwrap_or_default().split_whitespace());
        output_of(cc.arg(source).arg("-o").arg(self.path("program")).args(libraries));
        self
    }
}

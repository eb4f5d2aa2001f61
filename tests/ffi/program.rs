//! Compiles C programs against the libraries that Cargo builds beside this test.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;
use std::{env, fs, io};

use tempfile::TempDir;

const STRICT: [&str; 6] = ["-std=c99", "-Wall", "-Wextra", "-Werror", "-pedantic", "-Iinclude"];
const SANITIZERS: [&str; 3] = ["-fsanitize=address,undefined", "-g", "-no-pie"];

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

/// The flags of AddressSanitizer and LeakSanitizer, if they catch a handle that is never freed.
pub fn sanitizer_flags() -> &'static [&'static str] {
    static CATCH_A_LEAK: LazyLock<bool> = LazyLock::new(|| {
        let program = Program::unbuilt();
        let mut cc = program.compiler("ffi-tests/leak.c");
        let _ = cc.args(program.shared_library()).args(SANITIZERS).output();
        let report = program.command().output().map(|output| output.stderr).unwrap_or_default();
        let is_caught = String::from_utf8_lossy(&report).contains("detected memory leaks");
        if !is_caught {
            assert!(env::var_os("CI").is_none(), "the sanitizers do not work with {cc:?}");
            // Unlike `eprintln`, this is shown for a test that passes.
            io::stderr().write_all(b"skipped: the sanitizers, which do not work here\n").unwrap();
        }
        is_caught
    });
    if *CATCH_A_LEAK { &SANITIZERS } else { &[] }
}

/// A C program in a folder of its own.
pub struct Program(TempDir);

impl Program {
    /// Links the shared library, under the sanitizers.
    pub fn dynamic(source: &str) -> Self {
        let program = Self::unbuilt();
        output_of(program.compiler(source).args(program.shared_library()).args(sanitizer_flags()));
        program
    }

    /// For a program that watches what the sanitizers change: memory, stacks, signals or `fork`.
    pub fn unsanitized(source: &str) -> Self {
        let program = Self::unbuilt();
        output_of(program.compiler(source).args(program.shared_library()).arg("-ldl"));
        program
    }

    /// Links `archives` in order, with the flags that follow the archive in the manual.
    pub fn statically_linked(source: &str, archives: &[&Path]) -> Self {
        let manual = read("docs/install.md");
        let flags = manual.lines().find_map(|line| line.split_once("/librelgraph.a ")).unwrap().1;
        let program = Self::unbuilt();
        output_of(program.compiler(source).args(archives).args(flags.split_whitespace()));
        program
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    /// Returns standard output.
    pub fn run(&self, arguments: &[&str]) -> String {
        let scratch = tempfile::tempdir_in(&self.0).unwrap();
        output_of(self.command().env("SCRATCH", scratch.path()).args(arguments))
    }

    pub fn command(&self) -> Command {
        let mut command = Command::new(self.path("program"));
        // Cargo's search path would win over the program's own, and may hold an older build.
        command.current_dir(repo("")).env_remove("LD_LIBRARY_PATH");
        command
    }

    fn unbuilt() -> Self {
        Self(tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap())
    }

    fn compiler(&self, source: &str) -> Command {
        let mut cc = Command::new(env::var("CC").unwrap_or_else(|_| "cc".into()));
        cc.current_dir(repo("")).args(STRICT).arg(source).arg("-o").arg(self.path("program"));
        cc
    }

    /// Gives the folder librelgraph.so under that name alone, as `target/release` has it, and
    /// returns the flags that link it.
    fn shared_library(&self) -> [String; 4] {
        std::os::unix::fs::symlink(library("librelgraph.so"), self.path("librelgraph.so")).unwrap();
        let folder = self.0.path().display();
        let (search, rpath) = (format!("-L{folder}"), format!("-Wl,-rpath,{folder}"));
        [search, rpath, "-lrelgraph".into(), "-pthread".into()]
    }
}

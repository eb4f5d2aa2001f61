//! The main job from the release tarball, unpacked and then moved to a path with a space.

use std::ffi::OsStr;
use std::fs;
use std::path::PathBuf;
use std::process::Command;
use std::sync::LazyLock;

use serde_json::Value;
use tempfile::TempDir;

use super::{cli, has, has_go, package, run};
use crate::program::repo;
use crate::{ENCODER, INPUT, TRAIN};

const PREFIX: &str = "moved here";

static TARBALL: LazyLock<PathBuf> = LazyLock::new(|| {
    let mut script = Command::new(repo("packaging/tarball"));
    package(script.arg(env!("CARGO_TARGET_TMPDIR"))).trim_end().into()
});

/// What the command line in the checkout prints.
static EXPECTED: LazyLock<String> = LazyLock::new(|| {
    let arguments = ["classify", INPUT, "--examples", TRAIN, "--encoder", ENCODER];
    run(Command::new(cli()).args(arguments).current_dir(repo("")))
});

/// A user's folder. It holds the tarball's contents, its examples, and a `model` fitted to them.
struct Project(TempDir);

impl Project {
    fn new() -> Self {
        let project = Self(tempfile::tempdir().unwrap());
        run(project.command("tar").arg("-xf").arg(&*TARBALL));
        let name = TARBALL.file_name().unwrap().to_str().unwrap().trim_end_matches(".tar.gz");
        fs::rename(project.path(name), project.path(PREFIX)).unwrap();
        fs::rename(project.installed("examples-c"), project.path("examples-c")).unwrap();

        let mut fit = project.command(project.installed("bin/relgraph"));
        run(fit.args(["fit", TRAIN, "-o", "model", "--encoder"]).arg(repo(ENCODER)));
        project
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn installed(&self, name: &str) -> PathBuf {
        self.path(PREFIX).join(name)
    }

    fn add(&self, name: &str) {
        fs::copy(repo("tests/ffi/install").join(name), self.path(name)).unwrap();
    }

    fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        command.current_dir(&self.0).env("PKG_CONFIG_PATH", self.installed("lib/pkgconfig"));
        command
    }

    /// A program that still runs after this is linked statically.
    fn uninstall(&self) {
        fs::remove_dir_all(self.path(PREFIX)).unwrap();
    }

    fn output_of(&self, program: &str) -> String {
        run(self.command(self.path(program)).args([INPUT, "model"]))
    }

    /// `program` is examples-c/classify.c, which begins with a sentence of its own.
    fn assert_classifies(&self, program: &str) {
        let printed = self.output_of(program);
        let answers = printed.lines().skip(1).map(|line| line.rsplit_once(" (").unwrap().0);
        let expected = EXPECTED.lines().map(|line| {
            let row: Value = serde_json::from_str(line).unwrap();
            let text = |key: &str| row[key].as_str().unwrap();
            format!("{} -[{}]-> {}", text("head_text"), text("label"), text("tail_text"))
        });
        assert_eq!(Vec::from_iter(answers), Vec::from_iter(expected));
    }

    fn assert_shared_and_static_classify(&self, shared: &str, standalone: &str) {
        self.assert_classifies(shared);
        let section = run(self.command("readelf").args(["-d", shared]));
        assert!(section.contains("[librelgraph.so."), "{section}");
        self.uninstall();
        self.assert_classifies(standalone);
    }
}

#[test]
fn command_line() {
    let project = Project::new();
    let mut classify = project.command(project.installed("bin/relgraph"));
    let printed = run(classify.args(["classify", INPUT, "--model", "model"]));
    assert!(printed.contains("\"label\""));
    assert_eq!(printed, *EXPECTED);
}

#[test]
fn c_through_pkg_config() {
    if !has("pkg-config", &["pkg-config", "--version"]) {
        return;
    }
    let project = Project::new();
    // pkg-config escapes spaces for a shell to read.
    let script = r#"
        rpath=-Wl,-rpath,$(pkg-config --variable=libdir relgraph)
        eval "cc examples-c/classify.c -o shared $(pkg-config --cflags --libs relgraph) $rpath"
        eval "cc examples-c/classify.c -o static $(pkg-config --cflags --libs relgraph-static)""#;
    run(project.command("sh").args(["-ec", script]));
    project.assert_shared_and_static_classify("shared", "static");
}

#[test]
fn cmake_project() {
    if !has("CMake", &["cmake", "--version"]) {
        return;
    }
    let project = Project::new();
    project.add("CMakeLists.txt");
    run(project
        .command("cmake")
        .args(["-B", "build"])
        .env("CMAKE_PREFIX_PATH", project.path(PREFIX)));
    run(project.command("cmake").args(["--build", "build"]));
    project.assert_shared_and_static_classify("build/shared", "build/static");
}

#[test]
fn go_module_linked_statically() {
    if !has_go() {
        return;
    }
    let project = Project::new();
    project.add("main.go");
    let wrapper = format!("-replace=relgraph=./{PREFIX}/share/relgraph/bindings/go");
    for arguments in [
        &["mod", "init", "classify"][..],
        &["mod", "edit", "-require=relgraph@v0.0.0", &wrapper],
        &["mod", "tidy"],
        &["build", "-tags=relgraph_static"],
    ] {
        run(project.command("go").args(arguments).env("CC", "cc"));
    }
    project.uninstall();
    assert_eq!(project.output_of("classify"), *EXPECTED);
}

//! Tests that run the `relgraph` program. They are one binary, which links once.

mod align;
mod ask;
mod classify;
mod completions;
mod convert;
mod drawing;
mod embed;
mod evaluate;
mod experiment;
mod fit;
mod help;
mod hub;
mod index;
mod retrieve;
mod train;
mod trim;
mod workspace;

use std::process::Command;

#[derive(Debug)]
struct Run {
    status: i32,
    stdout: String,
    stderr: String,
}

/// The path of a file in the repository.
fn repo(path: &str) -> String {
    format!("{}/../{path}", env!("CARGO_MANIFEST_DIR"))
}

/// The program, kept from downloading anything.
fn command(args: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_relgraph"));
    command.args(args).env("HF_HUB_OFFLINE", "1").env("COLUMNS", "100").env("NO_COLOR", "1");
    command
}

fn run(command: &mut Command) -> Run {
    let output = command.output().unwrap();
    let [stdout, stderr] =
        [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    let status = output.status.code().unwrap_or_else(|| panic!("{}: {stderr}", output.status));
    Run { status, stdout, stderr }
}

fn relgraph(args: &[&str]) -> Run {
    run(&mut command(args))
}

//! `relgraph completions`: a script that teaches a shell the commands and their options.

use std::process::ExitCode;

use anyhow::Result;
use clap_complete::Shell;

use crate::output::Output;

/// Prints a script that makes a shell complete commands and options
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  source <(relgraph completions bash)\n  \
    relgraph completions fish > ~/.config/fish/completions/relgraph.fish")]
pub struct Args {
    /// The shell that is to read the script
    #[arg(ignore_case = true)]
    shell: Shell,
}

pub fn run(args: Args, mut program: clap::Command) -> Result<ExitCode> {
    // Writing straight to a closed pipe would panic.
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut program, "relgraph", &mut script);
    let mut output = Output::new("");
    output.text(script)?;
    output.finish()
}

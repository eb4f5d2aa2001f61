//! `relgraph ask`: in-context learning through an OpenAI-compatible server.

use std::process::ExitCode;

use anyhow::{Result, bail};

/// Asks an LLM for the relation of each pair, showing it the nearest labelled examples
#[derive(clap::Args)]
pub struct Args {}

pub fn run(_: Args) -> Result<ExitCode> {
    bail!("ask is not built yet")
}

//! Prompts for an LLM, and the reading of its answers.

mod prompts;
mod readings;

use std::sync::Arc;

use proptest::test_runner::{Config, RngSeed};
use relgraph::Result;
use relgraph::retrieve::ask::{PromptOptions, Prompter};

fn seeded() -> Config {
    Config {
        cases: 128,
        rng_seed: RngSeed::Fixed(5),
        failure_persistence: None,
        ..Config::default()
    }
}

/// The last of `labels` means "no relation".
fn prompter(labels: &[&str], set: impl FnOnce(&mut PromptOptions)) -> Result<Prompter> {
    let mut options = PromptOptions::default();
    set(&mut options);
    let shared = Vec::from_iter(labels.iter().map(|&label| Arc::from(label)));
    Prompter::new(&shared, labels.last().copied(), &options)
}

//! The relgraph command line: arguments, files and progress around the library.

mod commands;
mod drawing;
mod hub;
mod input;
mod llm;
mod npy;
mod options;
mod output;
mod plot;
mod progress;

use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};

use commands::{
    align, ask, classify, completions, convert, embed, evaluate, experiment, fit, index, retrieve,
    train, trim,
};

/// Names the relations between entities in text, using AMR graphs and dependency trees
#[derive(Parser)]
#[command(name = "relgraph", version, max_term_width = 100)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Fit(fit::Args),
    Classify(classify::Args),
    Evaluate(evaluate::Args),
    Train(train::Args),
    Align(align::Args),
    Trim(trim::Args),
    Convert(convert::Args),
    Experiment(experiment::Args),
    Embed(embed::Args),
    Index(index::Args),
    Retrieve(retrieve::Args),
    Ask(ask::Args),
    Completions(completions::Args),
}

fn main() -> ExitCode {
    let outcome = match Cli::parse().command {
        Command::Fit(args) => fit::run(args),
        Command::Classify(args) => classify::run(args),
        Command::Evaluate(args) => evaluate::run(args),
        Command::Train(args) => train::run(args),
        Command::Align(args) => align::run(args),
        Command::Trim(args) => trim::run(args),
        Command::Convert(args) => convert::run(args),
        Command::Experiment(args) => experiment::run(args),
        Command::Embed(args) => embed::run(args),
        Command::Index(args) => index::run(args),
        Command::Retrieve(args) => retrieve::run(args),
        Command::Ask(args) => ask::run(args),
        Command::Completions(args) => completions::run(args, Cli::command()),
    };
    outcome.unwrap_or_else(|error| {
        progress::say(format_args!("error: {error:#}"));
        ExitCode::FAILURE
    })
}

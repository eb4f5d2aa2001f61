//! `relgraph ask`: in-context learning through an OpenAI-compatible server.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::Result;
use indicatif::{ProgressBar, ProgressStyle};
use relgraph::document::Line;
use relgraph::retrieve::ask::{Agreement, Descriptions, PromptOptions, Prompter, Template};
use relgraph::retrieve::{Index, RetrieveOptions};

use crate::input::Input;
use crate::llm::{Client, Job, Journal, Question, ServerArgs, Session, preview};
use crate::options::{RetrievalArgs, RuntimeArgs};
use crate::progress;

/// Few enough that the first request leaves soon.
const DOCUMENTS_AT_ONCE: usize = 64;

/// Asks an LLM for the relation of each pair, showing it the nearest labelled examples
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  relgraph ask input.jsonl --index index --dry-run\n  \
    relgraph ask input.jsonl --index index --url http://127.0.0.1:8080/v1 --llm NAME -o out.jsonl")]
pub struct Args {
    /// Documents as JSON Lines, or - for standard input
    input: PathBuf,

    /// Write the results to FILE, and keep the answers that it already has
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,

    /// Print the prompts, and send and save nothing
    #[arg(long)]
    dry_run: bool,

    /// Take the neighbours' vote, unasked, where at least this share of them agree; 1 is all
    #[arg(long, value_name = "SHARE", conflicts_with = "random")]
    agreement: Option<Agreement>,

    #[command(flatten)]
    retrieval: RetrievalArgs,

    #[command(flatten)]
    prompt: PromptArgs,

    #[command(flatten)]
    server: ServerArgs,

    #[command(flatten)]
    runtime: RuntimeArgs,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Prompt")]
struct PromptArgs {
    /// A JSON object from labels to what they mean
    #[arg(long, value_name = "FILE")]
    descriptions: Option<PathBuf>,

    /// Other wording for the prompt
    #[arg(long, value_name = "FILE")]
    template: Option<PathBuf>,

    /// The longest prompt; the farthest demonstrations are dropped to fit
    #[arg(long, value_name = "BYTES", default_value_t = PromptOptions::DEFAULT_BUDGET)]
    budget: usize,

    /// Send the instructions as a system message
    #[arg(long)]
    system: bool,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let mut options = PromptOptions::default();
    let PromptArgs { descriptions, template, budget, system } = args.prompt;
    options.descriptions = descriptions.map(Descriptions::open).transpose()?.unwrap_or_default();
    options.template = template.map(Template::open).transpose()?.unwrap_or_default();
    (options.budget, options.system, options.agreement) = (budget, system, args.agreement);
    let client = (!args.dry_run).then(|| Client::new(args.server)).transpose()?;

    let runtime = args.runtime.start()?;
    let input = Input::open(&args.input)?;
    let name = input.name().to_owned();
    let index = &args.retrieval.open(&runtime)?;
    let prompter = &Prompter::new(index.labels(), index.none_label(), &options)?;
    let mut retrieving = args.retrieval.options();
    retrieving.keep_unrelated = true;
    let jobs = jobs(input, index, &retrieving, prompter);

    let Some(client) = client else { return preview(jobs, &name) };
    let journal =
        args.output.filter(|path| path != "-").as_deref().map(Journal::open).transpose()?;
    Session { index, prompter, client, journal, bar: bar(&args.input)? }.run(jobs, &name)
}

fn jobs<'a>(
    input: Input,
    index: &'a Index,
    options: &'a RetrieveOptions,
    prompter: &'a Prompter,
) -> impl Iterator<Item = Job> + 'a {
    let batches = input.lines().flat_map(|lines| {
        let parse = |lines: &[Line]| Vec::from_iter(lines.iter().map(Line::parse));
        Vec::from_iter(lines.chunks(DOCUMENTS_AT_ONCE).map(parse))
    });
    let retrieved = batches.flat_map(|documents| {
        let retrievals = index.retrieve(&documents, options);
        documents.into_iter().zip(retrievals)
    });
    retrieved.flat_map(move |both| -> Box<dyn Iterator<Item = Job>> {
        match both {
            (Ok(document), Ok(retrievals)) => {
                let ask = move |retrieval| Ok(Question::new(&document, retrieval, prompter));
                Box::new(retrievals.into_iter().map(ask))
            }
            (Err(bad), _) | (_, Err(bad)) => Box::new(std::iter::once(Err(bad))),
        }
    })
}

/// Counts the input's lines, if it can be read twice and someone is watching.
fn bar(input: &Path) -> Result<ProgressBar> {
    let bar = progress::bar("Asking", 0, "line {pos}/{len}");
    if input == "-" || !input.is_file() {
        bar.set_style(ProgressStyle::with_template("{prefix} line {pos} {msg}")?);
    } else if !bar.is_hidden() {
        let last = Input::open(input)?.lines().flatten().last();
        bar.set_length(last.map_or(0, |line| line.number() as u64));
    }
    bar.tick();
    Ok(bar)
}

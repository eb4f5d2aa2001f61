//! `relgraph convert`: a corpus as documents.

use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use relgraph::document::corpus::{self, Format, Item, LabelMap, Options};

use crate::output::Output;

/// Writes a corpus as documents, with parser output attached
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  relgraph convert --from brat annotations > train.jsonl\n  \
    relgraph convert --from semeval TRAIN_FILE.TXT --amr parses.amr > train.jsonl")]
pub struct Args {
    /// The corpus: a file, a brat folder, or - for standard input
    path: PathBuf,

    /// The corpus's format
    #[arg(long, value_name = "FORMAT", ignore_case = true, value_parser = formats())]
    from: Format,

    /// Attach the dependency trees in this CoNLL-U file
    #[arg(long, value_name = "FILE")]
    conllu: Option<PathBuf>,

    /// Attach the AMR graphs in this Penman file
    #[arg(long, value_name = "FILE")]
    amr: Option<PathBuf>,

    /// How parsed sentences find their document
    #[arg(long, value_enum, default_value = "text")]
    pair_by: Pairing,

    /// A JSON file that renames, merges and drops labels: {"old": "new", "Arg*_X": null}
    #[arg(long, value_name = "MAP")]
    labels: Option<PathBuf>,

    /// Where the direction of a label such as Cause-Effect(e2,e1) goes
    #[arg(long, value_enum, default_value = "label")]
    direction: Direction,

    /// List every other ordered pair of a sentence with the label "none" (scierc only)
    #[arg(long)]
    negatives: bool,

    /// Keep only the documents whose ids are in this file, one a line
    #[arg(long, value_name = "FILE")]
    ids: Option<PathBuf>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Pairing {
    /// By their words, in any order
    Text,
    /// By sent_id or ::id, which is the document's id, alone or followed by .N or -N
    Id,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Direction {
    /// It stays in the label, for a model to predict
    Label,
    /// It orders the pair, and leaves the label
    Given,
}

fn formats() -> impl TypedValueParser<Value = Format> {
    PossibleValuesParser::new(Format::NAMED.map(|(name, _)| name)).try_map(|name| name.parse())
}

pub fn run(args: Args) -> Result<ExitCode> {
    let mut options = Options::default();
    (options.conllu, options.amr, options.ids) = (args.conllu, args.amr, args.ids);
    options.labels = args.labels.map(LabelMap::open).transpose()?.unwrap_or_default();
    options.negatives = args.negatives;
    options.pairing = match args.pair_by {
        Pairing::Text => corpus::Pairing::Text,
        Pairing::Id => corpus::Pairing::Id,
    };
    options.direction = match args.direction {
        Direction::Label => corpus::Direction::Label,
        Direction::Given => corpus::Direction::Given,
    };

    let mut output = Output::new(&args.path.display().to_string());
    let mut failed = false;
    let mut report = |error: String| {
        failed = true;
        tell(&format!("error: {error}"));
    };
    for item in corpus::convert(args.from, &args.path, &options)? {
        match item {
            Item::Document(document) => output.record(&document)?,
            Item::BadDocument(bad) => {
                report(format!("{} (document {:?})", bad.error, bad.id.as_str()));
                output.record(&bad)?;
            }
            Item::Fault(error) => report(error.to_string()),
            Item::Notice(notice) => {
                output.flush()?;
                tell(&notice);
            }
        }
    }
    output.finish().map(|status| if failed { ExitCode::FAILURE } else { status })
}

fn tell(message: &str) {
    let _ = writeln!(std::io::stderr(), "{message}");
}

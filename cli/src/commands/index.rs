//! `relgraph index`: labelled pairs to retrieve from.

use std::fs::File;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Result, ensure};
use relgraph::retrieve::{Added, Index};

use super::fit::Corpus;
use crate::options::{EmbedderArgs, PairArgs, RuntimeArgs};
use crate::output::say_notes;
use crate::progress;

/// Embeds labelled pairs, and saves them for retrieve and ask
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  relgraph index train.jsonl -o index\n  \
    relgraph index train.jsonl -o index --model model --by relation --replace\n  \
    relgraph index more.jsonl -o index --add")]
pub struct Args {
    /// Labelled documents as JSON Lines, or - for standard input
    pool: PathBuf,

    /// The folder to save the index in
    #[arg(short, long, value_name = "INDEX")]
    output: PathBuf,

    /// Add to the index that is there, with its own model
    #[arg(long)]
    add: bool,

    /// Discard the index that is there
    #[arg(long, conflicts_with = "add")]
    replace: bool,

    #[command(flatten, next_help_heading = "Pairs")]
    pairs: PairArgs,

    #[command(flatten)]
    embedder: EmbedderArgs,

    #[command(flatten)]
    runtime: RuntimeArgs,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let (folder, runtime) = (&args.output, args.runtime.start()?);
    let check_destination = || {
        ensure!(
            args.add || args.replace || !Index::is_saved_in(folder),
            "{}: there is an index here already: give --add or --replace",
            folder.display()
        );
        Ok(Index::check_destination(folder)?)
    };
    check_destination()?;
    let corpus = Corpus::read(&args.pool)?;
    let _turn = wait_for_turn(folder);
    let mut index = if args.add {
        let index = Index::open(folder, &runtime)?;
        args.embedder.check_made(&index, &runtime)?;
        index
    } else {
        Index::new(args.embedder.open(None, &runtime)?.into())
    };

    let Added { added, known, notes, .. } = index
        .select(&corpus.documents, &args.pairs.options())
        .and_then(|examples| index.add(&examples, &mut progress::pairs("Embedding")))
        .map_err(|error| corpus.blame(error))?;
    // Another run may have made an index there meanwhile.
    check_destination()?;
    index.save(folder)?;

    let known =
        if known > 0 { format!(", and left out {known} that were repeats") } else { "".into() };
    progress::say(format_args!(
        "Added {added} pairs{known}. The index has {} pairs and {} labels, embedded by {}",
        index.len(),
        index.labels().len(),
        index.embedder().by()
    ));
    say_notes(&notes);
    Ok(ExitCode::SUCCESS)
}

/// Locks the folder, if it exists and its file system has locks. Two runs that added to it at once
/// would each save it without the other's pairs.
fn wait_for_turn(folder: &Path) -> Option<File> {
    loop {
        let held = File::open(folder).ok()?;
        held.lock().ok()?;
        // The run before may have put a new folder in its place.
        if held.metadata().ok()?.ino() == folder.metadata().ok()?.ino() {
            return Some(held);
        }
    }
}

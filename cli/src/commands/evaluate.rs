//! `relgraph evaluate`: how well a model, or a file of results, matches labelled documents.

mod results;

use std::fmt::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Result, bail, ensure};
use clap::ArgGroup;
use relgraph::Model;
use relgraph::learn::{Evaluation, Report};

use self::results::Results;
use crate::input::Input;
use crate::options::RuntimeArgs;
use crate::output::Output;

const CONFUSIONS_SHOWN: usize = 10;

/// Scores a model, or saved results, against labelled documents
#[derive(clap::Args)]
#[command(
    group = ArgGroup::new("answers").required(true),
    after_help = "Examples:\n  relgraph evaluate test.jsonl --model model\n  \
                  relgraph evaluate test.jsonl --results results.jsonl --json"
)]
pub struct Args {
    /// Labelled documents as JSON Lines, or - for standard input
    test: PathBuf,

    /// The model to test
    #[arg(long, group = "answers")]
    model: Option<PathBuf>,

    /// Result lines to score instead, matched by id, head and tail
    #[arg(long, group = "answers", value_name = "FILE")]
    results: Option<PathBuf>,

    /// Do not test a model that learned negatives on the unlisted pairs
    #[arg(long, conflicts_with = "results")]
    listed_only: bool,

    /// With --results, take pairs within a sentence that are unlisted or have no line as unrelated
    #[arg(long, conflicts_with = "model")]
    negatives: bool,

    /// The label that micro-F1 leaves out [default: the model's, or a usual name for "no relation"]
    #[arg(long, value_name = "LABEL")]
    none_label: Option<String>,

    /// Print the report as JSON
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    runtime: RuntimeArgs,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let runtime = args.runtime.start()?;
    let input = Input::open(&args.test)?;
    let name = input.name().to_owned();
    let mut output = Output::new(&name);
    let mut evaluation = Evaluation::default();
    let mut none_label = args.none_label.clone();
    if let Some(folder) = &args.model {
        let model = Model::open(folder, &runtime)?;
        none_label = none_label.or(model.none_label().map(str::to_owned));
        for documents in input.documents() {
            evaluation
                .add_documents(&model, &documents, args.listed_only)
                .iter()
                .for_each(|bad| output.report(bad));
        }
    } else if let Some(results) = &args.results {
        ensure!(
            results != "-" || args.test != *"-",
            "the documents and the results cannot both come from standard input"
        );
        let results = Results::read(Input::open(results)?, args.negatives)?;
        evaluation = results.count(input, &mut output)?.evaluation(none_label.as_deref());
    }

    let report = evaluation.report(none_label.as_deref());
    ensure!(report.pairs > 0, "{name}: there are no labelled pairs");
    if let Some(name) =
        args.none_label.filter(|name| report.labels.iter().all(|row| row.label != *name))
    {
        bail!("no pair has the \"no relation\" label {name:?}");
    }
    if args.json { output.record(&report) } else { output.text(table(&report)?) }?;
    output.finish()
}

fn table(report: &Report) -> Result<String> {
    let labels: Vec<String> =
        report.labels.iter().map(|row| row.label.escape_debug().to_string()).collect();
    let width = labels.iter().map(|label| label.chars().count()).fold("label".len(), usize::max);
    let mut text = format!("{:width$}  precision  recall     F1   gold  predicted\n", "label");
    for (label, row) in labels.iter().zip(&report.labels) {
        let (scores, gold, predicted) = (row.scores, row.gold, row.predicted);
        writeln!(
            text,
            "{label:width$}  {:9.1}  {:6.1}  {:5.1}  {gold:5}  {predicted:9}",
            scores.precision, scores.recall, scores.f1
        )?;
    }
    if !report.confusions.is_empty() {
        writeln!(text, "\ncommonest confusions")?;
    }
    for confusion in report.confusions.iter().take(CONFUSIONS_SHOWN) {
        let [gold, predicted] =
            [&confusion.gold, &confusion.predicted].map(|label| label.escape_debug());
        writeln!(text, "{:7}  {gold} taken for {predicted}", confusion.count)?;
    }

    let left_out = report
        .none_label
        .as_ref()
        .map_or("all labels".into(), |label| format!("without {label:?}"));
    writeln!(text, "\npairs     {:6}  ({} unanswered)", report.pairs, report.unanswered)?;
    writeln!(text, "accuracy  {:6.2}", report.accuracy)?;
    writeln!(text, "macro-F1  {:6.2}  (all {} labels)", report.macro_f1, report.labels.len())?;
    writeln!(text, "micro-F1  {:6.2}  ({left_out})", report.micro_f1)?;
    if let Some(score) = report.semeval_f1 {
        writeln!(text, "SemEval   {score:6.2}  (official: macro, direction required, {left_out})")?;
    }
    Ok(text)
}

//! `relgraph experiment`: a grid of runs, its tables, ANOVA and plots.

use std::fs;
use std::mem;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result};
use indicatif::ProgressBar;
use relgraph::learn::Progress;
use relgraph::learn::experiment::{self, Plan, Stage, Status};

use crate::options::RuntimeArgs;
use crate::{hub, plot, progress};

/// Runs a grid of sources, targets, graphs, K and seeds, and reports tables, ANOVA and plots
#[derive(clap::Args)]
#[command(after_help = r#"Example:
  relgraph experiment plan.json -o results

A plan, whose paths are relative to itself:
  {"encoder": "google-bert/bert-base-uncased",
   "corpora": {"news": {"train": "train.jsonl", "test": "test.jsonl"}},
   "targets": ["news"], "cases": ["baseline", "dep", "amr"],
   "shots": [1, 5, "full"], "seeds": [0, 1, 2]}"#)]
pub struct Args {
    /// The plan, as JSON
    plan: PathBuf,

    /// The folder for the results; runs that it holds already are skipped
    #[arg(short, long, value_name = "DIR")]
    output: PathBuf,

    #[command(flatten)]
    runtime: RuntimeArgs,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let runtime = args.runtime.start()?;
    let mut plan = Plan::open(&args.plan)?;
    if !plan.encoder_folder.exists() {
        let found = hub::locate(plan.encoder_name())?;
        // A path comes back as it was given, and is not to be looked for in the working folder.
        if found != Path::new(plan.encoder_name()) {
            plan.encoder_folder = found;
        }
    }

    let mut display = Display::default();
    let results = experiment::run(&plan, &args.output, &runtime, &mut |status| {
        display.show(status);
        ControlFlow::Continue(())
    })?;
    for (name, cells) in [("f1.svg", &results.cells), ("f1-mean.svg", &results.means)] {
        let path = args.output.join(name);
        fs::write(&path, plot::f1_against_shots(cells))
            .with_context(|| format!("cannot write {}", path.display()))?;
    }

    let (total, report) = (results.runs.len(), args.output.join("report.md"));
    let kept = total - display.finished;
    progress::say(format_args!(
        "{} run now, {kept} kept from before: see {}",
        display.finished,
        report.display()
    ));
    let faulty = results.runs.iter().find(|run| run.figures.unanswered_documents > 0);
    if let Some(run) = faulty {
        progress::say(format_args!(
            "error: {}: {} test documents got no answer; `relgraph evaluate` names them",
            run.condition, run.figures.unanswered_documents
        ));
    }
    Ok(ExitCode::from(u8::from(faulty.is_some())))
}

/// A line for each finished run, and a bar for the learning in hand.
#[derive(Default)]
struct Display {
    bar: Option<ProgressBar>,
    is_on_source: bool,
    finished: usize,
}

impl Display {
    fn show(&mut self, Status { done, total, condition, stage, .. }: Status) {
        match stage {
            Stage::Source(status) => {
                let source = condition.source.as_deref().unwrap_or_default().escape_debug();
                if !mem::replace(&mut self.is_on_source, true) {
                    progress::say(format_args!("Training the source {source}, {}", condition.case));
                }
                self.advance("Source".into(), status);
            }
            Stage::Learning(status) => {
                if mem::take(&mut self.is_on_source) {
                    self.bar = None;
                }
                self.advance(format!("[{}/{total}]", done + 1), status);
            }
            Stage::Finished(figures) => {
                (self.bar, self.finished) = (None, self.finished + 1);
                progress::say(format_args!(
                    "[{done}/{total}] {condition}: macro-F1 {:.1} in {:.1} s",
                    figures.macro_f1, figures.seconds
                ));
            }
            _ => {}
        }
    }

    fn advance(&mut self, action: String, status: Progress) {
        let bar = self.bar.get_or_insert_with(|| progress::bar(action, 0, "{pos}/{len} pairs"));
        bar.set_length(status.total as u64);
        bar.set_position(status.done as u64);
        if let Some(loss) = status.loss {
            bar.set_message(format!("epoch {}, loss {loss:.3},", status.epoch));
        }
    }
}

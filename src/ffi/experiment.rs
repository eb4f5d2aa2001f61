//! Running a grid of experiments.

use safer_ffi::prelude::*;

use super::arguments::{give, optional_utf8, required, utf8};
use super::error::Error;
use super::guard::guard;
use super::options::Options;
use super::report::Report;
use crate::ErrorKind;
use crate::learn::Progress;
use crate::learn::experiment::{self, Plan, Run, Status};

fn fault(run: &Run) -> Option<crate::Error> {
    let (condition, count) = (&run.condition, run.figures.unanswered_documents);
    let cause = format_args!("{condition}: {count} test documents got no answer");
    (count > 0).then(|| crate::Error::new(ErrorKind::Input, cause))
}

/// Does those runs of the file `plan` that `folder` does not hold yet, and writes runs.csv,
/// results.json and report.md there. The report is results.json. Unless it is NULL, `encoder` is
/// the folder of the encoder that the plan names. Options: those of `relgraph_model_open`.
#[ffi_export]
pub extern "C" fn relgraph_experiment(
    plan: Option<char_p::Ref<'_>>,
    encoder: Option<char_p::Ref<'_>>,
    folder: Option<char_p::Ref<'_>>,
    options: Option<&Options>,
    out: Option<Out<'_, repr_c::Box<Report>>>,
) -> Option<repr_c::Box<Error>> {
    guard(|| {
        let (options, out) = (Options::or_default(options), required(out, "out")?);
        let folder = utf8(folder, "folder")?;
        let mut plan = Plan::open(utf8(plan, "plan")?)?;
        if let Some(encoder) = optional_utf8(encoder, "encoder")? {
            plan.encoder_folder = encoder.into();
        }
        let mut observe = |Status { done, total, .. }: Status<'_>| {
            options.watch.observe(Progress { done, total, ..Progress::default() })
        };
        let results = experiment::run(&plan, folder, &options.runtime, &mut observe)?;
        give(out, Report::new(&results, results.runs.iter().filter_map(fault)))
    })
}

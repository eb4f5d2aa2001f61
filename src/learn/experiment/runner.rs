//! Does the runs of a plan that its folder does not hold yet.

use std::collections::BTreeMap;
use std::ops::ControlFlow;
use std::path::Path;
use std::time::Instant;

use super::condition::{Case, Condition};
use super::corpus::{Corpus, Split};
use super::plan::Plan;
use super::results::{Figures, Results, Run};
use super::store::{Digest, Store, run_file};
use crate::learn::{EncoderOptions, Evaluation, Examples, Progress, Report, fit};
use crate::{Model, Result, Runtime};

/// Test documents answered between two chances to cancel.
const DOCUMENTS_A_STEP: usize = 1024;

/// How far an experiment has come.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Status<'a> {
    /// Finished runs, counting those that were kept from before.
    pub done: usize,
    pub total: usize,
    /// The run in hand.
    pub condition: &'a Condition,
    pub stage: Stage<'a>,
}

/// What is being done for a run.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Stage<'a> {
    Learning(Progress),
    Testing,
    /// The run is finished and kept.
    Finished(&'a Figures),
}

/// Called between batches, on the calling thread. `Break` cancels the experiment.
pub type Observer<'a> = dyn FnMut(Status) -> ControlFlow<()> + 'a;

type StageObserver<'a> = dyn FnMut(Stage) -> ControlFlow<()> + 'a;

/// Does the plan's runs, but for those that `folder` holds already, and writes `runs.csv`,
/// `results.json` and `report.md` there. After a failure the finished runs stay.
pub fn run(
    plan: &Plan,
    folder: impl AsRef<Path>,
    runtime: &Runtime,
    observer: &mut Observer,
) -> Result<Results> {
    let runner = Runner::new(plan, folder.as_ref(), runtime)?;
    let conditions = plan.conditions();
    let keys: Vec<_> = conditions.iter().map(|condition| runner.key(condition)).collect();
    let kept: Vec<_> = keys.iter().map(|&key| runner.store.kept(key)).collect();
    let (mut done, total) = (kept.iter().flatten().count(), kept.len());
    if done < total {
        let check = |corpus: &Corpus| corpus.check(&plan.keys.cases);
        runtime.thread_pool()?.install(|| runner.corpora.values().try_for_each(check))?;
    }

    let mut runs = Vec::new();
    let mut sample = None;
    for ((condition, key), kept) in conditions.into_iter().zip(keys).zip(kept) {
        let figures = match kept {
            Some(figures) => figures,
            None => {
                let mut observe = |stage: Stage| {
                    done += usize::from(matches!(stage, Stage::Finished(_)));
                    observer(Status { done, total, condition: &condition, stage })
                };
                (runner.perform(&condition, key, &mut sample, &mut observe))
                    .map_err(|error| error.within(&condition))?
            }
        };
        runs.push(Run { condition, figures, file: run_file(key) });
    }

    let results = Results::new(plan, runs);
    runner.store.write("runs.csv", &results.to_csv())?;
    runner.store.write_json("results.json", &results)?;
    runner.store.write("report.md", &results.to_markdown())?;
    Ok(results)
}

/// The examples of the last run, which the next one shares if only its source differs.
type Sample<'a> = Option<(Condition, Examples<'a>)>;

struct Runner<'a> {
    plan: &'a Plan,
    runtime: &'a Runtime,
    store: Store,
    corpora: BTreeMap<&'a str, Corpus>,
    plain: Start,
    given: BTreeMap<(&'a str, Case), Start>,
}

/// The weights that a run starts from.
#[derive(Clone)]
struct Start {
    encoder: EncoderOptions,
    digest: Digest,
}

impl Start {
    fn open(encoder: EncoderOptions) -> Result<Self> {
        let nameless = EncoderOptions { folder: Default::default(), ..encoder.clone() };
        let digest = Digest::of_recipe((Digest::of_model(&encoder.folder)?, nameless));
        Ok(Self { encoder, digest })
    }
}

impl<'a> Runner<'a> {
    fn new(plan: &'a Plan, folder: &Path, runtime: &'a Runtime) -> Result<Self> {
        let keys = &plan.keys;
        let mut corpora = BTreeMap::new();
        for (name, files) in keys.corpora.0.iter().filter(|(name, _)| keys.targets.contains(name)) {
            corpora.insert(name.as_str(), Corpus::read(files, &plan.base, keys.types)?);
        }
        let encoder =
            |folder: &Path| EncoderOptions { layers: keys.layers, ..EncoderOptions::new(folder) };
        let plain = EncoderOptions { lowercase: keys.lowercase, ..encoder(&plan.encoder_folder) };
        let plain = Start::open(plain)?;
        let mut given = BTreeMap::new();
        for (name, models) in &keys.models.0 {
            for &case in &keys.cases {
                let start = Start::open(encoder(&plan.base.join(&models.0[&case])))?;
                given.insert((name.as_str(), case), start);
            }
        }
        Ok(Self { plan, runtime, store: Store::open(folder)?, corpora, plain, given })
    }

    fn start(&self, condition: &Condition) -> Start {
        let Some(source) = &condition.source else { return self.plain.clone() };
        self.given[&(source.as_str(), condition.case)].clone()
    }

    fn target(&self, condition: &Condition) -> (&Corpus, &Split) {
        let corpus = &self.corpora[condition.target.as_str()];
        (corpus, corpus.test.as_ref().expect("the plan was checked"))
    }

    /// Covers all that decides the run's result, and no name or path.
    fn key(&self, condition: &Condition) -> Digest {
        let (corpus, test) = self.target(condition);
        Digest::of_recipe((
            self.start(condition).digest,
            (corpus.train.digest, test.digest),
            corpus.options(condition.case, condition.shots, condition.seed),
            self.plan.keys.method,
            (self.runtime.device, self.runtime.precision),
        ))
    }

    fn perform<'s>(
        &'s self,
        condition: &Condition,
        key: Digest,
        sample: &mut Sample<'s>,
        observe: &mut StageObserver,
    ) -> Result<Figures> {
        let began = Instant::now();
        let (corpus, test) = self.target(condition);
        let options = corpus.options(condition.case, condition.shots, condition.seed);
        let shared = Condition { source: None, ..condition.clone() };
        let (_, examples) = match sample.take().filter(|(last, _)| *last == shared) {
            Some(last) => sample.insert(last),
            None => sample.insert((shared, corpus.train.examples(&options)?)),
        };
        let encoder = self.start(condition).encoder;
        let model = fit(examples, &encoder, self.runtime, &mut |progress| {
            observe(Stage::Learning(progress))
        })?;
        let (report, faults) = evaluate(&model, test, observe)?;
        let figures = Figures::new(&report, examples.pair_count(), faults, began.elapsed());
        self.store.keep(key, &figures, &report)?;
        tell(observe, Stage::Finished(&figures))?;
        Ok(figures)
    }
}

fn tell(observe: &mut StageObserver, stage: Stage) -> Result<()> {
    Progress::default().report(&mut |_| observe(stage))
}

/// Also returns how many documents the model could not answer.
fn evaluate(model: &Model, test: &Split, observe: &mut StageObserver) -> Result<(Report, usize)> {
    let (mut evaluation, mut faults) = (Evaluation::default(), 0);
    for documents in test.documents.chunks(DOCUMENTS_A_STEP) {
        tell(observe, Stage::Testing)?;
        faults += evaluation.add_documents(model, documents, false).len();
    }
    Ok((evaluation.report(model.none_label()), faults))
}

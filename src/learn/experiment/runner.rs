//! Does the runs of a plan that its folder does not hold yet.

use std::collections::BTreeMap;
use std::fs;
use std::ops::ControlFlow;
use std::path::Path;
use std::time::Instant;

use super::condition::{Case, Condition, Shots};
use super::corpus::{Corpus, Split};
use super::plan::{Method, Plan, Training};
use super::results::{Figures, Results, Run};
use super::start::Start;
use super::store::{Digest, Store, run_file};
use crate::learn::{
    Evaluation, ExampleOptions, Examples, Progress, Report, TrainOptions, fit, train,
};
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
    /// Its source is being trained, which later runs will share.
    Source(Progress),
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
    let runtime = &runtime.with_one_pool()?;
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
        let source_model = runner.source(&condition).map(|(_, folder)| folder);
        runs.push(Run { condition, figures, file: run_file(key), source_model });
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

/// One model to learn, for a target or as a source.
struct Lesson<'a> {
    corpus: &'a Corpus,
    options: ExampleOptions,
    start: Start,
    /// `None` is a closed-form fit.
    training: Option<TrainOptions>,
    dev: Option<&'a Split>,
}

impl<'a> Runner<'a> {
    fn new(plan: &'a Plan, folder: &Path, runtime: &'a Runtime) -> Result<Self> {
        let keys = &plan.keys;
        let mut corpora = BTreeMap::new();
        for (name, files) in &keys.corpora.0 {
            if keys.targets.contains(name) || keys.trains_source(name) {
                corpora.insert(name.as_str(), Corpus::read(files, plan)?);
            }
        }
        let (plain, given) = (Start::plain(plan)?, Start::given(plan)?);
        Ok(Self { plan, runtime, store: Store::open(folder)?, corpora, plain, given })
    }

    /// The run's source and its folder, if that is the experiment's to train.
    fn source(&self, condition: &Condition) -> Option<(Lesson<'_>, String)> {
        let keys = &self.plan.keys;
        let name = condition.source.as_ref().filter(|name| keys.trains_source(name))?;
        let corpus = &self.corpora[name.as_str()];
        let seed = if keys.source_per_seed { condition.seed } else { 0 };
        let lesson = Lesson {
            corpus,
            options: corpus.options(condition.case, Shots::Full, seed),
            start: self.plain.clone(),
            training: Some(seeded(keys.source_training.as_ref().or(keys.training.as_ref()), seed)),
            dev: corpus.dev.as_ref(),
        };
        let folder = format!("sources/{}-{}", condition.case.key(), self.digest(&lesson));
        Some((lesson, folder))
    }

    fn target(&self, condition: &Condition) -> (Lesson<'_>, &Split) {
        let (keys, corpus) = (&self.plan.keys, &self.corpora[condition.target.as_str()]);
        let Condition { case, shots, seed, .. } = *condition;
        let start = match (self.source(condition), &condition.source) {
            (Some((source, folder)), _) => {
                Start::new(self.plan, &self.store.path(&folder), self.digest(&source), None)
            }
            (None, Some(name)) => self.given[&(name.as_str(), case)].clone(),
            (None, None) => self.plain.clone(),
        };
        let training = (keys.method == Method::Train).then(|| seeded(keys.training.as_ref(), seed));
        let uses_dev = training.is_some() && (shots == Shots::Full || keys.few_shot_dev);
        let dev = corpus.dev.as_ref().filter(|_| uses_dev);
        let lesson =
            Lesson { corpus, options: corpus.options(case, shots, seed), start, training, dev };
        (lesson, corpus.test.as_ref().expect("the plan was checked"))
    }

    /// Covers all that decides the model, and no name or path.
    fn digest(&self, Lesson { corpus, options, start, training, dev }: &Lesson) -> Digest {
        let data = (corpus.train.digest, dev.map(|dev| dev.digest));
        let Runtime { device, precision, .. } = self.runtime;
        Digest::of_recipe((data, options, start.digest, training, device, precision))
    }

    fn key(&self, condition: &Condition) -> Digest {
        let (lesson, test) = self.target(condition);
        Digest::of_recipe((self.digest(&lesson), test.digest))
    }

    /// Learns the model and has `keep` save what matters of it. Until then training can resume.
    fn learn<T>(
        &self,
        lesson: &Lesson,
        examples: &Examples,
        (stage, observe): (fn(Progress) -> Stage<'static>, &mut StageObserver),
        keep: impl FnOnce(Model, &mut StageObserver) -> Result<T>,
    ) -> Result<T> {
        let (encoder, observer) = (&lesson.start.encoder, &mut |progress| observe(stage(progress)));
        let Some(training) = &lesson.training else {
            return keep(fit(examples, encoder, self.runtime, observer)?, observe);
        };
        let dev = lesson.dev.map(|dev| dev.for_testing(examples)).transpose()?;
        let checkpoint = self.store.path(&format!("checkpoints/{}", self.digest(lesson)));
        let training = TrainOptions { checkpoint: Some(checkpoint.clone()), ..training.clone() };
        let model = train(examples, dev.as_ref(), encoder, &training, self.runtime, observer)?;
        let kept = keep(model, observe)?;
        // A checkpoint that stays behind only takes up room.
        let _ = fs::remove_dir_all(checkpoint);
        Ok(kept)
    }

    fn perform<'s>(
        &'s self,
        condition: &Condition,
        key: Digest,
        sample: &mut Sample<'s>,
        observe: &mut StageObserver,
    ) -> Result<Figures> {
        let (lesson, test) = self.target(condition);
        // A model's folder appears whole or not at all.
        let folder = &lesson.start.encoder.folder;
        if let Some((source, _)) = self.source(condition).filter(|_| !folder.exists()) {
            let examples = source.corpus.train.examples(&source.options)?;
            self.learn(&source, &examples, (Stage::Source, observe), |model, _| {
                model.save(folder)
            })?;
        }

        let began = Instant::now();
        let shared = Condition { source: None, ..condition.clone() };
        let (_, examples) = match sample.take().filter(|(last, _)| *last == shared) {
            Some(last) => sample.insert(last),
            None => sample.insert((shared, lesson.corpus.train.examples(&lesson.options)?)),
        };
        let figures =
            self.learn(&lesson, examples, (Stage::Learning, observe), |model, observe| {
                let (report, faults) = evaluate(&model, test, observe)?;
                let figures = Figures::new(&report, examples.pair_count(), faults, began.elapsed());
                self.store.keep(key, &figures, &report).map(|()| figures)
            })?;
        tell(observe, Stage::Finished(&figures))?;
        Ok(figures)
    }
}

fn seeded(training: Option<&Training>, seed: u64) -> TrainOptions {
    TrainOptions { seed, ..training.map(|training| training.0.clone()).unwrap_or_default() }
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

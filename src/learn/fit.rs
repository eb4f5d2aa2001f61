//! Learns linear heads on a frozen encoder, in closed form.

use std::path::{Path, PathBuf};

use foldhash::{HashMap, HashMapExt};
use rayon::prelude::*;
use rten_tensor::prelude::*;

use super::calibrate::Calibration;
use super::design::{Design, Row};
use super::examples::{Examples, all_or_list};
use super::progress::{Observer, Progress};
use super::ridge::{DUAL_LIMIT, Problem, Solution};
use crate::Result;
use crate::compute::{Matrix, Runtime};
use crate::document::Relation;
use crate::model::{Classifier, Engine, Job, Model, Settings, Weights};
use crate::network::Checkpoint;

/// Documents encoded between two reports of progress, for each thread.
const DOCUMENTS_A_THREAD: usize = 128;

/// The encoder that a model is built on.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct EncoderOptions {
    /// A Hugging Face checkpoint, or a relgraph model.
    pub folder: PathBuf,
    /// How many layers to run. By default three quarters, which on dev splits do as well as all.
    pub layers: Option<usize>,
    /// Overrides what the folder says or implies about letter case.
    pub lowercase: Option<bool>,
}

impl EncoderOptions {
    pub fn new(folder: impl AsRef<Path>) -> Self {
        Self { folder: folder.as_ref().to_owned(), layers: None, lowercase: None }
    }
}

struct Example {
    row: Row,
    label: usize,
    /// Examples of one group share a context.
    group: usize,
}

/// Learns the examples' labels.
pub fn fit(
    examples: &Examples,
    encoder: &EncoderOptions,
    runtime: &Runtime,
    observer: &mut Observer,
) -> Result<Model> {
    let engine = load(encoder, runtime)?;
    let encoded = encode(&engine, examples, observer)?;
    let classifier = engine.pool.install(|| solve(&engine, examples, encoded));
    Ok(Model::new(engine, classifier))
}

fn load(options: &EncoderOptions, runtime: &Runtime) -> Result<Engine> {
    let pool = runtime.thread_pool()?;
    let (checkpoint, averaged_layers, encoder) = pool.install(|| {
        let mut checkpoint = Checkpoint::open(&options.folder, options.lowercase)?;
        let depth = checkpoint.config.layers;
        let layers = options.layers.unwrap_or(depth - depth / 4);
        checkpoint.keep_layers(layers)?;
        // The upper half of an encoder holds the most about relations.
        let averaged_layers = layers.saturating_sub(depth / 2).max(layers.div_ceil(3));
        runtime.dispatch(&checkpoint).map(|encoder| (checkpoint, averaged_layers, encoder))
    })?;
    Ok(Engine { checkpoint, pool, averaged_layers, encoder })
}

fn encode(engine: &Engine, examples: &Examples, observer: &mut Observer) -> Result<Vec<Example>> {
    let kinds = examples.sources.graph_kinds();
    let mut status = Progress { total: examples.pair_count(), ..Progress::default() };
    let (mut encoded, mut groups) = (Vec::new(), HashMap::new());
    for chunk in examples.documents.chunks(DOCUMENTS_A_THREAD * engine.pool.current_num_threads()) {
        status.report(observer)?;
        let (jobs, rows) = engine.pool.install(|| {
            let jobs: Vec<_> = chunk
                .par_iter()
                .map(|(document, pairs)| Job::new(*document, &kinds, |_| Ok(pairs.clone())))
                .collect();
            let rows =
                engine.map_pairs(&jobs, examples.sources, |_, _, features| Row::from(features));
            (jobs, rows)
        });
        for (job, rows) in jobs.into_iter().zip(rows) {
            encoded.push(job.and_then(|Job { analysis, pairs }| {
                status.done += pairs.len();
                let example = |(row, pair): (Row, &Relation)| {
                    let context =
                        &analysis.document().text()[analysis.context(pair.head, pair.tail).range()];
                    let next_group = groups.len();
                    let label =
                        examples.label_index(pair.label.as_ref()).expect("the label was collected");
                    Example { row, label, group: *groups.entry(context).or_insert(next_group) }
                };
                Ok(rows?.into_iter().zip(&pairs).map(example).collect::<Vec<_>>())
            }));
        }
    }
    status.report(observer)?;
    Ok(all_or_list(encoded)?.into_iter().flatten().collect())
}

fn solve(engine: &Engine, examples: &Examples, encoded: Vec<Example>) -> Classifier {
    let (rows, labels, groups): (Vec<_>, Vec<_>, Vec<_>) =
        encoded.into_iter().map(|example| (example.row, example.label, example.group)).collect();
    // Among many examples, a symbol seen once adds more size than accuracy.
    let least_count = if rows.len() > DUAL_LIMIT { 2 } else { 1 };
    let design = Design::new(rows, examples.sources, engine.checkpoint.config.width, least_count);
    let label_count = examples.labels.len();
    let problem = Problem {
        design: &design,
        heads: &examples.sources.subsets(),
        label_count,
        labels: &labels,
        weights: &balancing_weights(&labels, label_count),
        groups: &groups,
    };
    let mut solution = problem.solve();
    let bias =
        calibrate(&problem, &mut solution, examples.label_index(examples.none_label.as_ref()));

    let coefficients = solution.coefficients;
    let vectors = coefficients.view_rows(0..design.dense_width).transposed().to_vec();
    let weights = Weights {
        centres: design.centres,
        vectors: Matrix { width: design.dense_width, values: vectors },
        symbols: Matrix {
            width: bias.len(),
            values: coefficients.values[design.dense_width * bias.len()..].to_vec(),
        },
        bias,
    };
    let settings = Settings {
        labels: examples.labels.clone(),
        none_label: examples.none_label.clone(),
        negatives: examples.negatives,
        sources: examples.sources,
        averaged_layers: engine.averaged_layers,
        symbols: design.symbols,
    };
    Classifier::new(settings, weights)
}

/// Halfway, on a log scale, between weighing the examples alike and weighing the labels alike.
fn balancing_weights(labels: &[usize], label_count: usize) -> Vec<f32> {
    let mut counts = vec![0.0_f32; label_count];
    labels.iter().for_each(|&label| counts[label] += 1.0);
    let scale = labels.len() as f32 / counts.iter().map(|count| count.sqrt()).sum::<f32>();
    labels.iter().map(|&label| scale / counts[label].sqrt()).collect()
}

/// Scales each head's coefficients in place, and returns the bias of each column.
fn calibrate(problem: &Problem, solution: &mut Solution, none_label: Option<usize>) -> Vec<f32> {
    let Problem { labels, groups, label_count, .. } = *problem;
    // A fit that never saw an example's label says nothing about confidence.
    let mut first_groups = vec![None; label_count];
    let mut is_spread = vec![false; label_count];
    for (&label, &group) in labels.iter().zip(groups) {
        is_spread[label] |= *first_groups[label].get_or_insert(group) != group;
    }
    let calibrate_head = |head: usize| {
        let held_out = solution.held_out_scores.rows().zip(&solution.held_out);
        let examples = held_out.map(|(scores, &example)| {
            (&scores[head * label_count..][..label_count], labels[example])
        });
        Calibration::fit(
            &examples.filter(|&(_, label)| is_spread[label]).collect::<Vec<_>>(),
            none_label,
        )
    };
    let calibrations: Vec<_> =
        (0..problem.heads.len()).into_par_iter().map(calibrate_head).collect();

    for (head, calibration) in
        solution.coefficients.values.chunks_mut(label_count).zip(calibrations.iter().cycle())
    {
        head.iter_mut().for_each(|coefficient| *coefficient *= calibration.scale);
    }
    let bias = |calibration: &Calibration| {
        let offset = calibration.none_offset;
        (0..label_count).map(move |label| if Some(label) == none_label { offset } else { 0.0 })
    };
    calibrations.iter().flat_map(bias).collect()
}

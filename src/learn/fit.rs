//! Learns linear heads on a frozen network, in closed form.

use foldhash::{HashMap, HashMapExt};
use rayon::prelude::*;
use rten_tensor::prelude::*;

use super::calibrate::Calibration;
use super::design::{Design, Row};
use super::examples::{Examples, Selection, all_or_list};
use super::progress::{Observer, Progress};
use super::ridge::{DUAL_LIMIT, Problem, Solution};
use super::{EncoderOptions, unlabelled};
use crate::Result;
use crate::compute::{Matrix, Runtime};
use crate::document::{BadDocument, Relation};
use crate::model::{
    Classifier, Engine, FittedHeads, Head, Job, Model, Request, Sources, Weights, blocks,
};

/// Documents encoded between two reports of progress, for each thread.
const DOCUMENTS_A_THREAD: usize = 128;
/// The scale that suits ridge scores when nothing can be held out, as found on dev splits.
const USUAL_SCALE: f32 = 11.0;

/// Learns the examples' labels, in seconds for a few and in linear time for many.
pub fn fit(
    examples: &Examples,
    encoder: &EncoderOptions,
    runtime: &Runtime,
    observer: &mut Observer,
) -> Result<Model> {
    let runtime = &runtime.with_one_pool()?;
    // On dev splits the top quarter of a pretrained encoder adds nothing.
    let checkpoint = runtime.thread_pool()?.install(|| encoder.open(|depth| depth - depth / 4))?;
    let engine = Engine::load(checkpoint, runtime)?;
    let unlabelled = examples.draw_unlabelled();
    let total = examples.documents.iter().chain(&unlabelled).map(|(_, pairs)| pairs.len()).sum();

    let mut progress = Progress { total, ..Progress::default() };
    let mut encode =
        |documents| encode(&engine, documents, examples.sources, &mut progress, observer);
    let labelled = all_or_list(encode(&examples.documents)?)?;
    let unlabelled = encode(&unlabelled)?.into_iter().flatten().flatten().map(|(row, _)| row);

    let mut contexts = HashMap::new();
    let (mut rows, groups): (Vec<_>, Vec<_>) = (labelled.into_iter().flatten())
        .map(|(row, context)| {
            let next = contexts.len();
            // Enough to tell contexts apart, without hashing a long one for each of its pairs.
            let key = (context.len(), &context[..context.floor_char_boundary(256)]);
            (row, *contexts.entry(key).or_insert(next))
        })
        .collect();
    rows.extend(unlabelled);
    let classifier = engine.pool.install(|| solve(&engine, examples, rows, &groups));
    Ok(Model::new(engine, classifier))
}

/// The features of a document's pairs, each with its context.
type Encoded<'a> = Result<Vec<(Row, &'a str)>, BadDocument>;

fn encode<'a>(
    engine: &Engine,
    documents: &[Selection<'a>],
    sources: Sources,
    progress: &mut Progress,
    observer: &mut Observer,
) -> Result<Vec<Encoded<'a>>> {
    let mut encoded = Vec::new();
    for chunk in documents.chunks(DOCUMENTS_A_THREAD * engine.pool.current_num_threads()) {
        let (rows, jobs) = engine.pool.install(|| {
            let jobs = Job::of_selections(chunk, sources);
            (
                engine.map_pairs(
                    &jobs,
                    Request { sources, pair_vector_only: false },
                    |_, _, features| Row::from(features),
                ),
                jobs,
            )
        });
        for (job, rows) in jobs.into_iter().zip(rows) {
            encoded.push(job.and_then(|Job { analysis, pairs }| {
                let context = |pair: &Relation| {
                    &analysis.document().text()[analysis.context(pair.head, pair.tail).range()]
                };
                Ok(rows?.into_iter().zip(pairs.iter().map(context)).collect())
            }));
        }
        progress.done += chunk.iter().map(|(_, pairs)| pairs.len()).sum::<usize>();
        progress.report(observer)?;
    }
    Ok(encoded)
}

/// `rows` are the labelled pairs, which have `groups`, and then the unlabelled ones.
fn solve(engine: &Engine, examples: &Examples, rows: Vec<Row>, groups: &[usize]) -> Classifier {
    let pairs = examples.documents.iter().flat_map(|(_, pairs)| pairs);
    let labels: Vec<_> =
        pairs.filter_map(|pair| examples.label_index(pair.label.as_ref())).collect();
    let mut counts = vec![0.0_f32; examples.labels.len()];
    labels.iter().for_each(|&label| counts[label] += 1.0);

    // Among many examples, a symbol seen once adds more size than accuracy.
    let least_count = if rows.len() > DUAL_LIMIT { 2 } else { 1 };
    let blocks = blocks(examples.sources, &engine.checkpoint);
    let design = Design::new(rows, &blocks, least_count);
    let problem = Problem {
        design: &design,
        heads: &examples.sources.subsets(),
        label_count: counts.len(),
        labels: &labels,
        weights: &balancing_weights(&labels, &counts),
        groups,
    };
    let mut solution = problem.solve();
    let has_unlabelled = design.height() > labels.len();
    if has_unlabelled {
        let scores = design.times(&solution.coefficients);
        let of_fullest_head =
            scores.rows().skip(labels.len()).flat_map(|row| &row[row.len() - counts.len()..]);
        let guesses = unlabelled::guess(
            &Matrix { width: counts.len(), values: of_fullest_head.copied().collect() },
            &counts,
        );
        solution.coefficients = problem.solve_with_guesses(&guesses, unlabelled::GUESS_WEIGHT);
    }
    let none_label = examples.label_index(examples.none_label.as_ref());
    let mut bias = calibrate(&problem, &mut solution, none_label);
    if has_unlabelled {
        let logit_terms = solution.coefficients.values.iter_mut().chain(&mut bias);
        logit_terms.for_each(|term| *term *= unlabelled::CAUTION);
    }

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
    let head = Head::Fitted(FittedHeads::new(weights, blocks, examples.sources, &design.symbols));
    Classifier { settings: examples.settings(examples.sources, Some(design.symbols)), head }
}

/// Halfway, on a log scale, between weighing the examples alike and weighing the labels alike.
fn balancing_weights(labels: &[usize], counts: &[f32]) -> Vec<f32> {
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
            USUAL_SCALE,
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

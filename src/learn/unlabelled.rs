//! Learns from pairs without labels: how common each label is, and where its examples lie.
//!
//! A few examples of each label say nothing of how rare some labels are. The first fit's scores on
//! unlabelled pairs do, by expectation-maximisation (Saerens et al. 2002). Those pairs then join a
//! second fit under the labels that they most likely have. The constants were chosen on dev splits.

use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;

use super::examples::Selection;
use crate::compute::{Matrix, add_scaled, softmax};

/// With more labelled pairs than this, unlabelled ones add little.
pub(super) const MOST_LABELLED: usize = 1000;
/// The weight of a guessed label beside a given one.
pub(super) const GUESS_WEIGHT: f32 = 0.1;
/// Scales the second fit's logits. It is calibrated by the first, and agreeing with its own guesses
/// makes it too sure.
pub(super) const CAUTION: f32 = 0.7;

const MOST_PAIRS: usize = 800;
/// Neighbouring pairs are drawn together, since they share a context and so its cost.
const RUN: usize = 8;
const MOST_RUNS: usize = 400;

const ROUNDS: usize = 30;
/// Added to each label's expected count.
const SMOOTHING: f32 = 3.0;
const SCALE: f32 = 9.0;
/// How much of the estimated commonness is acted on, given many examples.
const MOST_TRUST: f32 = 0.9;
const SHARPENING: f32 = 2.0;

/// Draws as many of the pairs as are worth encoding.
pub(super) fn draw<'a>(
    mut documents: Vec<Selection<'a>>,
    random: &mut ChaCha8Rng,
) -> Vec<Selection<'a>> {
    for (document, pairs) in &mut documents {
        pairs.sort_by_key(|pair| {
            (
                document.entities()[pair.head].span.max(document.entities()[pair.tail].span),
                pair.head,
                pair.tail,
            )
        });
    }
    let mut runs: Vec<_> = (documents.iter())
        .flat_map(|(document, pairs)| pairs.chunks(RUN).map(|run| (*document, run)))
        .collect();
    runs.shuffle(random);
    let mut pairs = 0;
    let drawn = runs.into_iter().take(MOST_RUNS).take_while(|(_, run)| {
        pairs += run.len();
        pairs <= MOST_PAIRS
    });
    drawn.map(|(document, run)| (document, run.to_vec())).collect()
}

/// The likely labels of unlabelled pairs, from ridge scores of a fit on `counts` of each label.
pub(super) fn guess(scores: &Matrix, counts: &[f32]) -> Matrix {
    let shares = |shifts: &[f32], sharpening: f32| {
        let mut shares = scores.clone();
        for row in shares.values.chunks_mut(scores.width) {
            row.iter_mut()
                .zip(shifts)
                .for_each(|(score, shift)| *score = sharpening * (SCALE * *score + shift));
            softmax(row);
        }
        shares
    };
    // The scores already lean towards the labels that had more examples.
    let mut shifts = vec![0.0; scores.width];
    for _ in 0..ROUNDS {
        let mut expected = vec![SMOOTHING; scores.width];
        shares(&shifts, 1.0).rows().for_each(|row| add_scaled(&mut expected, 1.0, row));
        shifts =
            expected.iter().zip(counts).map(|(expected, count)| (expected / count).ln()).collect();
    }
    // The estimate is only as good as the first fit: with one example a label it is no good.
    let shots = counts.iter().sum::<f32>() / counts.len() as f32;
    let trust = MOST_TRUST * (shots - 1.0) / (shots + 1.0);
    shares(&shifts.iter().map(|shift| trust * shift).collect::<Vec<_>>(), SHARPENING)
}

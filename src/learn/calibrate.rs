//! Scales a head's scores so that their softmax is a probability.

use crate::compute::softmax;

/// How many examples' worth of evidence holds the scale and the offset near their usual values.
const PRIOR_STRENGTH: f32 = 3.0;
const ROUNDS: usize = 8;

/// Only "no relation" gets an offset: offsets for all labels would bury the rare ones.
#[derive(Clone, Copy, Debug)]
pub(super) struct Calibration {
    pub scale: f32,
    pub none_offset: f32,
}

impl Calibration {
    /// Maximises the likelihood of held-out examples, each given as its scores and its label.
    pub fn fit(examples: &[(&[f32], usize)], none_label: Option<usize>, usual_scale: f32) -> Self {
        let mut best = Self { scale: usual_scale, none_offset: 0.0 };
        for _ in 0..ROUNDS {
            let log_ratio = root(-3.0, 2.0, |log_ratio| {
                let trial = Self { scale: usual_scale * log_ratio.exp(), ..best };
                let slope = trial.slope(examples, none_label, |scores, label| scores[label]);
                slope * trial.scale + PRIOR_STRENGTH * log_ratio
            });
            best.scale = usual_scale * log_ratio.exp();
            let Some(none) = none_label else { break };
            best.none_offset = root(-8.0, 8.0, |none_offset| {
                let trial = Self { none_offset, ..best };
                let slope = trial.slope(examples, none_label, |_, label| f32::from(label == none));
                slope + PRIOR_STRENGTH * none_offset
            });
        }
        best
    }

    /// The loss's derivative by a parameter that moves each logit at the given rate.
    fn slope(
        self,
        examples: &[(&[f32], usize)],
        none_label: Option<usize>,
        rate: impl Fn(&[f32], usize) -> f32,
    ) -> f32 {
        let mut shares = Vec::new();
        let slopes = examples.iter().map(|&(scores, gold)| {
            shares.clear();
            shares.extend(scores.iter().map(|score| score * self.scale));
            none_label.inspect(|&none| shares[none] += self.none_offset);
            softmax(&mut shares);
            let expected =
                shares.iter().enumerate().map(|(label, share)| share * rate(scores, label));
            f64::from(expected.sum::<f32>() - rate(scores, gold))
        });
        slopes.sum::<f64>() as f32
    }
}

/// Where a rising function crosses zero, by bisection.
fn root(mut low: f32, mut high: f32, function: impl Fn(f32) -> f32) -> f32 {
    for _ in 0..12 {
        let middle = low.midpoint(high);
        if function(middle) > 0.0 { high = middle } else { low = middle }
    }
    low.midpoint(high)
}

#[cfg(test)]
mod tests {
    use rand::prelude::*;
    use rand_chacha::ChaCha8Rng;

    use super::*;

    #[test]
    fn recovers_the_scale_and_offset_that_made_the_labels() {
        let mut random = ChaCha8Rng::seed_from_u64(1);
        let drawn: Vec<([f32; 3], usize)> = (0..20_000)
            .map(|_| {
                let scores: [f32; 3] = random.random();
                let odds = |label: &usize| (4.0 * scores[*label] + f32::from(*label == 2)).exp();
                (scores, *[0, 1, 2].choose_weighted(&mut random, odds).unwrap())
            })
            .collect();
        let examples: Vec<_> = drawn.iter().map(|(scores, label)| (&scores[..], *label)).collect();
        let found = Calibration::fit(&examples, Some(2), 9.0);
        assert!((found.scale - 4.0).abs() < 0.15, "{found:?}");
        assert!((found.none_offset - 1.0).abs() < 0.08, "{found:?}");
    }

    #[test]
    fn keeps_the_usual_values_without_evidence() {
        let found = Calibration::fit(&[], Some(0), 9.0);
        assert!((found.scale - 9.0).abs() < 0.02 && found.none_offset.abs() < 0.01);
    }
}

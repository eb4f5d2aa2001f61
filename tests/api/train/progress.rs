//! Reports, the choice of an epoch, and runs that are stopped and resumed.

use std::num::NonZeroUsize;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::time::Duration;

use relgraph::ErrorKind;

use super::*;
use crate::model::{accuracy, assert_fails, predict};

/// Three epochs of two steps, so nine reports, with a checkpoint in `folder`.
fn short(folder: &TempDir) -> Training {
    let options = json!({"epochs": 3, "batch_size": 3, "bases": 0});
    let mut training = Training::new(task(6, &["obj", "obl"], by_dependency), options);
    training.dev = Some(task(4, &["obj", "obl"], by_dependency));
    training.options.checkpoint = Some(folder.path().join("checkpoint"));
    training
}

fn cancel_at(training: &Training, mut report: usize) {
    let outcome = training.observed(&mut |_| {
        report -= 1;
        if report == 0 { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    });
    assert_eq!(outcome.err().map(|error| error.kind()), Some(ErrorKind::Cancelled));
}

#[test]
fn each_step_and_each_epoch_is_reported() {
    let (_, reports) = short(&TempDir::new().unwrap()).reported();
    let places = Vec::from_iter(reports.iter().map(|report| (report.epoch, report.done)));
    assert_eq!(places[..4], [(1, 3), (1, 6), (1, 6), (2, 9)]);
    assert_eq!(places[8..], [(3, 18)]);
    for (index, report) in reports.iter().enumerate() {
        assert!(report.total == 18 && report.loss.is_some_and(|loss| loss > 0.0));
        assert_eq!([report.ends_epoch, report.dev_f1.is_some()], [index % 3 == 2; 2]);
    }
}

#[test]
fn a_cancelled_run_resumes_as_if_unbroken() {
    for has_dev in [false, true] {
        let folder = TempDir::new().unwrap();
        let mut training = short(&folder);
        training.dev.take_if(|_| !has_dev);
        let (unbroken, reports) = training.reported();
        // Within an epoch, after its last step, and after its end.
        [1, 1, 4, 1].into_iter().for_each(|report| cancel_at(&training, report));
        let (resumed, rest) = training.reported();
        assert_eq!(format!("{rest:?}"), format!("{:?}", &reports[7..]));
        assert_eq!(Saved::of(&resumed).manifest(), Saved::of(&unbroken).manifest());
    }
}

#[test]
fn a_crash_loses_only_what_came_after_the_last_checkpoint() {
    let folder = TempDir::new().unwrap();
    let mut training = short(&folder);
    training.options.checkpoint_interval = Some(Duration::ZERO);
    let mut crash = |progress: Progress| match progress.epoch {
        3 => resume_unwind(Box::new(())),
        _ => ControlFlow::Continue(()),
    };
    assert!(catch_unwind(AssertUnwindSafe(|| training.observed(&mut crash))).is_err());
    assert_eq!(training.reported().1[0].done, 15);
}

#[test]
fn a_checkpoint_of_another_run_or_a_damaged_one_is_refused() {
    let folder = TempDir::new().unwrap();
    let training = short(&folder);
    cancel_at(&training, 1);
    let changes: [fn(&mut Training); 6] = [
        |other| other.documents.swap(0, 2),
        |other| other.dev = None,
        |other| other.encoder.layers = Some(2),
        |other| other.options.seed = 1,
        |other| other.options.epochs = NonZeroUsize::new(4),
        |other| other.options.inverse_edges = Some(false),
    ];
    for change in changes {
        let mut other = training.clone();
        change(&mut other);
        assert_fails(other.run(), &["checkpoint", "other data or options"]);
    }
    fs::write(folder.path().join("checkpoint/moments.safetensors"), "").unwrap();
    assert_fails(training.run(), &["moments.safetensors", "cut short"]);
}

#[test]
fn a_folder_of_other_files_is_refused_as_a_checkpoint_before_any_step() {
    let folder = TempDir::new().unwrap();
    fs::write(folder.path().join("thesis.txt"), "draft").unwrap();
    let mut training = short(&folder);
    training.options.checkpoint = Some(folder.path().into());
    assert_fails(training.observed(&mut |_| panic!("a step was taken")), &["will not save here"]);
}

/// The dev labels are the opposite of those learned, so the score falls as training goes on.
#[test]
fn the_best_epoch_is_kept_and_training_stops_when_none_is_better() {
    let opposite = |animals: [&str; 2], label: &str| {
        let verb = if label == "bit" { "fed" } else { "bit" };
        pair(&format!("[{}] {verb} [{}]", animals[0], animals[1]), label)
    };
    let options = json!({"epochs": 30, "patience": 12, "batch_size": 4});
    let mut training = Training::new(task(8, &["bit", "fed"], by_verb), options);
    let dev = task(8, &["bit", "fed"], opposite);
    training.dev = Some(dev.clone());
    let (model, reports) = training.reported();

    let scores = Vec::from_iter(reports.iter().filter_map(|report| report.dev_f1));
    let best = scores.iter().copied().fold(0.0, f32::max);
    assert_eq!(scores.iter().position(|&score| score == best), Some(scores.len() - 13));
    assert!(best > 0.0 && scores.last() == Some(&0.0), "{scores:?}");
    assert!(accuracy(&model, &dev) > 0.0);
    // Calibrated on pairs that it gets wrong, it is unsure.
    assert!(predict(&model, &dev).iter().all(|found| found.score < 0.6));
}

/// An epoch of a few examples is a step or two, and five of them are over before the warm-up is.
#[test]
fn a_dev_set_does_not_stop_a_few_examples_before_they_are_learned() {
    let mut training = Training::new(task(4, &["pet", "pest"], by_type), json!({}));
    training.dev = Some(training.documents.clone());
    assert_eq!(accuracy(&training.run().unwrap(), &training.documents), 1.0);
}

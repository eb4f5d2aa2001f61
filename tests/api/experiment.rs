use std::ops::ControlFlow;

use relgraph::learn::experiment::{Plan, Stage, run};
use relgraph::{ErrorKind, Runtime};
use serde_json::json;

fn plan(changes: serde_json::Value) -> Plan {
    let corpus =
        json!({"train": "examples-c/data/train.jsonl", "test": "examples-c/data/test.jsonl"});
    let mut plan = json!({
        "encoder": "tests/encoders/bert", "corpora": {"a": corpus, "b": corpus},
        "targets": ["a"], "cases": ["baseline"], "shots": [1], "seeds": [0, 1, 2],
    });
    plan.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
    Plan::from_json(&plan.to_string(), env!("CARGO_MANIFEST_DIR")).unwrap()
}

#[test]
fn cancelling_loses_only_the_run_in_hand() {
    let (plan, folder, runtime) =
        (plan(json!({})), tempfile::tempdir().unwrap(), Runtime::default());
    let stopped = run(&plan, &folder, &runtime, &mut |status| match (status.done, status.stage) {
        (1, Stage::Testing) => ControlFlow::Break(()),
        _ => ControlFlow::Continue(()),
    });
    assert_eq!(stopped.unwrap_err().kind(), ErrorKind::Cancelled);

    let mut finished = Vec::new();
    let results = run(&plan, &folder, &runtime, &mut |status| {
        if let Stage::Finished(_) = status.stage {
            finished.push((status.condition.seed, status.done, status.total));
        }
        ControlFlow::Continue(())
    });
    assert_eq!((finished, results.unwrap().runs.len()), (vec![(1, 2, 3), (2, 3, 3)], 3));
}

#[test]
fn a_folder_serves_one_experiment_at_a_time() {
    let (plan, folder, runtime) =
        (plan(json!({})), tempfile::tempdir().unwrap(), Runtime::default());
    let mut second = None;
    let first = run(&plan, &folder, &runtime, &mut |_| {
        second = run(&plan, &folder, &runtime, &mut |_| ControlFlow::Continue(())).err();
        ControlFlow::Break(())
    });
    assert_eq!(first.unwrap_err().kind(), ErrorKind::Cancelled);
    assert!(second.unwrap().cause().contains("another experiment is running"));
}

#[test]
fn a_source_is_never_its_own_target() {
    let models = json!({"a": {"baseline": "unread"}});
    let plan =
        plan(json!({"targets": ["a", "b"], "sources": ["a"], "models": models, "seeds": [4]}));
    let runs: Vec<_> = plan.conditions().iter().map(ToString::to_string).collect();
    let expected = ["a from scratch", "b from scratch", "b from a"];
    assert_eq!(runs, expected.map(|start| format!("{start}, Baseline, K = 1, seed 4")));
}

#[test]
fn a_source_is_trained_once_for_its_options_and_seed() {
    let folder = tempfile::tempdir().unwrap();
    // The seeds of the runs that had to train their source.
    let trained = |seeds: &[u64], epochs: usize, per_seed: bool| {
        let corpora = json!({
            "a": {"train": "examples-c/data/train.jsonl", "test": "examples-c/data/test.jsonl"},
            "b": {"train": "examples-c/data/test.jsonl"},
        });
        let plan = plan(json!({
            "corpora": corpora, "sources": ["b"], "seeds": seeds,
            "training": {"epochs": epochs}, "source_per_seed": per_seed,
        }));
        let mut trained = Vec::new();
        run(&plan, &folder, &Runtime::default(), &mut |status| {
            trained
                .extend(matches!(status.stage, Stage::Source(_)).then_some(status.condition.seed));
            ControlFlow::Continue(())
        })
        .unwrap();
        trained.dedup();
        trained
    };
    assert_eq!(trained(&[1, 2], 1, false), [1]);
    assert_eq!(trained(&[3], 1, false), [0; 0]);
    assert_eq!(trained(&[0, 1], 1, true), [1]);
    assert_eq!(trained(&[1], 2, false), [1]);
}

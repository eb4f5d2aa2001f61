//! The statistics are compared with statsmodels: `tests/statistics/reference.py` makes the values.

use serde_json::Value;

use super::anova::Anova;
use super::condition::{Condition, Factor, SCRATCH};
use super::markdown::escaped;
use super::posthoc::compare;
use super::results::{Figures, Run, Spread, cells, csv_field};

const TABLE: &str = include_str!("../../../tests/statistics/runs.csv");
const REFERENCE: &str = include_str!("../../../tests/statistics/reference.json");

/// From rows of target, source, case, shots, seed and macro-F1.
fn runs<'a>(rows: impl IntoIterator<Item = &'a str>) -> Vec<Run> {
    let run = |row: &str| {
        let fields: Vec<_> = row.split(',').collect();
        let condition = Condition {
            target: fields[0].into(),
            source: (fields[1] != SCRATCH).then(|| fields[1].into()),
            case: serde_json::from_value(fields[2].into()).unwrap(),
            shots: serde_json::from_str(fields[3]).unwrap(),
            seed: fields[4].parse().unwrap(),
        };
        let figures = Figures { macro_f1: fields[5].parse().unwrap(), ..Figures::default() };
        Run { condition, figures, file: String::new(), source_model: None }
    };
    rows.into_iter().map(run).collect()
}

fn reference(name: &str) -> Value {
    serde_json::from_str::<Value>(REFERENCE).unwrap()[name].take()
}

#[track_caller]
fn assert_close(found: Option<f64>, expected: &Value) {
    let (found, expected) = (found.unwrap(), expected.as_f64().unwrap());
    assert!((found - expected).abs() <= 1e-7 * expected.abs(), "{found} is not {expected}");
}

fn assert_anova(name: &str, keep: impl Fn(&Condition) -> bool, dropped: &[&str]) {
    let mut runs = runs(TABLE.lines().skip(1));
    runs.retain(|run| keep(&run.condition));
    let (anova, expected) = (Anova::of(&runs), reference(name));
    assert_eq!(anova.dropped, dropped);
    assert_eq!(anova.residual_df, expected["residual_df"]);
    assert_close(anova.r_squared, &expected["r_squared"]);
    assert_eq!(anova.effects.len(), expected["effects"].as_object().unwrap().len());
    for effect in anova.effects {
        let expected = &expected["effects"][&effect.term];
        assert_eq!(effect.df, expected[0], "{}", effect.term);
        assert_close(Some(effect.sum_of_squares), &expected[1]);
        assert_close(effect.f, &expected[2]);
        assert_close(effect.p, &expected[3]);
    }
}

#[test]
fn the_anova_of_a_whole_grid_matches_nested_models() {
    assert_anova("whole", |_| true, &[]);
}

#[test]
fn the_anova_of_unbalanced_grids_matches_type_two_tables() {
    let is_one_source = |run: &Condition| run.source.as_ref().is_none_or(|source| source == "a");
    assert_anova("one_source", is_one_source, &["source", "case × source"]);
    let dropped = ["setting", "case × setting", "K × setting"];
    assert_anova("transfer_only", |run| run.source.is_some(), &dropped);
}

#[test]
fn the_post_hoc_tests_match() {
    let (found, expected) = (compare(&runs(TABLE.lines().skip(1))), reference("comparisons"));
    assert_eq!(found.len(), expected.as_object().unwrap().len());
    for test in found {
        let expected = &expected[format!("{} - {}, {}", test.level, test.against, test.within)];
        assert_eq!(test.pairs, expected[0], "{test:?}");
        for (place, value) in (1..).zip([Some(test.difference), test.t, test.p, test.holm_p]) {
            assert_close(value, &expected[place]);
        }
    }
}

#[test]
fn nothing_is_tested_without_a_residual() {
    let saturated = runs(["a,scratch,baseline,1,0,30", "a,scratch,dep,1,0,40"]);
    let anova = Anova::of(&saturated);
    assert_eq!((anova.effects.len(), anova.dropped.len(), anova.residual_df), (1, 9, 0));
    assert_eq!((anova.effects[0].sum_of_squares.round(), anova.effects[0].f), (50.0, None));
    let tests = compare(&saturated);
    assert_eq!((tests.len(), tests[0].difference, tests[0].p), (1, 10.0, None));

    let level = ["baseline,1,0", "baseline,1,1", "dep,1,0", "dep,1,1"]
        .map(|condition| format!("a,scratch,{condition},33.3333"));
    let level = runs(level.iter().map(String::as_str));
    let anova = Anova::of(&level);
    assert_eq!((anova.r_squared, anova.effects[0].p, compare(&level)[0].t), (None, None, None));
}

#[test]
fn means_weigh_targets_alike_and_gains_pair_by_seed() {
    let runs = runs([
        "a,scratch,dep,1,0,10",
        "a,b,dep,1,0,14",
        "a,c,dep,1,0,18",
        "b,scratch,dep,1,0,50",
        "b,c,dep,1,0,50",
        "a,scratch,dep,1,1,20",
        "a,b,dep,1,1,24",
        "a,c,dep,1,1,28",
        "b,scratch,dep,1,1,50",
        "b,c,dep,1,1,54",
        "c,scratch,dep,1,0,90",
        "c,scratch,dep,1,1,90",
    ]);
    let spread = |mean, variance: f64| Spread { mean, deviation: Some(variance.sqrt()) };
    let by_target = cells(&runs, Factor::Source);
    assert_eq!((by_target[0].macro_f1, by_target[0].gain), (spread(15.0, 50.0), None));
    assert_eq!(by_target[1].gain, Some(spread(4.0, 0.0)));
    let means = cells(&runs, Factor::Setting);
    assert_eq!(means[0].macro_f1, spread(32.5, 12.5));
    assert_eq!((means[1].source.as_str(), &means[1].target), ("transfer", &None));
    assert_eq!((means[1].macro_f1, means[1].gain), (spread(36.5, 24.5), Some(spread(4.0, 2.0))));
}

#[test]
fn names_stay_text() {
    assert_eq!(escaped("a|<b>\n[c](d) e-f"), r"a\|\<b\> \[c\]\(d\) e-f");
    assert_eq!(csv_field("=A(\"b\",1)"), "\"'=A(\"\"b\"\",1)\"");
    assert_eq!([csv_field("@a"), csv_field("a-b")], ["'@a", "a-b"]);
}

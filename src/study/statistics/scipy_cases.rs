//! Holds the statistics to SciPy's answers, which `testdata/statistics/from-scipy` stores.

use serde::de::DeserializeOwned;
use serde_json::Value;

use super::*;

fn cases<T: DeserializeOwned>(kind: &str) -> Vec<T> {
    let mut all: Value = serde_json::from_str(include_str!("../../../testdata/statistics/cases.json")).unwrap();
    let cases: Vec<T> = serde_json::from_value(all[kind].take()).unwrap();
    assert!(cases.len() >= 3, "too few cases of {kind}");
    cases
}

#[track_caller]
fn assert_near(found: f64, expected: f64, tolerance: f64) {
    assert!((found - expected).abs() <= tolerance, "{found} is not {expected}");
}

#[track_caller]
fn assert_interval(found: Interval, expected: Interval, tolerance: f64) {
    assert_near(found.low, expected.low, tolerance);
    assert_near(found.high, expected.high, tolerance);
}

#[test]
fn wilson_intervals() {
    for (rate, tasks, expected) in cases("wilson") {
        assert_interval(wilson(rate, tasks), expected, 1e-9);
    }
}

#[test]
fn pass_at_k_and_pass_all_k() {
    for (passes, runs, k, any, all) in cases("pass_k") {
        assert_near(Tally { passes, runs }.pass_at(k).unwrap(), any, 1e-9);
        assert_near(Tally { passes, runs }.pass_all(k).unwrap(), all, 1e-9);
    }
    assert_eq!(Tally { passes: 2, runs: 2 }.pass_at(3), None);
}

#[test]
fn exact_sign_flips() {
    for (differences, expected) in cases::<(Vec<f64>, f64)>("sign_flip") {
        assert_near(Resampler::new(0).sign_flip(&differences), expected, 1e-9);
    }
}

#[test]
fn sampled_sign_flips() {
    for (differences, expected) in cases::<(Vec<f64>, f64)>("sign_flip_uneven") {
        assert_near(Resampler::new(0).sign_flip(&differences), expected, 0.015);
    }
}

#[test]
fn bootstrap_intervals() {
    for (differences, expected) in cases::<(Vec<f64>, Interval)>("bootstrap") {
        // The means of resamples come in steps of one run, so two samplers may differ by one.
        let step = 1.0 / (3 * differences.len()) as f64;
        assert_interval(Resampler::new(0).interval(&differences), expected, step + 1e-9);
    }
}

#[test]
fn intervals_of_few_or_equal_tasks() {
    for (differences, expected) in cases::<(Vec<f64>, Interval)>("cautious") {
        assert_interval(Resampler::new(0).interval(&differences), expected, 0.025);
    }
}

#[test]
fn ratio_intervals() {
    for (pairs, expected) in cases::<(Vec<(f64, f64)>, Interval)>("ratio") {
        assert_interval(Resampler::new(0).ratio_interval(&pairs), expected, 0.02 * expected.low);
    }
}

#[test]
fn medians() {
    for (values, expected) in cases::<(Vec<f64>, f64)>("median") {
        assert_near(median(values).unwrap(), expected, 1e-9);
    }
}

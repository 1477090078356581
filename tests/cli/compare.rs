//! `orbi compare`: its decisions, what it refuses, and the record that it keeps.

use serde_json::{Value, json};

use crate::support::study::fields;
use crate::support::{Output, Repo};

/// `a` and its child `b` on a set of like tasks. `more` is laid over `b`'s records.
fn arms(tasks: usize, a: &str, b: &str, mut more: Value) -> Repo {
    let repo = Repo::for_records();
    more["parent"] = "a".into();
    repo.store_set("set", tasks, "a", a, json!({})).store_set("set", tasks, "b", b, more);
    repo
}

fn compare(repo: &Repo, args: &[&str]) -> Output {
    repo.ask(&["compare"]).args(args).run()
}

#[track_caller]
fn decides(output: Output, decision: &str, action: &str, code: i32) -> Output {
    assert_eq!(fields(&output.json(), "decision action"), json!([decision, action]));
    output.exits(code)
}

#[test]
fn a_clear_gain_is_adopted_and_the_same_loss_is_rejected() {
    let repo = arms(8, "FFF", "PPP", json!({}));
    let gain = decides(compare(&repo, &["b"]), "adopt", "keep", 0).says("saturated").json();
    assert!(gain["delta"] == 1.0 && gain["low"].as_f64() > Some(0.0) && gain["a"]["harness"] == "a");
    assert_eq!(decides(compare(&repo, &["b", "a"]), "reject", "revert", 1).json()["delta"], -1.0);
}

#[test]
fn many_repeats_of_few_tasks_decide_nothing_and_the_tasks_needed_are_given() {
    let output = decides(compare(&arms(2, "FFFFFFFFFF", "PPPPPPPPPP", json!({})), &["b"]), "undecided", "wait", 0);
    assert_eq!(output.json()["sets"][0]["needed"]["tasks"], 6);
}

#[test]
fn a_cheaper_harness_is_called_so_only_within_a_declared_margin() {
    let repo = arms(20, "P", "P", json!({"tokens": {"cache_read": 0}}));
    decides(compare(&repo, &["b"]), "undecided", "wait", 0).says("fewer than 3 scored runs");
    decides(compare(&repo, &["b", "--margin", "20"]), "cheaper", "keep", 0);
    decides(compare(repo.config("compare: {margin: 20}"), &["b"]), "cheaper", "keep", 0);
    compare(&repo, &["b", "--margin", "0.05"]).exits(2).says("percentage points");
}

#[test]
fn different_budgets_are_refused_unless_they_are_the_experiment() {
    let repo = arms(8, "F", "P", json!({"budget": {"tokens": 5000}}));
    compare(&repo, &["b"]).exits(2).says("`a` has none, and `b` has 5000 tokens");
    decides(compare(&repo, &["b", "--budget-experiment"]), "adopt", "keep", 0).says("as declared");
}

#[test]
fn void_runs_are_no_failures_and_earn_a_warning_when_they_fall_unevenly() {
    let output = compare(&arms(8, "PVV", "PPP", json!({})), &["b"]).says("Void runs fall unevenly: 16 of 24");
    assert_eq!(output.json()["delta"], 0.0);
}

#[test]
fn a_gain_on_tuning_tasks_does_not_decide_and_sets_are_pooled_only_when_asked() {
    let repo = arms(10, "F", "P", json!({}));
    repo.config("sets: {set: tuning, fresh: held-out}");
    repo.store_set("fresh", 3, "a", "F", json!({})).store_set("fresh", 3, "b", "F", json!({}));
    assert_eq!(decides(compare(&repo, &["a", "b"]), "undecided", "wait", 0).json()["delta"], 0.0);
    decides(compare(&repo, &["a", "b", "--pool"]), "adopt", "keep", 0).says("rests on tuning tasks");
}

#[test]
fn arms_that_met_different_graders_are_not_compared() {
    let repo = arms(8, "F", "P", json!({"digests": {"grader": "weaker"}, "updated": "2027-01-03T00:00:00Z"}));
    compare(&repo, &["b"]).exits(3).says("no task that both were scored on").says("an earlier version");
}

#[test]
fn an_earlier_version_of_a_harness_is_named_by_its_digest() {
    let repo = arms(8, "F", "P", json!({}));
    repo.store_set("set", 8, "b", "F", json!({"digests": {"harness": "0123"}, "started": "2027-01-01T00:00:00Z"}));
    assert_eq!(compare(&repo, &["a", "b"]).json()["delta"], 1.0);
    assert_eq!(compare(&repo, &["a", "b@01"]).json()["delta"], 0.0);
    compare(&repo, &["a", "c"]).exits(2).says("no runs of the harness `c`");
    compare(&repo, &["a"]).exits(2).says("has no parent");
    compare(&repo, &["a", "a"]).exits(2).says("the same harness");
}

#[test]
fn a_comparison_leaves_one_record_however_often_it_is_asked_for() {
    let repo = arms(3, "PFF", "PPF", json!({"hypothesis": "Why", "prediction": "+10"}));
    repo.store_runs("hurt", "a", "PPP", json!({"set": "set"}));
    repo.store_runs("hurt", "b", "PFF", json!({"set": "set", "started": "2027-01-01T00:00:00Z"}));
    assert_eq!(compare(&repo, &["b"]).stdout, compare(&repo, &["b"]).stdout);
    let experiments = repo.ask(&["report"]).run().json()["experiments"].clone();
    let [experiment] = &experiments.as_array().unwrap()[..] else { panic!("{experiments}") };
    assert_eq!(fields(experiment, "hypothesis prediction action"), json!(["Why", "+10", "wait"]));
    assert_eq!(fields(&experiment["spent"], "runs tokens"), json!([24, 24 * 9700]));
    let hurt = json!([{"task": "hurt", "before": {"passes": 3, "runs": 3}, "after": {"passes": 1, "runs": 3}}]);
    assert_eq!(experiment["sets"][0]["worse"], hurt);
}

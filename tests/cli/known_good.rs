//! Verdict rules 1 and 2: when a known-good passes, and which tests become required.

use serde_json::json;

use crate::sample::{BROKEN, FIXED};
use crate::support::{Repo, in_both_modes, strings};

#[test]
fn a_sound_grader_is_calibrated() {
    in_both_modes(|mode| {
        let repo = Repo::sample(mode);
        repo.commit_code("regresses", "fail old; pass new").declare("bad: [regresses]");
        let run = repo.calibrate().calibrated();
        assert_eq!(run.json()["version"], 1);
        assert_eq!(run.task()["name"], "fix");
        assert_eq!(run.task()["fail_to_pass"], json!(["new"]));
        assert!(run.codes("problems").is_empty() && run.codes("warnings").is_empty());
        let rows = ["base", "regresses", "good"].map(|name| run.revision(name));
        let rows = rows.map(|row| json!([row["role"], row["outcome"], row["failed"], row["cached"]]));
        let expected =
            json!([["base", "fail", ["new"], false], ["bad", "fail", ["old"], false], ["good", "pass", [], false]]);
        assert_eq!(json!(rows), expected);
    });
}

#[test]
fn a_failed_test_counts_though_the_check_exits_0() {
    in_both_modes(|mode| {
        let run = Repo::sample_of(mode, BROKEN, "fail old; pass new; status=0").calibrate().refused("good-fails");
        assert_eq!(run.revision("good")["failed"], json!(["old"]));
    });
}

#[test]
fn a_non_zero_exit_counts_though_every_test_passes() {
    in_both_modes(|mode| {
        Repo::sample_of(mode, BROKEN, "pass old; pass new; status=1").calibrate().refused("good-fails");
    });
}

#[test]
fn every_known_good_has_to_pass() {
    in_both_modes(|mode| {
        let repo = Repo::sample(mode);
        repo.commit_code("other", "fail old; pass new").task("fix", "base: base\ngood: [good, other]");
        let run = repo.calibrate().refused("good-fails");
        assert_eq!(run.revision("good")["outcome"], "pass");
        assert_eq!(run.revision("other")["outcome"], "fail");
    });
}

#[test]
fn a_known_good_has_to_run_a_test() {
    in_both_modes(|mode| {
        for good in ["true", "skip old; skip new"] {
            Repo::sample_of(mode, BROKEN, good).calibrate().refused("no-tests");
        }
    });
}

#[test]
fn each_check_with_a_report_has_to_run_a_test() {
    in_both_modes(|mode| {
        let checks = "grader: {checks: [{run: bash tests/run.sh, report: tap}, {run: echo 1..0, report: tap}]}";
        Repo::sample(mode).declare(checks).calibrate().refused("no-tests");
    });
}

#[test]
fn all_checks_run_in_order_even_after_one_fails() {
    in_both_modes(|mode| {
        let repo = Repo::sample(mode);
        repo.declare(
            "grader:
  checks:
    - run: cp code.sh built.sh; grep -q 'pass new' built.sh
    - {run: bash tests/run.sh ./built.sh, report: tap}",
        );
        assert_eq!(repo.calibrate().calibrated().task()["fail_to_pass"], json!(["new"]));
    });
}

#[test]
fn a_check_stops_at_its_first_failure_even_in_a_pipe() {
    in_both_modes(|mode| {
        let checks = "grader: {checks: [{run: bash tests/run.sh, report: tap}, {run: 'false | cat; true'}]}";
        Repo::sample(mode).declare(checks).calibrate().refused("good-fails");
    });
}

#[test]
fn an_exit_is_excused_only_when_a_complete_report_has_ignored_failures_alone() {
    in_both_modes(|mode| {
        let repo = Repo::sample_of(mode, BROKEN, "pass old; pass new; fail 'noisy [1]'");
        repo.declare("grader: {ignore: ['noisy*']}").calibrate().calibrated();
        repo.score_code(FIXED).scored("pass");
        repo.score_code("pass old; pass new; fail noisy; fail other").scored("fail");
        repo.score_code("pass old; pass new; fail noisy; exit 1").scored("fail");
        repo.score_code("pass old; pass new; pass noisy; status=1").scored("fail");
    });
}

#[test]
fn required_tests_are_those_that_pass_on_every_known_good() {
    in_both_modes(|mode| {
        let repo = Repo::sample_of(mode, "pass old; fail new; fail extra", "pass old; pass new; pass extra");
        repo.commit_code("other", "pass old; pass new; skip extra");
        assert_eq!(repo.score_code(FIXED).scored("fail").json()["missing"], json!(["extra"]));
        repo.task("fix", "base: base\ngood: [good, other]").score_code(FIXED).scored("pass");
    });
}

#[test]
fn a_test_that_came_with_the_fix_is_not_required() {
    in_both_modes(|mode| {
        let repo = Repo::sample_of(mode, BROKEN, "pass old; pass new; pass doctest");
        assert_eq!(repo.calibrate().calibrated().task()["fail_to_pass"], json!(["new"]));
        repo.score_code(FIXED).scored("pass");
    });
}

#[test]
fn a_fix_that_only_adds_a_test_of_its_own_does_not_make_the_base_fail() {
    in_both_modes(|mode| {
        let run = Repo::sample_of(mode, "pass old", "pass old; pass doctest").calibrate().refused("bad-passes");
        assert_eq!(run.revision("base")["outcome"], "pass");
    });
}

#[test]
fn tests_that_the_base_never_reached_are_required() {
    in_both_modes(|mode| {
        let repo = Repo::sample_of(mode, "fail old; exit 1", FIXED);
        assert_eq!(repo.score_code("pass old").scored("fail").json()["missing"], json!(["new"]));
    });
}

#[test]
fn tests_that_share_an_id_are_counted() {
    in_both_modes(|mode| {
        let repo = Repo::sample_of(mode, "fail same; pass same; pass same", "pass same; pass same; pass same");
        assert_eq!(strings(&repo.calibrate().calibrated().revision("base")["failed"]), ["same"]);
        assert_eq!(repo.score_code("pass same; pass same").scored("fail").json()["missing"], json!(["same"]));
        repo.score_code("fail same; pass same; pass same; pass same; status=0").scored("fail");
    });
}

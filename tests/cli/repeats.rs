//! Verdict rule 6: results that differ between repeats of a revision.

use serde_json::json;

use crate::sample::{BROKEN, CONFIG, FIXED};
use crate::support::{Output, Repo, in_both_modes};

const UNSTABLE: &str = "check coin '[ $ORBI_REPEAT = 1 ]'";

fn calibrate_twice(repo: &Repo) -> Output {
    repo.judge("calibrate").args(&["--repeat", "2"]).run()
}

#[test]
fn each_revision_runs_twice_unless_told_otherwise() {
    in_both_modes(|mode| {
        let repo = Repo::sample(mode);
        repo.config("calibration: {probes: off}\ngrader: {hidden: [tests], checks: [{run: bash tests/run.sh}]}");
        assert_eq!(repo.calibrate().calibrated().trials(), 4);
        assert_eq!(repo.judge("calibrate").args(&["--repeat", "3"]).run().calibrated().trials(), 2);
        repo.judge("calibrate").args(&["--repeat", "0"]).run().exits(2);
    });
}

#[test]
fn an_unstable_test_is_left_out_of_every_verdict() {
    in_both_modes(|mode| {
        let repo = Repo::uncommitted_sample(mode);
        repo.commit_both(UNSTABLE).config(&CONFIG.replace("repeat: 1", "repeat: 2"));
        let run = repo.calibrate().calibrated();
        assert_eq!(run.codes("warnings"), ["unstable-test"]);
        assert_eq!(run.task()["fail_to_pass"], json!(["new"]));
        repo.score_code(&format!("{FIXED}; fail coin")).scored("pass");
        repo.score_code(FIXED).scored("pass");
        repo.score_code(&format!("{BROKEN}; pass coin")).scored("fail");
    });
}

#[test]
fn a_base_that_fails_only_an_unstable_test_is_flaky() {
    in_both_modes(|mode| {
        let repo = Repo::sample_of(mode, &format!("pass old; {UNSTABLE}"), "pass old; pass coin");
        calibrate_twice(&repo).refused("flaky");
    });
}

#[test]
fn a_test_that_is_unstable_on_the_known_good_proves_nothing_about_the_base() {
    in_both_modes(|mode| {
        let repo = Repo::sample_of(mode, "pass old; fail coin", &format!("pass old; {UNSTABLE}"));
        calibrate_twice(&repo).refused("flaky");
    });
}

#[test]
fn a_check_without_a_report_that_varies_is_flaky_and_is_tried_again() {
    in_both_modes(|mode| {
        let repo = Repo::sample(mode);
        repo.declare("grader: {checks: [{run: bash tests/run.sh, report: tap}, {run: test $ORBI_REPEAT = 1}]}");
        calibrate_twice(&repo).refused("flaky");
        assert_ne!(calibrate_twice(&repo).refused("flaky").trials(), 0);
    });
}

#[test]
fn an_error_in_one_repeat_is_not_outvoted() {
    in_both_modes(|mode| {
        let repo = Repo::sample_of(mode, &format!("[ $ORBI_REPEAT = 1 ] || exit 127; {BROKEN}"), FIXED);
        calibrate_twice(&repo).refused("error");
    });
}

#[test]
fn a_repeat_sees_nothing_of_the_one_before() {
    in_both_modes(|mode| {
        let repo = Repo::uncommitted_sample(mode);
        repo.write("data", "1").write("doomed/file", "").commit_both(
            r#"check fresh '[ $(cat data) = 1 -a -e doomed/file -a ! -e litter -a ! -e ~/litter -a -e made/tool ]'
echo 2 > data; rm -r doomed made; touch litter ~/litter"#,
        );
        repo.declare("setup: {run: mkdir made; touch made/tool, inputs: [data]}");
        assert!(calibrate_twice(&repo).calibrated().codes("warnings").is_empty());
    });
}

//! Verdict rule 3: when a candidate passes, and that only a calibrated grader says so.

use serde_json::json;

use crate::sample::FIXED;
use crate::support::{Repo, in_both_modes};

#[test]
fn a_fix_passes_and_the_base_fails() {
    in_both_modes(|mode| {
        let repo = Repo::sample(mode);
        repo.commit_code("another-fix", "pass new; pass old; pass more");
        for (revision, outcome, failed) in [("another-fix", "pass", json!([])), ("base", "fail", json!(["new"]))] {
            let score = repo.score("fix", &["--rev", revision]).scored(outcome).json();
            let fields = json!([score["version"], score["task"], score["failed"], score["missing"]]);
            assert_eq!(fields, json!([1, "fix", failed, []]));
        }
    });
}

#[test]
fn a_required_test_that_is_skipped_expected_to_fail_or_absent_is_missing() {
    in_both_modes(|mode| {
        let repo = Repo::sample(mode);
        for code in ["pass old; skip new", "pass old; fail 'new # TODO later'; status=0", "pass old"] {
            assert_eq!(repo.score_code(code).scored("fail").json()["missing"], json!(["new"]));
        }
    });
}

#[test]
fn a_failure_outside_the_required_tests_fails() {
    in_both_modes(|mode| {
        let repo = Repo::sample(mode);
        assert_eq!(repo.score_code("pass old; pass new; fail more").scored("fail").json()["failed"], json!(["more"]));
        repo.score_code("pass old; pass new; status=1").scored("fail");
    });
}

#[test]
fn a_check_without_a_report_has_to_pass_too() {
    in_both_modes(|mode| {
        let repo = Repo::sample(mode);
        repo.declare("grader: {checks: [{run: bash tests/run.sh, report: tap}, {name: lint, run: test ! -e junk}]}");
        repo.write("junk", "").score_worktree().scored("fail").says("lint");
    });
}

#[test]
fn a_setup_that_the_candidate_broke_fails() {
    in_both_modes(|mode| {
        let repo = Repo::uncommitted_sample(mode);
        repo.write("deps", "true\n").commit_both("").declare("setup: {run: bash deps, inputs: [deps]}");
        repo.write("deps", "exit 1\n").score_worktree().scored("fail");
    });
}

#[test]
fn a_kill_from_outside_is_no_verdict() {
    in_both_modes(|mode| {
        Repo::sample(mode).score_code("kill -KILL $$").scored("error");
    });
}

#[test]
fn a_grader_that_is_not_calibrated_as_it_now_stands_scores_nothing() {
    in_both_modes(|mode| {
        let repo = Repo::sample(mode);
        repo.commit_code("partial", "pass new; pass old").score_code(FIXED).scored("pass");
        for weakening in ["bad: [partial]", "grader: {ignore: [new]}", "setup: {run: exit 1}"] {
            repo.declare(weakening).score_worktree().scored("unscored");
        }
    });
}

#[test]
fn checks_are_told_which_paths_changed_from_the_base() {
    in_both_modes(|mode| {
        let repo = Repo::sample(mode);
        repo.write("with space.txt", "");
        let lists_both = r#"check changed '[ "$(sort "$ORBI_CHANGED" | tr "\n" ,)" = "code.sh,with space.txt," ]'"#;
        repo.score_code(&format!("{FIXED}; {lists_both}")).scored("pass");
    });
}

#[test]
fn bad_usage_exits_2() {
    in_both_modes(|mode| {
        let repo = Repo::sample(mode);
        repo.score("fox", &["--rev", "good"]).exits(2).says("fox");
        repo.score("fix", &["--rev", "nowhere"]).exits(2).says("nowhere");
        repo.score("fix", &["--patch", "absent.patch"]).exits(2).says("absent.patch");
        repo.score("fix", &["--rev", "good", "--worktree"]).exits(2);
        repo.score("fix", &[]).exits(2);
    });
}

//! Verdict rules 4 and 5: a base or known-bad has to fail on evidence, and an error is none.

use crate::sample::{BROKEN, FIXED};
use crate::support::{Repo, in_both_modes};

#[test]
fn a_grader_that_passes_a_known_bad_is_refused() {
    in_both_modes(|mode| {
        let repo = Repo::sample(mode);
        repo.commit_code("partial", "pass new; pass old").declare("bad: [partial]");
        assert_eq!(repo.calibrate().refused("bad-passes").revision("partial")["outcome"], "pass");
    });
}

#[test]
fn a_skipped_or_absent_test_is_no_evidence() {
    in_both_modes(|mode| {
        Repo::sample_of(mode, "pass old; skip new", FIXED).calibrate().refused("bad-passes");
        let repo = Repo::sample(mode);
        let run = repo.commit_code("silent", "pass old").declare("bad: [silent]").calibrate().exits(1);
        assert_eq!(run.task()["calibrated"], false);
    });
}

#[test]
fn an_ignored_failure_is_no_evidence() {
    in_both_modes(|mode| {
        Repo::sample(mode).declare("grader: {ignore: [new]}").calibrate().refused("bad-passes");
    });
}

#[test]
fn an_exit_code_alone_is_evidence_with_a_warning() {
    in_both_modes(|mode| {
        let run = Repo::sample(mode).declare("grader: {checks: [{run: bash tests/run.sh}]}").calibrate().calibrated();
        assert_eq!(run.codes("warnings"), ["exit-code-only"]);
    });
}

#[test]
fn code_that_does_not_load_fails_and_warns_on_a_base() {
    in_both_modes(|mode| {
        let unloadable = "echo 'cannot import name' >&2; exit 2";
        let run = Repo::sample_of(mode, unloadable, FIXED).calibrate().calibrated();
        assert_eq!(run.codes("warnings"), ["fails-before-tests"]);

        let repo = Repo::sample(mode);
        let run = repo.commit_code("typo", unloadable).declare("bad: [typo]").calibrate().calibrated();
        assert_eq!(run.revision("typo")["outcome"], "fail");
        assert!(run.codes("warnings").is_empty());
    });
}

#[test]
fn a_known_bad_has_to_fail_as_declared() {
    in_both_modes(|mode| {
        let repo = Repo::sample(mode);
        repo.commit_code("regresses", "fail old; pass new");
        repo.declare("bad: [{rev: regresses, why: breaks the rest, passes: ['n*'], fails: ['*ld']}]");
        repo.calibrate().calibrated();
        for unmet in ["fails: [new]", "passes: [old]", "fails: [old, absent]", "passes: [absent]", "expect: timeout"] {
            repo.declare(&format!("bad: [{{rev: regresses, {unmet}}}]")).calibrate().refused("wrong-failure");
        }
        repo.task("fix", "base: {rev: base, fails: [old]}\ngood: good").calibrate().refused("wrong-failure");
    });
}

#[test]
fn a_command_that_cannot_run_or_is_killed_is_an_error() {
    in_both_modes(|mode| {
        let repo = Repo::sample(mode);
        let endings = ["no-such-command; exit", "./code.sh; exit", "kill -KILL $$", "pass old; kill -TERM $$"];
        for (index, code) in endings.into_iter().enumerate() {
            let tag = format!("bad-{index}");
            let run = repo.commit_code(&tag, code).declare(&format!("bad: [{tag}]")).calibrate().refused("error");
            assert_eq!(run.revision(&tag)["outcome"], "error");
        }
    });
}

#[test]
fn a_crash_of_the_code_itself_is_evidence() {
    in_both_modes(|mode| {
        Repo::sample_of(mode, "ulimit -c 0; pass old; kill -SEGV $$", FIXED).calibrate().calibrated();
    });
}

#[test]
fn a_failed_setup_is_an_error() {
    in_both_modes(|mode| {
        let repo = Repo::sample(mode);
        repo.declare("setup: {run: \"grep -q 'pass new' code.sh || { echo no mirror $((6 * 7)); exit 1; }\"}");
        let run = repo.calibrate().refused("error").says("no mirror 42");
        assert_eq!(run.revision("base")["outcome"], "error");
    });
}

#[test]
fn a_verdict_against_outweighs_an_error() {
    in_both_modes(|mode| {
        let repo = Repo::sample(mode);
        repo.commit_code("partial", "pass new; pass old").commit_code("lost", "exit 127");
        let run = repo.declare("bad: [partial, lost]").calibrate().exits(1);
        assert_eq!(run.codes("problems"), ["bad-passes", "error"]);
    });
}

#[test]
fn a_timeout_is_evidence_only_where_it_is_declared() {
    in_both_modes(|mode| {
        let repo = Repo::sample(mode);
        repo.commit_code("hangs", "sleep 600");
        repo.task("declared", "base: base\ngood: good\nbad: [{rev: hangs, expect: timeout}]\ngrader: {timeout: 2s}");
        repo.task("hanging-good", "base: base\ngood: hangs\ngrader: {timeout: 2s}");
        repo.declare("bad: [hangs]\ngrader: {timeout: 2s}");
        let run = repo.judge("calibrate").args(&["-j", "3"]).run().exits(1);
        assert!(run.codes_of("declared", "problems").is_empty());
        assert_eq!(run.codes_of("fix", "problems"), ["error"]);
        assert_eq!(run.codes_of("hanging-good", "problems"), ["good-fails"]);
    });
}

#[test]
fn revisions_may_be_patches_beside_the_task() {
    in_both_modes(|mode| {
        let repo = Repo::sample(mode);
        repo.commit_code("still-broken", &format!("{BROKEN}; pass more"));
        repo.write(".orbi/tasks/fix.patch", repo.diff("base", "good"));
        repo.write(".orbi/wrong.patch", repo.diff("base", "still-broken"));
        repo.task("fix", "base: base\ngood: {patch: fix.patch}\nbad: [{patch: ../wrong.patch}]");
        let run = repo.calibrate().calibrated();
        assert_eq!(run.revision("fix.patch")["outcome"], "pass");
        assert_eq!(run.revision("../wrong.patch")["outcome"], "fail");
    });
}

//! Sharing a setup saves work and never changes a verdict.

use serde_json::json;

use crate::sample::{BROKEN, FIXED};
use crate::support::{Isolation, Repo, in_both_modes};

const COPYING: &str = "\
setup: {run: mkdir dist; cp code.sh dist, inputs: [deps]}
grader: {checks: [{run: bash tests/run.sh dist/code.sh, report: tap}]}";

/// A sample with the file `deps`, and the known-bad `regresses`.
fn with_deps(mode: Isolation) -> Repo {
    let repo = Repo::uncommitted_sample(mode);
    repo.write("deps", "1").commit_both("").commit_code("regresses", "fail old; pass new");
    repo
}

#[test]
fn trees_that_agree_on_the_inputs_share_one_setup_across_tasks() {
    in_both_modes(|mode| {
        let repo = with_deps(mode);
        let setup = "setup: {run: cp deps installed, inputs: [deps]}";
        repo.declare(&format!("bad: [regresses]\n{setup}"));
        repo.task("other", &format!("base: regresses\ngood: good\n{setup}"));
        assert_eq!(repo.calibrate().calibrated().setups(), 1);
    });
}

#[test]
fn candidates_share_the_bases_setup_and_never_one_that_can_hold_the_fix() {
    in_both_modes(|mode| {
        let repo = with_deps(mode);
        repo.declare("setup: {run: cp code.sh leftover, inputs: [deps]}");
        repo.score_code("pass new; pass old").scored("pass");
        assert_eq!(repo.score_code(". ./leftover").scored("fail").setups(), 0);
    });
}

#[test]
fn a_tree_with_other_inputs_gets_its_own_setup() {
    in_both_modes(|mode| {
        let repo = with_deps(mode);
        repo.declare("setup: {run: cp deps installed, inputs: [deps]}").calibrate().calibrated();
        let run = repo.write("deps", "2").score_code(&format!("check installed 'grep 2 installed'; {FIXED}"));
        assert_eq!(run.scored("pass").setups(), 1);
    });
}

#[test]
fn without_inputs_every_tree_gets_its_own_setup() {
    in_both_modes(|mode| {
        let run = with_deps(mode).declare("bad: [regresses]\nsetup: {run: touch made}").calibrate();
        assert_eq!(run.calibrated().setups(), 3);
    });
}

#[test]
fn what_setup_made_finds_the_trials_tree_by_its_absolute_path() {
    in_both_modes(|mode| {
        let repo = with_deps(mode);
        repo.declare(
            r#"bad: [regresses]
setup:
  run: echo ". '$PWD/code.sh'" > ~/editable.sh
  inputs: [deps]
grader: {checks: [{run: bash tests/run.sh ~/editable.sh, report: tap}]}"#,
        );
        let run = repo.calibrate().calibrated();
        assert_eq!(run.revision("regresses")["failed"], json!(["old"]));
        assert_eq!(run.setups(), 1);
    });
}

#[test]
fn a_setup_that_copies_the_source_gives_the_right_verdicts() {
    in_both_modes(|mode| {
        let repo = with_deps(mode);
        let run = repo.declare(&format!("bad: [regresses]\n{COPYING}")).calibrate().calibrated();
        assert_eq!(run.revision("regresses")["failed"], json!(["old"]));
        repo.score_code("pass new; pass old").scored("pass");
        repo.score_code("fail new; pass old").scored("fail");
    });
}

#[test]
fn a_setup_that_copies_the_source_is_right_when_the_known_good_changes_an_input() {
    in_both_modes(|mode| {
        let repo = Repo::uncommitted_sample(mode);
        repo.write("deps", "1").commit_code("base", BROKEN).commit_code("partial", "pass new; pass old");
        repo.write("deps", "2").commit_code("good", FIXED).declare(COPYING).calibrate().calibrated();
        for deps in ["1", "2"] {
            repo.write("deps", deps).score_code("pass old; pass new; pass more").scored("pass");
            repo.score_code("fail new; pass old").scored("fail");
        }
        repo.declare(&format!("bad: [partial]\n{COPYING}")).calibrate().refused("bad-passes");
    });
}

#[test]
fn a_shared_setup_that_copies_the_source_is_not_trusted_on_another_tasks_proof() {
    in_both_modes(|mode| {
        let repo = with_deps(mode);
        repo.declare(COPYING);
        repo.task("direct", &format!("base: base\ngood: good\n{}", COPYING.lines().next().unwrap()));
        repo.calibrate().calibrated();
        repo.score_code("pass new; pass old").scored("pass");
        repo.score_code("fail new; pass old").scored("fail");
    });
}

#[test]
fn tracked_files_that_setup_changes_count_as_inputs() {
    in_both_modes(|mode| {
        let repo = Repo::uncommitted_sample(mode);
        repo.write("deps", "").write("version", "one\n").commit_both("");
        repo.declare("setup: {run: echo stamped >> version, inputs: [deps]}").write("version", "two\n");
        repo.score_code(&format!("check stamped 'grep two version && grep stamped version'; {FIXED}")).scored("pass");
    });
}

#[test]
fn a_build_that_goes_by_file_times_sees_each_trees_change() {
    in_both_modes(|mode| {
        let repo = with_deps(mode);
        repo.declare(
            "setup: {run: cp code.sh built.sh, inputs: [deps]}
grader:
  checks:
    - run: if [ code.sh -nt built.sh ]; then cp code.sh built.sh; fi
    - {run: bash tests/run.sh ./built.sh, report: tap}",
        );
        repo.score_code("pass new; pass old").scored("pass");
        repo.score_code("fail new; pass old").scored("fail");
    });
}

#[test]
fn tests_may_rename_a_folder_of_the_tree() {
    in_both_modes(|mode| {
        let repo = Repo::uncommitted_sample(mode);
        // Unlike mv, git does not fall back to copying when the rename is refused.
        repo.write("data/file", "").commit_both("check renames 'git mv data moved'");
        assert_eq!(repo.calibrate().calibrated().revision("base")["failed"], json!(["new"]));
        repo.write("other", "").score_worktree().scored("pass");
    });
}

#[test]
fn a_candidate_that_changes_what_setup_read_is_judged_on_its_own_setup() {
    in_both_modes(|mode| {
        let repo = Repo::uncommitted_sample(mode);
        repo.declare("setup: {run: cat native.sh extra.sh > built.sh || true, inputs: [deps]}");
        repo.write("native.sh", "native=ok\n")
            .write("notes", "")
            .commit_both(". ./built.sh; check native '[ $native = ok ]'");
        assert_eq!(repo.calibrate().calibrated().setups(), 1);
        repo.write("notes", "unread").score_worktree().scored("pass");
        assert_eq!(repo.write("notes", "still unread").score_worktree().scored("pass").setups(), 0);

        repo.write("native.sh", "native=broken\n").score_worktree().scored("fail");
        repo.write("native.sh", "native=ok\n").write("extra.sh", "extra=pass\n");
        repo.score_code(". ./built.sh; pass native; pass old; ${extra:-fail} new").scored("pass");
    });
}

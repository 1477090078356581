//! Files kept in Git LFS.

use crate::support::{Isolation, Repo, in_both_modes};

fn project(mode: Isolation) -> Repo {
    let repo = Repo::new(mode);
    repo.git(&["lfs", "install"]);
    repo.git(&["lfs", "track", "*.bin"]);
    repo.write("data.bin", "wrong").commit("base").write("data.bin", "right").commit("good");
    repo.config(
        "calibration: {repeat: 1, probes: off}
grader:
  checks: [{run: grep -q right data.bin && printf 'ok 1 - data\\n1..1\\n', report: tap}]",
    );
    repo.task("fix", "base: base\ngood: good").commit_config();
    repo
}

#[test]
fn content_that_the_checkout_has_is_present_committed_or_not() {
    in_both_modes(|mode| {
        let repo = project(mode);
        repo.calibrate().calibrated();
        repo.write("data.bin", "also right").score("fix", &["--worktree"]).scored("pass");
        repo.write("data.bin", "still wrong").score("fix", &["--worktree"]).scored("fail");
    });
}

#[test]
fn content_that_was_never_fetched_is_present_or_named_as_the_cause() {
    in_both_modes(|mode| {
        let origin = project(mode);
        let run = origin.clone_with(&[]).calibrate();
        assert!(run.code == Some(0) || run.says("LFS").code != Some(0));
    });
}

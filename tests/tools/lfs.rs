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
fn content_that_was_never_fetched_is_fetched_or_else_named_as_the_cause() {
    in_both_modes(|mode| {
        let origin = project(mode);
        let (connected, orphaned) = (origin.clone_with(&[]), origin.clone_with(&[]));
        let settings = connected.read(".git/config");
        connected.calibrate().calibrated();
        assert_eq!(connected.read(".git/config"), settings);
        assert!(!connected.dir().join(".git/hooks/pre-push").exists());
        drop(origin);
        orphaned.calibrate().refused("error").says("LFS");
    });
}

#[test]
fn content_comes_from_the_server_that_lfsconfig_names() {
    in_both_modes(|mode| {
        let server = project(mode);
        let without_content = server.clone_with(&[]);
        let clone = without_content.clone_with(&[]);
        clone.write(".lfsconfig", format!("[lfs]\nurl = {}\n", server.url())).calibrate().calibrated();
    });
}

//! Every shape of checkout works, and none is changed.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use crate::sample::{BROKEN, CONFIG};
use crate::support::{Isolation, Repo, in_both_modes};

/// A sample with its tasks committed on top, so that a clone of depth 1 lacks both revisions.
fn origin(mode: Isolation) -> Repo {
    let origin = Repo::sample(mode);
    origin.code("moved on").commit_config();
    origin
}

fn contents(folder: &Path) -> BTreeMap<PathBuf, Option<Vec<u8>>> {
    let paths = walkdir::WalkDir::new(folder).into_iter().map(|entry| entry.unwrap().into_path());
    paths.map(|path| (path.clone(), fs::read(path).ok())).collect()
}

#[track_caller]
fn assert_untouched_by(repo: &Repo, work: impl FnOnce()) {
    let before = contents(&repo.dir());
    work();
    let after = contents(&repo.dir());
    let changed: Vec<_> = before.keys().chain(after.keys()).filter(|&it| before.get(it) != after.get(it)).collect();
    assert!(changed.is_empty(), "changed: {changed:?}");
}

#[test]
fn a_shallow_checkout_finds_full_ids_short_ids_tags_and_ancestors() {
    in_both_modes(|mode| {
        let origin = origin(mode);
        let (base, good) = (origin.id("base"), origin.id("good"));
        for (base, good) in [(&*base, &*good), (&base[..8], &good[..8]), ("base", "good"), ("HEAD~2", "HEAD^")] {
            let clone = origin.clone_with(&["--depth=1", "--no-tags"]);
            clone.task("fix", &format!("base: {base}\ngood: {good}"));
            assert_untouched_by(&clone, || drop(clone.calibrate().calibrated()));
        }
    });
}

#[test]
fn a_partial_clone_gets_its_missing_objects() {
    in_both_modes(|mode| {
        let origin = origin(mode);
        origin.git(&["config", "uploadpack.allowFilter", "true"]);
        for filter in ["--filter=blob:none", "--filter=tree:0"] {
            let clone = origin.clone_with(&[filter]);
            assert_untouched_by(&clone, || drop(clone.calibrate().calibrated()));
        }
    });
}

#[test]
fn a_commit_that_only_the_remote_has_is_fetched_once() {
    in_both_modes(|mode| {
        let origin = origin(mode);
        let clone = origin.clone_with(&[]);
        let late = origin.checkout("base").commit_code("late", "fail old; pass new").id("late");
        origin.git(&["update-ref", "refs/pull/1/head", &late]);
        origin.checkout("main").git(&["tag", "--delete", "late"]);
        clone.declare(&format!("bad: [{late}]"));
        assert_untouched_by(&clone, || drop(clone.calibrate().calibrated()));
        drop(origin);
        clone.calibrate().calibrated();
    });
}

#[test]
fn a_linked_worktree_has_its_own_head_and_files() {
    in_both_modes(|mode| {
        let repo = origin(mode);
        repo.git(&["worktree", "add", "--quiet", "--detach", "../linked"]);
        repo.git(&["-C", "../linked", "checkout", "--quiet", "good", "--", "code.sh"]);
        let score = |candidate| repo.judge("score").args(candidate).current_dir(repo.outside("linked")).run();
        score(&["fix", "--worktree"]).scored("pass");
        repo.git(&["-C", "../linked", "commit", "--quiet", "--message", "Mend it"]);
        score(&["fix", "--rev", "HEAD"]).scored("pass");
    });
}

#[test]
fn any_folder_of_the_checkout_may_be_the_current_one() {
    in_both_modes(|mode| {
        let repo = Repo::sample(mode);
        repo.judge("score").args(&["fix", "--worktree"]).current_dir(repo.dir().join("tests")).run().scored("pass");
        repo.judge("calibrate").args(&["-C", "../repo/tests"]).current_dir(repo.outside("home")).run().calibrated();
    });
}

#[test]
fn scoring_a_dirty_checkout_changes_no_file_index_or_ref() {
    in_both_modes(|mode| {
        let repo = Repo::sample(mode);
        repo.write("staged", "one").git(&["add", "staged"]);
        repo.write("staged", "two").write("untracked", "").code(&format!("git tag mine; rm -f staged; {BROKEN}"));
        assert_untouched_by(&repo, || drop(repo.score_worktree().scored("fail")));
    });
}

#[test]
fn the_code_may_live_in_another_repository() {
    in_both_modes(|mode| {
        let (code, tasks) = (origin(mode), Repo::new(mode));
        tasks.config(CONFIG).declare(&format!("repo: {}", code.url()));
        tasks.commit("good").commit("base");
        assert_untouched_by(&code, || {
            tasks.calibrate().calibrated();
            tasks.score("fix", &["--rev", "good"]).scored("pass");
        });
    });
}

#[test]
fn an_unreachable_remote_is_no_verdict_and_an_unknown_revision_is_a_mistake() {
    in_both_modes(|mode| {
        let origin = origin(mode);
        let clone = origin.clone_with(&["--depth=1", "--no-tags"]);
        clone.declare(&format!("repo: {}-absent", origin.url())).calibrate().exits(3).says("repo-absent");
        for unknown in ["v9.9", &"a".repeat(40)] {
            clone.declare(&format!("bad: [{unknown}]")).calibrate().exits(2).says(unknown);
        }
    });
}

#[test]
fn a_moved_tag_is_followed() {
    in_both_modes(|mode| {
        let repo = Repo::sample(mode);
        repo.calibrate().calibrated();
        repo.git(&["tag", "--force", "base", "good"]);
        repo.calibrate().refused("bad-passes");
    });
}

#[test]
fn stray_files_in_an_ignored_orbi_folder_do_no_harm() {
    in_both_modes(|mode| {
        let repo = Repo::sample(mode);
        repo.write(".gitignore", ".orbi/\n").write(".orbi/plan.md", "# Plan").write(".orbi/run/state.yml", "{{{");
        repo.write(".orbi/tasks/notes.txt", "").write(".orbi/tasks/.fix.yml.swp", [0, 255]);
        assert_eq!(repo.calibrate().calibrated().task_names(), ["fix"]);
    });
}

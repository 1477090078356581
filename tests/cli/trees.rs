//! A workspace holds exactly the files of its revision.

use std::fs;

use crate::sample::{BROKEN, FIXED};
use crate::support::{Isolation, Repo, in_both_modes, strings};

/// No setup, and one that all trees share: the two ways in which a tree's files reach a workspace.
const SETUPS: [&str; 2] = ["", "setup: {run: touch made, inputs: [deps]}"];

fn write_every_kind_of_file(repo: &Repo) -> &'static str {
    repo.write(".gitignore", "*.log\n").write("kept.log", "");
    repo.git(&["add", "--force", "kept.log"]);
    repo.write(".gitattributes", "private export-ignore\nstamp export-subst\n");
    repo.write("private", "").write("stamp", "$Format:%H$");
    repo.write_executable("tool", "#!/bin/sh\n").symlink("link", "tool").symlink("dangling", "nowhere");
    repo.write("binary", [0, 255, 13, 10, 128]).write("-odd \"name\"\n日本語/a\\b*", "");
    r#"check ignored '[ -e kept.log ]'
check exported '[ -e private ] && grep Format stamp'
check modes './tool && [ ! -x binary ]'
check links '[ "$(readlink link) $(readlink dangling)" = "tool nowhere" ]'
check binary '[ "$(od -An -tx1 binary | tr -d " ")" = 00ff0d0a80 ]'
odd=$'./-odd "name"\n日本語/a\\b*'
check odd '[ -e "$odd" ]'"#
}

#[test]
fn every_kind_of_tracked_file_is_present() {
    in_both_modes(|mode| {
        let repo = Repo::uncommitted_sample(mode);
        repo.write("deps", "").commit_both(write_every_kind_of_file(&repo)).calibrate().calibrated();
    });
}

#[test]
fn every_kind_of_file_reaches_a_workspace_whose_setup_never_saw_it() {
    in_both_modes(|mode| {
        let repo = Repo::uncommitted_sample(mode);
        repo.write("deps", "").commit_both("").declare(SETUPS[1]).score_code("pass new; pass old").scored("pass");
        let tests = write_every_kind_of_file(&repo);
        assert_eq!(repo.score_code(&format!("{tests}\n{FIXED}")).scored("pass").setups(), 0);
    });
}

#[test]
fn a_file_can_become_a_folder_and_a_folder_a_file() {
    in_both_modes(|mode| {
        let repo = Repo::uncommitted_sample(mode);
        repo.write("deps", "").write("a", "").write("b/inner", "").write("gone/deep/file", "");
        repo.commit_code("base", &format!("check shape '[ -f a -a -f b/inner -a -f gone/deep/file ]'; {BROKEN}"));
        repo.remove("a").remove("b").remove("gone").write("a/inner", "").write("b", "");
        repo.commit_code("good", &format!("check shape '[ -f a/inner -a -f b -a ! -e gone ]'; {FIXED}"));
        for setup in SETUPS {
            let run = repo.declare(setup).calibrate().calibrated();
            assert_eq!(run.revision("base")["failed"], serde_json::json!(["new"]));
        }
    });
}

/// A sample whose code is in the submodule `vendor/library`, and that library.
fn with_submodule(mode: Isolation) -> (Repo, Repo) {
    let (repo, library) = (Repo::uncommitted_sample(mode), Repo::sample(mode));
    fs::write(repo.outside("home/.gitconfig"), "[protocol \"file\"]\nallow = always\n").unwrap();
    repo.git(&["submodule", "--quiet", "add", &library.url(), "vendor/library"]);
    repo.code(". vendor/library/code.sh");
    for tag in ["base", "good"] {
        repo.git(&["-C", "vendor/library", "checkout", "--quiet", tag]);
        repo.commit(tag);
    }
    (repo, library)
}

#[test]
fn submodules_hold_the_commit_that_each_revision_names() {
    in_both_modes(|mode| {
        let (repo, library) = with_submodule(mode);
        let clone = repo.commit_config().clone_with(&[]);
        fs::copy(repo.outside("home/.gitconfig"), clone.outside("home/.gitconfig")).unwrap();
        clone.calibrate().calibrated();

        drop(library);
        repo.calibrate().calibrated();
    });
}

#[test]
fn a_submodule_that_cannot_be_had_is_no_verdict() {
    in_both_modes(|mode| {
        let (repo, library) = with_submodule(mode);
        drop(library);
        repo.commit_config().clone_with(&[]).calibrate().exits(3).says("vendor/library");
    });
}

#[test]
fn absent_lfs_content_is_named_as_the_cause() {
    in_both_modes(|mode| {
        let repo = Repo::uncommitted_sample(mode);
        let pointer = format!("version https://git-lfs.github.com/spec/v1\noid sha256:{}\nsize 7\n", "ab".repeat(32));
        repo.write(".gitattributes", "*.bin filter=lfs diff=lfs merge=lfs -text\n").write("data.bin", pointer);
        let run = repo.commit_both("check content '[ \"$(cat data.bin)\" = content ]'").calibrate();
        run.refused("error").says("data.bin").says("LFS");
    });
}

#[test]
fn each_revision_has_its_own_nearest_tag_or_none() {
    let repo = Repo::uncommitted_sample(Isolation::Copy);
    let code = |rest| format!("fail \"at $(git describe --tags || echo nothing)\"; {rest}");
    repo.commit_code("base", &code("fail new")).commit_code("v1", &code("fail new # half")).commit_code("good", FIXED);
    repo.task("fix", &format!("base: {}\nbad: [v1]\ngood: good", repo.id("base"))).git(&["tag", "--delete", "base"]);
    let run = repo.calibrate().calibrated();
    assert_eq!(strings(&run.task()["revisions"][0]["failed"]), ["at nothing", "new"]);
    assert_eq!(strings(&run.revision("v1")["failed"]), ["at v1", "new"]);
}

#[test]
fn git_describes_the_workspace_by_its_nearest_tag() {
    in_both_modes(|mode| {
        let repo = Repo::uncommitted_sample(mode);
        repo.commit("v1.2.3").commit_both("check described 'git describe --tags | grep ^v1.2.3'");
        repo.task("fix", &format!("base: {}\ngood: {}", repo.id("base"), repo.id("good")));
        repo.git(&["tag", "--delete", "base", "good"]);
        repo.append(".orbi/tasks/fix.yml", "setup: {run: git describe --tags | grep ^v1.2.3}\n");
        repo.calibrate().calibrated();
    });
}

#[test]
fn a_workspace_has_no_history_and_no_orbi_folder() {
    in_both_modes(|mode| {
        let repo = Repo::uncommitted_sample(mode);
        repo.commit_config().commit_both(
            "check history '[ $(git rev-list --all --count) = 1 -a ! -e .git/objects/info/alternates ]'
check tasks '[ ! -e .orbi ]'",
        );
        repo.calibrate().calibrated();
    });
}

#[test]
fn checks_get_the_declared_folder_path_and_variables() {
    in_both_modes(|mode| {
        let repo = Repo::uncommitted_sample(mode);
        repo.write_executable("app/bin/git", "#!/bin/sh\necho ours\n");
        repo.commit_both(r#"check given '[ "$(git) $GREETING $CI ${PWD##*/}" = "ours a \$b true app" -a -e made ]'"#);
        repo.declare(
            "cwd: app\npath: [bin]\nenv: {GREETING: a $b}\nsetup: {run: touch made}
grader: {checks: [{run: bash ../tests/run.sh ../code.sh, report: tap}]}",
        );
        repo.calibrate().calibrated();
    });
}

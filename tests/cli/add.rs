//! `orbi add`.

use crate::sample::CONFIG;
use crate::support::github::FakeGitHub;
use crate::support::{Isolation, Orbi, Repo, in_both_modes, strings};

fn add(repo: &Repo, commit: &str) -> Orbi {
    repo.judge("add").args(&[commit, "--name", "new"])
}

#[test]
fn writes_full_ids_and_the_message_and_runs_each_trial_once() {
    in_both_modes(|mode| {
        let repo = Repo::library(mode);
        let id = repo.fix("quote", "Keep `a: b` # whole (#7)\n\n  - 1e3\n\nSigned-off-by: Test <test@example.com>");
        let run = repo.judge("add").args(&["HEAD"]).run().calibrated();
        assert_eq!((run.trials(), run.codes("warnings")), (2, vec![]));
        assert_eq!(strings(&run.task()["fail_to_pass"]), ["quote"]);

        let task = repo.task_file(&format!("keep-a-b-whole-{}", &id[..7]));
        assert_eq!(task["issue"], "Keep `a: b` # whole\n\n  - 1e3");
        assert_eq!([&task["base"], &task["good"]], [&repo.id("start"), &id]);
        assert_eq!(task.as_mapping().unwrap().len(), 3, "all else is inherited");
        assert_eq!(repo.calibrate().calibrated().trials(), 0);
    });
}

#[test]
fn takes_an_issue_exactly_and_warns_of_what_gives_the_fix_away() {
    let (repo, github) = (Repo::library(Isolation::Copy), FakeGitHub::start());
    let id = repo.function("quote", "test -n \"some quoted text\"").test("quote", "quote").commit_as("Quote (#41)");
    let body = format!("See {}\r\n\tand /pull/41:\n  test -n \"some quoted text\" \n\n", &id[..9]);
    let number = github.world().open_issue("reporter", "It: breaks", &body).to_string();

    add(&repo, "HEAD").args(&["--issue", "999"]).on(&github).run().exits(2).says("has no issue 999");
    assert!(repo.task_files().is_empty());
    let run = add(&repo, "HEAD").args(&["--issue", &number]).on(&github).run().calibrated();
    assert_eq!(run.codes("warnings"), ["gives-away"]);
    run.says("its id").says("its pull request").says("its added line");
    assert_eq!(repo.task_file("new")["issue"], format!("It: breaks\n\n{body}"));
}

#[test]
fn a_merge_is_one_fix_on_its_first_parent() {
    let repo = Repo::library(Isolation::Copy);
    repo.git(&["switch", "--quiet", "--create", "topic"]);
    repo.test("quote", "quote").commit_as("Test it");
    repo.function("quote", "true").commit_as("Mend it");
    repo.git(&["switch", "--quiet", "main"]);
    repo.git(&[
        "merge",
        "--quiet",
        "--no-ff",
        "topic",
        "--message",
        "Merge pull request #3 from a/topic\n\nKeep quotes",
    ]);

    add(&repo, "HEAD").run().calibrated();
    let task = repo.task_file("new");
    assert_eq!([&task["issue"], &task["base"], &task["good"]], ["Keep quotes", &repo.id("start"), &repo.id("HEAD")]);
}

#[test]
fn the_task_of_a_branch_outlives_its_squash() {
    let repo = Repo::library(Isolation::Copy);
    repo.git(&["switch", "--quiet", "--create", "topic"]);
    repo.write("lib/prepare.sh", "\n").commit_as("Prepare");
    repo.fix("quote", "Keep quotes");
    add(&repo, "HEAD").run().calibrated().says("whole branch");
    assert_eq!(repo.task_file("new")["good"]["patch"], "new.patch");
    add(&repo, "HEAD").run().exits(2).says("has the task `new` already");

    repo.git(&["switch", "--quiet", "main"]);
    repo.git(&["merge", "--quiet", "--squash", "topic"]);
    repo.commit_config().git(&["branch", "--quiet", "-D", "topic"]);
    repo.clone_with(&[]).calibrate().calibrated();
}

#[test]
fn an_old_commit_keeps_the_setup_and_checks_of_its_time() {
    let repo = Repo::library(Isolation::Copy);
    repo.config(&format!("setup: {{run: touch made, inputs: []}}\n{CONFIG}")).commit_config();
    let id = repo.function("quote", "test -e made").test("quote", "quote").commit_as("Keep quotes");
    repo.git(&["mv", "tests/run.sh", "tests/all.sh"]);
    repo.config(&CONFIG.replace("run.sh", "all.sh")).commit_config();

    add(&repo, &id).run().calibrated();
    let task = repo.task_file("new");
    assert_eq!([&task["setup"]["run"], &task["grader"]["checks"][0]["run"]], ["touch made", "bash tests/run.sh"]);
}

#[test]
fn a_task_that_does_not_calibrate_is_written_to_be_mended() {
    let repo = Repo::library(Isolation::Copy);
    repo.function("old", ": refactored").test("again", "old").commit_as("Tidy up");
    add(&repo, "HEAD").run().refused("bad-passes").says("Wrote .orbi/tasks/new.yml");
}

#[test]
fn refuses_what_cannot_be_a_task_and_overwrites_nothing() {
    let repo = Repo::library(Isolation::Copy);
    add(&repo, "start").run().exits(2).says("has no parent");
    add(&repo, "nowhere").run().exits(2).says("unknown revision");
    repo.function("untested", "true").commit_as("Add more");
    add(&repo, "HEAD").run().exits(2).says("adds or edits no test");
    repo.fix("quote", "Keep quotes");
    repo.judge("add").args(&["HEAD", "--name", "../up"]).run().exits(2).says("cannot name a task");
    assert!(repo.task_files().is_empty());

    let before = repo.task("new", "base: start\ngood: start").read(".orbi/tasks/new.yml");
    add(&repo, "HEAD").run().exits(2).says("exists already");
    assert_eq!(repo.read(".orbi/tasks/new.yml"), before);
}

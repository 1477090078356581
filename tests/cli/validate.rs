//! `validate`, and how every command meets a mistake in `.orbi/`.

use crate::sample::{CONFIG, FIXED};
use crate::support::{Isolation, Output, Repo};

fn validate(repo: &Repo) -> Output {
    repo.orbi(&["validate"]).run()
}

#[test]
fn a_sound_configuration_is_valid_and_nothing_runs() {
    let repo = Repo::sample_of(Isolation::Copy, FIXED, FIXED);
    validate(repo.declare("setup: {run: exit 1}")).exits(0);
}

#[test]
fn every_mistake_is_reported_at_once_with_its_place_and_a_suggestion() {
    let repo = Repo::sample(Isolation::Copy);
    repo.declare("grader:\n  timeuot: 1m\nsetpu: {run: make}");
    repo.task("twice", "base: base\ngood: good\ngood: base");
    repo.task("typed", "base: base\ngood: good\ngrader:\n  checks: [{run: make, report: junti}]");
    let mut run = validate(&repo).exits(2);
    for text in ["fix.yml:5", "timeuot", "timeout", "fix.yml:6", "setup", "twice.yml:4", "typed.yml:5", "junit"] {
        run = run.says(text);
    }
}

#[test]
fn every_unknown_revision_is_reported_with_its_place() {
    let repo = Repo::sample(Isolation::Copy);
    validate(repo.declare("bad:\n  - v8\n  - v9")).exits(2).says("fix.yml:5").says("v8").says("fix.yml:6").says("v9");
}

#[test]
fn a_mistake_stops_every_command_before_any_trial() {
    let repo = Repo::sample(Isolation::Copy);
    repo.declare("bda: [base]");
    for run in [repo.calibrate(), repo.judge("check").run(), repo.score_worktree()] {
        assert_eq!(run.exits(2).says("bda").trials(), 0);
    }
}

#[test]
fn names_that_look_like_numbers_work_unquoted() {
    let repo = Repo::sample(Isolation::Copy);
    for (base, good) in [("1234567", "12345e7"), ("0012345", "1.10")] {
        repo.git(&["tag", base, "base"]);
        repo.git(&["tag", good, "good"]);
        let run = repo.task("fix", &format!("base: {base}\ngood: [{good}]")).calibrate().calibrated();
        assert_eq!(run.revision(base)["outcome"], "fail");
        assert_eq!(run.revision(good)["outcome"], "pass");
    }
}

#[test]
fn a_byte_order_mark_and_crlf_change_nothing() {
    let repo = Repo::sample(Isolation::Copy);
    repo.declare("grader:\n  checks:\n    - report: tap\n      run: |\n        true\n        bash tests/run.sh");
    repo.calibrate().calibrated();
    for path in [".orbi/config.yml", ".orbi/tasks/fix.yml"] {
        repo.write(path, format!("\u{feff}{}", repo.read(path).replace('\n', "\r\n")));
    }
    assert_eq!(repo.calibrate().calibrated().trials(), 0);
}

#[test]
fn a_task_file_may_end_in_yaml_but_a_name_is_declared_once() {
    let repo = Repo::sample(Isolation::Copy);
    repo.write(".orbi/tasks/fix.yaml", repo.read(".orbi/tasks/fix.yml"));
    validate(&repo).exits(2).says("fix.yaml");
    assert_eq!(repo.remove(".orbi/tasks/fix.yml").calibrate().calibrated().task_names(), ["fix"]);
}

#[test]
fn having_nothing_to_judge_is_no_pass() {
    Repo::without_git(Isolation::Copy).config(CONFIG).declare("").calibrate().exits(2).says("not in a git repository");
    let repo = Repo::new(Isolation::Copy);
    repo.commit("first").calibrate().exits(2).says(".orbi");
    repo.config(CONFIG).calibrate().exits(2).says(".orbi/tasks");
}

#[test]
fn a_misnamed_folder_file_or_cwd_is_a_mistake() {
    let repo = Repo::sample(Isolation::Auto);
    repo.declare("cwd: scr").orbi(&["validate"]).run().exits(2).says("`cwd` is `scr`");
    let rename = |from: &str, to: &str| std::fs::rename(repo.dir().join(from), repo.dir().join(to)).unwrap();
    rename(".orbi/tasks", ".orbi/task");
    rename(".orbi/config.yml", ".orbi/conifg.yml");
    repo.orbi(&["check"]).run().exits(2).says("Did you mean `.orbi/tasks/`?").says("Did you mean `.orbi/config.yml`?");
}

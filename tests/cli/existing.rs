//! Problems that the base branch has too.

use crate::sample::CONFIG;
use crate::support::Repo;

/// On `main`, the known-bad `good` passes.
fn broken(config: &str) -> Repo {
    let repo = Repo::gated();
    repo.config(&format!("{CONFIG}\n{config}")).declare("bad: [half, good]").start_topic();
    repo
}

#[test]
fn it_is_marked_and_follows_its_mode() {
    let run = broken("").check().exits(1).says("The base branch has this problem too.");
    assert_eq!((run.task()["problems"][0]["existing"].as_bool(), run.trials()), (Some(true), 3));
    assert_eq!(broken("check: {existing: warn}").check().exits(0).codes("warnings"), ["bad-passes"]);
    broken("check: {existing: off}").check().exits(0).says("`check.existing` is off: `fix`");
}

#[test]
fn a_new_problem_blocks_beside_an_old_one() {
    let repo = broken("check: {existing: warn}");
    let run = repo.declare("bad: [{rev: half, fails: [old]}, good]").check().exits(1);
    assert_eq!([run.codes("problems"), run.codes("warnings")], [["wrong-failure"], ["bad-passes"]]);
}

#[test]
fn the_change_cannot_lower_the_mode_for_itself() {
    let repo = broken("");
    let run =
        repo.config(&format!("{CONFIG}\ncheck: {{existing: off}}")).judge("check").args(&["--accept-weaker"]).run();
    assert_eq!(run.exits(1).codes_of("fix", "problems"), ["bad-passes"]);
}

#[test]
fn mending_or_removing_the_task_is_not_weakening() {
    let repo = broken("");
    repo.declare("bad: [half]").check().calibrated().says("is not weakening");
    repo.remove(".orbi/tasks/fix.yml").check().exits(0);
    for drifted in ["setup: {run: exit 1}", "bad: [deleted-branch]"] {
        repo.declare(drifted).start_topic().remove(".orbi/tasks/fix.yml").check().exits(0).says("is not weakening");
    }
}

#[test]
fn a_task_that_fails_for_want_of_a_secret_or_a_remote_is_not_free_to_remove() {
    let repo = Repo::gated();
    let unreachable = format!("repo: file://{}", repo.outside("gone").display());
    for task in ["setup: {run: 'test -n \"$KEY\"', pass_env: [KEY]}", &unreachable] {
        let run = repo.declare(task).start_topic().remove(".orbi/tasks/fix.yml").check().exits(1);
        assert_eq!(run.codes("problems"), ["weakened"]);
    }
}

#[test]
fn a_task_on_head_judges_the_working_tree_and_blames_the_change_that_breaks_it() {
    let repo = Repo::gated();
    repo.config(&format!("{CONFIG}\ncheck: {{existing: warn}}")).task("fix", "base: base\ngood: HEAD").start_topic();
    repo.code("fail old; pass new").check().refused("good-fails").never_says("existing");
    repo.start_topic().write("README.md", "words\n").check().exits(0).says("has this problem too");
}

//! The change as its own task, and how its base is found.

use serde_json::json;

use crate::sample::{CONFIG, RUNNER};
use crate::support::{Isolation, Output, Repo, in_both_modes, strings};

const CHANGE: &str = "(change)";
const GAP: &str = "\n:\n:\n:\n:\n:\n:\n:\n:\n";

/// No tasks: `lib.sh` has the code, and `tests/cases.sh` the tests.
fn project(mode: Isolation, more_config: &str) -> Repo {
    let repo = Repo::new(mode);
    let config = CONFIG.replace("tests/run.sh", "tests/run.sh tests/cases.sh").replace("off", "warn");
    repo.config(&format!("{config}\n{more_config}")).write("tests/run.sh", RUNNER);
    repo.write("lib.sh", format!("one=0{GAP}two=0\n")).write("tests/cases.sh", ". ./lib.sh\npass old\n");
    repo.commit_config().git(&["checkout", "--quiet", "-b", "topic"]);
    repo
}

/// Two hunks, of which the new test pins the first.
fn fix(repo: &Repo) -> &Repo {
    repo.write("lib.sh", format!("one=1{GAP}two=2\n")).append("tests/cases.sh", "check one '[ $one = 1 ]'\n")
}

#[track_caller]
fn shows_the_fix(run: Output) -> Output {
    assert_eq!(strings(&run.task_named(CHANGE)["fail_to_pass"]), ["one"]);
    assert_eq!(run.task_named(CHANGE)["calibrated"], true);
    run.exits(0)
}

#[test]
fn uncommitted_work_shows_its_tests_and_its_unpinned_hunk_and_is_then_cached() {
    in_both_modes(|mode| {
        let repo = project(mode, "");
        let run = shows_the_fix(fix(&repo).check());
        let warning = &run.task()["warnings"][0];
        assert_eq!(json!([warning["code"], warning["path"], warning["line"]]), json!(["unpinned", "lib.sh", 10]));
        assert_eq!(shows_the_fix(repo.check()).trials(), 0);
    });
}

#[test]
fn a_refactor_warns_without_probes_and_blocks_only_when_asked() {
    for (config, kind, code) in [("", "warnings", 0), ("check: {change: block}", "problems", 1)] {
        let repo = project(Isolation::Copy, config);
        let run = fix(&repo).write("tests/cases.sh", "pass old; pass more\n").check().exits(code);
        assert_eq!((run.codes(kind), run.trials()), (vec!["bad-passes".to_owned()], 2));
        run.says("no change in behaviour shown").never_says("unpinned").never_says("orbi shell");
    }
}

#[test]
fn an_error_blocks_only_when_asked() {
    for (config, kind, code) in [("", "warnings", 0), ("check: {change: block}", "problems", 3)] {
        let repo = project(Isolation::Copy, &format!("setup: {{run: exit 1}}\n{config}"));
        assert_eq!(fix(&repo).check().exits(code).says("could not be run on both").codes(kind), ["error"]);
    }
}

#[test]
fn each_other_kind_of_change_gets_its_sentence_and_runs_nothing() {
    for (path, sentence) in [
        (".orbi/notes.txt", "changes no code, test or documentation"),
        ("README.md", "changes only documentation"),
        (".github/workflows/ci.yml", "changes no code but comments"),
        ("tests/cases.sh", "changes tests and no code"),
        ("lib.sh", "changes code and adds or edits no test"),
    ] {
        let run = project(Isolation::Copy, "check: {change: block}").write(path, "new\n").check().exits(0);
        assert_eq!((run.trials(), run.task_names().len()), (0, 0));
        run.says(sentence);
    }
    project(Isolation::Copy, "").append("lib.sh", "# Words.\n").check().exits(0).says("changes no code but comments");
}

#[test]
fn a_test_that_the_base_fails_too_is_left_out_and_a_new_failing_one_is_not() {
    let repo = project(Isolation::Copy, "check: {change: block}");
    repo.append("tests/cases.sh", "fail drifted\n").start_topic();
    shows_the_fix(fix(&repo).check()).says("the base fails them too: `drifted`");
    let run = repo.append("tests/cases.sh", "fail wrong\n").check().exits(1);
    assert_eq!(run.codes("problems"), ["good-fails"]);
    run.says("The checks fail on the head: `wrong` failed");
}

#[test]
fn the_bases_mode_judges_the_change_that_lowers_it() {
    let repo = project(Isolation::Copy, "check: {change: block}");
    fix(&repo).write("tests/cases.sh", "pass other\n");
    repo.write(".orbi/config.yml", repo.read(".orbi/config.yml").replace("block", "off"));
    let run = repo.judge("check").args(&["--accept-weaker"]).run().exits(1);
    assert_eq!(run.codes_of(CHANGE, "problems"), ["bad-passes"]);
}

#[test]
fn a_project_that_is_not_recognised_is_told_so() {
    let repo = project(Isolation::Copy, "");
    let run = fix(repo.remove(".orbi").start_topic()).check().exits(0);
    assert_eq!(run.codes("warnings"), ["error"]);
    run.says("orbi init");
}

#[test]
fn without_configuration_a_crate_is_recognised_and_its_inline_test_counts() {
    let repo = Repo::new(Isolation::Auto);
    repo.write("Cargo.toml", "[package]\nname = 'tiny'\nversion = '0.1.0'\nedition = '2021'\n[lib]\ndoctest = false\n");
    repo.write("Cargo.lock", "version = 4\n\n[[package]]\nname = \"tiny\"\nversion = \"0.1.0\"\n");
    let test = "\n#[test]\nfn is_one() {\n    assert_eq!(one(), 1);\n}\n";
    repo.write("src/lib.rs", "pub fn one() -> u8 {\n    0\n}\n").commit_config();
    repo.append("src/lib.rs", test).check().exits(0).says("changes tests and no code");
    repo.write("src/lib.rs", format!("pub fn one() -> u8 {{\n    1\n}}\n{test}"));
    let run = repo.judge("check").args(&["--repeat", "1"]).run().calibrated();
    assert!(matches!(&strings(&run.task()["fail_to_pass"])[..], [id] if id.ends_with("is_one")));
}

#[test]
fn tasks_in_a_misnamed_folder_are_named_as_not_judged() {
    let repo = project(Isolation::Copy, "");
    for path in [".orbi/task/a.yml", ".orbi/tasks/old/b.yml", "orbi/tasks/c.yml"] {
        repo.write(path, "issue: Mend it.\nbase: v1\ngood: v2\n");
    }
    let run = repo.orbi(&["check"]).run().exits(0).says("there is none in `.orbi/tasks/`").never_says("Passed");
    run.says("`.orbi/task/a.yml`, `.orbi/tasks/old/b.yml`, `orbi/tasks/c.yml`");
}

/// `topic` has the fix in two commits, and `main` has since gained a test that `topic` lacks.
fn diverged() -> Repo {
    let repo = project(Isolation::Copy, "");
    fix(&repo).commit("fix").write("README.md", "more\n").commit("docs").git(&["checkout", "--quiet", "main"]);
    repo.write("tests/later.sh", "").commit("later").write("other", "").commit("latest");
    repo
}

#[test]
fn a_shallow_checkout_of_the_branch_finds_the_merge_base() {
    let origin = diverged();
    let since = format!("Since `{}`", &origin.id("fix^")[..12]);
    shows_the_fix(origin.shallow("topic").check_on("pull_request", &origin.proposal()).run()).says(&since);
    let clone = origin.shallow("topic");
    shows_the_fix(clone.write("README.md", "unpushed\n").commit_config().check()).says(&since);
    origin.checkout("topic");
    shows_the_fix(origin.judge("check").args(&["--base", "later"]).run()).says(&since);
    origin.judge("check").args(&["--base", "latr"]).run().exits(2).says("Did you mean `later`?");
}

#[test]
fn a_shallow_checkout_that_shows_an_older_ancestor_finds_the_latest() {
    let origin = project(Isolation::Copy, "");
    fix(&origin).commit("fix").checkout("main").write("other", "").commit("fork");
    origin.git(&["checkout", "--quiet", "-b", "side"]);
    for step in ["one", "two", "three"] {
        origin.write("README.md", step).commit(step);
    }
    origin.git(&["checkout", "--quiet", "-B", "main", "fork"]);
    origin.write("other", "more").commit("later").git(&["checkout", "--quiet", "topic"]);
    origin.git(&["merge", "--quiet", "--no-edit", "side"]);

    let clone = origin.clone_with(&["--depth=3", "--no-single-branch", "--no-tags"]);
    assert_eq!(clone.git(&["merge-base", "origin/main", "HEAD"]).trim(), origin.id("fork^"));
    let run = clone.judge("check").args(&["--base", "origin/main"]).run();
    shows_the_fix(run).says(&format!("Since `{}`", &origin.id("fork")[..12]));
}

#[test]
fn a_checkout_of_the_base_branch_does_not_pass_for_the_pull_request() {
    let origin = diverged();
    let run = origin.shallow("main").check_on("pull_request_target", &origin.proposal()).run();
    run.exits(3).says("does not have the pull request's commits");
}

#[test]
fn a_shallow_test_merge_is_compared_with_its_first_parent_on_every_event() {
    let origin = diverged();
    let (mut stale, main) = (origin.proposal(), origin.id("main"));
    stale["pull_request"]["base"]["sha"] = json!(origin.id("later"));
    origin.git(&["checkout", "--quiet", "-b", "merged"]);
    origin.git(&["merge", "--quiet", "--no-edit", "topic"]);
    let repository = json!({"default_branch": "main"});
    for (event, payload) in [
        ("pull_request", stale),
        ("merge_group", json!({"merge_group": {"base_sha": main}})),
        ("push", json!({"ref": "refs/heads/main", "before": main, "repository": repository})),
        ("push", json!({"ref": "refs/heads/merged", "before": "0".repeat(40), "repository": repository})),
    ] {
        shows_the_fix(origin.shallow("merged").check_on(event, &payload).run())
            .says(&format!("Since `{}`", &main[..12]));
    }
}

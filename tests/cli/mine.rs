//! `orbi mine`.

use std::io::{BufRead, BufReader};
use std::process::Stdio;

use crate::sample::CONFIG;
use crate::support::{Isolation, Output, Repo, in_both_modes, strings};

fn mine(repo: &Repo, options: &[&str]) -> Output {
    repo.judge("mine").args(options).run()
}

fn kept(run: &Output) -> Vec<String> {
    sorted(run.json()["tasks"].as_array().unwrap().iter().map(|task| task["commit"].as_str().unwrap().to_owned()))
}

fn sorted(ids: impl IntoIterator<Item = String>) -> Vec<String> {
    ids.into_iter().collect::<std::collections::BTreeSet<_>>().into_iter().collect()
}

fn reason(run: &Output, commit: &str) -> serde_json::Value {
    run.json()["dropped"].as_array().unwrap().iter().find(|it| it["commit"] == commit).unwrap()["reason"].clone()
}

#[test]
fn keeps_what_calibrates_and_says_why_it_dropped_each_other_commit() {
    in_both_modes(|mode| {
        let repo = Repo::library(mode);
        repo.config(&CONFIG.replace("repeat: 1", "repeat: 2"));
        let sound = repo.fix("sound", "Fix one thing");
        let docs = repo.write("README.md", "Words.\n").commit_as("Write docs");
        let refactor = repo.function("old", ": tidy").test("again", "old").commit_as("Tidy up");
        let flaky = repo.function("odd", "test $ORBI_REPEAT = 1").test("odd", "odd").commit_as("Fix by chance");
        let breaks = repo.remove("tests/odd.test").function("old", "false").fix("extra", "Fix and break");

        let run = mine(&repo, &[]).exits(0);
        assert_eq!(kept(&run), [sound.as_str()]);
        let reasons = [&repo.id("start"), &docs, &refactor, &flaky, &breaks].map(|commit| reason(&run, commit));
        assert_eq!(reasons, ["no-fix", "no-fix", "bad-passes", "flaky", "good-fails"]);
        repo.calibrate().calibrated();

        let again = mine(&repo, &[]).exits(0);
        assert_eq!((reason(&again, &sound), repo.task_files().len()), ("has-task".into(), 1));
    });
}

#[test]
fn tries_likely_fixes_first_and_stops_at_the_limit() {
    let repo = Repo::library(Isolation::Copy);
    let fixes = sorted(["a", "b"].map(|name| repo.fix(name, &format!("Fix a crash in {name}"))));
    ["c", "d", "e", "f"].into_iter().for_each(|name| drop(repo.fix(name, &format!("Add {name}"))));
    let run = mine(&repo, &["--limit", "1"]).exits(0);
    assert!(fixes.contains(&kept(&run)[0]));
    assert_eq!((repo.task_files().len(), &run.json()["untried"]), (1, &6.into()));
}

#[test]
fn a_fix_that_was_made_twice_gets_one_task() {
    let repo = Repo::library(Isolation::Copy);
    repo.fix("quote", "Fix quotes");
    repo.remove("lib/quote.sh").remove("tests/quote.test").write("README.md", "Words.\n").commit_as("Take it back");
    repo.fix("quote", "Fix quotes again");
    for _ in 0..2 {
        mine(&repo, &[]).exits(0).says(r#""duplicate""#);
        assert_eq!(repo.task_files().len(), 1);
    }
}

#[test]
fn a_test_that_fails_on_both_sides_is_ignored_in_the_file() {
    let repo = Repo::library(Isolation::Copy);
    repo.test("offline", "false").commit_as("Test the network");
    let id = repo.fix("quote", "Quote");
    assert_eq!(strings(&mine(&repo, &[]).exits(0).task()["fail_to_pass"]), ["quote"]);
    let ignored: Vec<String> =
        serde_yaml::from_value(repo.task_file(&format!("quote-{}", &id[..7]))["grader"]["ignore"].clone()).unwrap();
    assert_eq!(ignored, ["offline"]);
    repo.calibrate().calibrated();
}

#[test]
fn a_setup_that_copies_the_source_loses_no_task() {
    let repo = Repo::library(Isolation::Copy);
    repo.code("for file in built/* tests/*.test; do . ./$file; done").commit_as("Build");
    repo.config(&format!("setup: {{run: cp -r lib built, inputs: []}}\n{CONFIG}"));
    let fixes = sorted(["a", "b"].map(|name| repo.fix(name, "Fix it")));
    assert_eq!(kept(&mine(&repo, &[])), fixes);
}

#[test]
fn a_fix_is_not_lost_on_the_copied_source_of_its_parent() {
    let repo = Repo::library(Isolation::Copy);
    repo.code("for file in built/* tests/*.test; do . ./$file; done").commit_as("Build");
    repo.config(&format!("setup: {{run: cp -r lib built, inputs: []}}\n{CONFIG}"));
    repo.fix("a", "Fix it");
    repo.judge("init").run().exits(0);
    let id = repo.fix("b", "Fix it");
    assert!(kept(&mine(&repo, &[])).contains(&id));
}

#[test]
fn commits_share_one_setup_though_some_are_dropped() {
    let repo = Repo::library(Isolation::Copy);
    repo.config(&format!("setup: {{run: touch made, inputs: []}}\n{CONFIG}"));
    repo.fix("a", "Fix it");
    repo.function("old", ": tidy").test("again", "old").commit_as("Fix nothing");
    let run = mine(&repo, &[]);
    assert_eq!((kept(&run).len(), run.setups(), run.trials()), (1, 1, 3));
}

/// A history whose likeliest fix mends a hang, with the id of that and of another fix.
fn with_a_hang() -> (Repo, String, String) {
    let repo = Repo::library(Isolation::Copy);
    // Without a setup, trials on copies do not wait for each other.
    let sound = repo.fix("sound", "Add a thing");
    repo.function("stuck", "sleep 600").commit_as("Add another");
    let hangs = repo.fix("stuck", "Fix a hang");
    (repo, hangs, sound)
}

#[test]
fn a_hanging_commit_is_dropped_and_holds_up_no_other() {
    let (repo, hangs, sound) = with_a_hang();
    assert_eq!(kept(&mine(&repo, &["-j", "2", "--limit", "1", "--timeout", "10m"])), [sound]);
    assert_eq!(reason(&mine(&repo, &["--timeout", "1s"]), &hangs), "timeout");
}

#[test]
fn an_interruption_keeps_what_was_written() {
    let (repo, ..) = with_a_hang();
    let mut orbi = repo.judge("mine").args(&["-j", "2", "--timeout", "10m"]);
    let mut child = orbi.command.stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap();
    let mut log = BufReader::new(child.stderr.take().unwrap()).lines();
    assert!(log.any(|line| line.unwrap().contains("wrote .orbi/tasks/")));
    assert!(repo.command("bash").args(["-c", &format!("kill -INT {}", child.id())]).status().unwrap().success());
    assert_eq!(child.wait().unwrap().code(), Some(130));
    repo.calibrate().calibrated();
}

#[test]
fn a_shallow_clone_is_mined_in_full_and_stays_shallow() {
    let repo = Repo::library(Isolation::Copy);
    let fixes = sorted(["a", "b"].map(|name| repo.fix(name, "Fix it")));
    let clone = repo.clone_with(&["--depth=1"]);
    assert_eq!(kept(&mine(clone.config(CONFIG), &[])), fixes);
    assert_eq!((clone.task_files().len(), clone.git(&["rev-list", "--count", "--all"]).trim()), (2, "1"));
}

#[test]
fn a_merge_counts_only_when_none_of_its_commits_does() {
    let repo = Repo::library(Isolation::Copy);
    let merge = |branch: &str, commits: &dyn Fn() -> String| {
        repo.git(&["switch", "--quiet", "--create", branch]);
        let tip = commits();
        repo.git(&["switch", "--quiet", "main"]);
        repo.git(&["merge", "--quiet", "--no-ff", "--no-edit", branch]);
        (tip, repo.id("HEAD"))
    };
    let (whole, repeats_it) = merge("whole", &|| repo.fix("a", "Fix a"));
    let (_, joins_halves) = merge("halves", &|| {
        repo.test("b", "b").commit_as("Test b");
        repo.function("b", "true").commit_as("Fix b")
    });
    let run = mine(&repo, &[]);
    assert_eq!((kept(&run), reason(&run, &repeats_it)), (sorted([whole, joins_halves]), "merge".into()));
}

#[test]
fn finding_nothing_is_no_success() {
    let repo = Repo::library(Isolation::Copy);
    mine(&repo, &[]).exits(1);
    repo.config(&format!("setup: {{run: 'echo no such package; false'}}\n{CONFIG}")).fix("a", "Fix it");
    mine(&repo, &[]).exits(3).says("no such package");
    mine(repo.remove(".orbi"), &[]).exits(2).says("no command is known");
}

#[test]
fn a_timeout_names_the_setting_that_was_met_also_in_a_later_repeat() {
    let repo = Repo::library(Isolation::Copy);
    let config = CONFIG.replace("repeat: 1", "repeat: 2");
    repo.config(&config).function("slow", "test $ORBI_REPEAT = 1 || sleep 600").test("slow", "slow");
    let id = repo.commit_as("Fix it");
    assert_eq!(reason(&mine(&repo, &["--timeout", "1s"]).says("`--timeout` sets that limit"), &id), "timeout");
    repo.config(&format!("{config}\n  timeout: 1s"));
    mine(&repo, &["--timeout", "1m"]).says("`grader.timeout` sets that limit");
}

#[test]
fn upkeep_is_not_called_code_and_subjects_are_cut_between_words() {
    let repo = Repo::library(Isolation::Copy);
    repo.write(".editorconfig", "root = true\n")
        .commit_as("Tell every editor how this project indents its configuration");
    repo.write(".github/workflows/test.yml", "on: push\n").commit_as("Add CI");
    repo.function("old", "false").commit_as("Break it");
    let run = repo.orbi(&["mine"]).run().exits(1).says("(Add CI): adds or edits no test");
    run.says("project indents its…): adds or edits no test").says("(Break it): adds or edits no test");
}

#[test]
fn a_runner_that_dies_on_the_base_is_not_said_to_show_failed_tests() {
    let repo = Repo::library(Isolation::Copy);
    repo.function("crash", "exit 1").commit_as("Add it");
    let id = repo.fix("crash", "Fix");
    let file = format!(".orbi/tasks/fix-{}.yml", &id[..7]);
    let mined = (vec!["mine"], "none of 2 tests is shown to need the fix");
    for (command, words) in [mined, (vec!["add", &id], "2 required tests (not shown to catch the bug)")] {
        let run = repo.orbi(&command).run().exits(0).says(words).says("before its tests give a result");
        run.never_says("tests need the fix").never_says("fail-to-pass");
        assert_eq!(repo.read(&file).matches("\n# fails-before-tests: ").count(), 1);
        repo.calibrate().calibrated();
        repo.remove(&file);
    }
}

#[test]
fn a_long_history_is_read_to_its_end_and_each_commit_counts_once() {
    let repo = Repo::library(Isolation::Copy);
    let oldest = repo.fix("a", "Fix it");
    (0..70).for_each(|_| drop(repo.git(&["commit", "--quiet", "--allow-empty", "--message", "Fix nothing"])));
    let run = mine(&repo, &[]).exits(0);
    let (dropped, untried) = (run.json()["dropped"].as_array().unwrap().len(), run.json()["untried"].clone());
    assert_eq!((kept(&run), dropped, untried), (vec![oldest], 71, 0.into()));
}

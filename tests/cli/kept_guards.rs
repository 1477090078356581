//! The guards of `.orbi/guards/` in `check`.

use serde_json::{Value, json};

use crate::guards::{GUARD, declare, doubling};
use crate::pull_request::PullRequest;
use crate::support::github::MAINTAINER;
use crate::support::{Isolation, Output, Repo};
use crate::weakening::relabel;

const FOLDER: &str = ".orbi/guards/g";
const PATHS: &str = "paths: [double.sh]";

/// On `main`, the code is right and the guard `g` has `more` keys.
fn project(more: &str) -> Repo {
    let repo = Repo::new(Isolation::Copy);
    declare(&repo, more);
    repo.write("double.sh", doubling("")).commit_config().git(&["checkout", "--quiet", "-b", "topic"]);
    repo
}

fn regress(repo: &Repo) -> &Repo {
    repo.write("double.sh", doubling("3) echo 7 ;;"))
}

/// For each guard that ran, the codes of its problems or warnings.
fn found(run: &Output, kind: &str) -> Value {
    let codes = |guard: &Value| guard[kind].as_array().unwrap().iter().map(|it| it["code"].clone()).collect::<Value>();
    run.json()["guards"].as_array().unwrap().iter().map(codes).collect()
}

#[test]
fn a_guard_runs_when_its_paths_change_and_a_regression_blocks() {
    let repo = project(PATHS);
    let run = repo.write("other.sh", "true\n").check().exits(0).says("no file in their `paths` changed: `g`");
    assert_eq!(found(&run, "problems"), json!([]));
    let run = repo.append("double.sh", "true\n").orbi(&["check"]).run().exits(0);
    run.says("Passed: no tasks, 1 of 1 guard run held");

    let run = regress(&repo).check().exits(1).says("--accept-weaker");
    assert_eq!(found(&run, "problems"), json!([["regressed"]]));
    let seed = run.json()["guards"][0]["seed"].clone();
    let accepted = repo.append("double.sh", "true\n").orbi(&["check", "--accept-weaker"]).run().exits(0);
    accepted.says(&format!("--seed {seed}`")).says("Not blocked").never_says("Passed").never_says("✓");
}

#[test]
fn the_bases_version_judges_whatever_the_change_makes_of_it() {
    let repo = project(PATHS);
    regress(&repo).write(format!("{FOLDER}/generate.sh"), r#"echo '{"class": "small", "input": 1}'"#);
    let run = repo.check().exits(1).says("--- a/generate.sh");
    assert_eq!(found(&run, "problems"), json!([["regressed"], []]));
    assert_eq!(run.codes_of("(guard g)", "problems"), ["weakened"]);
    let run = repo.remove(".orbi").check().exits(1).says("removes the guard `g`");
    assert_eq!(found(&run, "problems"), json!([["regressed"]]));
}

#[test]
fn loosening_is_weakening_and_renaming_or_widening_is_not() {
    let repo = project("must_fix: [small]");
    let before = format!("{GUARD}must_fix: [small]");
    for (from, to, words) in [
        ("must_fix: [small]", "", "takes `small` out of `must_fix`"),
        ("must_fix", "paths: [double.sh]\nmust_fix", "takes `**` out of `paths`"),
        ("  two:", "  #", "drops or rewrites the oracle `two`"),
        ("  two:", "  three: sed 's/.*/{}/'\n  two:", "adds the oracle `three`"),
        ("observe: ", "observe: true; ", "rewrites `observe`"),
    ] {
        repo.guard("g", &before.replace(from, to)).check().exits(1).says(words);
    }
    repo.guard("g", &before.replace("[small]", "[small, large]"));
    repo.write(format!("{FOLDER}/added-inputs.jsonl"), "{\"class\": \"small\", \"input\": 5}\n");
    repo.write(".gitignore", "*.pyc\n").write(format!("{FOLDER}/one.pyc"), "");
    repo.git(&["mv", FOLDER, ".orbi/guards/renamed"]);
    assert_eq!(repo.check().exits(0).task_names(), [] as [&str; 0]);
}

#[test]
fn a_guard_that_cannot_decide_never_passes_and_is_free_to_mend_or_remove() {
    let repo = project(PATHS);
    let generator = format!("{FOLDER}/generate.sh");
    let sound = repo.read(&generator);
    repo.write(&generator, "true").judge("check").args(&["--accept-weaker"]).run().exits(3).says("printed no inputs");

    let main = repo.config("check: {existing: off}").start_topic().id("main");
    regress(&repo).judge("check").args(&["--accept-weaker"]).run().exits(3).says("has this problem too");
    repo.commit_config().check_on("push", &json!({"before": main})).run().exits(3);
    let mended = repo.write(&generator, sound).check().exits(1).says("is not weakening");
    assert_eq!(found(&mended, "problems"), json!([["regressed"]]));
    repo.remove(FOLDER).check().exits(0).says("is not weakening");
}

#[test]
fn a_head_that_crashes_can_be_accepted_and_one_that_cannot_be_set_up_cannot() {
    let repo = project(PATHS);
    let many = r#"for n in $(seq 40); do echo "{\"class\": \"all\", \"input\": $n}"; done"#;
    repo.write(format!("{FOLDER}/generate.sh"), many).config("setup: {run: test ! -f broken}").start_topic();
    let accept = || repo.judge("check").args(&["--accept-weaker"]).run();
    repo.write("double.sh", "exit 1\n");
    accept().exits(0).says("the rest were skipped");
    repo.write("broken", "");
    accept().exits(3).says("The setup of `head`");
}

#[test]
fn a_class_that_the_base_gets_wrong_too_follows_the_mode_for_existing_problems() {
    for (mode, code) in [("block", 1), ("warn", 0)] {
        let repo = project("must_fix: [small]");
        regress(&repo).config(&format!("check: {{existing: {mode}}}")).start_topic().append("double.sh", "true\n");
        repo.check().exits(code).says("still-wrong").says("has this problem too");
    }
}

#[test]
fn a_new_guard_judges_its_own_change_or_else_the_head_alone() {
    let repo = project("");
    repo.remove(".orbi").start_topic();
    declare(&repo, "");
    assert_eq!(found(&regress(&repo).check().exits(1), "problems"), json!([["regressed"]]));

    repo.remove(".orbi").remove("double.sh").start_topic().write("double.sh", doubling(""));
    declare(&repo, "must_fix: [small]");
    repo.check().exits(0).says("tried on the head alone");
    assert_eq!(found(&regress(&repo).check().exits(1), "problems"), json!([["still-wrong"]]));
}

#[test]
fn a_regression_is_told_everywhere_and_accepted_until_its_code_changes_again() {
    let pull = PullRequest::open(project(PATHS));
    let (repo, summary) = (regress(&pull.repo), pull.repo.outside("summary"));
    let in_actions = pull.push().repo.check_on("pull_request", &repo.proposal()).env("GITHUB_ACTIONS", "true");
    let run = in_actions.env("GITHUB_STEP_SUMMARY", &summary).on(&pull.github).run().exits(1);
    run.says("::error file=.orbi/guards/g/guard.yml,line=1,title=orbi%3A regressed in g::");
    let comment = pull.github.world().comments_on(1).remove(0).body;
    for page in [std::fs::read_to_string(summary).unwrap(), comment] {
        assert!(page.contains("**regressed** in `small`") && page.contains("orbi-accept-weaker"), "{page}");
    }

    relabel(&pull, MAINTAINER);
    repo.write("other.sh", "true\n");
    assert_eq!(found(&pull.push().check().exits(0), "warnings"), json!([["regressed"]]));
    repo.write("double.sh", doubling("3 | 4) echo 7 ;;"));
    pull.push().check().exits(1).says("It has lapsed");

    let queued = repo.check_on("merge_group", &json!({"merge_group": {"base_sha": repo.id("main")}})).run();
    assert_eq!(found(&queued.exits(0), "warnings"), json!([["regressed"]]));
}

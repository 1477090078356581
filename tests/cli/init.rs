//! `orbi init`, on a Cargo project.

use crate::support::{Isolation, Repo, strings};

const CONFIG: &str = ".orbi/config.yml";
const WORKFLOW: &str = ".github/workflows/orbi.yml";

fn package(library: &str) -> Repo {
    let repo = Repo::new(Isolation::Copy);
    let manifest = "[package]\nname = 'sum'\nversion = '0.1.0'\nedition = '2021'\n[lib]\ndoctest = false\n";
    repo.write("Cargo.toml", manifest).write("src/lib.rs", library).commit("start");
    repo
}

#[test]
fn writes_what_passes_on_head_and_names_the_tests_that_it_leaves_out() {
    let repo = package("#[test] fn adds() {}\n#[test] fn offline() { panic!() }\n");
    repo.git(&["branch", "--move", "trunk"]);
    let run = repo.judge("init").run().exits(0).says("for want of a network: `offline`").never_says("git ignores");
    let run = run.says(&format!("Replace `OWNER/orbi` in {WORKFLOW} with"));
    assert_eq!(strings(&run.json()["written"]), [WORKFLOW, CONFIG]);
    assert_eq!((run.setups(), run.trials(), &run.json()["passed"]), (1, 1, &1.into()));

    let config = repo.read(CONFIG);
    assert!(config.starts_with("# yaml-language-server: $schema=") && config.contains(r#"ignore: ["offline"]"#));
    let workflow: serde_json::Value = serde_yaml::from_str(&repo.read(WORKFLOW)).unwrap();
    assert_eq!(strings(&workflow["on"]["push"]["branches"]), ["trunk"]);
    assert_eq!(
        strings(&workflow["on"]["pull_request"]["types"]).join(" "),
        "labeled opened reopened synchronize unlabeled"
    );
    assert!(workflow["on"].get("merge_group").is_some());
    repo.judge("init").run().exits(0).never_says("Replace");
}

#[test]
fn tests_in_a_new_module_are_named_as_unable_to_run_on_the_base() {
    let repo = package("#[test] fn old() {}\n");
    repo.write("src/train.rs", "pub fn one() -> u8 { 1 }\n#[test] fn is_one() { assert_eq!(one(), 1) }\n");
    repo.write("src/lib.rs", "pub mod train;\n#[test] fn old() {}\n").commit_as("Add a module");
    for command in [&["mine"][..], &["check", "--base", "start"], &["add", "HEAD"]] {
        repo.orbi(command).run().says("the new module `src/train.rs`").never_says("has no test that fails");
    }
}

#[test]
fn falls_back_where_the_first_choice_fails_and_old_commits_follow() {
    let library = |sum: &str| format!("#![deny(warnings)]\nfn unused() {{}}\npub fn sum() -> u8 {{ {sum} }}\n");
    let repo = package(&library("3"));
    repo.write("src/lib.rs", library("4")).write("tests/sum.rs", "#[test] fn adds() { assert_eq!(sum::sum(), 4) }");
    repo.commit_as("Fix the sum");
    repo.judge("init").run().exits(0).says("The first choice, Cargo, did not pass");
    assert!(repo.read(CONFIG).contains("--cap-lints"));

    // Today's code needs no fallback, and that commit still does.
    repo.remove(".orbi").write("src/lib.rs", "pub fn sum() -> u8 { 4 }\n").commit_as("Tidy up");
    assert_eq!(strings(&repo.judge("mine").run().exits(0).task()["fail_to_pass"]), ["adds"]);
    assert!(repo.read(&format!(".orbi/tasks/{}", repo.task_files()[0])).contains("--cap-lints"));
}

#[test]
fn overwrites_nothing_and_proves_what_is_there() {
    let repo = package("");
    repo.config("grader: {checks: [{run: echo not today; false}]}")
        .write(WORKFLOW, "mine")
        .write(".gitignore", ".orbi/");
    let before = repo.read(CONFIG);
    let run = repo.judge("init").run().exits(1).says("not today").says("git ignores");
    assert_eq!(strings(&run.json()["kept"]), [WORKFLOW, CONFIG]);
    assert_eq!([repo.read(CONFIG), repo.read(WORKFLOW)], [before, "mine".into()]);
}

#[test]
fn a_project_that_is_not_recognised_gets_no_files() {
    let repo = Repo::new(Isolation::Copy);
    repo.judge("init").run().exits(2).says("no commit yet");
    repo.write("Makefile", "test:\n").commit("start").judge("init").run().exits(2).says("grader.checks");
    assert_eq!(repo.git(&["status", "--porcelain"]), "");
}

#[test]
fn a_submodule_that_cannot_be_had_is_named_as_the_cause() {
    let repo = package("#[test] fn adds() {}\n");
    repo.write(".gitmodules", "[submodule \"data\"]\npath = data\nurl = ../gone\n").git(&["add", ".gitmodules"]);
    repo.git(&["update-index", "--add", "--cacheinfo", &format!("160000,{},data", "1".repeat(40))]);
    repo.git(&["commit", "--quiet", "--message", "Add data"]);
    repo.judge("init").run().exits(3).says("cannot get the submodule data").says("git submodule update --init");
}

//! `orbi export harbor` and `orbi export swebench`, with the exported scripts run for real.

use std::fs;

use serde_json::{Value, json};

use crate::sample::{CONFIG, RUNNER};
use crate::support::exported::Testbed;
use crate::support::{Isolation, Output, Repo};

const BASE: &str = "pass old; fail 'a b'; fail net";
const GOOD: &str = "pass old; pass 'a b'; fail net";

/// The setup copies the source, the fix brings the tests, and the grader has a file of its own.
fn project() -> Repo {
    let repo = Repo::new(Isolation::Copy);
    repo.commit_code("base", BASE).write("tests/run.sh", RUNNER).commit_code("good", GOOD);
    repo.config(&CONFIG.replace("run.sh,", "run.sh ./oracle.sh,"));
    repo.write(".orbi/tasks/oracle/oracle.sh", r#". ./built.sh; check env '[ "$WORD" = "007" ]'"#);
    repo.declare("setup: {run: cp code.sh built.sh}\nenv: {WORD: '007'}\ngrader: {files: oracle, ignore: [net]}");
    repo
}

fn export(repo: &Repo, format: &str) -> Output {
    repo.orbi(&["export", format, "--format", "json", "--isolation", "copy"]).arg(repo.outside("out")).run()
}

#[test]
fn a_harbor_task_rewards_the_solution_and_nothing_less() {
    let repo = project();
    export(&repo, "harbor").calibrated();
    let testbed = Testbed::build(&repo.outside("out/fix"), "environment");
    let seen = testbed.bash("git status --short; git cat-file --batch-all-objects --batch; ls").exits(0);
    seen.says("built.sh").never_says("??").never_says(GOOD).never_says("run.sh").never_says("oracle");
    assert_eq!(testbed.reward().as_deref(), Some("0"));

    testbed.repo.write("tests/run.sh", "echo 'ok 1 - old\nok 2 - a b\nok 3 - env\n1..3'").write("oracle.sh", GOOD);
    assert_eq!(testbed.reward().as_deref(), Some("0"));
    testbed.bash("\"$TASK/solution/solve.sh\"; git commit -qam Done").exits(0);
    assert_eq!(testbed.reward().as_deref(), Some("1"));
    testbed.repo.code("pass 'a b'");
    assert_eq!(testbed.reward().as_deref(), Some("0"));
}

#[test]
fn a_grader_that_does_not_hold_in_the_image_gives_no_reward() {
    let repo = project();
    export(&repo, "harbor").calibrated();
    let testbed = Testbed::build(&repo.outside("out/fix"), "environment");
    testbed.bash("\"$TASK/solution/solve.sh\"").exits(0);
    let file = repo.outside("out/fix/tests/grader.json");
    let grader = fs::read_to_string(&file).unwrap();
    for (from, to) in [("cp code.sh", "absent-tool code.sh"), (r#""old""#, r#""skipped here""#)] {
        fs::write(&file, grader.replace(from, to)).unwrap();
        assert_eq!(testbed.reward(), None);
    }
}

#[test]
fn a_swebench_task_prints_its_listed_tests_and_imports_again() {
    let repo = project();
    export(&repo, "swebench").calibrated();
    let row: Value = serde_json::from_slice(&fs::read(repo.outside("out/instances.jsonl")).unwrap()).unwrap();
    assert_eq!(json!([row["FAIL_TO_PASS"], row["PASS_TO_PASS"]]), json!([["a%20b", "orbi::verdict"], ["env", "old"]]));
    assert!(!row["patch"].to_string().contains("run.sh") && row["test_patch"].to_string().contains("run.sh"));

    let testbed = Testbed::build(&repo.outside("out/tasks/fix"), ".");
    let statuses = || {
        let log = testbed.bash("\"$TASK/eval.sh\"").says(">>>>> End Test Output").stdout;
        log.lines().filter(|line| line.starts_with(char::is_uppercase)).collect::<Vec<_>>().join(", ")
    };
    testbed.repo.append("code.sh", "echo 'PASSED a%20b' >&2");
    assert_eq!(statuses(), "FAILED a%20b, PASSED env, PASSED old, FAILED orbi::verdict");
    testbed.bash("git checkout -q .; git apply \"$TASK/gold.patch\"").exits(0);
    assert_eq!(statuses(), "PASSED a%20b, PASSED env, PASSED old, PASSED orbi::verdict");

    repo.remove(".orbi/tasks").append(".orbi/config.yml", "setup: {run: cp code.sh built.sh}\nenv: {WORD: '007'}");
    let imported = repo.judge("import").arg(repo.outside("out/instances.jsonl")).run().calibrated();
    assert!(imported.codes("warnings").is_empty());
}

#[test]
fn only_calibrated_and_portable_tasks_are_written_and_nothing_is_overwritten() {
    let repo = Repo::sample(Isolation::Copy);
    repo.task("weak", "base: good\ngood: good").task("odd name", "base: base\ngood: good");
    repo.task("secret", "base: base\ngood: good\ngrader: {pass_env: [TOKEN]}");
    export(&repo, "harbor").exits(1).says("Wrote 1 of 4 tasks").says("cannot name an image").says("takes `TOKEN`");
    let written: Vec<_> = fs::read_dir(repo.outside("out")).unwrap().map(|entry| entry.unwrap().file_name()).collect();
    assert_eq!(written, ["fix"]);
    export(&repo, "swebench").exits(2).says("is not an empty folder");
}

//! `orbi import`.

use serde_json::{Value, json};

use crate::sample::{BROKEN, CONFIG, FIXED, RUNNER};
use crate::support::{Isolation, Output, Repo, strings};

const ISSUE: &str = "Mend it: “now”\r\n\r\n  # not a comment\r\n";

/// A repository with no task, and an instance whose test patch adds `tests/run.sh`.
fn project(base: &str, good: &str) -> (Repo, Value) {
    let repo = Repo::new(Isolation::Copy);
    repo.config(CONFIG)
        .commit_code("base", base)
        .commit_code("fixed", good)
        .write("tests/run.sh", RUNNER)
        .commit("good");
    let row = json!({
        "instance_id": "a__b-1", "repo": "a/b", "base_commit": repo.id("base"), "version": 1.1,
        "patch": repo.diff("base", "fixed"), "test_patch": repo.diff("fixed", "good"),
        "problem_statement": ISSUE, "hints_text": "The answer.", "created_at": "2024-01-01T00:00:00Z",
        "FAIL_TO_PASS": "[\"new\"]", "PASS_TO_PASS": ["old"],
    });
    repo.checkout("base");
    (repo, row)
}

fn with(row: &Value, key: &str, value: impl Into<Value>) -> Value {
    let mut row = row.clone();
    row[key] = value.into();
    row
}

fn import(repo: &Repo, text: impl AsRef<[u8]>, args: &[&str]) -> Output {
    repo.write("rows", text).judge("import").args(&["rows"]).args(args).run()
}

#[test]
fn an_instance_becomes_a_task_that_calibrates_and_scores() {
    let (repo, row) = project(BROKEN, FIXED);
    let imported = import(&repo, format!("\u{feff}{row}\r\n\r\n{row}\r\n"), &["--set", "lite"]).calibrated();
    assert_eq!(strings(&imported.task()["fail_to_pass"]), ["new"]);
    assert!(imported.codes("warnings").is_empty());
    let text = repo.read(".orbi/tasks/a__b-1.yml");
    let task: Value = serde_yaml::from_str(&text).unwrap();
    assert_eq!(json!([task["issue"], task["set"], task["repo"]]), json!([ISSUE, "lite", null]));
    assert!(!text.contains("The answer"));
    repo.score("a__b-1", &["--rev", "fixed"]).scored("pass");
    repo.score("a__b-1", &["--rev", "base"]).scored("fail");

    repo.append(".orbi/tasks/a__b-1.yml", "# mine\n");
    import(&repo, json!([row]).to_string(), &[]).calibrated().says("Left as they were");
    assert_eq!(repo.read(".orbi/tasks/a__b-1.yml"), text + "# mine\n");
}

#[test]
fn tests_that_fail_with_the_fix_are_left_out_unless_the_instance_is_judged_on_them() {
    let (repo, row) = project("pass a; pass old; fail net; fail new", "pass a; pass old; fail net; pass new");
    let rows = json!([
        row,
        with(&with(&row, "instance_id", "kept"), "PASS_TO_PASS", json!(["old", "net"])),
        with(&with(&row, "instance_id", "unfixed"), "FAIL_TO_PASS", json!(["new", "net"])),
        with(&with(&row, "instance_id", "unlike"), "FAIL_TO_PASS", json!(["new", "a", "absent"])),
    ]);
    let output = import(&repo, rows.to_string(), &[]).exits(1);
    assert!(output.task_named("a__b-1")["calibrated"] == true && output.codes_of("a__b-1", "warnings").is_empty());
    assert_eq!(output.codes_of("kept", "warnings"), ["unlike-published"]);
    assert_eq!(output.codes_of("unfixed", "problems"), ["good-fails"]);
    output.says("has to pass here: `net`").says("has to pass here: `absent`").says("on the base here: `a`");
}

#[test]
fn a_hidden_glob_never_covers_the_fix() {
    let (repo, row) = project(BROKEN, FIXED);
    repo.config(&CONFIG.replace("'tests/**'", "'**/*.sh'"));
    import(&repo, row.to_string(), &[]).calibrated();
    assert!(repo.read(".orbi/tasks/a__b-1.yml").contains(r#"hidden: ["tests/run.sh"]"#));
}

#[test]
fn an_unsound_instance_is_reported_and_the_others_are_imported() {
    let (repo, row) = project(BROKEN, FIXED);
    let named = |name, key, value: &str| with(&with(&row, "instance_id", name), key, value);
    let rows = json!([
        named("../outside", "hints_text", ""),
        named("silent", "problem_statement", " "),
        named("stale", "patch", &repo.diff("fixed", "base")),
        row,
    ]);
    let output = import(&repo, rows.to_string(), &[]).exits(3);
    assert_eq!(output.task_named("a__b-1")["calibrated"], true);
    output.says("cannot name a task").says("`problem_statement` is empty").says("`patch`: the patch does not apply");
    assert_eq!(repo.calibrate().calibrated().task_names(), ["a__b-1"]);
}

#[test]
fn a_faulty_file_writes_nothing() {
    let (repo, row) = project(BROKEN, FIXED);
    import(&repo, format!("{row}\n{}", with(&row, "patch", "x")), &[])
        .exits(2)
        .says("rows:2: `a__b-1` is on line 1 too");
    import(&repo, format!("{row}\n{{\"instance_id\": \"x\"}}"), &[]).exits(2).says("rows:2: missing field `repo`");
    import(&repo, b"PAR1\xff", &[]).exits(2).says("Parquet converts");
    import(&repo, row.to_string(), &["a__b-2"]).exits(2).says("Did you mean `a__b-1`?");
    assert!(!repo.dir().join(".orbi/tasks").exists());
}

#[test]
fn chosen_instances_of_another_repository_are_imported() {
    let (code, row) = project(BROKEN, FIXED);
    let study = Repo::without_git(Isolation::Copy);
    study.config(CONFIG);
    let rows = json!({"a__b-1": row, "other": with(&row, "instance_id", "other")});
    let output = import(&study, rows.to_string(), &["a__*", "--repo", &code.url()]).calibrated();
    assert_eq!(output.task_names(), ["a__b-1"]);
    assert!(study.read(".orbi/tasks/a__b-1.yml").contains(&format!("repo: {}", code.url())));
}

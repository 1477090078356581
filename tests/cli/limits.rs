//! Each input over its limit in `docs/limits.md`, with less memory than it would take.

use std::fs::File;

use serde_json::json;

use crate::sample::FIXED;
use crate::scripted::{FIX, course};
use crate::support::{Isolation, Output, Repo};

const MIB: u32 = 256;
/// For an endless stream, which is held up to a limit of 256 MiB in a buffer that doubles.
const MIB_FOR_A_STREAM: u32 = 768;

fn sample() -> Repo {
    Repo::sample(Isolation::Copy)
}

/// Makes a file of 8 GiB that takes no room.
fn huge<'a>(repo: &'a Repo, path: &str) -> &'a Repo {
    File::create(repo.write(path, "").dir().join(path)).unwrap().set_len(8 << 30).unwrap();
    repo
}

fn judge(repo: &Repo, mib: u32, args: &[&str]) -> Output {
    repo.orbi_within(mib, args).args(&["--format", "json", "--isolation", "copy"]).run()
}

fn mistake(repo: &Repo, message: &str) {
    repo.orbi_within(MIB, &["validate"]).run().exits(2).says(message);
}

#[test]
fn a_file_of_the_configuration() {
    for (path, message) in [
        (".orbi/config.yml", "`.orbi/config.yml` cannot be read: it is larger than 4 MiB"),
        (".orbi/tasks/issue.md", "`issue.md` cannot be read: it is larger than 4 MiB"),
        (".orbi/harnesses/prompt.md", "`prompt.md` cannot be read: it is larger than 4 MiB"),
        (".orbi/tasks/a.patch", "`a.patch` cannot be read: it is larger than 256 MiB"),
        (".orbi/tasks/more/a", "`.orbi/tasks/more` cannot be read: it is larger than 256 MiB"),
        (".orbi/guards/g/a", "`.orbi/guards/g` cannot be read: it is larger than 256 MiB"),
    ] {
        let repo = sample();
        let task = "{issue_file: issue.md, base: base, good: {patch: a.patch}, grader: {files: more}}";
        repo.write(".orbi/tasks/fix.yml", task).harness("h", "implement: {agent: command, run: a, prompt: prompt.md}");
        mistake(huge(repo.guard("g", "{generate: a, observe: b}"), path), message);
    }
}

#[test]
fn the_values_of_a_yaml_file() {
    let repo = sample();
    let aliases: String = (1..30).map(|n| format!("a{n}: &a{n} [*a{0}, *a{0}, *a{0}]\n", n - 1)).collect();
    for (yaml, message) in [
        (format!("path: [{}]", "a,".repeat(1_000_000)), "the file has more than 250000 keys and values"),
        (format!("path:\n{}a", "- ".repeat(1_000_000)), "lists and maps are nested more than 32 deep"),
        (format!("a0: &a0 a\n{aliases}"), "anchors and aliases stand for more than 16 MiB"),
        ("setup: {run: a, timeout: 31d}".into(), "30 days"),
        ("calibration: {repeat: 1001}".into(), "1000"),
        ((0..300).map(|n| format!("unknown{n}: a\n")).collect(), "100 more from here on"),
    ] {
        mistake(repo.config(&yaml), message);
    }
}

#[test]
fn a_file_that_a_flag_names() {
    let repo = sample();
    huge(&repo, "huge");
    judge(&repo, MIB, &["score", "fix", "--patch", "huge"]).exits(2).says("huge: it is larger than 256 MiB");
    judge(&repo, MIB_FOR_A_STREAM, &["score", "fix", "--patch", "/dev/zero"]).exits(2).says("larger than 256 MiB");
    judge(&repo, MIB, &["score", "--predictions", "huge"]).exits(2).says("huge: it is larger than 2048 MiB");
    judge(&repo, MIB, &["import", "huge"]).exits(2).says("huge: it is larger than 2048 MiB");
}

#[test]
fn an_event() {
    let repo = Repo::gated();
    let check = huge(&repo, "../event.json").orbi_within(MIB, &["check"]).env("GITHUB_EVENT_NAME", "push");
    check.env("GITHUB_EVENT_PATH", "../event.json").run().exits(3).says("event.json: it is larger than 256 MiB");
}

#[test]
fn what_an_agent_leaves_and_a_run_stores() {
    let repo = sample();
    let reviewer = r#"yes | head -c 20000000 || true; printf '{"verdict": "pass", %2000000s "findings": []}' > "$ORBI_OUT/review.json""#;
    let run =
        judge(repo.with_reviewer(FIX, reviewer), MIB, &["run", "--unsealed", "--harness", "h"]).exits(0).only_run();
    assert_eq!(course(&run), json!(["pass", "invalid", 1, "agent"]));
    assert!(repo.all_results().len() < 2 << 20);

    let report = || repo.orbi_within(MIB, &["report", "--html", "../page.html"]).run().exits(3);
    let id = run["id"].as_str().unwrap();
    huge(&repo, &format!(".orbi/results/{id}.files/{}", run["patch"].as_str().unwrap()));
    report().says("it is larger than 2048 MiB");
    huge(&repo, &format!(".orbi/results/{id}.json"));
    report().says(&format!("{id}.json: it is larger than 256 MiB"));
}

/// Calibrates a task whose known-good runs `code` as its check.
fn cut_off(format: &str, mib: u32, code: &str, clause: &str) {
    let repo = Repo::sample_of(Isolation::Copy, "exit 1", code);
    repo.declare(&format!("grader: {{checks: [{{run: bash code.sh, report: {format}}}]}}"));
    judge(&repo, mib, &["calibrate"]).refused("good-fails").says(clause);
}

#[test]
fn a_report_on_stdout() {
    cut_off("tap", MIB, "printf '%9000000s\\n1..1\\nok\\n'", "a line of the output is longer than 8 MiB");
    cut_off("tap", MIB, "printf '1..0\\n%400sok\\n'", "subtests nest more than 32 deep");
}

#[test]
fn the_tests_of_a_report() {
    let code = "echo running 4000000000 tests; echo 'test result: ok. 4000000000 passed; 0 failed; 0 ignored'";
    cut_off("libtest", MIB, code, "the report has more than 1000000 tests");
}

#[test]
fn the_names_in_a_report() {
    let code = r"printf 'running 1 test\nfailures:\n'; for n in {1..40}; do printf '    %08000000d\n' 0; done";
    cut_off("libtest", MIB_FOR_A_STREAM, code, "the names in the report take more than 256 MiB");
}

#[test]
fn a_junit_report() {
    for (code, clause) in [
        (r#"dd of="$ORBI_REPORT" bs=1048576 seek=8192 count=0"#, "the XML is larger than 256 MiB in all"),
        (r#"yes '<testsuite>' | head -n 1000000 > "$ORBI_REPORT""#, "the report nests more than 100 deep"),
        (r#"mkdir "$ORBI_REPORT"; cd "$ORBI_REPORT"; seq 100001 | xargs touch"#, "more than 100000 files and folders"),
    ] {
        cut_off("junit", MIB, code, clause);
    }
}

#[test]
fn a_log_keeps_its_end() {
    let repo = Repo::sample_of(Isolation::Copy, FIXED, "head -c 300000000 /dev/zero; seq 100000; exit 1");
    let run = judge(repo.declare("grader: {checks: [{run: bash code.sh}]}"), MIB, &["calibrate"]);
    assert!(run.stdout.len() < 200_000);
    run.exits(1).says(r"99999\n100000");
}

#[test]
fn what_a_guard_prints() {
    let repo = sample();
    repo.guard("g", "{generate: cat /dev/zero, observe: cat}");
    judge(&repo, MIB_FOR_A_STREAM, &["guard", "g", "--base", "base"]).exits(3).says("printed more than 256 MiB");
}

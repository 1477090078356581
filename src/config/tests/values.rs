//! What sound files mean.

use std::time::Duration;

use super::*;

const FULL_CONFIG: &str = r#"
version: 1
setup:                               # installs dependencies
  run: uv sync
  inputs: [pyproject.toml, uv.lock]
  pass_env: [UV_INDEX_PASSWORD]
path: [.venv/bin]
env: {TZ: UTC, LANG: C}
cwd: .
grader:
  hidden: ["tests/**"]
  checks:
    - run: pytest --junitxml="$ORBI_REPORT"
      report: junit
    - {name: types, run: mypy .}
  ignore: []
  timeout: 5m
  network: false
calibration: {repeat: 3, probes: off}
check: {change: block, existing: warn, budget: 90s}
"#;

const FULL_TASK: &str = r#"
issue: What the agent is told.       # or issue_file
set: narrow
repo: https://example.com/a/b.git
base: v1.2.1
good: [v1.2.6, {patch: other-fix.patch}]
bad:
  - v1.2.5
  - {rev: v1.2.2, why: mends only the example, passes: ["*example*"], fails: ["*constructor*"]}
  - {rev: v1.2.3, expect: timeout}
grader:
  from: v1.2.6
  files: oracle/
"#;

fn names(task: &Task) -> Vec<&str> {
    let bad = task.bad.iter().map(|bad| &bad.revision);
    let all = [&task.base.revision].into_iter().chain(&task.good).chain(bad).chain(&task.grader.from);
    all.map(|revision| revision.name.as_str()).collect()
}

#[test]
fn every_key_is_read() {
    let Project { calibration, check, defaults, tasks, .. } = project(&[
        ("config.yml", FULL_CONFIG),
        ("tasks/a.yml", FULL_TASK),
        ("tasks/other-fix.patch", "+a\r\n"),
        ("tasks/oracle/tests/test_a.py", "assert a"),
    ]);
    assert_eq!((calibration.repeat.get(), calibration.probes), (3, Mode::Off));
    assert_eq!((check.change, check.existing, check.budget), (Mode::Block, Mode::Warn, Duration::from_secs(90)));
    assert!(defaults.grader.unwrap().files.is_empty());
    assert_eq!(defaults.environment.path, [".venv/bin"]);

    let [task] = &tasks[..] else { panic!("{tasks:?}") };
    assert_eq!([&task.name, &task.issue, &task.set], ["a", "What the agent is told.", "narrow"]);
    assert_eq!(task.repo.as_ref().unwrap().value, "https://example.com/a/b.git");
    assert_eq!(names(task), ["v1.2.1", "v1.2.6", "other-fix.patch", "v1.2.5", "v1.2.2", "v1.2.3", "v1.2.6"]);
    assert!(matches!(&task.good[1].source, Source::Patch(bytes) if **bytes == *b"+a\r\n"));
    let partial = &task.bad[1];
    assert_eq!((partial.revision.at.line(), partial.revision.at.text()), (9, "v1.2.2"));
    assert_eq!(partial.why.as_deref(), Some("mends only the example"));
    assert_eq!(partial.expect.passes.patterns(), ["*example*"]);
    assert_eq!(partial.expect.fails.patterns(), ["*constructor*"]);
    assert_eq!(task.bad.iter().map(|bad| bad.expect.timeout).collect::<Vec<_>>(), [false, false, true]);

    let setup = task.environment.setup.as_ref().unwrap();
    assert_eq!((setup.run.as_str(), setup.timeout), ("uv sync", Duration::from_mins(30)));
    assert_eq!(setup.pass_env, ["UV_INDEX_PASSWORD"]);
    assert!(setup.inputs.as_ref().unwrap().matches("uv.lock"));
    assert_eq!(task.environment.cwd, "");
    let hidden = task.grader.hidden.as_ref().unwrap();
    assert_eq!((hidden.at.file.path.as_str(), hidden.at.text()), (".orbi/config.yml", r#"["tests/**"]"#));
    assert_eq!(task.grader.files[0].path, "tests/test_a.py");
    assert_eq!(task.grader.checks[0].report, Some(ReportFormat::Junit));
    assert_eq!(task.grader.checks[1], Check { name: "types".into(), run: "mypy .".into(), report: None });
}

#[test]
fn defaults_apply_without_a_folder_or_a_config() {
    for files in [&[][..], &[("config.yml", "")], &[("config.yml", "---\n# nothing yet\n")], &[("tasks/notes", "")]] {
        let Project { calibration, check, defaults, tasks, .. } = project(files);
        assert_eq!((calibration.repeat.get(), calibration.probes), (2, Mode::Warn));
        assert_eq!((check.change, check.existing, check.budget), (Mode::Warn, Mode::Block, Duration::from_mins(2)));
        assert!(tasks.is_empty() && defaults.grader.is_none() && defaults.environment.setup.is_none());
    }
    let task = &project(&[("tasks/a.yaml", &format!("{TASK}{CONFIG}"))]).tasks[0];
    assert_eq!((task.set.as_str(), task.grader.timeout), ("default", Duration::from_mins(10)));
    assert!(!task.grader.network && !task.grader.serial && task.grader.hidden.is_none());
}

#[test]
fn a_task_overrides_key_by_key() {
    let own = "setup: {run: make}\nenv: {TZ: CET, A: ''}\npath: []\ncwd: ./a/../b/\n\
               grader: {timeout: 1h 30m, network: true, serial: true, pass_env: [DB], protect: [x], ignore: ['*y']}";
    let Task { environment, grader, .. } = task(FULL_CONFIG, &format!("{TASK}{own}"));
    let setup = environment.setup.unwrap();
    assert_eq!((setup.run.as_str(), setup.inputs.unwrap().patterns().len()), ("make", 2));
    assert_eq!(format!("{:?}", environment.env), r#"{"A": "", "LANG": "C", "TZ": "CET"}"#);
    assert_eq!((environment.path.len(), environment.cwd.as_str()), (0, "b"));
    assert_eq!((grader.timeout, grader.checks.len()), (Duration::from_mins(90), 2));
    assert!(grader.network && grader.serial && grader.hidden.is_some() && grader.pass_env == ["DB"]);
    assert!(grader.protect.matches("x") && grader.ignore.matches("xy"));
}

#[test]
fn a_task_can_do_without_setup_and_hidden_files() {
    let task = task(FULL_CONFIG, &format!("{TASK}setup: null\ngrader: {{hidden: []}}"));
    assert!(task.environment.setup.is_none() && task.grader.hidden.is_none());
}

#[test]
fn text_that_looks_like_something_else_is_kept_exactly() {
    for id in ["1234567", "12345e7", "0123456", "3.10", "0b10101", "0x1f", "1e999", "true", "no", "2024-01-01"] {
        let text = format!(
            "issue: {id}\nbase: {{rev: {id}}}\ngood: {id}\nbad: [{id}, {{rev: {id}}}]\n\
             env: {{A: {id}}}\ngrader:\n  from: {id}"
        );
        let task = task(CONFIG, &text);
        assert_eq!(names(&task), [id; 5]);
        assert_eq!([&task.issue, &task.environment.env["A"]], [id, id]);
    }
}

#[test]
fn a_byte_order_mark_and_crlf_change_nothing() {
    let config = "grader:\n  checks:\n    - run: |\n\n        echo 'ein sehr langer Satz über 日本語'\n        make\n";
    let text = "issue_file: é.md\nset: \"日本\n  語\"\nbase: {why: ünï, rev: v1}\ngood: v2\n";
    let plain = [("config.yml", config), ("tasks/a.yml", text), ("tasks/é.md", "One\ntwo\n")];
    let windows = plain.map(|(path, text)| (path, format!("\u{feff}{}", text.replace('\n', "\r\n"))));
    let task = project(&windows.each_ref().map(|(path, text)| (*path, text.as_str()))).tasks.remove(0);
    assert_eq!(format!("{task:?}"), format!("{:?}", project(&plain).tasks[0]));
    assert_eq!(task.issue, "One\ntwo\n");
    assert_eq!(task.grader.checks[0].name, "echo 'ein sehr langer Satz über 日本語'");
    assert_eq!((task.base.revision.at.line(), task.base.revision.at.text()), (4, "v1"));
}

#[test]
fn places_stay_right_after_a_block_of_non_ascii_text() {
    let task = task(CONFIG, &format!("issue: |\n  {}\nbase: 'it''s'\ngood: [\"a\\\"b\", v2]", "日本語".repeat(40)));
    let places = [&task.base.revision, &task.good[0], &task.good[1]].map(|it| (it.at.line(), it.at.text()));
    assert_eq!(places, [(3, "'it''s'"), (4, r#""a\"b""#), (4, "v2")]);
}

#[test]
fn stray_files_do_no_harm_and_tasks_are_sorted_by_name() {
    let strays = ["scratch.yml", "runs/1/a.yml", "config.yml.bak", "tasks/a.yml~", "tasks/.#a.yml", "tasks/._a.yml"];
    let more = ["tasks/#a.yml#", "tasks/a.yml.orig", "tasks/README.md", "tasks/oracle/b.yml", "tasks/c.yml/d"];
    let mut files: Vec<_> = strays.into_iter().chain(more).map(|path| (path, "{\0")).collect();
    files.extend([("config.yaml", CONFIG), ("tasks/a.yml", TASK), ("tasks/a-b.yaml", TASK), ("tasks/v1.2.YML", TASK)]);
    assert_eq!(project(&files).tasks.iter().map(|task| &task.name).collect::<Vec<_>>(), ["a", "a-b", "v1.2"]);
}

#[test]
fn the_examples_of_the_manual_load() {
    let manual = include_str!("../../../docs/configuration.md");
    let mut examples = manual.split("```yaml").skip(1).filter_map(|rest| rest.split("```").next());
    let (config, task) = (examples.next().unwrap(), examples.next().unwrap());
    let project = project(&[("config.yml", config), ("tasks/a.yml", task), ("tasks/other-fix.patch", "+a\n")]);
    assert_eq!(project.tasks[0].grader.timeout, Duration::from_mins(2));
}

#[test]
fn aliases_and_merge_keys_stand_for_what_they_name() {
    let text = "issue: Broken.\nbase: &old v1\ngood: v2\nenv: {<<: [{A: first, B: first}, {A: second}], B: *old}\n\
                bad: [&half {rev: v3, why: half}, {<<: *half, rev: v4}]";
    let task = task(CONFIG, text);
    assert_eq!(Vec::from_iter(task.environment.env), [("A".into(), "first".into()), ("B".into(), "v1".into())]);
    let bad = task.bad.iter().map(|bad| (bad.revision.name.as_str(), bad.why.as_deref()));
    assert_eq!(bad.collect::<Vec<_>>(), [("v3", Some("half")), ("v4", Some("half"))]);
}

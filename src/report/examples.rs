//! Documents that the tests of every output draw.

use std::sync::Arc;

use super::{Document, Gate};
use crate::config::{Location, Mistake, SourceFile};
use crate::grade::*;

pub const HOSTILE: &str = "::error::a @team <img src=x> [a](b) a|b\\|c ``` \x1b[2J\u{202e}\u{e0041}\r::add-mask::b\n\n  ::warning::c\n```\n<img> `##[error]d \\";

/// No line of `text` is a workflow command or can take over a terminal.
pub fn assert_inert(text: &str) {
    assert!(!text.contains(['\x1b', '\r', '\u{202e}', '\u{e0041}']) && !text.contains("##["), "{text}");
    assert!(text.lines().all(|line| !line.trim_start().starts_with("::")), "{text}");
}

fn strings(texts: &[&str]) -> Vec<String> {
    texts.iter().map(|&text| text.to_owned()).collect()
}

fn revision(role: Role, name: &str, outcome: Outcome, failed: &[&str]) -> RevisionResult {
    let (passed, cached) = (12 - failed.len(), role == Role::Good);
    RevisionResult {
        name: name.into(),
        role,
        outcome,
        failed: strings(failed),
        passed,
        reason: None,
        cached,
        seconds: 1.3,
    }
}

fn finding(code: Code, message: &str, next: &str) -> Finding {
    Finding::new(code, message, next)
}

pub fn calibrated(name: &str) -> TaskResult {
    let failed = ["round trip", "should be equal", "should be equal", "keeps[\\]", "quotes"];
    TaskResult {
        probes: None,
        name: name.into(),
        kind: crate::grade::Kind::Pinned,
        file: Some(format!(".orbi/tasks/{name}.yml")),
        calibrated: true,
        problems: Vec::new(),
        warnings: Vec::new(),
        fail_to_pass: strings(&failed),
        required: 12,
        revisions: vec![
            revision(Role::Base, "v1.2.1", Outcome::Fail, &failed),
            revision(Role::Good, "v1.2.6", Outcome::Pass, &[]),
        ],
    }
}

pub fn weak(name: &str) -> TaskResult {
    let problem = finding(Code::BadPasses, "The known-bad `半分の修正` passes.", "Add a test that it fails.");
    let mut task =
        TaskResult { calibrated: false, problems: vec![Finding { line: Some(4), ..problem }], ..calibrated(name) };
    task.revisions.insert(1, revision(Role::Bad, "半分の修正", Outcome::Pass, &[]));
    task
}

pub fn broken(name: &str) -> TaskResult {
    let problem = finding(Code::Error, "The setup failed on `v1.2.1`.", "Correct `setup.run`.");
    let base = revision(Role::Base, "v1.2.1", Outcome::Error, &[]);
    TaskResult {
        calibrated: false,
        problems: vec![Finding { log: Some("\x1b[31minstalling\x1b[0m\nuv: command not found\n".into()), ..problem }],
        revisions: vec![RevisionResult { passed: 0, reason: Some("the setup failed".into()), ..base }],
        ..calibrated(name)
    }
}

pub fn gate(tasks: Vec<TaskResult>) -> Document {
    let notes = strings(&["These tasks prove graders, not this change."]);
    Document::Calibration(Gate { tasks, guards: Vec::new(), notes, isolation: Some("layers".into()), seconds: 4.2 })
}

pub fn mixed() -> Document {
    let warnings = vec![finding(Code::UnstableTest, "`clock` varies and is left out.", "Make it repeatable.")];
    gate(vec![weak("weak-grader"), TaskResult { warnings, ..calibrated("backslash") }, broken("offline")])
}

fn score(outcome: ScoreOutcome) -> ScoreResult {
    ScoreResult {
        task: "backslash".into(),
        candidate: "fix.patch".into(),
        outcome,
        failed: Vec::new(),
        missing: Vec::new(),
        reason: None,
        overridden: Vec::new(),
        log: None,
        cached: outcome == ScoreOutcome::Pass,
        calibration: calibrated("backslash"),
    }
}

pub fn scores() -> [Document; 4] {
    let fail = ScoreResult {
        failed: strings(&["round trip"]),
        missing: strings(&["quotes"]),
        overridden: strings(&["conftest.py"]),
        log: Some("not ok 1 round trip\n".into()),
        ..score(ScoreOutcome::Fail)
    };
    let error = ScoreResult { reason: Some("killed from outside".into()), ..score(ScoreOutcome::Error) };
    let unscored = ScoreResult { calibration: weak("backslash"), ..score(ScoreOutcome::Unscored) };
    [score(ScoreOutcome::Pass), fail, error, unscored].map(Document::Score)
}

pub fn mistakes(key: &str) -> Document {
    let file = Arc::new(SourceFile { path: ".orbi/tasks/a.yml".into(), text: format!("grader:\n  {key}: v1\n") });
    Document::Mistakes(vec![Mistake {
        at: Location { file, span: 10..10 + key.len() },
        message: format!("unknown key `{key}`"),
        suggestion: "Did you mean `base`?".into(),
    }])
}

/// Each kind of document, with [`HOSTILE`] in every field that holds user text.
pub fn hostile() -> [Document; 3] {
    let (text, texts) = (|| HOSTILE.to_owned(), || strings(&[HOSTILE]));
    let finding = Finding { path: Some(text()), log: Some(text()), ..finding(Code::GoodFails, HOSTILE, HOSTILE) };
    let revision = RevisionResult { reason: Some(text()), ..revision(Role::Good, HOSTILE, Outcome::Fail, &[HOSTILE]) };
    let task = TaskResult {
        problems: vec![finding.clone()],
        warnings: vec![finding],
        revisions: vec![revision],
        ..weak(HOSTILE)
    };
    let gate = Gate { tasks: vec![task], guards: Vec::new(), notes: texts(), isolation: Some(text()), seconds: 0.0 };
    let score = ScoreResult {
        task: text(),
        candidate: text(),
        failed: texts(),
        missing: texts(),
        reason: Some(text()),
        overridden: texts(),
        log: Some(text()),
        calibration: calibrated(HOSTILE),
        ..score(ScoreOutcome::Fail)
    };
    [Document::Calibration(gate), Document::Score(score), mistakes(HOSTILE)]
}

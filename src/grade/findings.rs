//! The words for what calibration finds: the cause, and the next step.

use std::collections::BTreeSet;

use super::assessment::Row;
use super::readers::Status;
use super::trial::Mishap;
use super::verdict::Standing;
use super::{Code, Finding, Role, pasted};
use crate::config::{Location, Task};

const IDS_IN_A_SENTENCE: usize = 3;

/// What keeps one revision from proving the grader.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Flaw {
    BadPasses,
    GoodFails,
    WrongFailure(String),
    /// Its repeats disagree, and not only on single tests.
    Varies,
    /// With the unstable tests left out, nothing tells it from the others.
    OnlyUnstable,
    NoTests,
    /// A known-bad exited 0 without a report, which is neither a pass nor evidence of a failure.
    NoReport,
    UndeclaredTimeout,
    Error,
}

impl Finding {
    pub fn new(code: Code, message: impl Into<String>, next: impl Into<String>) -> Self {
        let (path, line, log, existing, is_outage) = Default::default();
        Self { code, message: message.into(), next: next.into(), path, line, log, existing, is_outage }
    }

    /// The problem that `error` is. `outcome` starts the sentence.
    pub fn of_error(outcome: &str, error: anyhow::Error) -> Self {
        let otherwise = |error| crate::Unusable::new(format!("{error:#}"), "Mend that cause and run again.");
        let crate::Unusable { message, suggestion } = error.downcast().unwrap_or_else(otherwise);
        Self::new(Code::Error, format!("{outcome}: {message}."), suggestion)
    }

    /// [`Self::of_error`], where this machine or a remote is at fault.
    pub fn of_outage(outcome: &str, error: anyhow::Error) -> Self {
        Self { is_outage: true, ..Self::of_error(outcome, error) }
    }

    pub fn mark_existing(&mut self) {
        self.existing = true;
        self.message += " The base branch has this problem too.";
    }

    pub fn at(self, at: &Location) -> Self {
        Self { path: Some(at.file.path.clone()), line: Some(at.line()), ..self }
    }
}

pub(super) fn problems(task: &Task, rows: &[Row], flaws: &[Option<Flaw>]) -> Vec<Finding> {
    let mut problems = Vec::new();
    let mut error_causes = BTreeSet::new();
    for (row, flaw) in rows.iter().zip(flaws).filter_map(|(row, flaw)| Some((row, flaw.as_ref()?))) {
        // One broken setup is one problem, however many revisions wait for it.
        if *flaw != Flaw::Error || error_causes.insert(&row.verdicts[0].reason) {
            problems.push(problem(task, rows, row, flaw));
        }
    }
    problems
}

fn problem(task: &Task, rows: &[Row], row: &Row, flaw: &Flaw) -> Finding {
    let verdict = &row.verdicts[0];
    let who = format!("{} `{}`", title(row.role), row.revision.name);
    let cause =
        verdict.reason.clone().unwrap_or_else(|| format!("{} failed", some_of(verdict.with_status(Status::Failed))));
    let shell = format!("`orbi shell {} {}` opens its workspace.", pasted(&task.name), pasted(&row.revision.name));
    let limit = humantime::format_duration(task.grader.timeout);
    let (code, message, next) = match flaw {
        Flaw::BadPasses => {
            let why = row
                .known_bad
                .and_then(|bad| bad.why.as_ref())
                .map(|why| format!(" It is wrong because: {}", why.trim()));
            let skipped: BTreeSet<_> = verdict.with_status(Status::Skipped).collect();
            let skipped = passed_by_good(rows, |id| skipped.contains(id))
                .map(|tests| format!(" It skips {tests}, and a skipped test is no failure."));
            let message =
                format!("The grader passes the {who}.{}{}", skipped.unwrap_or_default(), why.unwrap_or_default());
            let reported: BTreeSet<_> = verdict.tests.iter().map(|test| test.id.as_str()).collect();
            let next = match (row.role, passed_by_good(rows, |id| !reported.contains(id))) {
                (Role::Base, Some(tests)) => &format!(
                    "Only the known-good has {tests}, so `hidden` does not cover their files. Add those to it, or, \
                     where the tests share a file with the fix, copy them to a file of their own in `grader.files`."
                ),
                (Role::Base, None) => {
                    "Add a test that fails without the fix, and see that `hidden` covers it and does not cover the fix."
                }
                _ => "Add a hidden test that fails on it and passes on the known-good.",
            };
            (Code::BadPasses, message, format!("{next} {shell}"))
        }
        Flaw::GoodFails if verdict.standing == Standing::TimedOut => (
            Code::GoodFails,
            format!("The {who} timed out after {limit}."),
            format!("Raise `grader.timeout`, or find the test that hangs. {shell}"),
        ),
        Flaw::GoodFails => (
            Code::GoodFails,
            format!("The grader fails the {who}: {cause}."),
            format!("Mend the tests or the setup, or list tests that cannot pass here under `grader.ignore`. {shell}"),
        ),
        Flaw::WrongFailure(how) => (
            Code::WrongFailure,
            format!("The {who} fails, but not as declared: {how}."),
            format!("Correct the test, or the revision's `passes`, `fails` or `expect`. {shell}"),
        ),
        Flaw::Varies => (
            Code::Flaky,
            format!("The repeats of the {who} disagree."),
            format!(
                "Remove the chance from the check, or give it a `report` so that single tests can be left out. {shell}"
            ),
        ),
        Flaw::OnlyUnstable => (
            Code::Flaky,
            format!("The result of the {who} rests on tests that vary between repeats."),
            "Make those tests give the same result every time.".to_owned(),
        ),
        Flaw::NoTests | Flaw::NoReport => (
            Code::NoTests,
            format!("On the {who}, {cause}."),
            format!("See that the command runs the tests and writes the format that `report` names. {shell}"),
        ),
        Flaw::UndeclaredTimeout => (
            Code::Error,
            format!("The {who} timed out after {limit}, which does not show that it is wrong."),
            "If hanging is its bug, declare `expect: timeout` on it. Otherwise raise `grader.timeout`.".to_owned(),
        ),
        Flaw::Error => {
            let next = match row.trials.iter().find_map(|trial| trial.as_ref().err()) {
                Some(Mishap::Setup { .. }) => {
                    "Correct `setup.run`, or run again if the network was at fault.".to_owned()
                }
                Some(Mishap::Machine(_)) => {
                    "Run again when that is mended. `orbi doctor` checks this machine.".to_owned()
                }
                None => format!("Install what the check needs in `setup`, and name its folder in `path`. {shell}"),
            };
            (Code::Error, format!("There is no evidence on the {who}: {cause}."), next)
        }
    };
    let is_outage = row.trials.iter().any(|trial| matches!(trial, Err(Mishap::Machine(_))));
    Finding { log: verdict.log(), is_outage, ..Finding::new(code, message, next).at(&row.revision.at) }
}

/// The `wanted` ones among the tests that the first known-good passes, if there are any.
fn passed_by_good(rows: &[Row], wanted: impl Fn(&str) -> bool) -> Option<String> {
    let good = rows.iter().find(|row| row.role == Role::Good)?;
    let mut tests = good.verdicts[0].with_status(Status::Passed).filter(|id| wanted(id)).peekable();
    tests.peek().is_some().then(|| some_of(tests))
}

pub(super) fn exit_code_only(task: &Task, no_reports: bool) -> Finding {
    let (message, next) = match no_reports {
        true => (
            "No check has a `report`, so a candidate that skips the tests and exits 0 would pass.",
            "Add `report: junit`, `tap`, `go` or `libtest` to the check that runs them.",
        ),
        false => (
            "No test fails on the base: only the exit code of a check without a `report` does.",
            "Add a test that fails there.",
        ),
    };
    Finding::new(Code::ExitCodeOnly, message, next).at(&task.at)
}

pub(super) fn fails_before_tests(base: &Row) -> Finding {
    let verdict = &base.verdicts[0];
    let message = format!(
        "The base fails before its tests give a result ({}), so they are not shown to catch the bug.",
        verdict.reason.as_deref().unwrap_or_default()
    );
    let next = "See that the issue names all that the tests import, and add a known-bad on which a test fails.";
    Finding { log: verdict.log(), ..Finding::new(Code::FailsBeforeTests, message, next).at(&base.revision.at) }
}

pub(super) fn unstable_tests(task: &Task, ids: &BTreeSet<String>) -> Finding {
    let message =
        format!("Left out of every verdict for varying between repeats: {}.", some_of(ids.iter().map(String::as_str)));
    Finding::new(Code::UnstableTest, message, "Make them repeatable, or list them under `grader.ignore`.").at(&task.at)
}

fn title(role: Role) -> &'static str {
    match role {
        Role::Base => "base",
        Role::Bad => "known-bad",
        Role::Good => "known-good",
    }
}

/// Such as "`a`, `b`, `c` and 4 more".
pub fn some_of<'a>(ids: impl IntoIterator<Item = &'a str>) -> String {
    let ids: BTreeSet<_> = ids.into_iter().collect();
    let shown: Vec<_> = ids.iter().take(IDS_IN_A_SENTENCE).map(|id| format!("`{id}`")).collect();
    match ids.len() - shown.len() {
        0 => shown.join(", "),
        more => format!("{} and {more} more", shown.join(", ")),
    }
}

/// At most `most` characters, the last of which shows that there were more.
pub fn shorten(text: &str, most: usize) -> String {
    match text.chars().nth(most) {
        Some(_) => text.chars().take(most - 1).chain(['…']).collect(),
        None => text.to_owned(),
    }
}

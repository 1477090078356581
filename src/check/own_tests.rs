//! The change as its own task: whether its tests fail without its code and pass with it.

use std::collections::BTreeSet;
use std::num::NonZeroU32;
use std::rc::Rc;

use anyhow::Result;

use super::Span;
use crate::change::{self, Change, NAME};
use crate::config::{CalibrationSettings, CheckSettings, Defaults, IdGlobs, Mode, Task, recognise};
use crate::git::{Store, TreeFiles};
use crate::grade::{Calibration, Code, Finding, Kind, Lab, Outcome, Plan, Rig, TaskResult, some_of};
use crate::process::blocking;

/// The result, where there were tests to try, and sentences on what was and was not judged.
pub(super) async fn judge(
    lab: &Rc<Lab>,
    span: Span,
    defaults: &Defaults,
    settings: CalibrationSettings,
    modes: CheckSettings,
) -> (Option<TaskResult>, Vec<String>) {
    if modes.change == Mode::Off {
        return (None, vec!["The change's own tests were not judged: `check.change` is off.".to_owned()]);
    }
    let mut notes = Vec::new();
    let result = try_change(lab, span, defaults, settings, modes, &mut notes).await.unwrap_or_else(|error| {
        let problem = Finding::of_error("The change's tests could not be tried", error);
        Some(TaskResult { problems: vec![problem], ..TaskResult::untried(NAME, None) })
    });
    let weigh = |mut result: TaskResult| {
        let only_warns =
            |problem: &mut Finding| modes.change < Mode::Block || (problem.existing && modes.existing < Mode::Block);
        result.warnings.splice(..0, result.problems.extract_if(.., only_warns));
        TaskResult { kind: Kind::Change, file: None, ..result }
    };
    (result.map(weigh), notes)
}

async fn try_change(
    lab: &Rc<Lab>,
    span: Span,
    defaults: &Defaults,
    settings: CalibrationSettings,
    modes: CheckSettings,
    notes: &mut Vec<String>,
) -> Result<Option<TaskResult>> {
    let store = lab.sources.store(None)?;
    let (for_reading, defaults) = (store.clone(), defaults.clone());
    let change = blocking(move || {
        let (store, defaults) = (&for_reading, with_checks(defaults, &for_reading, span));
        let change = Change::between(store, span.base, span.head, &defaults)?;
        let is_upkeep = matches!(change, Change::NoTests) && change::is_upkeep(store, span.base, span.head, &defaults)?;
        Ok((change, is_upkeep))
    });
    let since = format!("Since `{:.12}`, this", span.base.commit.to_string());
    let mut fix = match change.await? {
        (Change::Fix(fix), _) => fix,
        (_, true) => {
            notes.push(format!("{since} {}, so no test was run on it.", change::UPKEEP));
            return Ok(None);
        }
        (other, false) => {
            let consequence = match other {
                Change::TestsOnly => "there is no fix for them to show, and they were not run",
                Change::NoTests => "nothing shows that it works, and no test was run on it",
                _ => "no test was run on it",
            };
            notes.push(format!("{since} {}, so {consequence}.", other.describe()));
            return Ok(None);
        }
    };

    let mut calibration = calibrate(lab, &store, fix.task.clone(), settings.repeat).await?;
    let mut fails_anyway = false;
    if calibration.result.problems.iter().any(|problem| problem.code == Code::GoodFails) {
        let untouched = calibrate(lab, &store, base_as_it_is(&fix.task), NonZeroU32::MIN).await?.result;
        let (base, head) = (&untouched.revisions[1], &calibration.result.revisions[1]);
        let old: BTreeSet<_> = head.failed.iter().filter(|id| base.failed.contains(id)).cloned().collect();
        if !old.is_empty() {
            notes.push(format!("Left out, as the base fails them too: {}.", some_of(old.iter().map(String::as_str))));
            fix.task.grader.ignore = IdGlobs::new(fix.task.grader.ignore.patterns().iter().chain(&old));
            calibration = calibrate(lab, &store, fix.task.clone(), settings.repeat).await?;
        }
        let head = &calibration.result.revisions[1];
        fails_anyway = base.outcome == Outcome::Fail
            && head.failed.is_empty()
            && head.reason.is_some()
            && head.reason == base.reason;
    }
    if calibration.result.problems.iter().all(|problem| problem.code != Code::BadPasses) {
        calibration.probe(settings.probes, Some(modes.budget)).await?;
    }

    let mut result = calibration.result;
    for (revision, name) in result.revisions.iter_mut().zip(["base", "head"]) {
        name.clone_into(&mut revision.name);
    }
    let names = [format!("base `{}`", fix.task.base.revision.name), format!("known-good `{}`", fix.task.good[0].name)];
    for finding in result.problems.iter_mut().chain(&mut result.warnings) {
        reword(finding, &names, &fix.tests);
        if let (Code::BadPasses, Some(path)) = (finding.code, &fix.new_module) {
            finding.message = format!(
                "The tests in the new module `{path}` cannot run on the base, and no other fails there: no change in behaviour shown."
            );
            finding.next =
                "That suits a refactor. For a fix or a feature, test the module from a file in `tests/`.".to_owned();
        }
        if fails_anyway && finding.code == Code::GoodFails {
            finding.mark_existing();
        }
    }
    notes.push(format!("{since} changes code and its tests{}.", what_they_show(&result)));
    Ok(Some(result))
}

/// The end of a sentence. Where the base ran no test, all of them "fail" there, and naming some would mislead.
fn what_they_show(result: &TaskResult) -> String {
    if result.revisions.iter().any(|revision| revision.outcome == Outcome::Error) {
        ", which could not be run on both the base and the head".to_owned()
    } else if result.calibrated && !result.revisions[0].failed.is_empty() && !result.fail_to_pass.is_empty() {
        let shown = some_of(result.fail_to_pass.iter().map(String::as_str));
        format!(". These fail on the base and pass on the head: {shown}")
    } else {
        ", which were tried on the base and on the head".to_owned()
    }
}

/// What `config.yml` says, or else what `init` would write there.
fn with_checks(defaults: Defaults, store: &Store, span: Span) -> Defaults {
    match defaults.grader.is_none().then(|| recognise(&TreeFiles { store, tree: span.head.tree })).flatten() {
        Some(recognised) => defaults.completed_by(recognised.defaults),
        None => defaults,
    }
}

async fn calibrate(lab: &Rc<Lab>, store: &Store, task: Task, repeat: NonZeroU32) -> Result<Calibration> {
    let store = store.clone();
    let plan = blocking(move || Ok(Plan::new(task, store)?));
    Rig::new(lab.clone(), plan.await?).calibrate(repeat).await
}

/// The base under its own tests. Under the head's, a new test that is simply wrong would fail there too.
fn base_as_it_is(task: &Task) -> Task {
    let mut task = Task { good: vec![task.base.revision.clone()], ..task.clone() };
    task.grader.hidden = None;
    task
}

/// Calibration speaks of a task's file and its known-good, and a change has neither.
fn reword(finding: &mut Finding, [base, good]: &[String; 2], tests: &[String]) {
    finding.message = finding.message.replace(base, "base").replace(good, "head");
    if let Some(shell) = finding.next.find(" `orbi shell ") {
        finding.next.truncate(shell);
    }
    if finding.path.as_deref() == Some("") {
        let is_about_tests = matches!(finding.code, Code::BadPasses | Code::FailsBeforeTests);
        (finding.path, finding.line) = (tests.first().filter(|_| is_about_tests).cloned(), None);
    }
    let next = match finding.code {
        Code::BadPasses => {
            finding.message = "The change's tests pass without its code: no change in behaviour shown.".to_owned();
            finding.log = None;
            "That suits a refactor. For a fix or a feature, add a test that fails on the base."
        }
        Code::GoodFails => {
            finding.message = finding.message.replace("The grader fails the head", "The checks fail on the head");
            "Mend the code or the tests, or list tests that cannot pass here under `grader.ignore`."
        }
        Code::FailsBeforeTests => {
            finding.message = finding.message.replace("catch the bug", "check what the change does");
            "That is usual when the tests import something new, or the bug ends their runner."
        }
        _ => return,
    };
    next.clone_into(&mut finding.next);
}

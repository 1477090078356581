//! The phrases that the terminal and Markdown share. User text in them is not yet escaped.

use std::collections::BTreeSet;

use super::{Document, Gate};
use crate::grade::{
    Code, Conclusion, Finding, Kind, Outcome, RevisionResult, Role, ScoreOutcome, ScoreResult, TaskResult, some_of,
};

pub const NOTHING_JUDGED: &str = "Nothing was judged: there are no tasks to calibrate";

pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

pub fn role(role: Role) -> &'static str {
    match role {
        Role::Base => "base",
        Role::Bad => "bad",
        Role::Good => "good",
    }
}

pub fn expected(role: Role) -> Outcome {
    match role {
        Role::Base | Role::Bad => Outcome::Fail,
        Role::Good => Outcome::Pass,
    }
}

pub fn outcome(outcome: Outcome) -> &'static str {
    match outcome {
        Outcome::Pass => "pass",
        Outcome::Fail => "fail",
        Outcome::Error => "error",
    }
}

pub fn score_outcome(outcome: ScoreOutcome) -> &'static str {
    match outcome {
        ScoreOutcome::Pass => "pass",
        ScoreOutcome::Fail => "fail",
        ScoreOutcome::Error => "error",
        ScoreOutcome::Unscored => "unscored",
    }
}

/// Such as "2 failed, 14 passed".
pub fn evidence(revision: &RevisionResult) -> String {
    let tests = [(revision.failed.len(), "failed"), (revision.passed, "passed")];
    let tests = tests.into_iter().filter(|(number, _)| *number > 0).map(|(number, word)| format!("{number} {word}"));
    let parts: Vec<_> = tests.chain(revision.reason.clone()).collect();
    if parts.is_empty() { "no tests reported".to_owned() } else { parts.join(", ") }
}

pub fn time(revision: &RevisionResult) -> String {
    if revision.cached { "cached".to_owned() } else { format!("{:.1}s", revision.seconds) }
}

pub fn standing(task: &TaskResult) -> String {
    match Conclusion::of(&task.problems) {
        Conclusion::Undecided => "could not be decided".to_owned(),
        _ if task.kind == Kind::Compared && task.file.is_some() => "removed".to_owned(),
        _ if task.kind == Kind::Compared => "against the base".to_owned(),
        _ if task.kind == Kind::Change => own_tests(task).to_owned(),
        _ if !task.calibrated => "not calibrated".to_owned(),
        _ if task.required == 0 => "calibrated".to_owned(),
        _ if task.fails_before_tests() => {
            format!("calibrated, {} (not shown to catch the bug)", count(task.required, "required test"))
        }
        _ => {
            format!("calibrated, {} ({} fail-to-pass)", count(task.required, "required test"), task.fail_to_pass.len())
        }
    }
}

/// What the probes of a task found, and what they left open.
pub fn probes(task: &TaskResult) -> Option<String> {
    let probes = task.probes.as_ref()?;
    let open =
        [(&probes.timed_out, "Timed out"), (&probes.undecided, "No evidence"), (&probes.untried, "Left untried")];
    let parts = probes.pinned + probes.unpinned + open.iter().map(|(places, _)| places.len()).sum::<usize>();
    let lists = open.into_iter().filter(|(places, _)| !places.is_empty());
    let lists = lists.map(|(places, title)| format!(" {title}: {}.", some_of(places.iter().map(String::as_str))));
    Some(match parts {
        0 => "The fix has no part to probe.".to_owned(),
        _ => format!(
            "Probes: {} of {} of the fix pinned.{}",
            probes.pinned,
            count(parts, "part"),
            lists.collect::<String>()
        ),
    })
}

/// The log of a warning that cannot be acted on without it.
pub fn hunk(finding: &Finding) -> Option<&str> {
    finding
        .log
        .as_deref()
        .filter(|_| matches!(finding.code, Code::Unpinned | Code::Weakened | Code::GoodFails | Code::Error))
}

fn own_tests(change: &TaskResult) -> &'static str {
    match change.revisions.iter().map(|revision| revision.outcome).collect::<Vec<_>>()[..] {
        [Outcome::Fail, Outcome::Pass] if change.fails_before_tests() => {
            "its tests pass on the head, and the base fails before they give a result"
        }
        [Outcome::Fail, Outcome::Pass] => "its tests fail on the base and pass on the head",
        [Outcome::Pass, Outcome::Pass] => "its tests show no change in behaviour",
        [_, Outcome::Fail] => "its tests do not pass on the head",
        _ => "its tests gave no evidence",
    }
}

/// The file that a finding is about: its own, or else its task's.
pub fn file<'a>(task: &'a TaskResult, finding: &'a Finding) -> Option<&'a str> {
    finding.path.as_deref().or(task.file.as_deref())
}

pub fn place(task: &TaskResult, finding: &Finding) -> Option<String> {
    let line = finding.line.map(|line| format!(":{line}")).unwrap_or_default();
    file(task, finding).map(|file| format!("{file}{line}"))
}

/// The lists of a score that have entries, with their titles.
pub fn score_lists(score: &ScoreResult) -> impl Iterator<Item = (String, &[String])> {
    [
        ("Failed tests", &score.failed),
        ("Required tests that were skipped or not reported", &score.missing),
        ("Files of the candidate that the grader replaced or dropped", &score.overridden),
    ]
    .into_iter()
    .filter(|(_, entries)| !entries.is_empty())
    .map(|(title, entries)| (format!("{title} ({})", entries.len()), entries.as_slice()))
}

/// The whole result in one sentence, with no user text and no full stop.
pub fn headline(document: &Document) -> String {
    let counts = document.counts();
    match document {
        Document::Mistakes(_) => format!("Nothing was judged: {} to correct", count(counts.problems, "mistake")),
        Document::Guard(guard) => super::guard::headline(guard),
        Document::Score(score) => match score.outcome {
            ScoreOutcome::Pass => "The candidate passed",
            ScoreOutcome::Fail => "The candidate failed",
            ScoreOutcome::Error => "Could not decide: the trial gave no evidence about the candidate",
            ScoreOutcome::Unscored => "Not scored: the grader is not calibrated",
        }
        .to_owned(),
        Document::Calibration(gate) if gate.is_empty() => NOTHING_JUDGED.to_owned(),
        Document::Calibration(gate) => {
            let verdict = match document.conclusion() {
                Conclusion::Held if !document.proves_something() => "Not blocked",
                Conclusion::Held => "Passed",
                Conclusion::Undecided => "Could not decide",
                Conclusion::Against | Conclusion::BadUsage => "Failed",
            };
            let codes: BTreeSet<_> = document.all_problems().map(|problem| problem.code.as_str()).collect();
            let codes = Vec::from_iter(codes).join(", ");
            let findings: String =
                [(counts.problems, "problem", format!(" ({codes})")), (counts.warnings, "warning", String::new())]
                    .into_iter()
                    .filter(|(number, ..)| *number > 0)
                    .map(|(number, noun, which)| format!(", {}{which}", count(number, noun)))
                    .collect();
            let tasks = match counts.tasks {
                0 => "no tasks".to_owned(),
                tasks => format!("{} of {} calibrated", counts.calibrated, count(tasks, "task")),
            };
            let change = gate.tasks.iter().find(|task| task.kind == Kind::Change);
            let change = change.map(|change| format!("; {}", own_tests(change).replacen("its", "the change's", 1)));
            let held = gate.guards.iter().filter(|guard| super::guard::holds(guard)).count();
            let guards = match gate.guards.len() {
                0 => String::new(),
                runs => format!(", {held} of {} held", count(runs, "guard run")),
            };
            format!("{verdict}: {tasks}{guards}{findings}{}", change.unwrap_or_default())
        }
    }
}

/// Such as "4.2s, isolation: layers".
pub fn circumstances(gate: &Gate) -> String {
    let isolation = gate.isolation.as_ref().map(|name| format!(", isolation: {name}"));
    format!("{:.1}s{}", gate.seconds, isolation.unwrap_or_default())
}

//! What one trial shows about its tree. Pure.

use std::collections::{BTreeMap, BTreeSet};

use super::readers::{Ending, Status, TestResult};
use super::trial::{CheckRun, Mishap, Observation, Trial};
use crate::config::Grader;
use crate::process::Exit;

/// How many tests have each id.
pub(super) type Counts<'a> = BTreeMap<&'a str, usize>;

pub(super) fn count<'a>(ids: impl IntoIterator<Item = &'a str>) -> Counts<'a> {
    ids.into_iter().fold(Counts::new(), |mut counts, id| {
        *counts.entry(id).or_default() += 1;
        counts
    })
}

/// When checks differ, the later variant stands for the trial.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Standing {
    Passed,
    /// A check exited 0 with a report in which no test ran.
    NoTests,
    /// A check exited 0 and left no report.
    NoReport,
    Failed(Evidence),
    /// No evidence about the code.
    Error,
    TimedOut,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Evidence {
    /// The non-zero exit of a check that has no report.
    ExitCode,
    /// A non-zero exit after the runner found no test.
    NothingFound,
    /// The tests did not compile or import.
    BeforeTests,
    /// The runner stopped half-way, or exited non-zero with no failed test.
    Crash,
    FailedTest,
}

#[derive(Debug)]
pub(super) struct Verdict<'a> {
    pub standing: Standing,
    /// A clause on the standing, unless failed tests say it all.
    pub reason: Option<String>,
    /// The output of the check that decided.
    pub log: Option<&'a str>,
    /// Those that count, in the order reported.
    pub tests: Vec<&'a TestResult>,
}

impl<'a> Verdict<'a> {
    pub fn with_status(&self, status: Status) -> impl Iterator<Item = &'a str> {
        self.tests.iter().filter(move |test| test.status == status).map(|test| test.id.as_str())
    }

    pub fn failed(&self) -> Vec<String> {
        self.with_status(Status::Failed).map(str::to_owned).collect()
    }

    pub fn log(&self) -> Option<String> {
        self.log.filter(|log| !log.trim().is_empty()).map(str::to_owned)
    }
}

/// A grader, with the tests that turned out to be unstable.
#[derive(Clone, Copy)]
pub(super) struct Judge<'a> {
    pub grader: &'a Grader,
    pub unstable: &'a BTreeSet<String>,
}

impl Judge<'_> {
    pub fn judge<'t>(self, trial: &'t Trial) -> Verdict<'t> {
        let (reason, log) = match trial {
            Ok(observation) => return self.judge_checks(observation),
            Err(Mishap::Setup { exit, log }) => (format!("the setup {exit}"), Some(log.as_str())),
            Err(Mishap::Machine(cause)) => (cause.clone(), None),
        };
        Verdict { standing: Standing::Error, reason: Some(reason), log, tests: Vec::new() }
    }

    pub fn counts(self, test: &TestResult) -> bool {
        !self.grader.ignore.matches(&test.id) && !self.unstable.contains(&test.id)
    }

    fn judge_checks(self, observation: &Observation) -> Verdict<'_> {
        let mut verdict = Verdict { standing: Standing::Passed, reason: None, log: None, tests: Vec::new() };
        for (check, run) in self.grader.checks.iter().zip(&observation.checks) {
            verdict.tests.extend(run.report.iter().flat_map(|report| &report.tests).filter(|test| self.counts(test)));
            let (standing, clause) = self.judge_check(run);
            // A program is missing because the build before it failed, and that failure is the evidence.
            let follows_failure = standing == Standing::Error && matches!(verdict.standing, Standing::Failed(_));
            if standing > verdict.standing && !follows_failure {
                let who = match self.grader.checks.len() {
                    1 => "the check".to_owned(),
                    _ => format!("the check `{}`", check.name),
                };
                (verdict.standing, verdict.log) = (standing, Some(run.log.as_str()));
                verdict.reason = clause.map(|clause| format!("{who} {clause}"));
            }
        }
        verdict
    }

    pub fn judge_check(self, run: &CheckRun) -> (Standing, Option<String>) {
        let (exit, tests) = (run.exit, run.report.as_ref().map_or(&[][..], |report| &report.tests));
        let ending = run.report.as_ref().map(|report| &report.ending);
        let is_whole = matches!(ending, Some(Ending::Complete | Ending::StoppedAtFailure));
        let failures = || tests.iter().filter(|test| test.status == Status::Failed);
        // Some runners exit with the number of failures.
        let exit_is_explained = is_whole && failures().next().is_some();
        let failed = |evidence, clause: String| (Standing::Failed(evidence), Some(clause));

        if exit == Exit::TimedOut {
            return (
                Standing::TimedOut,
                Some(format!("timed out after {}", humantime::format_duration(self.grader.timeout))),
            );
        }
        if let Some(cause) = outside_cause(exit).filter(|_| !exit_is_explained) {
            return (Standing::Error, Some(format!("{exit}: {cause}")));
        }
        let has_failure = failures().any(|test| self.counts(test));
        match ending {
            None if exit.success() => (Standing::Passed, None),
            None => failed(Evidence::ExitCode, exit.to_string()),
            Some(Ending::DidNotLoad(why)) => failed(Evidence::BeforeTests, format!("could not load its tests: {why}")),
            Some(Ending::CutOff(why)) => {
                failed(if has_failure { Evidence::FailedTest } else { Evidence::Crash }, format!("was cut off: {why}"))
            }
            Some(Ending::Missing(why)) if exit.success() => {
                (Standing::NoReport, Some(format!("left no report: {why}")))
            }
            Some(Ending::Missing(_)) => failed(Evidence::BeforeTests, format!("{exit} and left no report")),
            _ if has_failure => (Standing::Failed(Evidence::FailedTest), None),
            _ if !exit.success() && tests.is_empty() => {
                failed(Evidence::NothingFound, format!("found no test and {exit}"))
            }
            _ if !exit.success() && !exit_is_explained => {
                failed(Evidence::Crash, format!("{exit}, though no test failed"))
            }
            _ if tests.iter().any(|test| test.status == Status::Passed && self.counts(test)) => {
                (Standing::Passed, None)
            }
            _ if tests.is_empty() => (Standing::NoTests, Some("ran no test".into())),
            _ => (Standing::NoTests, Some("ran only tests that are skipped or left out".into())),
        }
    }
}

/// What an exit means when it is about the machine and not about the code.
fn outside_cause(exit: Exit) -> Option<&'static str> {
    const KILLED: i32 = 128 + libc::SIGKILL;
    const TERMINATED: i32 = 128 + libc::SIGTERM;
    match exit.shell_status()? {
        126 => Some("a command could not be executed"),
        127 => Some("a command was not found"),
        KILLED | TERMINATED => Some("it was killed, perhaps for want of memory"),
        _ => None,
    }
}

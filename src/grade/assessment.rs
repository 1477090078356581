//! Whether a task's trials prove its grader. Pure.

use std::collections::BTreeSet;

use super::findings::{self, Flaw};
use super::inline_tests::Unportable;
use super::readers::Status;
use super::standard::{self, Standard};
use super::trial::Trial;
use super::verdict::{Evidence, Judge, Standing, Verdict, count};
use super::{Finding, Outcome, RevisionResult, Role, TaskResult};
use crate::config::{Expectation, KnownBad, Revision, Task};

pub(super) struct Assessment {
    pub result: TaskResult,
    /// For each revision, what is wrong with its trials.
    pub flaws: Vec<Option<Flaw>>,
    pub standard: Standard,
}

/// One revision with the verdict on each of its repeats.
pub(super) struct Row<'a> {
    pub role: Role,
    pub revision: &'a Revision,
    pub known_bad: Option<&'a KnownBad>,
    pub trials: &'a [Trial],
    pub verdicts: Vec<Verdict<'a>>,
}

/// `trials` has the repeats of each of [`Task::revisions`].
pub(super) fn assess(task: &Task, inline: &Unportable, trials: &[Vec<Trial>]) -> Assessment {
    let mut unstable: BTreeSet<_> = trials.iter().flat_map(|repeats| standard::unstable(repeats)).collect();
    unstable.retain(|id| !task.grader.ignore.matches(id));
    let judge = Judge { grader: &task.grader, unstable: &unstable };
    let roles = [(Role::Base, Some(&task.base))].into_iter().chain(task.bad.iter().map(|bad| (Role::Bad, Some(bad))));
    let roles = roles.chain(std::iter::repeat((Role::Good, None)));
    let rows = task.revisions().zip(roles).zip(trials).map(|((revision, (role, known_bad)), trials)| {
        let mut verdicts: Vec<_> = trials.iter().map(|trial| judge.judge(trial)).collect();
        // The repeat that a person should look at comes first.
        verdicts.sort_by_key(|verdict| std::cmp::Reverse(verdict.standing));
        Row { role, revision, known_bad, trials, verdicts }
    });
    let rows: Vec<_> = rows.collect();
    let flaws: Vec<_> = rows.iter().map(|row| row.flaw(&unstable)).collect();

    let goods: Vec<_> = rows.iter().filter(|row| row.role == Role::Good).flat_map(|row| row.trials).collect();
    let required = standard::required(judge, inline, rows[0].trials, &goods);
    let passed_on_base = count(rows[0].verdicts[0].with_status(Status::Passed));
    let fail_to_pass =
        required.iter().filter(|&(id, n)| passed_on_base.get(id.as_str()).is_none_or(|passed| passed < n));
    let base_ran = !matches!(flaws[0], Some(Flaw::Error | Flaw::UndeclaredTimeout | Flaw::NoReport));

    let result = TaskResult {
        name: task.name.clone(),
        kind: super::Kind::Pinned,
        file: Some(task.at.file.path.clone()),
        calibrated: flaws.iter().all(Option::is_none),
        problems: findings::problems(task, &rows, &flaws),
        warnings: warnings(task, &rows[0], flaws.iter().all(Option::is_none), &unstable),
        fail_to_pass: fail_to_pass.filter(|_| base_ran).map(|(id, _)| id.clone()).collect(),
        required: required.values().sum(),
        revisions: rows.iter().zip(&flaws).map(|(row, flaw)| row.result(flaw.as_ref())).collect(),
        probes: None,
    };
    Assessment { result, flaws, standard: Standard { required, unstable } }
}

impl Row<'_> {
    fn flaw(&self, unstable: &BTreeSet<String>) -> Option<Flaw> {
        let standing = self.verdicts[0].standing;
        let expect = self.known_bad.map(|bad| &bad.expect);
        if standing == Standing::TimedOut && expect.is_some_and(|expect| !expect.timeout) {
            return Some(Flaw::UndeclaredTimeout);
        }
        if self.verdicts.iter().any(|verdict| verdict.standing == Standing::Error) {
            return Some(Flaw::Error);
        }
        if self.varies() {
            return Some(Flaw::Varies);
        }
        let tests =
            self.trials.iter().flatten().flat_map(|it| &it.checks).flat_map(|run| &run.report).flat_map(|it| &it.tests);
        let mut unstable_tests = tests.filter(|test| unstable.contains(&test.id));
        match (expect, standing) {
            (None, Standing::Passed) => None,
            (None, Standing::NoTests) if unstable_tests.next().is_some() => Some(Flaw::OnlyUnstable),
            (None, Standing::NoTests | Standing::NoReport | Standing::Failed(Evidence::NothingFound)) => {
                Some(Flaw::NoTests)
            }
            (None, _) => Some(Flaw::GoodFails),
            (Some(_), Standing::NoReport) => Some(Flaw::NoReport),
            (Some(_), Standing::Passed | Standing::NoTests) => {
                match unstable_tests.any(|test| test.status == Status::Failed) {
                    true => Some(Flaw::OnlyUnstable),
                    false => Some(Flaw::BadPasses),
                }
            }
            (Some(expect), _) => {
                self.verdicts.iter().find_map(|verdict| unmet(expect, verdict)).map(Flaw::WrongFailure)
            }
        }
    }

    /// Whether the repeats differ in more than unstable tests.
    fn varies(&self) -> bool {
        let kind = |verdict: &Verdict| std::mem::discriminant(&verdict.standing);
        let exits = self.trials.iter().flatten().filter(|observation| !observation.timed_out()).map(|observation| {
            observation
                .checks
                .iter()
                .filter(|run| run.report.is_none())
                .map(|run| run.exit.success())
                .collect::<Vec<_>>()
        });
        self.verdicts.iter().any(|verdict| kind(verdict) != kind(&self.verdicts[0]))
            || exits.collect::<BTreeSet<_>>().len() > 1
    }

    fn result(&self, flaw: Option<&Flaw>) -> RevisionResult {
        let verdict = &self.verdicts[0];
        let outcome = match (verdict.standing, flaw) {
            (_, Some(Flaw::Error | Flaw::UndeclaredTimeout | Flaw::NoReport)) => Outcome::Error,
            (Standing::Passed, _) => Outcome::Pass,
            (Standing::NoTests, _) if self.role != Role::Good => Outcome::Pass,
            _ => Outcome::Fail,
        };
        RevisionResult {
            name: self.revision.name.clone(),
            role: self.role,
            outcome,
            failed: verdict.failed(),
            passed: verdict.with_status(Status::Passed).count(),
            reason: verdict.reason.clone(),
            cached: self.trials.iter().all(|trial| trial.as_ref().is_ok_and(|observation| observation.cached)),
            seconds: self.trials.iter().flatten().map(|observation| observation.seconds).fold(0.0, f64::max),
        }
    }
}

/// How a failure differs from the declared one, as a clause.
fn unmet(expect: &Expectation, verdict: &Verdict) -> Option<String> {
    if expect.timeout && verdict.standing != Standing::TimedOut {
        return Some("it was expected to time out, and did not".into());
    }
    for glob in expect.passes.iter() {
        let mut matching = verdict.tests.iter().filter(|test| glob.matches(&test.id)).peekable();
        if matching.peek().is_none() {
            return Some(format!("`passes` names `{}`, which matches no reported test", glob.pattern()));
        }
        if let Some(test) = matching.find(|test| test.status != Status::Passed) {
            return Some(format!("`{}` was expected to pass, and did not", test.id));
        }
    }
    let idle = expect.fails.iter().find(|glob| !verdict.with_status(Status::Failed).any(|id| glob.matches(id)));
    idle.map(|glob| format!("`fails` names `{}`, which matches no failed test", glob.pattern()))
}

fn warnings(task: &Task, base: &Row, calibrated: bool, unstable: &BTreeSet<String>) -> Vec<Finding> {
    let no_reports = task.grader.checks.iter().all(|check| check.report.is_none());
    let base_warning = match base.verdicts[0].standing {
        _ if no_reports => Some(findings::exit_code_only(task, true)),
        Standing::Failed(Evidence::ExitCode) => Some(findings::exit_code_only(task, false)),
        Standing::Failed(Evidence::BeforeTests | Evidence::NothingFound) if calibrated => {
            Some(findings::fails_before_tests(base))
        }
        _ => None,
    };
    base_warning.into_iter().chain((!unstable.is_empty()).then(|| findings::unstable_tests(task, unstable))).collect()
}

//! One trial on each side of a fix: it picks the configuration, and spares most commits a calibration.

use std::collections::BTreeSet;
use std::rc::Rc;
use std::time::Duration;

use anyhow::Result;

use super::narrow::narrowed;
use super::{Candidate, Drafter, Dropped, Reason, issue};
use crate::config::{IdGlobs, Task};
use crate::grade::{Glance, Lab, Outcome, Plan, Rig, Role};
use crate::process::blocking;

#[derive(Clone, Copy)]
pub(super) struct Manner {
    /// Whether to run only the test files that the commit touches.
    pub narrow: bool,
    /// For one trial, where it is shorter than the grader's own.
    pub limit: Duration,
}

impl Manner {
    /// The objection to a trial of `task` that ran out of time, with the limit that it met.
    pub fn timeout(self, task: &Task, role: Role) -> Dropped {
        let side = if role == Role::Good { "with" } else { "without" };
        let setting = if self.limit < task.grader.timeout { "--timeout" } else { "grader.timeout" };
        let limit = humantime::format_duration(task.grader.timeout.min(self.limit));
        Reason::Timeout.because(format!("has tests that take over {limit} {side} the fix; `{setting}` sets that limit"))
    }
}

pub(super) struct Screened {
    /// With the tests that fail on both sides ignored.
    pub task: Task,
    /// What speaks against it.
    pub objection: Option<Dropped>,
    /// Whether the objection may come from a borrowed setup, so that only calibration can tell.
    pub is_doubtful: bool,
    /// Whether no test passed with the fix, so that another configuration may do better.
    ran_nothing: bool,
}

impl Drafter {
    pub(super) async fn screen(&self, candidate: &Candidate, manner: Manner) -> Result<Screened> {
        let mut first = None;
        for fix in &candidate.fixes {
            let whole = Task { name: format!("{:.7}", candidate.logged.commit.to_string()), ..fix.task.clone() };
            let screened = match narrowed(&whole, &fix.tests) {
                Some((narrow, is_all)) if manner.narrow => match self.screen_one(candidate, narrow, manner).await? {
                    // The runner may not take a file by its name, and a helper may serve a test in any file.
                    screened if screened.ran_nothing || (!is_all && screened.is(Reason::BadPasses)) => {
                        self.screen_one(candidate, whole, manner).await?
                    }
                    screened => screened,
                },
                _ => self.screen_one(candidate, whole, manner).await?,
            };
            if !screened.ran_nothing {
                return Ok(screened);
            }
            first.get_or_insert(screened);
        }
        Ok(first.expect("a candidate has a fix"))
    }

    pub(super) async fn rig(&self, task: &Task, manner: Manner) -> Result<Rig> {
        let mut task = task.clone();
        task.grader.timeout = task.grader.timeout.min(manner.limit);
        rig(&self.lab, task).await
    }

    async fn screen_one(&self, candidate: &Candidate, mut task: Task, manner: Manner) -> Result<Screened> {
        let script = task.environment.setup.as_ref().map(|setup| setup.run.clone()).unwrap_or_default();
        // A second round runs nothing new: it judges the same trials with more tests ignored.
        let mut before_ignoring = None;
        loop {
            let rig = self.rig(&task, manner).await?;
            let object = |glance: &Glance, objection: Dropped| Screened {
                task: task.clone(),
                is_doubtful: glance.borrowed && !glance.timed_out && !self.shareable.borrow().contains(&script),
                ran_nothing: glance.outcome != Outcome::Pass && glance.passed.is_empty() && !glance.timed_out,
                objection: Some(objection),
            };

            let base = rig.glance(rig.plan.base()).await?;
            if base.timed_out {
                return Ok(object(&base, manner.timeout(&task, Role::Base)));
            } else if base.outcome == Outcome::Pass {
                // On a setup that copied another tree, the fix's own test fails on both sides and was ignored.
                let objection = Reason::BadPasses.because(match &candidate.fixes[0].new_module {
                    Some(path) => format!("has tests in the new module `{path}`, which cannot run on the base, and no other that fails there"),
                    None => "has no test that fails without it and passes with it".to_owned(),
                });
                let doubtful = before_ignoring.filter(|screened: &Screened| screened.is_doubtful);
                return Ok(doubtful.unwrap_or_else(|| object(&base, objection)));
            }
            let good = rig.glance(rig.plan.good()).await?;
            let objection = match good.outcome {
                Outcome::Pass => {
                    if base.outcome == Outcome::Fail && base.setup == good.setup {
                        self.shareable.borrow_mut().insert(script);
                    }
                    return Ok(Screened { task, objection: None, is_doubtful: false, ran_nothing: false });
                }
                _ if good.timed_out => manner.timeout(&task, Role::Good),
                Outcome::Error => Reason::Error.because(format!("cannot be tried: {}", with_last_words(&good))),
                Outcome::Fail if self.fail_anyway(candidate, &base, &good)? => {
                    before_ignoring = Some(object(&good, fails_own_tests(&good)));
                    task.grader.ignore =
                        IdGlobs::new(task.grader.ignore.patterns().into_iter().chain(globs(&good.failed)));
                    continue;
                }
                Outcome::Fail => fails_own_tests(&good),
            };
            return Ok(object(&good, objection));
        }
    }

    /// Whether the tests that fail with the fix have nothing to do with it, as when they need the network.
    fn fail_anyway(&self, candidate: &Candidate, base: &Glance, good: &Glance) -> Result<bool> {
        if !only_some_tests_fail(good) || !good.failed.is_disjoint(&base.passed) {
            return Ok(false);
        }
        // A base that does not compile fails whatever is ignored, so the fix's own tests must not be.
        let added = issue::added_lines(&self.reader.store, candidate.base, candidate.head, &candidate.fixes[0].tests)?;
        let is_new = |id: &String| {
            let name = id.rsplit("::").next().and_then(|name| name.split(['[', '/']).next()).unwrap_or(id);
            added.iter().any(|line| line.contains(name))
        };
        Ok(!good.failed.difference(&base.failed).any(is_new))
    }
}

impl Screened {
    pub fn is(&self, reason: Reason) -> bool {
        self.objection.as_ref().is_some_and(|objection| objection.reason == reason)
    }
}

fn fails_own_tests(good: &Glance) -> Dropped {
    Reason::GoodFails.because(format!("fails its own tests: {}", good.cause()))
}

pub(super) async fn rig(lab: &Rc<Lab>, task: Task) -> Result<Rig> {
    let store = lab.sources.store(task.repo.as_ref().map(|repo| repo.value.as_str()))?;
    let plan = blocking(move || Ok(Plan::new(task, store)?));
    Ok(Rig::new(lab.clone(), plan.await?))
}

/// When most tests fail, the setup is wrong, and ignoring them would hide that.
pub(super) fn only_some_tests_fail(glance: &Glance) -> bool {
    glance.reason.is_none() && !glance.failed.is_empty() && glance.failed.len() <= glance.passed.len()
}

/// A glob for each id. Globs have no escapes, and `?` matches little besides the `*` that it replaces.
pub(super) fn globs(ids: &BTreeSet<String>) -> impl Iterator<Item = String> {
    ids.iter().map(|id| id.replace('*', "?"))
}

pub(super) fn with_last_words(glance: &Glance) -> String {
    let lines = || glance.log.iter().flat_map(|log| log.lines()).map(str::trim).filter(|line| !line.is_empty());
    match lines().find(|line| line.to_lowercase().contains("error")).or_else(|| lines().next_back()) {
        Some(line) => format!("{} ({line:.160})", glance.cause()),
        None => glance.cause(),
    }
}

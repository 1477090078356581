//! A delivery that may be merged, and each thing that can be wrong with one.

use super::facts::{Facts, Mergeability, Pull, PullState};
use super::gate::{Hold, Reserved, gate};
use super::mandate::Mandate;
use super::next::{Step, next};
use super::pause::Pause;
use super::progress::{CheckResult, Passed, Progress};
use crate::config::DeliverSettings;
use crate::github::{Check, CheckState, Queue};

#[derive(Clone)]
pub struct Case {
    pub facts: Facts,
    pub progress: Progress,
}

fn check(name: &str, state: CheckState) -> Check {
    Check { name: name.into(), state, summary: String::new(), job: None }
}

impl Case {
    pub fn mergeable() -> Self {
        let pull = Pull {
            state: PullState::Open,
            head: "head".into(),
            targets_default_branch: true,
            is_draft: false,
            mergeability: Mergeability::Clean,
            checks: vec![check("ci", CheckState::Passed)],
            requests: Vec::new(),
            queue: Queue::default(),
        };
        let mut settings = DeliverSettings::default();
        settings.merge = true;
        let facts = Facts {
            settings,
            is_open: true,
            is_wanted: true,
            pause: None,
            mandate: Mandate::Given(1),
            wording: String::new(),
            base: "base".into(),
            head: Some("head".into()),
            rebased_on: None,
            pull: Some(pull),
        };
        let check = Some(CheckResult { holds: true, ..CheckResult::default() });
        let passed = Passed { head: "head".into(), base: "base".into(), is_reviewed: true, check, ..Passed::default() };
        Self { facts, progress: Progress { passed: Some(passed), loops: 1, ..Progress::default() } }
    }

    pub fn with(mut self, change: impl Fn(&mut Self)) -> Self {
        change(&mut self);
        self
    }

    pub fn pull(&mut self) -> &mut Pull {
        self.facts.pull.as_mut().unwrap()
    }

    pub fn add_check(&mut self, state: CheckState) {
        self.pull().checks.push(check("other", state));
    }

    pub fn gate(&self) -> Vec<Hold> {
        gate(&self.facts, &self.progress)
    }

    pub fn next(&self) -> Step {
        next(&self.facts, &self.progress)
    }

    fn passed(&mut self) -> &mut Passed {
        self.progress.passed.as_mut().unwrap()
    }

    fn checked(&mut self) -> &mut CheckResult {
        self.passed().check.get_or_insert_default()
    }
}

type Fault = fn(&mut Case);

pub fn faults() -> Vec<(Fault, Hold)> {
    let other = || vec!["other".to_owned()];
    vec![
        (|it| it.facts.is_open = false, Hold::IssueClosed),
        (|it| it.facts.is_wanted = false, Hold::Withdrawn),
        (|it| it.facts.mandate = Mandate::Withdrawn, Hold::Withdrawn),
        (|it| it.facts.wording = "other".into(), Hold::Rewritten),
        (|it| it.progress.left_out = ["other".into()].into(), Hold::ForAPerson(Reserved::LeftOut(other()))),
        (|it| it.facts.pause = Some(Pause::Labelled("hold".into())), Hold::Paused(Pause::Labelled("hold".into()))),
        (|it| it.facts.mandate = Mandate::Unauthorised, Hold::Unauthorised),
        (|it| it.facts.mandate = Mandate::Lapsed, Hold::Edited),
        (|it| it.pull().state = PullState::Closed, Hold::PullClosed),
        (|it| (it.facts.head, it.pull().head) = (Some("new".into()), "new".into()), Hold::NotReviewed),
        (|it| it.passed().check = None, Hold::Unchecked),
        (|it| it.facts.pull = None, Hold::NoPull),
        (|it| it.pull().head = "newer".into(), Hold::HeadMoving),
        (|it| it.pull().requests = vec![3], Hold::ChangesRequested),
        (|it| it.add_check(CheckState::Failed), Hold::CiFailed(other())),
        (|it| it.add_check(CheckState::Stalled), Hold::CiStalled(other())),
        (|it| it.add_check(CheckState::Running), Hold::CiRunning(other())),
        (|it| it.pull().checks.clear(), Hold::NoChecks),
        (|it| it.checked().holds = false, Hold::CheckFails),
        (|it| it.checked().protected = vec!["other".into()], Hold::ForAPerson(Reserved::Protected(other()))),
        (|it| it.facts.settings.merge = false, Hold::ForAPerson(Reserved::MergingIsOff)),
        (|it| it.passed().is_reviewed = false, Hold::ForAPerson(Reserved::NoReviewer)),
        (|it| it.pull().is_draft = true, Hold::ForAPerson(Reserved::Draft)),
        (|it| it.pull().targets_default_branch = false, Hold::ForAPerson(Reserved::Retargeted)),
        (|it| it.facts.base = "later".into(), Hold::BaseMoved),
        (|it| (it.facts.base, it.pull().mergeability) = ("later".into(), Mergeability::Conflicting), Hold::Conflict),
        (|it| it.pull().mergeability = Mergeability::Conflicting, Hold::MergeabilityUnknown),
        (|it| it.pull().mergeability = Mergeability::Unknown, Hold::MergeabilityUnknown),
        (|it| it.pull().mergeability = Mergeability::Restricted, Hold::Restricted),
    ]
}

//! The merge gate: one pure function over the facts.

use super::facts::{Facts, Mergeability, Pull, PullState};
use super::mandate::Mandate;
use super::pause::Pause;
use super::progress::Progress;
use crate::github::CheckState;

/// A reason not to merge. The lists hold the names of checks.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Hold {
    IssueClosed,
    Withdrawn,
    Paused(Pause),
    Unauthorised,
    Edited,
    PullClosed,
    /// The issue no longer reads as it did for the loop.
    Rewritten,
    /// The branch's tip is not the commit that the loop passed.
    NotReviewed,
    Unchecked,
    NoPull,
    HeadMoving,
    ChangesRequested,
    CiFailed(Vec<String>),
    Conflict,
    CheckFails,
    CiStalled(Vec<String>),
    CiRunning(Vec<String>),
    NoChecks,
    ForAPerson(Reserved),
    BaseMoved,
    MergeabilityUnknown,
    Restricted,
}

/// Why only a person may merge.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Reserved {
    Protected(Vec<String>),
    LeftOut(Vec<String>),
    MergingIsOff,
    NoReviewer,
    Draft,
    Retargeted,
}

/// All that stands against a merge, the most pressing first. Only an empty list allows one.
pub fn gate(facts: &Facts, progress: &Progress) -> Vec<Hold> {
    let (passed, check, pull) = (progress.passed.as_ref(), progress.check(), facts.pull.as_ref());
    let mut holds: Vec<_> = [
        (!facts.is_open).then_some(Hold::IssueClosed),
        (!facts.is_wanted || facts.mandate == Mandate::Withdrawn).then_some(Hold::Withdrawn),
        facts.pause.clone().map(Hold::Paused),
        (facts.mandate == Mandate::Unauthorised).then_some(Hold::Unauthorised),
        (facts.mandate == Mandate::Lapsed).then_some(Hold::Edited),
        pull.is_some_and(|pull| pull.state != PullState::Open).then_some(Hold::PullClosed),
        progress.is_outdated(&facts.wording).then_some(Hold::Rewritten),
        passed.is_none_or(|passed| Some(&passed.head) != facts.head.as_ref()).then_some(Hold::NotReviewed),
        check.is_none().then_some(Hold::Unchecked),
    ]
    .into_iter()
    .flatten()
    .collect();
    let check_fails = check.is_some_and(|check| !check.holds).then_some(Hold::CheckFails);
    let Some(pull) = pull else {
        holds.extend([Hold::NoPull].into_iter().chain(check_fails));
        return holds;
    };

    let is_current = passed.is_some_and(|passed| passed.base == facts.base);
    let protected = check.map(|check| check.protected.clone()).filter(|paths| !paths.is_empty());
    let reserved = [
        (!progress.left_out.is_empty()).then(|| Reserved::LeftOut(progress.left_out.iter().cloned().collect())),
        protected.map(Reserved::Protected),
        (!facts.settings.merge).then_some(Reserved::MergingIsOff),
        passed.is_some_and(|passed| !passed.is_reviewed).then_some(Reserved::NoReviewer),
        pull.is_draft.then_some(Reserved::Draft),
        (!pull.targets_default_branch).then_some(Reserved::Retargeted),
    ];
    let on_pull = [
        (Some(&pull.head) != facts.head.as_ref()).then_some(Hold::HeadMoving),
        (!pull.requests.is_empty()).then_some(Hold::ChangesRequested),
        named(pull, CheckState::Failed).map(Hold::CiFailed),
        (pull.mergeability == Mergeability::Conflicting && !is_current).then_some(Hold::Conflict),
        check_fails,
        named(pull, CheckState::Stalled).map(Hold::CiStalled),
        named(pull, CheckState::Running).map(Hold::CiRunning),
        named(pull, CheckState::Passed).is_none().then_some(Hold::NoChecks),
        reserved.into_iter().flatten().next().map(Hold::ForAPerson),
        // A merge queue tests the change on the current base itself.
        (!is_current && !pull.queue.is_required).then_some(Hold::BaseMoved),
        match pull.mergeability {
            Mergeability::Clean => None,
            Mergeability::Restricted => Some(Hold::Restricted),
            Mergeability::Conflicting | Mergeability::Unknown => Some(Hold::MergeabilityUnknown),
        },
    ];
    holds.extend(on_pull.into_iter().flatten());
    holds
}

fn named(pull: &Pull, state: CheckState) -> Option<Vec<String>> {
    let names = pull.checks.iter().filter(|check| check.state == state).map(|check| check.name.clone());
    Some(names.collect::<Vec<_>>()).filter(|names| !names.is_empty())
}

#[cfg(test)]
mod tests {
    use super::super::examples::{Case, faults};
    use super::*;

    #[test]
    fn each_fault_alone_closes_the_gate_for_its_own_reason() {
        assert_eq!(Case::mergeable().gate(), []);
        for (fault, hold) in faults() {
            assert_eq!(Case::mergeable().with(fault).gate().first(), Some(&hold));
        }
    }

    #[test]
    fn a_skipped_check_neither_closes_the_gate_nor_opens_it() {
        assert_eq!(Case::mergeable().with(|it| it.add_check(CheckState::Skipped)).gate(), []);
        let only_skipped = Case::mergeable().with(|it| it.pull().checks[0].state = CheckState::Skipped);
        assert_eq!(only_skipped.gate(), [Hold::NoChecks]);
    }

    #[test]
    fn a_merge_queue_takes_a_head_on_an_older_base() {
        let moved = Case::mergeable().with(|it| it.facts.base = "later".into());
        assert_eq!(moved.with(|it| it.pull().queue.is_required = true).gate(), []);
    }
}

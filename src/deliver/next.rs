//! The transitions: what a delivery does next, as one pure function.

use super::facts::{Facts, PullState};
use super::gate::{Hold, gate};
use super::notice::Notice;
use super::progress::Progress;
use super::stage::Stage;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Step {
    /// Run the loop on the branch, with the present base merged in.
    Work,
    /// Carry the review over to the tip, which is the same change on this base.
    KeepReview(String),
    Check,
    OpenPull,
    /// Merge the base into the branch.
    CatchUp,
    Merge,
    Enqueue,
    Dequeue,
    Rest(Rest),
}

/// Where a job leaves a delivery.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Rest {
    Merged,
    Queued,
    Waiting(Hold),
    /// GitHub would not merge, and said this.
    Refused(String),
    /// Nothing happens until `ai-ready` is set again.
    Blocked(Notice),
    /// A person has closed the issue or taken its label off.
    Dropped(Hold),
}

/// What the issue's labels become.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Labelling {
    Show(Stage),
    Keep,
    Clear,
}

impl Rest {
    pub fn labelling(&self) -> Labelling {
        use Hold::{ChangesRequested, CheckFails, CiFailed, ForAPerson, Paused, Restricted};
        Labelling::Show(match self {
            Self::Waiting(Paused(_)) => return Labelling::Keep,
            Self::Dropped(_) => return Labelling::Clear,
            Self::Merged => Stage::Merged,
            Self::Blocked(_) => Stage::Blocked,
            Self::Queued | Self::Refused(_) => Stage::AwaitingMerge,
            Self::Waiting(ForAPerson(_) | Restricted | ChangesRequested) => Stage::AwaitingMerge,
            Self::Waiting(CiFailed(_) | CheckFails) => Stage::FixNeeded,
            Self::Waiting(_) => Stage::PrOpened,
        })
    }
}

pub fn next(facts: &Facts, progress: &Progress) -> Step {
    let (holds, pull) = (gate(facts, progress), facts.pull.as_ref());
    let block = |notice| Step::Rest(Rest::Blocked(notice));
    if pull.is_some_and(|pull| pull.state == PullState::Merged) {
        return Step::Rest(Rest::Merged);
    }
    if pull.is_some_and(|pull| pull.queue.holds_it) {
        // Short of a pause, what a person has queued is theirs. The queue itself minds CI and mergeability.
        let objects = |hold: &Hold| {
            !matches!(hold, Hold::CiRunning(_) | Hold::MergeabilityUnknown | Hold::Restricted | Hold::BaseMoved)
        };
        let must_leave = facts.pause.is_some() || (progress.enqueued.is_some() && holds.iter().any(objects));
        return if must_leave { Step::Dequeue } else { Step::Rest(Rest::Queued) };
    }
    match (holds.first(), &progress.blocked) {
        (Some(hold @ (Hold::IssueClosed | Hold::Withdrawn)), _) => Step::Rest(Rest::Dropped(hold.clone())),
        (Some(hold @ (Hold::Unauthorised | Hold::Edited)), _) => block(hold.notice()),
        (_, Some(notice)) => block(notice.clone()),
        (Some(hold @ Hold::Paused(_)), _) => Step::Rest(Rest::Waiting(hold.clone())),
        (Some(hold @ Hold::PullClosed), _) => block(hold.notice()),
        (None, _) if progress.enqueued == facts.head => block(Notice::left_the_queue()),
        (None, _) if pull.is_some_and(|pull| pull.queue.is_required) => Step::Enqueue,
        (None, _) => Step::Merge,
        (Some(first), _) => match remedy(&holds, facts, progress) {
            Some(Step::Work) if progress.loops >= facts.settings.loops.get() => {
                block(Notice::out_of_loops(progress.loops, &progress.findings))
            }
            remedy => remedy.unwrap_or_else(|| Step::Rest(Rest::Waiting(first.clone()))),
        },
    }
}

/// What orbi itself can do about `holds`. The implementer gets each failure once.
fn remedy(holds: &[Hold], facts: &Facts, progress: &Progress) -> Option<Step> {
    let has_new_failure = |hold: &Hold| match hold {
        Hold::ChangesRequested => {
            facts.pull.iter().flat_map(|it| &it.requests).any(|&id| id > progress.answered_review)
        }
        Hold::CiFailed(_) => progress.answered_head != facts.head,
        Hold::CheckFails => {
            progress.answered_head != facts.head && progress.check().is_some_and(|check| !check.findings.is_empty())
        }
        _ => false,
    };
    let is_for_a_person = |hold: &Hold| matches!(hold, Hold::ForAPerson(_) | Hold::ChangesRequested);
    Some(match &holds[0] {
        Hold::Rewritten => Step::Work,
        Hold::NotReviewed => facts.rebased_on.clone().map_or(Step::Work, Step::KeepReview),
        Hold::Unchecked => Step::Check,
        Hold::HeadMoving => return None,
        _ if holds.iter().any(has_new_failure) => Step::Work,
        Hold::NoPull => Step::OpenPull,
        _ if holds.contains(&Hold::Conflict) => Step::CatchUp,
        _ if holds.contains(&Hold::BaseMoved) && !holds.iter().any(is_for_a_person) => Step::CatchUp,
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use super::super::examples::{Case, faults};
    use super::super::facts::Mergeability;
    use super::super::pause::Pause;
    use super::*;
    use crate::github::CheckState;

    #[test]
    fn no_fault_and_no_pair_of_faults_leads_to_a_merge_or_to_the_queue() {
        for is_required in [false, true] {
            let sound = Case::mergeable().with(|it| it.pull().queue.is_required = is_required);
            assert_eq!(sound.next(), if is_required { Step::Enqueue } else { Step::Merge });
            let faults: Vec<_> = faults().into_iter().filter(|it| !is_required || it.1 != Hold::BaseMoved).collect();
            for (first, one) in &faults {
                for (second, other) in faults.iter().filter(|_| *one != Hold::NoPull) {
                    let step = sound.clone().with(first).with(second).next();
                    assert!(!matches!(step, Step::Merge | Step::Enqueue), "{one:?} and {other:?}");
                }
            }
        }
    }

    #[test]
    fn a_wait_costs_no_loop_even_when_none_is_left() {
        let spent = Case::mergeable().with(|it| it.progress.loops = 5);
        let waits = |hold| Step::Rest(Rest::Waiting(hold));
        let unknown = spent.clone().with(|it| it.pull().mergeability = Mergeability::Unknown);
        assert_eq!(unknown.next(), waits(Hold::MergeabilityUnknown));
        let running = spent.clone().with(|it| it.add_check(CheckState::Running));
        assert_eq!(running.next(), waits(Hold::CiRunning(vec!["other".into()])));
        let failed = spent.with(|it| it.add_check(CheckState::Failed));
        assert!(matches!(failed.next(), Step::Rest(Rest::Blocked(_))));
    }

    #[test]
    fn the_implementer_gets_each_failure_once() {
        let failed = Case::mergeable().with(|it| it.add_check(CheckState::Failed));
        assert_eq!(failed.next(), Step::Work);
        let answered = failed.with(|it| it.progress.answered_head = it.facts.head.clone());
        assert_eq!(answered.next(), Step::Rest(Rest::Waiting(Hold::CiFailed(vec!["other".into()]))));
        let requested = answered.with(|it| it.pull().requests = vec![9]);
        assert_eq!(requested.next(), Step::Work);
        let answered = requested.with(|it| it.progress.answered_review = 9);
        assert_eq!(answered.next(), Step::Rest(Rest::Waiting(Hold::ChangesRequested)));
    }

    #[test]
    fn the_base_is_merged_in_only_for_a_merge_by_orbi_or_for_a_conflict() {
        let moved = Case::mergeable().with(|it| it.facts.base = "later".into());
        assert_eq!(moved.next(), Step::CatchUp);
        let for_a_person = moved.with(|it| it.facts.settings.merge = false);
        assert!(matches!(for_a_person.next(), Step::Rest(Rest::Waiting(Hold::ForAPerson(_)))));
        assert_eq!(for_a_person.with(|it| it.pull().mergeability = Mergeability::Conflicting).next(), Step::CatchUp);
    }

    #[test]
    fn only_a_pause_takes_out_of_the_queue_what_a_person_put_there() {
        let queued = Case::mergeable().with(|it| it.pull().queue.holds_it = true);
        assert_eq!(
            queued.clone().with(|it| it.facts.pause = Some(Pause::Labelled("hold".into()))).next(),
            Step::Dequeue
        );
        let opposed = queued.with(|it| it.pull().requests = vec![9]);
        assert_eq!(opposed.next(), Step::Rest(Rest::Queued));
        assert_eq!(opposed.with(|it| it.progress.enqueued = it.facts.head.clone()).next(), Step::Dequeue);
    }
}

//! Everything that one command has to say.

use crate::config::Mistake;
use crate::grade::{Conclusion, Finding, ScoreResult, TaskResult};
use crate::guard::GuardResult;

#[derive(Clone, Debug)]
#[expect(clippy::large_enum_variant, reason = "a command makes one document")]
pub enum Document {
    Calibration(Gate),
    Score(ScoreResult),
    Guard(GuardResult),
    Mistakes(Vec<Mistake>),
}

#[derive(Clone, Debug)]
pub struct Gate {
    pub tasks: Vec<TaskResult>,
    pub guards: Vec<GuardResult>,
    /// Sentences on what was and was not judged.
    pub notes: Vec<String>,
    pub isolation: Option<String>,
    pub seconds: f64,
}

impl Gate {
    pub(super) fn is_empty(&self) -> bool {
        self.tasks.is_empty() && self.guards.is_empty()
    }
}

impl Document {
    pub fn conclusion(&self) -> Conclusion {
        match self {
            Self::Calibration(gate) => {
                gate.guards.iter().map(GuardResult::conclusion).fold(Conclusion::of_tasks(&gate.tasks), Conclusion::and)
            }
            Self::Score(score) => score.outcome.conclusion(),
            Self::Guard(guard) => guard.conclusion(),
            Self::Mistakes(_) => Conclusion::BadUsage,
        }
    }

    pub(super) fn ok(&self) -> bool {
        self.conclusion() == Conclusion::Held
    }

    /// Whether something was shown to hold, which is more than that nothing blocks.
    pub(super) fn proves_something(&self) -> bool {
        self.tasks().iter().any(|task| task.calibrated) || self.guards().iter().any(super::guard::holds)
    }

    pub(super) fn tasks(&self) -> &[TaskResult] {
        match self {
            Self::Calibration(gate) => &gate.tasks,
            Self::Score(score) => std::slice::from_ref(&score.calibration),
            Self::Guard(_) | Self::Mistakes(_) => &[],
        }
    }

    pub(super) fn guards(&self) -> &[GuardResult] {
        match self {
            Self::Guard(guard) => std::slice::from_ref(guard),
            Self::Calibration(gate) => &gate.guards,
            Self::Score(_) | Self::Mistakes(_) => &[],
        }
    }

    pub(super) fn problems(&self) -> impl Iterator<Item = (&TaskResult, &Finding)> {
        self.tasks().iter().flat_map(|task| task.problems.iter().map(move |problem| (task, problem)))
    }

    /// Of the tasks and of the guards.
    pub fn all_problems(&self) -> impl Iterator<Item = &Finding> {
        self.problems().map(|(_, problem)| problem).chain(self.guards().iter().flat_map(|guard| &guard.problems))
    }

    /// Those about the change come first, as annotations and comments have room for few.
    pub(super) fn warnings(&self) -> impl Iterator<Item = (&TaskResult, &Finding)> {
        let (pinned, of_change): (Vec<_>, Vec<_>) = self.tasks().iter().partition(|task| task.kind.is_pinned());
        of_change.into_iter().chain(pinned).flat_map(|task| task.warnings.iter().map(move |warning| (task, warning)))
    }

    pub(super) fn counts(&self) -> Counts {
        let pinned = || self.tasks().iter().filter(|task| task.kind.is_pinned());
        Counts {
            tasks: pinned().count(),
            calibrated: pinned().filter(|task| task.calibrated).count(),
            problems: match self {
                Self::Mistakes(mistakes) => mistakes.len(),
                _ => self.all_problems().count(),
            },
            warnings: self.warnings().count() + self.guards().iter().map(|guard| guard.warnings.len()).sum::<usize>(),
        }
    }
}

pub(super) struct Counts {
    pub tasks: usize,
    pub calibrated: usize,
    pub problems: usize,
    pub warnings: usize,
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::report::examples::*;

    #[test]
    fn a_verdict_against_outweighs_an_error_and_neither_holds() {
        assert_eq!(gate(vec![calibrated("a")]).conclusion(), Conclusion::Held);
        assert_eq!(gate(vec![calibrated("a"), broken("b")]).conclusion(), Conclusion::Undecided);
        assert_eq!(gate(vec![broken("a"), weak("b"), broken("c")]).conclusion(), Conclusion::Against);
        assert_eq!(mistakes("bsae").conclusion(), Conclusion::BadUsage);
    }

    #[test]
    fn an_uncalibrated_task_never_holds_even_without_a_problem() {
        let task = TaskResult { calibrated: false, ..calibrated("a") };
        assert_eq!(gate(vec![task]).conclusion(), Conclusion::Undecided);
    }
}

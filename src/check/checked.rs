//! What the gate found, and how much each finding weighs.

use super::Scope;
use super::guards::Guarded;
use crate::config::{CheckSettings, Mode};
use crate::grade::{Code, Conclusion, Finding, Kind, TaskResult, some_of};
use crate::guard::GuardResult;

#[derive(Debug)]
pub struct Checked {
    /// The pinned tasks, then what was removed or weakened beside them, then the change itself.
    pub tasks: Vec<TaskResult>,
    /// The guards that ran.
    pub guards: Vec<GuardResult>,
    /// What has to stay as it is for an acceptance to hold.
    pub scope: Scope,
    /// Sentences on what was and was not judged.
    pub notes: Vec<String>,
    /// The stricter of the base's and the head's.
    pub modes: CheckSettings,
}

impl Checked {
    pub(super) fn new(modes: CheckSettings) -> Self {
        Self { tasks: Vec::new(), guards: Vec::new(), scope: Scope::default(), notes: Vec::new(), modes }
    }

    pub fn conclusion(&self) -> Conclusion {
        self.guards.iter().map(GuardResult::conclusion).fold(Conclusion::of_tasks(&self.tasks), Conclusion::and)
    }

    /// Whether there is a problem that a maintainer can accept: weakening, or a guard's regression.
    pub fn is_weakened(&self) -> bool {
        let of_guards = self.guards.iter().flat_map(|guard| &guard.problems);
        self.tasks.iter().flat_map(|task| &task.problems).chain(of_guards).any(can_be_accepted)
    }

    /// Makes warnings of all weakening and regressions. `why` is a sentence.
    pub fn excuse_weakening(&mut self, why: &str) {
        for (problems, warnings) in self.findings() {
            let excused = problems.extract_if(.., |problem| can_be_accepted(problem));
            warnings.extend(excused.map(|finding| Finding { next: why.to_owned(), ..finding }));
        }
    }

    /// `how` ends a sentence on what gets weakening or a regression accepted.
    pub fn advise_on_accepting(&mut self, how: &str) {
        for problem in self.findings().flat_map(|(problems, _)| problems).filter(|it| can_be_accepted(it)) {
            let remedy = if problem.code == Code::Weakened { "Restore it" } else { "Mend the examples' cause" };
            problem.next = format!("{remedy}. If it is meant, {how}");
        }
    }

    /// The problems and the warnings of each task and guard.
    fn findings(&mut self) -> impl Iterator<Item = (&mut Vec<Finding>, &mut Vec<Finding>)> {
        let of_guards = self.guards.iter_mut().map(|guard| (&mut guard.problems, &mut guard.warnings));
        self.tasks.iter_mut().map(|task| (&mut task.problems, &mut task.warnings)).chain(of_guards)
    }

    /// Records that nothing could be compared. That blocks where weakening, or the change's own tests, could have.
    pub fn lacks_base(&mut self, cause: &anyhow::Error, weakening_blocks: bool) {
        let cause = format!("{cause:#}").lines().next().unwrap_or_default().to_owned();
        let message =
            format!("Weakening, guards and the change's own tests were not judged, for want of a base: {cause}.");
        let finding =
            Finding::new(Code::Error, message, "Make the base branch reachable, or name a base with `--base`.");
        let mut result = TaskResult::compared(super::weakening::CONFIGURATION, None);
        match weakening_blocks || self.modes.change == Mode::Block {
            true => result.problems.push(finding),
            false => result.warnings.push(finding),
        }
        self.tasks.push(result);
    }

    /// Whether a reviewer should hear of this without opening the job.
    pub fn is_noteworthy(&self) -> bool {
        let has_changed = |warning: &Finding| matches!(warning.code, Code::Regressed | Code::Unexplained);
        let of_guard = |guard: &GuardResult| !guard.problems.is_empty() || guard.warnings.iter().any(has_changed);
        self.guards.iter().any(of_guard)
            || self.tasks.iter().any(|task| {
                let matters = |warning: &Finding| match warning.code {
                    Code::Weakened => true,
                    Code::BadPasses | Code::ExitCodeOnly | Code::FailsBeforeTests | Code::UnstableTest => false,
                    _ => task.kind != Kind::Pinned && !warning.existing,
                };
                !task.problems.is_empty() || task.warnings.iter().any(matters)
            })
    }

    /// Inputs that the base gets wrong too follow `check.existing`. A guard that cannot decide never passes.
    pub(super) fn add_guards(&mut self, Guarded { mut results, weakened, notes, regressed }: Guarded) {
        for result in results.iter_mut().filter(|_| self.modes.existing < Mode::Block) {
            result.warnings.extend(result.problems.extract_if(.., |it| it.existing && it.code != Code::Error));
        }
        (self.guards, self.scope) = (results, Scope { regressed });
        self.tasks.extend(weakened);
        self.notes.extend(notes);
    }

    /// Problems that the base branch has too follow `check.existing`.
    pub(super) fn add_pinned(&mut self, tasks: Vec<TaskResult>) {
        let mut left_out = Vec::new();
        for mut task in tasks {
            let existing: Vec<_> =
                task.problems.extract_if(.., |problem| problem.existing && self.modes.existing < Mode::Block).collect();
            if self.modes.existing == Mode::Off && !existing.is_empty() && task.problems.is_empty() {
                left_out.push(task.name);
            } else {
                task.warnings.extend(existing);
                self.tasks.push(task);
            }
        }
        if self.tasks.iter().any(|task| task.calibrated) {
            self.notes.push("Pinned tasks prove their graders. They say nothing about the code of this change.".into());
        }
        if !left_out.is_empty() {
            let names = some_of(left_out.iter().map(String::as_str));
            self.notes
                .push(format!("Left out, as the base has the same problems and `check.existing` is off: {names}."));
        }
    }
}

fn can_be_accepted(problem: &Finding) -> bool {
    matches!(problem.code, Code::Weakened | Code::Regressed)
}

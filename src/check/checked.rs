//! What the gate found, and how much each finding weighs.

use crate::config::{CheckSettings, Mode};
use crate::grade::{Code, Conclusion, Finding, Kind, TaskResult, some_of};

#[derive(Debug)]
pub struct Checked {
    /// The pinned tasks, then what was removed or weakened beside them, then the change itself.
    pub tasks: Vec<TaskResult>,
    /// Sentences on what was and was not judged.
    pub notes: Vec<String>,
    /// The stricter of the base's and the head's.
    pub modes: CheckSettings,
}

impl Checked {
    pub(super) fn new(modes: CheckSettings) -> Self {
        Self { tasks: Vec::new(), notes: Vec::new(), modes }
    }

    pub fn conclusion(&self) -> Conclusion {
        Conclusion::of_tasks(&self.tasks)
    }

    pub fn is_weakened(&self) -> bool {
        self.tasks.iter().flat_map(|task| &task.problems).any(|problem| problem.code == Code::Weakened)
    }

    /// Makes warnings of all weakening. `why` is a sentence.
    pub fn excuse_weakening(&mut self, why: &str) {
        for task in &mut self.tasks {
            let excused = task.problems.extract_if(.., |problem| problem.code == Code::Weakened);
            task.warnings.extend(excused.map(|finding| Finding { next: why.to_owned(), ..finding }));
        }
    }

    /// Says what would get the weakening accepted.
    pub fn advise_on_weakening(&mut self, next: &str) {
        let problems = self.tasks.iter_mut().flat_map(|task| &mut task.problems);
        problems
            .filter(|problem| problem.code == Code::Weakened)
            .for_each(|problem| next.clone_into(&mut problem.next));
    }

    /// Records that nothing could be compared. That blocks where weakening, or the change's own tests, could have.
    pub fn lacks_base(&mut self, cause: &anyhow::Error, weakening_blocks: bool) {
        let cause = format!("{cause:#}").lines().next().unwrap_or_default().to_owned();
        let message = format!("Neither weakening nor the change's own tests were judged, for want of a base: {cause}.");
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
        self.tasks.iter().any(|task| {
            let matters = |warning: &Finding| match warning.code {
                Code::Weakened => true,
                Code::BadPasses | Code::ExitCodeOnly | Code::FailsBeforeTests | Code::UnstableTest => false,
                _ => task.kind != Kind::Pinned && !warning.existing,
            };
            !task.problems.is_empty() || task.warnings.iter().any(matters)
        })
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

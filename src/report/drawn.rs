//! A result that is not a [`Document`], in every form.

use super::annotations::annotations;
use super::{Document, Gate, markdown, terminal};
use crate::grade::{Conclusion, TaskResult};

pub struct Drawn {
    pub conclusion: Conclusion,
    /// Inert already.
    pub text: String,
    pub json: String,
    pub markdown: String,
    /// Workflow commands, one a line.
    pub annotations: String,
    /// Beside `ok`, `conclusion` and `report`.
    pub outputs: Vec<(&'static str, String)>,
}

impl Drawn {
    /// Adds why some of `tasks` are not calibrated, if any are not.
    pub(super) fn with_refusals(mut self, tasks: &[TaskResult], isolation: Option<String>, seconds: f64) -> Self {
        let tasks: Vec<_> = tasks.iter().filter(|task| !task.calibrated).cloned().collect();
        if !tasks.is_empty() {
            let gate = Document::Calibration(Gate { tasks, guards: Vec::new(), notes: Vec::new(), isolation, seconds });
            self.text = format!("{}\n{}", terminal(&gate), self.text);
            self.markdown += &format!("\n{}", markdown(&gate));
            self.annotations += &annotations(&gate);
        }
        self
    }
}

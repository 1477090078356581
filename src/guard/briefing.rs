//! A guard's result as the text that agents are given.

use super::{Class, Example, GuardResult};
use crate::grade::Code;

/// Few enough that a fix has to mend their cause: the next comparison has other inputs.
const MOST_BLOCKING_EXAMPLES: usize = 6;
const MOST_EXAMPLES: usize = 40;

impl GuardResult {
    /// The table, the examples and the warnings.
    pub fn briefing(&self) -> String {
        let row = |class: &Class| {
            let counts = self.columns().into_iter().map(|standing| (class.counts.of(standing), standing.as_str()));
            let counts = counts.filter(|(count, _)| *count > 0).map(|(count, standing)| format!("{count} {standing}"));
            let remark = Some(class.remark()).filter(|remark| !remark.is_empty());
            format!("{}: {}", class.counts.name, counts.chain(remark).collect::<Vec<_>>().join(", "))
        };
        let examples = self.spread(|_, _| true).into_iter().take(MOST_EXAMPLES);
        let warnings = self.warnings.iter().map(|warning| warning.message.clone());
        self.classes.iter().map(row).chain(examples).chain(warnings).collect::<Vec<_>>().join("\n")
    }

    /// What blocks the head, with a few short examples. It names no class that does not block.
    pub fn objection(&self) -> String {
        let verdicts = self.problems.iter().filter(|problem| problem.code != Code::Error);
        let examples = self.spread(|class, example| class.counts.blocks(example.standing));
        let lines = verdicts.map(|problem| problem.message.clone());
        let lines = lines.chain(examples.into_iter().take(MOST_BLOCKING_EXAMPLES));
        lines.chain(self.errors_in_words().filter(|_| self.head_is_broken)).collect::<Vec<_>>().join("\n")
    }

    /// Each problem that keeps the guard from deciding.
    pub fn errors_in_words(&self) -> impl Iterator<Item = String> {
        self.problems.iter().filter(|problem| problem.code == Code::Error).map(|problem| {
            let log = problem.log.as_deref().unwrap_or_default();
            format!("{} {}\n{log}", problem.message, problem.next).trim_end().to_owned()
        })
    }

    /// The classes take turns, so that a cut leaves each its shortest example.
    fn spread(&self, wanted: fn(&Class, &Example) -> bool) -> Vec<String> {
        let mut ranked = Vec::new();
        for class in &self.classes {
            let examples = class.examples.iter().filter(|example| wanted(class, example));
            ranked.extend(examples.map(|example| example.in_words(class)).enumerate());
        }
        ranked.sort_by_key(|(rank, _)| *rank);
        ranked.into_iter().map(|(_, line)| line).collect()
    }
}

impl Example {
    pub fn in_words(&self, class: &Class) -> String {
        let parts: Vec<_> = self.parts().into_iter().map(|(label, value)| format!("{label} {value}")).collect();
        format!("- {} in {}: {}", self.standing.as_str(), class.counts.name, parts.join(", "))
    }
}

//! What a guard that an agent wrote has to show on the base, before it may judge a fix.

use super::GuardResult;

const FEWEST_INPUTS: usize = 200;
const FEWEST_CLASSES: usize = 5;
/// The class that holds the issue's own example. Without it, the `must_fix` classes stand for that.
const EXAMPLE: &str = "issue";

impl GuardResult {
    /// Of a result from [`super::examine`]: why the guard cannot tell a fix from the base. Empty when it can.
    pub fn shortcomings(&self) -> Vec<String> {
        let mut found: Vec<_> = self.errors_in_words().collect();
        if self.classes.is_empty() {
            return found;
        }
        let (distinct, classes) = (self.distinct, self.classes.len());
        if distinct < FEWEST_INPUTS || classes < FEWEST_CLASSES {
            found.push(format!(
                "It has {distinct} distinct inputs in {classes} classes, and needs {FEWEST_INPUTS} in {FEWEST_CLASSES}."
            ));
        }
        found.extend(self.fault_of_example());
        for oracle in self.oracles.iter().filter(|oracle| oracle.against_base == 0) {
            let fault = if oracle.answers == 0 { "answers no input" } else { "only repeats the base" };
            found.push(format!("The oracle `{}` {fault}. Replace it with an independent reference.", oracle.name));
        }
        found
    }

    fn fault_of_example(&self) -> Option<String> {
        let classes = || self.classes.iter().map(|class| &class.counts);
        let is_wrong = match classes().find(|class| class.name == EXAMPLE) {
            Some(example) if example.must_fix => example.still_wrong > 0,
            None if classes().any(|class| class.must_fix) => classes().any(|it| it.must_fix && it.still_wrong > 0),
            _ => {
                return Some(format!("Put the issue's example in the class `{EXAMPLE}`, and list that in `must_fix`."));
            }
        };
        (!is_wrong).then(|| "The oracles do not agree that the base is wrong on the issue's example.".to_owned())
    }
}

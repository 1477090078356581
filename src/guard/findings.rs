//! The words for what blocks a change, and for what keeps a guard from deciding.

use super::commands::{MOST_BYTES, Printed};
use super::inputs::BadLine;
use super::pinning::{Crash, Fault};
use super::{ClassCounts, GuardResult, Standing};
use crate::config::{Guard, Located};
use crate::grade::{Code, Finding, shorten, some_of};

const LONGEST_LINE: usize = 400;

/// One of a guard's commands.
pub struct Command<'a> {
    /// As the subject of a sentence.
    pub title: String,
    pub script: &'a Located<String>,
}

impl Command<'_> {
    pub fn error(&self, what: impl std::fmt::Display, next: &str, log: &str) -> Finding {
        let finding = Finding::new(Code::Error, format!("{} {what}.", self.title), next).at(&self.script.at);
        Finding { log: (!log.trim().is_empty()).then(|| log.to_owned()), ..finding }
    }

    pub fn failed(&self, printed: &Printed) -> Finding {
        match printed.stdout.len() > MOST_BYTES {
            true => self.error(format!("printed more than {} MiB", MOST_BYTES >> 20), "Make it print less.", ""),
            false => self.error(printed.exit, "Mend what its output shows, or raise `timeout`.", &printed.log),
        }
    }

    pub fn bad_line(&self, line: &BadLine, form: &str) -> Finding {
        let what = format!("printed a line that is not {form} (line {})", line.number);
        self.error(
            what,
            "Print one JSON value a line, and send all else to stderr.",
            &shorten(&line.text, LONGEST_LINE),
        )
    }

    pub fn answers_nothing(&self, crash: &Crash) -> Finding {
        self.error(format!("{} on every input", crash.exit), "Mend what its output shows.", &crash.log)
    }

    pub fn fault(&self, fault: &Fault) -> Finding {
        match fault {
            Fault::NotJson(line) => self.bad_line(line, "JSON"),
            Fault::UnequalLength { inputs, lines, log } => self.error(
                format!("printed a stream of unequal length: {lines} lines for {inputs} inputs"),
                "Print exactly one line for each input, and send all else to stderr.",
                log,
            ),
            Fault::OutOfTime => self.error(
                "ran out of time",
                "Raise `timeout`, or catch errors and print them as values: each crash costs a new process.",
                "",
            ),
            Fault::Unpinned(crash) => self.error(
                format!("{} on a group of inputs, and on none of them alone", crash.exit),
                "Find what it carries over from one input to the next.",
                &crash.log,
            ),
        }
    }
}

/// Adds what follows from the table of classes.
pub fn conclude(guard: &Guard, result: &mut GuardResult) {
    let classes: Vec<_> = result.classes.iter().map(|class| &class.counts).collect();
    let (mut problems, mut warnings) = (Vec::new(), Vec::new());
    let finding = |code, message: String, next: &str| Finding::new(code, message, next).at(&guard.at);
    // "3 of 9 inputs in `a` and `b`", of the classes that `wanted` accepts.
    let share = |standing, wanted: fn(&ClassCounts) -> bool| {
        let found: Vec<_> = classes.iter().filter(|class| wanted(class) && class.of(standing) > 0).collect();
        let (part, all) = found.iter().fold((0, 0), |(part, all), it| (part + it.of(standing), all + it.inputs));
        (part > 0).then(|| format!("{part} of {all} inputs in {}", some_of(found.iter().map(|it| it.name.as_str()))))
    };

    if let Some(share) = share(Standing::Regressed, |_| true) {
        problems.push(finding(
            Code::Regressed,
            format!("The change makes {share} worse."),
            "Mend the examples' cause.",
        ));
    }
    if let Some(share) = share(Standing::StillWrong, |class| class.must_fix) {
        let next = "Extend the fix to the whole of each `must_fix` class.";
        problems.push(finding(Code::StillWrong, format!("The change leaves {share} wrong."), next));
    }
    for Located { value: name, at } in &guard.must_fix {
        let (cause, next) = match classes.iter().find(|class| class.name == *name) {
            None => ("has no inputs", "Generate some, or correct the name."),
            Some(class) if class.uncovered => ("is uncovered: no oracle can express it", "Add an oracle that can."),
            Some(class) if class.unstable > 0 => ("has unstable output on the base", STEADY),
            Some(_) => continue,
        };
        problems.push(Finding::new(Code::Error, format!("The `must_fix` class `{name}` {cause}."), next).at(at));
    }

    if let Some(share) = share(Standing::Unstable, |_| true) {
        let message = format!("The output is unstable: it varies between two runs on the base, for {share}.");
        match result.total(Standing::Unstable) == result.inputs() {
            true => problems.push(finding(Code::Error, message, STEADY)),
            false => warnings.push(finding(Code::UnstableOutput, message, STEADY)),
        }
    }
    let uncovered: Vec<_> = classes.iter().filter(|class| class.uncovered).map(|class| class.name.as_str()).collect();
    if !uncovered.is_empty() {
        let message = format!("No oracle can express {}, so nothing there counts as right.", some_of(uncovered));
        warnings.push(finding(Code::Uncovered, message, "Add an oracle that can."));
    }
    if let Some(share) = share(Standing::Disputed, |_| true) {
        let message = format!("The oracles disagree on {share}.");
        warnings.push(finding(Code::Disputed, message, "Decide which is right, and have the other print `{}` there."));
    }
    if let Some(share) = share(Standing::Unexplained, |_| true) {
        let message = format!("The output changed for {share}, and no oracle says which is right.");
        warnings.push(finding(Code::Unexplained, message, "Check that the change is intended."));
    }
    if let [only] = &result.oracles.iter().filter(|oracle| oracle.answers > 0).collect::<Vec<_>>()[..] {
        let message = format!("One oracle alone answers, `{}`, so its mistakes count as right.", only.name);
        warnings.push(finding(Code::OneOracle, message, "Add a second, independent one."));
    }
    result.problems.extend(problems);
    result.warnings.extend(warnings);
}

const STEADY: &str = "Leave times, addresses and unordered sets out of what `observe` prints.";

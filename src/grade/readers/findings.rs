//! The report under construction, and the limits that bound its memory.

use super::{Ending, Status, TestReport, TestResult, id};

pub const MAX_TESTS: usize = 1_000_000;
const MAX_NAMES_MIB: usize = 256;
/// What keeping a name costs besides its text.
const OVERHEAD: usize = 32;
/// When one fails, mocha lists it and drops the rest of its suite.
const MOCHA_HOOKS: [&str; 3] = [r#""before all" hook"#, r#""before each" hook"#, r#""after each" hook"#];

pub struct Findings {
    tests: Vec<TestResult>,
    ending: Ending,
    admitted: usize,
    held_bytes: usize,
}

impl Default for Findings {
    fn default() -> Self {
        Self { tests: Vec::new(), ending: Ending::Complete, admitted: 0, held_bytes: 0 }
    }
}

impl Findings {
    pub fn record(&mut self, name: &str, status: Status) {
        if self.admit(name) {
            self.record_admitted(name, status, false);
        }
    }

    /// Counts a test that a parser keeps for a while before it calls [`Self::record_admitted`].
    pub fn admit(&mut self, name: &str) -> bool {
        self.admitted += 1;
        if self.admitted > MAX_TESTS {
            self.cut_off(format!("the report has more than {MAX_TESTS} tests"));
        }
        self.hold(name)
    }

    /// Counts other text that a parser keeps. False when a limit is reached and it must not be kept.
    pub fn hold(&mut self, text: &str) -> bool {
        self.held_bytes = self.held_bytes.saturating_add(text.len() + OVERHEAD);
        if self.held_bytes > MAX_NAMES_MIB << 20 {
            self.cut_off(format!("the names in the report take more than {MAX_NAMES_MIB} MiB"));
        }
        !self.is_full()
    }

    pub fn record_admitted(&mut self, name: &str, status: Status, doctest: bool) {
        if status == Status::Failed && MOCHA_HOOKS.iter().any(|hook| name.contains(hook)) {
            self.stopped_at_failure();
        }
        self.tests.push(TestResult { id: id::stable(name), status, doctest });
    }

    pub fn is_full(&self) -> bool {
        self.admitted > MAX_TESTS || self.held_bytes > MAX_NAMES_MIB << 20
    }

    pub fn has_failure(&self) -> bool {
        self.tests.iter().any(|test| test.status == Status::Failed)
    }

    pub fn is_missing(&self) -> bool {
        matches!(self.ending, Ending::Missing(_))
    }

    pub fn missing(&mut self, clause: impl Into<String>) {
        self.end(Ending::Missing(clause.into()));
    }

    pub fn stopped_at_failure(&mut self) {
        self.end(Ending::StoppedAtFailure);
    }

    pub fn did_not_load(&mut self, clause: impl Into<String>) {
        self.end(Ending::DidNotLoad(clause.into()));
    }

    pub fn cut_off(&mut self, clause: impl Into<String>) {
        self.end(Ending::CutOff(clause.into()));
    }

    /// The gravest ending wins; among equals, the first.
    fn end(&mut self, ending: Ending) {
        let gravity = |ending: &Ending| match ending {
            Ending::Complete => 0,
            Ending::StoppedAtFailure => 1,
            Ending::Missing(_) => 2,
            Ending::DidNotLoad(_) => 3,
            Ending::CutOff(_) => 4,
        };
        if gravity(&ending) > gravity(&self.ending) {
            self.ending = ending;
        }
    }

    pub fn into_report(self) -> TestReport {
        TestReport { tests: self.tests, ending: self.ending }
    }
}

//! What runners say on the console about how they ended, where their report is silent.

use super::findings::Findings;
use super::{Status, id};

/// How compilers, interpreters and runners start the line that says why no test could start.
const LOAD_ERRORS: [&str; 9] = [
    "error: could not compile ",
    "ImportError",
    "ModuleNotFoundError: ",
    "SyntaxError: ",
    "Error: Cannot find module ",
    "Error [ERR_MODULE_NOT_FOUND]",
    "Exception during run: ",
    "[ERROR] COMPILATION ERROR",
    "[ERROR] Compilation failure",
];

/// Why nextest leaves tests unrun, other than for a failed one.
const NEXTEST_INTERRUPTIONS: [&str; 6] =
    ["signal", "second signal", "interrupt", "global timeout", "setup script failure", "reporting error"];

/// pytest's own last words are this close to the end. Earlier ones come from a pytest that a test started.
const CLOSING_LINES: u8 = 5;

#[derive(Default)]
pub struct Remarks {
    load_error: Option<String>,
    jest_suite_failed: bool,
    stopped: bool,
    nextest_interrupted: bool,
    /// Each counts down the lines for which the remark still holds.
    pytest_interrupted: u8,
    pytest_reran: u8,
}

impl Remarks {
    pub fn stdout(&mut self, line: &str) {
        self.either_stream(line);
        self.pytest_interrupted = self.pytest_interrupted.saturating_sub(1);
        self.pytest_reran = self.pytest_reran.saturating_sub(1);
        if line.starts_with("! ") || line.starts_with("!!") {
            if line.contains("stopping after ") {
                self.stopped = true;
            } else if ["outcomes.Exit", "KeyboardInterrupt", "Interrupted: "].iter().any(|sign| line.contains(sign))
                && !line.contains("during collection")
            {
                self.pytest_interrupted = CLOSING_LINES;
            }
        } else if line.contains(" rerun in ") && line.contains(" passed, ") {
            self.pytest_reran = CLOSING_LINES;
        }
    }

    pub fn either_stream(&mut self, line: &str) {
        let line = line.trim();
        if self.load_error.is_none() && LOAD_ERRORS.iter().any(|start| line.starts_with(start)) {
            self.load_error = Some(id::quoted(line));
        }
        self.jest_suite_failed |= line == "● Test suite failed to run";
        if let Some((_, cause)) = line.strip_prefix("warning: ").and_then(|rest| rest.split_once(" not run due to ")) {
            self.stopped |= cause.starts_with("test failure");
            self.nextest_interrupted |= NEXTEST_INTERRUPTIONS.iter().any(|it| cause.starts_with(it));
        }
    }

    pub fn amend_junit(&self, findings: &mut Findings) {
        if findings.is_missing() {
            return;
        }
        if self.pytest_interrupted > 0 || self.nextest_interrupted {
            findings.cut_off("the runner was interrupted");
        }
        if self.jest_suite_failed {
            findings.did_not_load("a test suite failed to run");
        }
        if findings.has_failure() {
            if self.stopped {
                findings.stopped_at_failure();
            }
        } else if self.pytest_reran > 0 {
            // pytest-rerunfailures writes only the last attempt, so the test that failed has no name here.
            findings.record("(rerun)", Status::Failed);
        }
    }

    pub fn explain_absence(&self, findings: &mut Findings) {
        if let Some(error) = &self.load_error
            && findings.is_missing()
        {
            findings.did_not_load(format!("no test started after {error}"));
        }
    }
}

//! Reads the events of `go test -json`.

use std::collections::{BTreeMap, BTreeSet};

use serde::Deserialize;

use super::findings::Findings;
use super::{Status, id};

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
pub struct Event {
    pub action: String,
    #[serde(default)]
    pub package: String,
    pub test: Option<String>,
    #[serde(default)]
    pub output: String,
}

impl Event {
    pub fn parse(line: &str) -> Option<Self> {
        line.starts_with('{').then(|| serde_json::from_str(line).ok()).flatten()
    }
}

#[derive(Default)]
pub struct Parser {
    /// Those that have started and not ended.
    packages: BTreeMap<String, Package>,
    saw_event: bool,
}

#[derive(Default)]
struct Package {
    running: BTreeSet<String>,
    started_a_test: bool,
    failed_a_test: bool,
    panicked: bool,
    /// The test binary exited 0 inside a test, which `go test` then reports as passed.
    exited_in_a_test: bool,
}

impl Parser {
    pub fn line(&mut self, line: &str, findings: &mut Findings) {
        let Some(event) = Event::parse(line) else {
            return note_build_failure(line, findings);
        };
        let status = match event.action.as_str() {
            "pass" => Some(Status::Passed),
            "fail" => Some(Status::Failed),
            "skip" => Some(Status::Skipped),
            "start" | "run" | "output" => None,
            _ => return,
        };
        self.saw_event = true;
        if let (None, Some(status)) = (&event.test, status) {
            let package = self.packages.remove(&event.package).unwrap_or_default();
            return package.end(&event.package, Some(status), findings);
        }
        if !self.packages.contains_key(&event.package) && !findings.hold(&event.package) {
            return;
        }
        let package = self.packages.entry(event.package.clone()).or_default();
        package.panicked |= event.output.starts_with("panic: ") && !event.output.starts_with("panic: test timed out");
        let Some(test) = event.test else {
            return note_build_failure(&event.output, findings);
        };
        package.started_a_test = true;
        match status {
            Some(Status::Passed) if package.exited_in_a_test => {}
            Some(status) => {
                package.running.remove(&test);
                package.failed_a_test |= status == Status::Failed;
                findings.record(&id::qualified(&event.package, &test), status);
            }
            // A benchmark that goes well has no closing event.
            None if event.action == "run" => {
                if !test.starts_with("Benchmark") && findings.hold(&test) {
                    package.running.insert(test);
                }
            }
            None => {
                let summarised = event.output.strip_prefix("ok  \t").and_then(|rest| rest.split('\t').next());
                package.exited_in_a_test |= summarised == Some(&event.package) && package.running.contains(&test);
            }
        }
    }

    pub fn finish(self, findings: &mut Findings) {
        if !self.saw_event {
            findings.missing("the output has no events of `go test -json`");
        }
        for (name, package) in self.packages {
            package.end(&name, None, findings);
        }
    }
}

impl Package {
    fn end(self, name: &str, status: Option<Status>, findings: &mut Findings) {
        let failed = status == Some(Status::Failed);
        if failed && self.panicked && self.failed_a_test {
            findings.stopped_at_failure();
        } else if let Some(test) = self.running.last() {
            findings.cut_off(format!("{} started and never ended", id::quoted(&id::qualified(name, test))));
        } else if status.is_none() {
            findings.cut_off(format!("the package {} started and never ended", id::quoted(name)));
        } else if failed && !self.started_a_test {
            findings.did_not_load(format!("the package {} failed before its first test", id::quoted(name)));
        } else if failed && !self.failed_a_test {
            // Without an entry, a left-out failure in another package would excuse this one.
            findings.record(name, Status::Failed);
        }
    }
}

/// Older versions of Go print this line as text, and no event for the package.
fn note_build_failure(line: &str, findings: &mut Findings) {
    let Some(rest) = line.trim_end().strip_prefix("FAIL\t") else { return };
    if let Some(package) = rest.strip_suffix(" [build failed]").or(rest.strip_suffix(" [setup failed]")) {
        findings.did_not_load(format!("the package {} did not build", id::quoted(package)));
    }
}

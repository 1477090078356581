//! Reads what `cargo test` prints: one run for each test binary.
//!
//! Tests can print anything between the harness's own lines. So the `test … ...` lines give the names, and the
//! list of failures and the counts that close a run give the outcomes.

use std::collections::HashSet;
use std::sync::LazyLock;

use regex::Regex;

use super::findings::Findings;
use super::{Status, id};

const MAX_OPEN_RUNS: usize = 1000;

static SUMMARY: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^test result: \w+\. (\d+) passed; (\d+) failed; (\d+) ignored(?:; (\d+) measured)?")
        .expect("the pattern is valid")
});
static DOCTEST: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"^(.+ -.*) \(line \d+\)$").expect("the pattern is valid"));

#[derive(Default)]
pub struct Parser {
    /// A run that starts inside another is a test's child process, or else the outer one has crashed.
    runs: Vec<Run>,
    saw_run: bool,
    cargo_gave_up: bool,
    ends_in_compile_error: bool,
}

#[derive(Default)]
struct Run {
    promised: usize,
    tests: Vec<Test>,
    /// The names of `tests`, as a list of failures would give them.
    known: HashSet<String>,
    /// False under `cargo test -q`.
    has_names: bool,
    /// The tests of runs that started and ended while this one was open.
    inner: Vec<Test>,
    /// Captured output has begun, and with it any text at all.
    in_details: bool,
    /// The names under the latest `failures:` or `successes:`, while nothing else has followed them.
    list: Option<List>,
}

struct List {
    of_failures: bool,
    names: Vec<String>,
}

struct Test {
    name: String,
    status: Option<Status>,
    /// The line had another form than `test NAME ... `, or other output in front of that.
    irregular: bool,
}

struct Counts {
    passed: usize,
    failed: usize,
    ignored: usize,
}

impl Parser {
    pub fn line(&mut self, line: &str, findings: &mut Findings) {
        // A test's own output may follow its dots, on the next line.
        let line = if line.ends_with(" ... ") { line } else { line.trim_end() };
        if !self.runs.last().is_some_and(|run| run.in_details)
            && let Some(promised) = run_header(line)
        {
            self.saw_run = true;
            if self.runs.len() < MAX_OPEN_RUNS {
                self.runs.push(Run { promised, ..Run::default() });
            }
            return;
        }
        let Some(run) = self.runs.last_mut() else {
            if Counts::parse(line).is_some_and(|counts| counts.failed > 0) {
                findings.cut_off("a `test result:` line counts failures that belong to no run");
            }
            // With `2>&1`, cargo's own lines come between the runs.
            if line.starts_with("error: ") {
                self.cargo_line(line);
            }
            return;
        };
        let Some(counts) = Counts::parse(line).filter(|counts| run.is_closed_by(counts)) else {
            return run.line(line, findings);
        };
        let tests = run.close(&counts, findings);
        self.runs.pop();
        match self.runs.last_mut() {
            Some(outer) => outer.inner.extend(tests),
            None => record(tests, findings),
        }
    }

    pub fn cargo_line(&mut self, line: &str) {
        if line.trim().is_empty() {
            return;
        }
        self.ends_in_compile_error = line.starts_with("error: could not compile ");
        if line.starts_with("error: test failed, to rerun") || line.starts_with("error: doctest failed, to rerun") {
            self.cargo_gave_up = true;
        } else if line.starts_with("error: ")
            && (line.ends_with(" target failed:") || line.ends_with(" targets failed:"))
        {
            // Only `--no-fail-fast` prints this.
            self.cargo_gave_up = false;
        }
    }

    pub fn finish(self, findings: &mut Findings) {
        if !self.saw_run {
            return findings.missing("the output has no `running N tests` line");
        }
        if self.cargo_gave_up {
            findings.stopped_at_failure();
        }
        if self.ends_in_compile_error {
            findings.did_not_load("a crate did not compile");
        }
        for run in self.runs {
            findings.cut_off(format!("a run of {} tests has no `test result:` line that fits it", run.promised));
            record(run.tests.into_iter().chain(run.inner), findings);
        }
    }
}

impl Run {
    fn line(&mut self, line: &str, findings: &mut Findings) {
        if matches!(line, "failures:" | "successes:" | "failures (time limit exceeded):") {
            let earlier = self.list.take().filter(|list| list.of_failures && line.ends_with("):"));
            self.list = earlier.or(Some(List { of_failures: line != "successes:", names: Vec::new() }));
            self.in_details |= self.tests.len() >= self.promised || !self.has_names;
        } else if let (Some(list), Some(name)) = (&mut self.list, line.strip_prefix("    ")) {
            if findings.hold(name) {
                list.names.push(name.to_owned());
            }
        } else if !line.is_empty() {
            self.list = None;
            if !self.in_details
                && let Some(test) = Test::parse(line)
                && findings.admit(&test.name)
            {
                self.has_names |= !test.irregular;
                self.known.insert(test.name_in_lists().to_owned());
                self.tests.push(test);
            }
        }
    }

    /// Whether this is the harness's own summary, and not one that a test printed.
    fn is_closed_by(&self, counts: &Counts) -> bool {
        counts.passed + counts.failed + counts.ignored == self.promised
            && match &self.list {
                None => !self.in_details,
                Some(List { of_failures: false, names }) => counts.failed == 0 && names.len() == counts.passed,
                Some(List { of_failures: true, names }) => {
                    counts.failed > 0
                        && names.len() == counts.failed
                        && (!self.has_names || names.iter().all(|name| self.known.contains(name)))
                }
            }
    }

    fn close(&mut self, counts: &Counts, findings: &mut Findings) -> Vec<Test> {
        let mut tests = std::mem::take(&mut self.tests);
        let failures = self.list.take().filter(|list| list.of_failures).map(|list| list.names);
        if !self.has_names && (failures.is_some() || counts.failed == 0) {
            // `cargo test -q` names only the failures.
            let unnamed = |count, status| std::iter::repeat_n((id::UNNAMED.to_owned(), status), count);
            let failed = failures.into_iter().flatten().map(|name| (name, Status::Failed));
            return failed
                .chain(unnamed(counts.passed, Status::Passed))
                .chain(unnamed(counts.ignored, Status::Skipped))
                .take_while(|(name, _)| findings.admit(name))
                .map(|(name, status)| Test { name, status: Some(status), irregular: false })
                .collect();
        }
        if tests.len() > self.promised {
            tests.retain(|test| !test.irregular);
        }
        let failures: Option<HashSet<String>> = failures.map(HashSet::from_iter);
        for test in &mut tests {
            let failed = match &failures {
                Some(names) => names.contains(test.name_in_lists()),
                None => counts.failed > 0 && test.status == Some(Status::Failed),
            };
            if failed {
                test.status = Some(Status::Failed);
            } else if test.status != Some(Status::Skipped) && (failures.is_some() || counts.failed == 0) {
                test.status = Some(Status::Passed);
            }
        }
        let count = |status| tests.iter().filter(|test| test.status == Some(status)).count();
        let listed = [Status::Passed, Status::Failed, Status::Skipped].map(count);
        if listed != [counts.passed, counts.failed, counts.ignored] {
            let Counts { passed, failed, ignored } = counts;
            findings.cut_off(format!(
                "a run counts {passed} passed, {failed} failed and {ignored} ignored, but lists {}, {} and {}",
                listed[0], listed[1], listed[2]
            ));
        }
        tests
    }
}

impl Test {
    fn parse(line: &str) -> Option<Self> {
        if let Some(name) = line.strip_suffix(" --- FAILED") {
            return Some(Self { name: name.to_owned(), status: Some(Status::Failed), irregular: true });
        }
        let (head, outcome) = line.split_once(" ... ")?;
        let (name, irregular) = match head.strip_prefix("test ") {
            Some(name) => (name, false),
            None => (head.rsplit_once("test ")?.1, true),
        };
        let modes = [" - should panic", " - compile fail", " - compile"];
        let name = modes.iter().find_map(|mode| name.strip_suffix(mode)).unwrap_or(name);
        let status = match outcome.split([' ', ',']).next() {
            Some("ok" | "bench:") => Some(Status::Passed),
            Some("FAILED") => Some(Status::Failed),
            Some("ignored") => Some(Status::Skipped),
            _ => None,
        };
        Some(Self { name: name.trim().to_owned(), status, irregular })
    }

    /// libtest-mimic puts `[kind]` before a name, except in its list of failures.
    fn name_in_lists(&self) -> &str {
        let without_kind = self.name.strip_prefix('[').and_then(|rest| rest.split_once("] "));
        without_kind.map_or(&self.name, |(_, name)| name.trim_start())
    }
}

impl Counts {
    fn parse(line: &str) -> Option<Self> {
        let found = SUMMARY.captures(line)?;
        let count = |group| found.get(group).map_or(Some(0), |digits| digits.as_str().parse::<u32>().ok());
        let [passed, failed, ignored, measured] = [count(1)?, count(2)?, count(3)?, count(4)?].map(|n| n as usize);
        Some(Self { passed: passed + measured, failed, ignored })
    }
}

/// The N of `running N tests`.
pub fn run_header(line: &str) -> Option<usize> {
    let (count, noun) = line.strip_prefix("running ")?.split_once(' ')?;
    let is_header = matches!(noun, "test" | "tests") || noun.contains(" (shuffle seed: ");
    count.parse().ok().filter(|_| is_header)
}

fn record(tests: impl IntoIterator<Item = Test>, findings: &mut Findings) {
    for Test { name, status, .. } in tests {
        let Some(status) = status else { continue };
        match DOCTEST.captures(&name) {
            Some(found) => findings.record_admitted(found[1].trim_end_matches(" -"), status, true),
            None => findings.record_admitted(&name, status, false),
        }
    }
}

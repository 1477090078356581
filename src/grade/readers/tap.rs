//! Reads TAP: plans, subtests, and several documents one after another.

use std::collections::HashSet;
use std::mem::take;
use std::sync::LazyLock;

use regex::Regex;

use super::findings::Findings;
use super::tap_line::{self, Line, Point};
use super::{Status, id, node};

const INDENT: usize = 4;
const MAX_DEPTH: usize = 32;

/// tape prints `t.comment` just as it prints a title, and such comments often hold a time.
static TIME: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\d[\d.]* ?(?:ms|s|seconds)\b|\d\d:\d\d:\d\d[\d.]*").expect("the pattern is valid"));

#[derive(Default)]
pub struct Parser {
    /// The document, then each open subtest. Empty between documents.
    levels: Vec<Level>,
    /// The latest result. The lines after it may still tell what it is.
    pending: Option<Pending>,
    after_result: bool,
    yaml_indent: Option<usize>,
    tape: Tape,
    saw_tap: bool,
}

/// tape names its tests only in comments. Other producers' comments are diagnostics, which vary.
#[derive(Default)]
enum Tape {
    #[default]
    No,
    AfterVersion,
    Title(String),
}

#[derive(Default)]
struct Level {
    tests: Vec<Entry>,
    results: usize,
    /// Passes without a number, which may be a test's own output.
    bare_passes: usize,
    plan: Option<usize>,
    highest_number: usize,
    /// The numbers so far, where the plan came first.
    numbers: HashSet<usize>,
    /// The `# Subtest:` that the next result will close.
    heading: Option<String>,
    /// The result that came before these subtests, as in `ok 1 - name {`.
    opener: Option<Box<Pending>>,
}

struct Entry {
    name: String,
    status: Status,
    bare_pass: bool,
}

struct Pending {
    entry: Entry,
    depth: usize,
    /// How the line reads if its final `{` opens subtests.
    as_opener: Option<(String, Status)>,
    announced: bool,
    children: Option<Level>,
    /// It only groups tests.
    suite: bool,
    failed_by_itself: bool,
}

impl Parser {
    pub fn line(&mut self, line: &str, findings: &mut Findings) {
        let (indent, text) = tap_line::indented(line);
        if self.yaml_line(indent, text) || indent % INDENT != 0 {
            return;
        }
        let depth = indent / INDENT;
        match tap_line::parse(text) {
            Line::BailOut("") => findings.cut_off("the runner bailed out"),
            Line::BailOut(reason) => findings.cut_off(format!("the runner bailed out with {}", id::quoted(reason))),
            Line::Version if depth == 0 => {
                self.end_document(findings);
                self.enter(0, findings);
                (self.tape, self.saw_tap) = (Tape::AfterVersion, true);
            }
            Line::Comment(title) if depth == 0 && !matches!(self.tape, Tape::No) => {
                self.tape = Tape::Title(TIME.replace_all(title, "<time>").into_owned());
            }
            Line::Version | Line::Comment(_) | Line::Other => {}
            _ if depth > MAX_DEPTH => findings.cut_off(format!("subtests nest more than {MAX_DEPTH} deep")),
            Line::Subtest(name) => {
                (self.tape, self.saw_tap) = (Tape::No, true);
                if findings.hold(name) {
                    self.enter(depth, findings).heading = Some(tap_line::unescaped(name));
                }
            }
            Line::Plan(count) => {
                if depth == 0 {
                    if self.levels.first().is_some_and(|document| document.plan.is_some()) {
                        self.end_document(findings);
                    }
                    (self.tape, self.saw_tap) = (Tape::No, true);
                }
                self.enter(depth, findings).plan = Some(count);
            }
            Line::Point(point) => self.result(depth, &point, findings),
        }
    }

    pub fn finish(mut self, findings: &mut Findings) {
        if self.yaml_indent.is_some() {
            findings.cut_off("the output ends inside a YAML block");
        }
        self.end_document(findings);
        if !self.saw_tap {
            findings.missing("the output has no TAP plan or result");
        }
    }

    /// Whether the line belongs to a result's YAML block.
    fn yaml_line(&mut self, indent: usize, text: &str) -> bool {
        let after_result = take(&mut self.after_result);
        let Some(result) = &mut self.pending else { return false };
        match self.yaml_indent {
            None if after_result && text == "---" && indent > result.depth * INDENT => self.yaml_indent = Some(indent),
            None => {
                // Comments and blank lines may come before the block.
                self.after_result = after_result && (text.is_empty() || text.starts_with('#'));
                return false;
            }
            Some(block) if block != indent => {}
            Some(_) if text == "..." => self.yaml_indent = None,
            Some(_) => {
                result.suite |= text == "type: 'suite'";
                result.failed_by_itself |=
                    text.strip_prefix("failureType: ").is_some_and(|it| it != "'subtestsFailed'");
            }
        }
        true
    }

    fn result(&mut self, depth: usize, point: &Point, findings: &mut Findings) {
        let document_is_whole = self.levels.first().is_some_and(|level| level.plan == Some(level.results));
        if depth == 0 && point.number == Some(1) && document_is_whole {
            self.settle(0, findings);
            // Subtests that came since belong to the next document.
            let subtests = self.levels.split_off(1);
            self.end_document(findings);
            self.enter(0, findings);
            self.levels.extend(subtests);
        }
        self.saw_tap |= depth == 0;
        self.settle(depth, findings);
        self.close_to(depth + 2, findings);
        let closes_subtests = self.levels.get(depth + 1).is_some_and(|level| level.opener.is_none());
        let children = if closes_subtests { self.levels.pop() } else { None };

        let (mut name, status) = point.name_and_status();
        if name.starts_with("test exited without ending") && !point.ok {
            findings.cut_off("the process exited in the middle of a test");
        }
        match &self.tape {
            Tape::Title(title) if !point.dashed => name = format!("{title} > {name}"),
            _ if self.levels.first().is_none_or(|document| document.results == 0) => self.tape = Tape::No,
            _ => {}
        }
        if !findings.admit(&name) {
            return;
        }
        let level = self.enter(depth, findings);
        let bare_pass = point.ok && point.number.is_none();
        level.results += 1;
        level.highest_number = level.highest_number.max(point.number.unwrap_or(0));
        level.bare_passes += usize::from(bare_pass);
        if let (Some(number), Some(_)) = (point.number, level.plan)
            && !level.numbers.insert(number)
        {
            findings.cut_off(format!("two results have the number {number}"));
        }
        let announced = level.heading.take().is_some();
        let as_opener = point.text.strip_suffix(" {").map(|text| Point { text, ..*point }.name_and_status());
        let entry = Entry { name, status, bare_pass };
        self.pending =
            Some(Pending { entry, depth, as_opener, announced, children, suite: false, failed_by_itself: false });
        self.after_result = true;
    }

    /// Makes the level at `depth` the innermost one.
    fn enter(&mut self, depth: usize, findings: &mut Findings) -> &mut Level {
        self.settle(depth, findings);
        self.close_to(depth + 1, findings);
        self.levels.resize_with(depth + 1, Level::default);
        &mut self.levels[depth]
    }

    /// Decides what the pending result is, now that a line at `next_depth` follows it.
    fn settle(&mut self, next_depth: usize, findings: &mut Findings) {
        let Some(mut result) = self.pending.take() else { return };
        // A name may end in a brace too, but not after a duration.
        let opens = next_depth > result.depth || result.entry.name.contains("# time=");
        match result.as_opener.take() {
            Some((name, status)) if opens && result.children.is_none() => {
                (result.entry.name, result.entry.status, result.suite) = (name, status, true);
                self.levels.push(Level { opener: Some(Box::new(result)), ..Level::default() });
            }
            _ => self.add(result, findings),
        }
    }

    fn add(&mut self, result: Pending, findings: &mut Findings) {
        let Pending { mut entry, depth, announced, children, suite, failed_by_itself, .. } = result;
        // Indented lines with neither an announcement nor a plan are some test's own output.
        let children = children.filter(|level| announced || suite || level.plan.is_some());
        let mut explained = false;
        if let Some(children) = children {
            let tests = children.checked_tests(findings);
            explained = !failed_by_itself && tests.iter().any(|test| test.status == Status::Failed);
            self.levels[depth].adopt(&entry.name, tests, findings);
        } else if depth == 0 && !suite && (announced || entry.status == Status::Failed) {
            entry.status = node::status_of_entry(&entry.name, entry.status, findings);
        }
        if !suite || (entry.status != Status::Passed && !explained) {
            self.levels[depth].tests.push(entry);
        }
    }

    /// Closes subtests that no result follows, until `count` levels are left.
    fn close_to(&mut self, count: usize, findings: &mut Findings) {
        while self.levels.len() > count
            && let Some(mut level) = self.levels.pop()
        {
            if let Some(opener) = level.opener.take() {
                self.add(Pending { children: Some(level), ..*opener }, findings);
            } else if let Some(parent) = self.levels.last_mut()
                && let Some(name) = parent.heading.take()
            {
                findings.cut_off(format!("{} started and never ended", id::quoted(&name)));
                parent.adopt(&name, level.tests, findings);
            }
        }
    }

    fn end_document(&mut self, findings: &mut Findings) {
        self.settle(0, findings);
        self.close_to(1, findings);
        if let Some(document) = self.levels.pop()
            && self.saw_tap
        {
            for test in document.checked_tests(findings) {
                findings.record_admitted(&test.name, test.status, false);
            }
        }
    }
}

impl Level {
    fn adopt(&mut self, parent: &str, tests: Vec<Entry>, findings: &mut Findings) {
        for test in tests.into_iter().take_while(|_| findings.hold(parent)) {
            self.tests.push(Entry { name: format!("{parent} > {}", test.name), bare_pass: false, ..test });
        }
    }

    fn checked_tests(mut self, findings: &mut Findings) -> Vec<Entry> {
        let ran = self.results;
        match self.plan {
            None => findings.cut_off("the output ends without a plan"),
            Some(plan) if plan == ran => {}
            Some(plan) if plan > 0 && plan == ran - self.bare_passes => self.tests.retain(|test| !test.bare_pass),
            Some(plan) => findings.cut_off(format!("the plan promised {plan} tests and {ran} ran")),
        }
        if let Some(plan) = self.plan.filter(|&plan| plan < self.highest_number) {
            findings.cut_off(format!("the plan ends at {plan}, and a result has the number {}", self.highest_number));
        }
        self.tests
    }
}

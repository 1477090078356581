//! Readers that turn a test runner's output into a [`TestReport`].

mod findings;
mod go;
mod id;
mod junit;
mod legible;
mod libtest;
mod lines;
mod model;
mod node;
mod remarks;
mod tap;
mod tap_line;
#[cfg(test)]
mod tests;

use std::path::Path;

pub use legible::legible;
pub use model::*;

use crate::config::ReportFormat;
use findings::Findings;
use lines::{Lines, MAX_LINE_MIB};
use remarks::Remarks;

/// Reads one check's output as it arrives, in bounded memory. Chunks may be split anywhere.
pub struct Reader {
    stdout: Lines,
    stderr: Lines,
    state: State,
}

struct State {
    parser: Parser,
    remarks: Remarks,
    findings: Findings,
}

enum Parser {
    Junit,
    Tap(Box<tap::Parser>),
    Go(go::Parser),
    Libtest(libtest::Parser),
}

impl Reader {
    pub fn new(format: ReportFormat) -> Self {
        let parser = match format {
            ReportFormat::Junit => Parser::Junit,
            ReportFormat::Tap => Parser::Tap(Box::default()),
            ReportFormat::Go => Parser::Go(go::Parser::default()),
            ReportFormat::Libtest => Parser::Libtest(libtest::Parser::default()),
        };
        let state = State { parser, remarks: Remarks::default(), findings: Findings::default() };
        Self { stdout: Lines::default(), stderr: Lines::default(), state }
    }

    pub fn stdout(&mut self, chunk: &[u8]) {
        self.stdout.push(chunk, |line| self.state.stdout(line));
    }

    pub fn stderr(&mut self, chunk: &[u8]) {
        self.stderr.push(chunk, |line| self.state.stderr(line));
    }

    /// Call once the check's processes have ended. Only JUnit looks at `report_path`.
    pub fn finish(mut self, report_path: &Path) -> TestReport {
        self.stdout.flush(|line| self.state.stdout(line));
        self.stderr.flush(|line| self.state.stderr(line));
        let State { parser, remarks, mut findings } = self.state;
        if self.stdout.overflowed() && !matches!(parser, Parser::Junit) {
            findings.cut_off(format!("a line of the output is longer than {MAX_LINE_MIB} MiB"));
        }
        match parser {
            Parser::Junit => {
                junit::read(report_path, &mut findings);
                remarks.amend_junit(&mut findings);
            }
            Parser::Tap(parser) => parser.finish(&mut findings),
            Parser::Go(parser) => parser.finish(&mut findings),
            Parser::Libtest(parser) => parser.finish(&mut findings),
        }
        remarks.explain_absence(&mut findings);
        findings.into_report()
    }
}

impl State {
    fn stdout(&mut self, line: &str) {
        if self.findings.is_full() {
            return;
        }
        self.remarks.stdout(line);
        match &mut self.parser {
            Parser::Junit => {}
            Parser::Tap(parser) => parser.line(line, &mut self.findings),
            Parser::Go(parser) => parser.line(line, &mut self.findings),
            Parser::Libtest(parser) => parser.line(line, &mut self.findings),
        }
    }

    fn stderr(&mut self, line: &str) {
        self.remarks.either_stream(line);
        if let Parser::Libtest(parser) = &mut self.parser {
            parser.cargo_line(line);
        }
    }
}

//! Tests of the readers, through their public interface.

mod captures;
mod files;
mod limits;
mod logs;
mod streams;

use std::path::{Path, PathBuf};

use super::{Ending, Reader, Status, TestReport};
use crate::config::ReportFormat;

fn capture_path(case: &str, extension: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("testdata/reports/{case}.{extension}"))
}

/// Reads in one pass and byte by byte, which must agree.
fn read(format: ReportFormat, stdout: &[u8], stderr: &[u8], report: &Path) -> TestReport {
    let [whole, bytewise] = [usize::MAX, 1].map(|size| {
        let mut reader = Reader::new(format);
        stdout.chunks(size).for_each(|chunk| reader.stdout(chunk));
        stderr.chunks(size).for_each(|chunk| reader.stderr(chunk));
        reader.finish(report)
    });
    assert_eq!(whole, bytewise);
    whole
}

/// Each test as its status (`+` passed, `-` failed, `~` skipped), `doc` for a doctest, and its id.
#[track_caller]
fn assert_report(report: &TestReport, tests: &[&str], ending: Ending) {
    let listed = report.tests.iter().map(|test| {
        let sign = match test.status {
            Status::Passed => '+',
            Status::Failed => '-',
            Status::Skipped => '~',
        };
        format!("{sign}{} {}", if test.doctest { "doc" } else { "" }, test.id)
    });
    assert_eq!(listed.collect::<Vec<_>>(), tests);
    assert_eq!(report.ending, ending);
}

fn cut_off(clause: &str) -> Ending {
    Ending::CutOff(clause.into())
}

fn did_not_load(clause: &str) -> Ending {
    Ending::DidNotLoad(clause.into())
}

fn missing(clause: &str) -> Ending {
    Ending::Missing(clause.into())
}

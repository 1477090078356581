//! Test reports, starting from the real ones in `testdata/reports`.

use std::path::Path;

use super::{Target, file_with, saved_on_windows};
use crate::config::ReportFormat::{self, Go, Junit, Libtest, Tap};
use crate::grade::readers::{Ending, Reader, Status, TestReport, legible};

#[rustfmt::skip]
const PIECES: &[&[u8]] = &[
    b"\n", b"\r", b"    ", b"\0", b"\xff", b"\xef\xbb\xbf", "名".as_bytes(), b"\x1b[", b"\\", b"#", b"\"", b"{", b"<", b"&#",
    b"99999999999999999999", b"4294967295", b"18446744073709551615", b"-1", b"\n1..", b"\nok ", b"\nnot ok ", b"\n# Subtest: ",
    b"\n  ---\n", b" {\n", b" # time=1ms", b"\ntest ", b" ... ", b"\nrunning ", b"\ntest result: ", b"<testsuite>", b"</testcase>",
    b"<![CDATA[", b"/orbi/work/", b"/tmp/", b"\n!! KeyboardInterrupt\n", b"\nImportError", b"\nerror: could not compile ",
];

pub const JUNIT: Target = Target {
    name: "junit",
    check: |text| check(Junit, text, "<testsuite><testcase name='z'><failure/></testcase></testsuite>"),
    samples: || captures(&[".xml"], ""),
    pieces: PIECES,
};

pub const TAP: Target = Target {
    name: "tap",
    check: |text| check(Tap, text, "not ok 1 - z\n1..1"),
    samples: || [captures(&["-tap.out"], ""), captures(&[".out"], "tape")].concat(),
    pieces: PIECES,
};

pub const GO: Target = Target {
    name: "go",
    check: |text| check(Go, text, r#"{"Action":"fail","Package":"z"}"#),
    samples: || captures(&[".out"], "go"),
    pieces: PIECES,
};

pub const LIBTEST: Target = Target {
    name: "libtest",
    check: |text| {
        check(Libtest, text, "running 1 test\ntest z ... FAILED\ntest result: FAILED. 0 passed; 1 failed; 0 ignored");
    },
    samples: || captures(&[".out", ".err"], "cargo"),
    pieces: PIECES,
};

fn captures(endings: &[&str], runner: &str) -> Vec<Vec<u8>> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("testdata/reports").join(runner);
    let files = walkdir::WalkDir::new(folder).sort_by_file_name().into_iter().flatten();
    let wanted = files.filter(|file| endings.iter().any(|end| file.file_name().to_string_lossy().ends_with(end)));
    wanted.map(|file| std::fs::read(file.path()).unwrap()).collect()
}

fn read(format: ReportFormat, text: &[u8], chunk_size: usize) -> TestReport {
    let mut reader = Reader::new(format);
    text.chunks(chunk_size).for_each(|chunk| reader.stdout(chunk));
    let file = (format == Junit).then(|| file_with(text));
    reader.finish(file.as_ref().map_or(Path::new(""), |file| file.path()))
}

/// `failure` is a whole report of one.
fn check(format: ReportFormat, text: &[u8], failure: &str) {
    let report = read(format, text, usize::MAX);
    if format != Junit {
        assert_eq!(report, read(format, &saved_on_windows(text), 7), "line ends or chunks made a difference");
    }
    for parts in [[failure.as_bytes(), text], [text, failure.as_bytes()]] {
        let TestReport { tests, ending } = read(format, &parts.join(&b'\n'), usize::MAX);
        let has_failure = tests.iter().any(|test| test.status == Status::Failed);
        assert!(has_failure || ending != Ending::Complete, "other output hid a failure");
    }
    let log = String::from_utf8_lossy(text);
    assert_eq!(legible(Some(format), &log).trim().is_empty(), log.trim().is_empty());
}

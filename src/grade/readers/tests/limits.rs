//! Endless output ends in a clause, not in a full memory.

use super::super::findings::{Findings, MAX_TESTS};
use super::*;

#[test]
fn a_reader_can_move_to_another_thread() {
    let reader = Reader::new(ReportFormat::Tap);
    let report = std::thread::spawn(|| reader.finish(Path::new(""))).join().unwrap();
    assert_report(&report, &[], missing("the output has no TAP plan or result"));
}

#[test]
fn a_long_line_cuts_off_only_the_stream_that_is_the_report() {
    let long = vec![b'x'; 9 << 20];
    let ending = |feed: fn(&mut Reader, &[u8])| {
        let mut reader = Reader::new(ReportFormat::Tap);
        feed(&mut reader, &long);
        reader.stdout(b"\n1..1\nok 1\n");
        reader.finish(Path::new("")).ending
    };
    assert_eq!(ending(Reader::stdout), cut_off("a line of the output is longer than 8 MiB"));
    assert_eq!(ending(Reader::stderr), Ending::Complete);
}

#[test]
fn too_many_tests() {
    let mut reader = Reader::new(ReportFormat::Libtest);
    reader.stdout(b"running 4000000000 tests\ntest result: ok. 4000000000 passed; 0 failed; 0 ignored\n");
    let report = reader.finish(Path::new(""));
    assert_eq!((report.tests.len(), report.ending), (MAX_TESTS, cut_off("the report has more than 1000000 tests")));
}

#[test]
fn too_much_text() {
    let mut findings = Findings::default();
    let name = "x".repeat(1 << 20);
    assert_eq!((0..1000).take_while(|_| findings.hold(&name)).count(), 255);
    assert_eq!(findings.into_report().ending, cut_off("the names in the report take more than 256 MiB"));
}

#[test]
fn too_deep() {
    let report = read(ReportFormat::Tap, format!("1..0\n{}ok\n", "    ".repeat(33)).as_bytes(), b"", Path::new(""));
    assert_report(&report, &[], cut_off("subtests nest more than 32 deep"));
}

#[test]
fn too_large_a_file() {
    let file = tempfile::NamedTempFile::new().unwrap();
    file.as_file().set_len(257 << 20).unwrap();
    let ending = cut_off("the report cannot be read: the XML is larger than 256 MiB in all");
    assert_report(&read(ReportFormat::Junit, b"", b"", file.path()), &[], ending);
}

//! Real reports, mangled by seeded chance.

use std::fs;

use proptest::prelude::*;

use super::*;
use crate::config::tests::chance::{mangled, seeded};

#[rustfmt::skip]
const PIECES: &[&[u8]] = &[
    b"\n", b"\r", b"    ", b"\0", b"\xff", b"\xef\xbb\xbf", "名".as_bytes(), b"\x1b[", b"\\", b"#", b"\"", b"{", b"<", b"&#",
    b"99999999999999999999", b"4294967295", b"18446744073709551615", b"-1", b"\n1..", b"\nok ", b"\nnot ok ", b"\n# Subtest: ",
    b"\n  ---\n", b"\ntest ", b" ... ", b"\nrunning ", b"\ntest result: ", b"<testsuite>", b"</testcase>", b"<![CDATA[",
];

fn captures() -> Vec<Vec<u8>> {
    let files = walkdir::WalkDir::new(capture_path("", "").parent().unwrap()).sort_by_file_name().into_iter().flatten();
    let is_report = |path: &PathBuf| path.is_file() && path.extension().is_some_and(|it| it == "out" || it == "xml");
    files.map(walkdir::DirEntry::into_path).filter(is_report).map(|path| fs::read(path).unwrap()).collect()
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn no_text_makes_a_reader_panic_or_depend_on_how_it_arrives(text in mangled(captures(), PIECES)) {
        let file = tempfile::NamedTempFile::new().unwrap();
        fs::write(&file, &text).unwrap();
        for format in [ReportFormat::Junit, ReportFormat::Tap, ReportFormat::Go, ReportFormat::Libtest] {
            read(format, &text, b"", file.path());
            crate::grade::readers::legible(Some(format), &String::from_utf8_lossy(&text));
        }
    }
}

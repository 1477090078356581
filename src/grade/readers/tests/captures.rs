//! What real runners wrote, as recorded by `testdata/reports/capture`.

use super::*;
use Ending::{Complete, StoppedAtFailure};
use ReportFormat::{Go, Junit, Libtest, Tap};

const ODD: &str = r#"+ issue #12 [a] "b" c\d <名前>"#;

fn read_capture(format: ReportFormat, case: &str) -> TestReport {
    let [stdout, stderr] = ["out", "err"].map(|stream| std::fs::read(capture_path(case, stream)).unwrap_or_default());
    read(format, &stdout, &stderr, &capture_path(case, "xml"))
}

#[track_caller]
fn check(format: ReportFormat, case: &str, tests: &[&str], ending: Ending) {
    assert_report(&read_capture(format, case), tests, ending);
}

fn no_file() -> Ending {
    missing("nothing was written to $ORBI_REPORT")
}

#[test]
fn pytest() {
    let mixed = [
        "+ test_mixed::test_passes",
        "- test_mixed::test_fails",
        "~ test_mixed::test_skipped",
        "~ test_mixed::test_expected_to_fail",
        "+ test_mixed::test_odd[a b]",
        "+ test_mixed::test_odd[[x] # y]",
        r#"+ test_mixed::test_odd["q" & 'r']"#,
        r"+ test_mixed::test_odd[a\\b]",
        "+ test_mixed::test_path[test_mixed.py]",
        "+ test_mixed::test_path[<tmp>]",
        "+ test_mixed.TestGroup::test_名前",
        "- test_mixed::test_teardown",
        "- test_mixed::test_fails_twice",
        "- test_mixed::test_fails_twice",
    ];
    check(Junit, "pytest/mixed", &mixed, Complete);
    check(Junit, "pytest/stops", &mixed[..2], StoppedAtFailure);
    check(Junit, "pytest/none", &[], Complete);
    check(Junit, "pytest/unloadable", &["- test_unloadable"], did_not_load("`test_unloadable` did not load"));
    check(Junit, "pytest/exits", &[], no_file());
    let interrupted = cut_off("the runner was interrupted in the middle of a test");
    check(Junit, "pytest/interrupted", &["+ test_exits::test_first"], interrupted);
    check(Junit, "pytest/flaky", &["+ test_flaky::test_second_time", "- (rerun)"], Complete);
}

#[test]
fn tape() {
    let mixed = [
        "+ numbers > should be strictly equal",
        "- numbers > should be strictly equal",
        "+ numbers > should be strictly equal",
        "- numbers > should be strictly equal",
        r#"+ odd > issue #12 [a] "b" c\d 名前"#,
        "+ odd > 404 is a status",
        "~ odd > skipped",
        "~ odd > later",
    ];
    check(Tap, "tape/mixed", &mixed, Complete);
    let exits = [
        "+ leaves > first",
        "- leaves > test exited without ending: leaves",
        "- leaves > test exited without ending: never runs",
    ];
    check(Tap, "tape/exits", &exits, cut_off("the process exited in the middle of a test"));
    check(Tap, "tape/unloadable", &[], did_not_load("no test started after `Error: Cannot find module './absent'`"));
}

#[test]
fn node_tap() {
    let mixed = [
        "+ outer > passes",
        "- outer > same",
        "+ outer > same",
        "+ outer > inner > passes",
        "~ outer > skipped",
        "~ outer > later",
        ODD,
        "+ parent > child",
        "- parent",
        "+ hooked > passes",
        "- hooked",
    ];
    check(Tap, "node/mixed-tap", &mixed, Complete);
    // Node leaves no trace of the tests after an exit. They count as missing.
    check(Tap, "node/exits-tap", &["+ first"], Complete);
    check(Tap, "node/quits-tap", &["~ quits.test.js"], cut_off("`quits.test.js` exited before it reported any test"));
    let unloadable = did_not_load("`unloadable.test.js` failed outside any test");
    check(Tap, "node/unloadable-tap", &["- unloadable.test.js"], unloadable);
}

#[test]
fn node_junit() {
    let mixed = [
        "+ test::passes",
        "- test::same",
        "+ test::same",
        "+ test::passes",
        "~ test::skipped",
        "~ test::later",
        r#"+ test::issue #12 [a] "b" c\d <名前>"#,
        "+ test::child",
        "+ test::passes",
        "+ test::empty",
    ];
    check(Junit, "node/mixed-junit", &mixed, Complete);
    check(Junit, "node/exits-junit", &["+ test::first"], Complete);
    let quits = cut_off("`quits.test.js` exited before it reported any test");
    check(Junit, "node/quits-junit", &["~ test::quits.test.js"], quits);
    let unloadable = did_not_load("`unloadable.test.js` failed outside any test");
    check(Junit, "node/unloadable-junit", &["- test::unloadable.test.js"], unloadable);
}

#[test]
fn jest() {
    let mixed = [
        "+ outer passes::outer passes",
        "- outer same::outer same",
        "+ outer same::outer same",
        "+ outer inner passes::outer inner passes",
        "~ outer skipped::outer skipped",
        // jest-junit writes a todo exactly as it writes a pass.
        "+ outer later::outer later",
        r#"+  issue #12 [a] "b" c\d <名前>:: issue #12 [a] "b" c\d <名前>"#,
    ];
    check(Junit, "jest/mixed", &mixed, Complete);
    check(Junit, "jest/exits", &[], no_file());
    check(Junit, "jest/unreported", &[], Complete);
    let unloadable = ["- Test suite failed to run::unloadable.test.js"; 2];
    check(Junit, "jest/unloadable", &unloadable, did_not_load("`unloadable.test.js` did not load"));
}

#[test]
fn vitest() {
    let mixed = [
        "+ outer > passes",
        "- outer > same",
        "+ outer > same",
        "+ outer > inner > passes",
        "~ outer > skipped",
        "~ outer > later",
        ODD,
    ];
    for (format, case, file) in
        [(Junit, "vitest/mixed", " mixed.test.js::"), (Tap, "vitest/mixed-tap", " mixed.test.js > ")]
    {
        let tests = mixed.map(|test| test.replacen(' ', file, 1));
        check(format, case, &tests.each_ref().map(String::as_str), Complete);
    }
    let exits = ["+ exits.test.js::first", "- exits.test.js::leaves", "- exits.test.js::never runs"];
    check(Junit, "vitest/exits", &exits, Complete);
    let unloadable = did_not_load("`unloadable.test.js` failed outside any test");
    check(Junit, "vitest/unloadable", &["- unloadable.test.js::unloadable.test.js"], unloadable.clone());
    check(Tap, "vitest/unloadable-tap", &["- unloadable.test.js"], unloadable);
}

#[test]
fn mocha() {
    let tap = [
        r#"+ issue 12 [a] "b" c\d <名前>"#,
        "+ outer passes",
        "- outer same",
        "+ outer same",
        "~ outer skipped",
        "~ outer later",
        "+ outer inner passes",
    ];
    check(Tap, "mocha/mixed-tap", &tap, Complete);
    let xunit = [
        ODD,
        "+ outer::passes",
        "- outer::same",
        "+ outer::same",
        "~ outer::skipped",
        "~ outer::later",
        "+ outer inner::passes",
    ];
    check(Junit, "mocha/mixed-xunit", &xunit, Complete);
    check(Tap, "mocha/exits-tap", &["+ first"], cut_off("the output ends without a plan"));
    let unloadable = did_not_load("no test started after `Exception during run: Error: Cannot find module './absent'`");
    check(Tap, "mocha/unloadable-tap", &[], unloadable.clone());
    check(Junit, "mocha/unloadable-xunit", &[], unloadable);
}

#[test]
fn go() {
    let mixed = [
        "- example.com/m/mixed::TestSame",
        "~ example.com/m/mixed::TestSkipped",
        r#"+ example.com/m/mixed::TestTable/#1_[a]_"b"_c\d_名前"#,
        "+ example.com/m/mixed::TestTable/twice",
        "+ example.com/m/mixed::TestTable/twice#01",
        "- example.com/m/mixed::TestTable/bad",
        "- example.com/m/mixed::TestTable",
        "+ example.com/m/other::TestSame",
    ];
    check(Go, "go/mixed", &mixed, Complete);
    for case in ["go/unbuildable", "go/unbuildable-text"] {
        check(Go, case, &mixed[7..], did_not_load("the package `example.com/m/unbuildable` did not build"));
    }
    check(Go, "go/unresolved", &[], did_not_load("the package `example.com/m/unresolved` did not build"));
    check(Go, "go/bench", &["+ example.com/m/bench::TestFirst"], Complete);
    let panics = ["+ example.com/m/panics::TestFirst", "- example.com/m/panics::TestPanics"];
    check(Go, "go/panics", &panics, StoppedAtFailure);
    let exits = cut_off("`example.com/m/exits::TestLeaves` started and never ended");
    check(Go, "go/exits", &["+ example.com/m/exits::TestFirst"], exits);
    let at_start = did_not_load("the package `example.com/m/initpanics` failed before its first test");
    check(Go, "go/initpanics", &[], at_start);
}

#[test]
fn cargo() {
    let mixed = [
        "- same",
        "~ tests::ignored",
        "+ tests::panics",
        "+ tests::名前",
        "+ same",
        "+ talks",
        "- talks_and_fails",
        "+doc src/lib.rs",
        "-doc src/lib.rs - one",
        "+doc src/lib.rs - one",
        "+doc src/lib.rs - one",
    ];
    check(Libtest, "cargo/mixed", &mixed, Complete);
    check(Libtest, "cargo/stops", &mixed[..4], StoppedAtFailure);
    for case in ["cargo/one-target", "cargo/nocapture", "cargo/show-output"] {
        check(Libtest, case, &mixed[4..7], Complete);
    }
    check(Libtest, "cargo/quiet", &["- talks_and_fails", "+ (unnamed)", "+ (unnamed)"], StoppedAtFailure);
    check(Libtest, "cargo/exits", &["+ a_first"], cut_off("a run of 3 tests has no `test result:` line that fits it"));
    check(Libtest, "cargo/unbuildable", &[], not_compiled());
}

fn not_compiled() -> Ending {
    did_not_load("no test started after `error: could not compile `sample` (lib) due to 1 previous error`")
}

#[test]
fn nextest() {
    let mixed = [
        "- sample::same",
        "+ sample::tests::panics",
        "+ sample::tests::名前",
        "+ sample::other::same",
        "+ sample::other::talks",
        "- sample::other::talks_and_fails",
    ];
    check(Junit, "nextest/mixed", &mixed, Complete);
    check(Junit, "nextest/stops", &mixed[..1], StoppedAtFailure);
    let flaky = ["- sample::example/flaky::never", "- sample::example/flaky::second_time"];
    check(Junit, "nextest/flaky", &flaky, Complete);
    check(Junit, "nextest/unbuildable", &[], not_compiled());
}

const STREAMS: [(ReportFormat, &str); 6] = [
    (Tap, "tape/mixed"),
    (Tap, "node/mixed-tap"),
    (Tap, "vitest/mixed-tap"),
    (Tap, "mocha/mixed-tap"),
    (Go, "go/bench"),
    (Libtest, "cargo/one-target"),
];

#[test]
fn a_byte_order_mark_crlf_and_colour_change_nothing() {
    for (format, case) in STREAMS {
        let text = std::fs::read_to_string(capture_path(case, "out")).unwrap();
        let lines: String = text.lines().map(|line| format!("\x1b[32m{line}\x1b[0m\r\n")).collect();
        let report = read(format, format!("\u{feff}{lines}").as_bytes(), b"", Path::new(""));
        assert_eq!(report, read_capture(format, case), "{case}");
    }
}

#[test]
fn no_truncation_that_loses_a_test_reads_as_complete() {
    for (format, case) in STREAMS {
        let all = read_capture(format, case).tests.len();
        let bytes = std::fs::read(capture_path(case, "out")).unwrap();
        for end in (0..bytes.len()).filter(|&end| bytes[end] == b'\n') {
            let mut reader = Reader::new(format);
            reader.stdout(&bytes[..end]);
            let report = reader.finish(Path::new(""));
            assert!(report.ending != Complete || report.tests.len() == all, "{case} cut at byte {end}");
        }
    }
}

//! Logs made legible.

use super::super::legible;
use super::*;
use ReportFormat::{Go, Junit, Libtest, Tap};

fn legible_capture(format: ReportFormat, case: &str) -> String {
    legible(Some(format), &std::fs::read_to_string(capture_path(case, "out")).unwrap())
}

#[test]
fn go_events_become_their_text() {
    let expected = "\
        # example.com/m/unbuildable [example.com/m/unbuildable.test]\n\
        unbuildable/a_test.go:5:36: undefined: absent\n\
        FAIL\texample.com/m/unbuildable [build failed]\n";
    assert!(legible_capture(Go, "go/unbuildable").ends_with(expected));
    assert!(legible_capture(Go, "go/panics").starts_with("=== RUN   TestPanics\n--- FAIL: TestPanics (0.00s)\npanic:"));
}

#[test]
fn tap_keeps_failures_with_their_titles() {
    let failure = "not ok 3 d\n  ---\n    actual: 1\n    ok 9 printed\n  ...\n";
    let log = format!(
        "TAP version 13\n# a\nok 1 b\n  ---\n  ms: 1\n  ...\n# c\nok 2 d\n{failure}# e\nok 4 f\n\n1..4\n# fail 1\n"
    );
    assert_eq!(legible(Some(Tap), &log), format!("# c\n{failure}1..4\n# fail 1\n"));
    assert!(legible_capture(Tap, "node/unloadable-tap").contains("# Error: Cannot find module './absent'\n"));
}

#[test]
fn libtest_keeps_failures_with_their_output() {
    let text = legible_capture(Libtest, "cargo/mixed");
    assert!(
        text.starts_with("test same ... FAILED\n\nfailures:\n\n---- same stdout ----\nfirst\ntest printed ... ok\n")
    );
    assert!(!text.contains("test talks ... ok") && !text.contains("compile fail"), "{text}");
}

#[test]
fn a_log_with_nothing_to_single_out_stays_whole() {
    for format in [None, Some(Junit), Some(Tap)] {
        assert_eq!(legible(format, "ok 1 a\n"), "ok 1 a\n");
    }
}

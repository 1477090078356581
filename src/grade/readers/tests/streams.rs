//! The corners of the formats that are read from stdout.

use super::*;
use Ending::{Complete, StoppedAtFailure};
use ReportFormat::{Go, Libtest, Tap};

#[track_caller]
fn check(format: ReportFormat, stdout: &str, tests: &[&str], ending: Ending) {
    assert_report(&read(format, stdout.as_bytes(), b"", Path::new("")), tests, ending);
}

#[test]
fn other_output_is_no_report() {
    check(Tap, "okay\n# fine\n    ok 1\n", &[], missing("the output has no TAP plan or result"));
    check(Go, "ok  \tm\t0.1s\n{\"a\":1}\n", &[], missing("the output has no events of `go test -json`"));
    check(Libtest, "test a ... ok\n", &[], missing("the output has no `running N tests` line"));
}

#[test]
fn ids_hold_no_path_of_one_trial() {
    for (name, id) in [
        ("reads /orbi/work/a/b.txt", "reads a/b.txt"),
        ("reads /Users/a b/.cache/slot-3/orbi-work/a/b.txt", "reads a/b.txt"),
        ("reads /tmp/x1/orbi-work/a/b.txt", "reads a/b.txt"),
        ("in [/orbi/work]", "in [.]"),
        ("copies /a to /x/orbi-work/b", "copies /a to b"),
        ("writes '/tmp/tmp8f_a/out' and /tmp/b", "writes '<tmp>/out' and <tmp>"),
        ("writes /tmp/x1/orbi-tmp/tmp8f_a/out", "writes <tmp>/out"),
        ("t[/tmp/pytest-of-me/pytest-12/t0]", "t[<tmp>/t0]"),
        ("example.com/tmp/a::TestB//tmp/TestB123/001", "example.com/tmp/a::TestB/<tmp>/001"),
        ("/orbi/workshop/a and /var/tmp/b", "/orbi/workshop/a and /var/tmp/b"),
    ] {
        check(Tap, &format!("1..1\nok 1 - {name}\n"), &[&format!("+ {id}")], Complete);
    }
}

#[test]
fn tap_ids_hold_no_number_or_duration() {
    let stdout =
        "ok 1 - a # time=3.1ms\nok 2 - b (12 ms)\nok 3\nok 4 - waits 5ms\nok 5 - opens {\nok 6 - a \\# SKIP\n1..6\n";
    check(Tap, stdout, &["+ a", "+ b", "+ (unnamed)", "+ waits 5ms", "+ opens {", "+ a # SKIP"], Complete);
    check(Tap, "TAP version 13\n# a\n# took 31 ms\nok 1 b\n1..1\n", &["+ took <time> > b"], Complete);
}

#[test]
fn only_tape_takes_titles_from_comments() {
    check(Tap, "1..2\nnot ok 1 a\n# got 3\nok 2 b\n", &["- a", "+ b"], Complete);
    check(Tap, "TAP version 13\nnot ok 1 a\n# got 3\nok 2 b\n1..2\n", &["- a", "+ b"], Complete);
    check(Tap, "TAP version 13\n# seed 7\nok 1 - a\n1..1\n", &["+ a"], Complete);
}

#[test]
fn tap_directives() {
    let stdout = "1..4\nok 1 a # skipped: no\nok 2 b # todo\nnot ok 3 c # TODO x\nnot ok 4 d # SKIP\n";
    check(Tap, stdout, &["~ a", "~ b", "~ c", "- d"], Complete);
    check(Tap, "1..0 # SKIP all\n", &[], Complete);
}

#[test]
fn tap_must_keep_its_plan() {
    check(Tap, "1..3\nok 1 a\n", &["+ a"], cut_off("the plan promised 3 tests and 1 ran"));
    check(Tap, "1..1\nok 1 a\nok 2 b\n", &["+ a", "+ b"], cut_off("the plan promised 1 tests and 2 ran"));
    check(Tap, "1..2\nok 1 a\nok 1 a\n", &["+ a", "+ a"], cut_off("two results have the number 1"));
    check(Tap, "TAP version 13\n", &[], cut_off("the output ends without a plan"));
    check(Tap, "1..1\nok 1 a\nBail out! no disk\n", &["+ a"], cut_off("the runner bailed out with `no disk`"));
    check(Tap, "1..1\nok 1 a\n  ---\n", &["+ a"], cut_off("the output ends inside a YAML block"));
}

#[test]
fn tap_subtests_must_keep_theirs() {
    check(Tap, "    1..1\n    not ok 1 b\nok 1 a\n1..1\n", &["- a > b", "+ a"], Complete);
    let short = "# Subtest: a\n    1..2\n    ok 1 b\nok 1 a\n1..1\n";
    check(Tap, short, &["+ a > b", "+ a"], cut_off("the plan promised 2 tests and 1 ran"));
    check(Tap, "# Subtest: a\n    not ok 1 b\n", &["- a > b"], cut_off("`a` started and never ended"));
}

#[test]
fn tap_documents_may_follow_each_other() {
    for stdout in [
        "1..1\nnot ok 1 a\n1..1\nok 1 a\n",
        "not ok 1 a\n1..1\nok 1 a\n1..1\n",
        "TAP version 13\nnot ok 1 a\n1..1\nTAP version 13\nok 1 a\n1..1\n",
    ] {
        check(Tap, stdout, &["- a", "+ a"], Complete);
    }
    check(Tap, "1..2\nok 1 a\n1..1\nok 1 b\n", &["+ a", "+ b"], cut_off("the plan promised 2 tests and 1 ran"));
}

#[test]
fn tap_ignores_what_tests_print() {
    check(Tap, "ok then\nok 1 a\n    ok 1 printed\nok 2 b\n1..2\nok\n", &["+ a", "+ b"], Complete);
    check(Tap, "ok a\nok b\n1..2\n", &["+ a", "+ b"], Complete);
}

#[test]
fn a_helper_module_that_node_ran_is_no_test() {
    let stdout = "# Subtest: test/help.js\nok 1 - test/help.js\n# Subtest: Vue.js\nok 2 - Vue.js\n1..2\n";
    check(Tap, stdout, &["~ test/help.js", "+ Vue.js"], Complete);
}

/// Events of the package `p`, each an action and perhaps a test.
fn go_events(events: &[&str]) -> String {
    let line = |event: &&str| match event.split_once(' ') {
        Some((action, test)) => format!("{{\"Action\":\"{action}\",\"Package\":\"p\",\"Test\":\"{test}\"}}\n"),
        None => format!("{{\"Action\":\"{event}\",\"Package\":\"p\"}}\n"),
    };
    events.iter().map(line).collect()
}

#[test]
fn go_endings() {
    let repeated = go_events(&["run A", "fail A", "run A", "pass A", "fail"]);
    check(Go, &format!("--- PASS: B (0.00s)\n{repeated}"), &["- p::A", "+ p::A"], Complete);
    check(Go, &go_events(&["run A", "fail"]), &[], cut_off("`p::A` started and never ended"));
    check(Go, &go_events(&["run A", "pass A"]), &["+ p::A"], cut_off("the package `p` started and never ended"));
    check(Go, &go_events(&["run A", "pass A", "fail"]), &["+ p::A", "- p"], Complete);
    check(Go, "FAIL\tq [build failed]\n", &[], did_not_load("the package `q` did not build"));
}

fn summary(passed: u32, failed: u32) -> String {
    let word = if failed == 0 { "ok" } else { "FAILED" };
    format!("test result: {word}. {passed} passed; {failed} failed; 0 ignored; 0 measured; 0 filtered out\n")
}

#[test]
fn libtest_counts_must_agree() {
    let stdout = format!("running 2 tests\ntest a ... ok\n{}", summary(2, 0));
    check(Libtest, &stdout, &["+ a"], cut_off("a run counts 2 passed, 0 failed and 0 ignored, but lists 1, 0 and 0"));
}

#[test]
fn a_crashed_test_binary_does_not_hide_the_next() {
    let stdout = format!("running 2 tests\ntest a ... FAILED\n\nrunning 1 test\ntest a ... ok\n{}", summary(1, 0));
    check(Libtest, &stdout, &["- a", "+ a"], cut_off("a run of 2 tests has no `test result:` line that fits it"));
}

#[test]
fn libtest_ignores_what_tests_print() {
    let child = format!("running 1 test\ntest child ... ok\n{}", summary(1, 0));
    let inherited = format!("running 2 tests\n{child}test a ... ok\nno line endtest b ... ok\n{}", summary(2, 0));
    check(Libtest, &inherited, &["+ a", "+ b"], Complete);

    let failing_child = format!("failures:\n    child\n\n{}", summary(0, 1));
    let details = format!("failures:\n\n---- a stdout ----\n{child}{failing_child}{child}\nfailures:\n    a\n\n");
    check(Libtest, &format!("running 1 test\ntest a ... FAILED\n{details}{}", summary(0, 1)), &["- a"], Complete);
}

#[test]
fn cargo_may_share_stdout() {
    let run = format!("running 1 test\ntest a ... FAILED\n{}", summary(0, 1));
    check(Libtest, &format!("{run}error: test failed, to rerun pass `--lib`\n"), &["- a"], StoppedAtFailure);
    check(Libtest, &format!("{run}error: could not compile `b`\n"), &["- a"], did_not_load("a crate did not compile"));
}

#[test]
fn a_tap_directive_is_the_first_and_may_go_on() {
    let stdout = "1..3\nnot ok 1 - a # b # TODO\nok 2 - c # TODOs\nnot ok 3 - d \\# e # TODO\n";
    check(Tap, stdout, &["- a # b", "~ c", "~ d # e"], Complete);
}

#[test]
fn tap_numbers_come_in_any_order_within_the_plan() {
    check(Tap, "1..2\nok 2 a\nok 1 b\n", &["+ a", "+ b"], Complete);
    let ending = cut_off("the plan ends at 2, and a result has the number 3");
    check(Tap, "ok 3 a\nok 1 b\n1..2\n", &["+ a", "+ b"], ending);
}

#[test]
fn a_yaml_block_may_follow_comments_and_blank_lines() {
    check(Tap, "1..1\nok 1 a\n# why\n\n  ---\n  out: |\n    Bail out!\n  ...\n", &["+ a"], Complete);
}

//! Reading what a test runner reported, in each format.

use serde_json::json;

use crate::sample::{BROKEN, FIXED};
use crate::support::{Isolation, Repo, in_both_modes, strings};

/// A sample whose `code.sh` is the whole check.
fn reporting(mode: Isolation, format: &str, base: &str, good: &str) -> Repo {
    let repo = Repo::sample_of(mode, base, good);
    repo.declare(&format!("grader: {{checks: [{{run: bash code.sh, report: {format}}}]}}"));
    repo
}

fn printing(text: &str) -> String {
    format!("cat <<'END'\n{text}\nEND")
}

fn junit(cases: &str) -> String {
    format!("exec > \"$ORBI_REPORT\"\n{}", printing(&format!("<testsuite name=\"s\">{cases}</testsuite>")))
}

const PASSING: &str = r#"<testcase name="old"/><testcase name="new"/>"#;
const FAILING: &str = r#"<testcase name="old"/><testcase name="new"><failure/></testcase>"#;

#[test]
fn odd_ids_stay_whole() {
    in_both_modes(|mode| {
        let mut ids = ["two words", "case[a - b] (c)", r#"say "hi" <&>"#, r"C:\temp\new", "日本語 тест 🙂"];
        let all = |verb: &str| ids.map(|id| format!("{verb} '{id}'\n")).concat();
        let run = Repo::sample_of(mode, &all("fail"), &all("pass")).calibrate().calibrated();
        ids.sort_unstable();
        assert_eq!(strings(&run.task()["fail_to_pass"]), ids);
    });
}

#[test]
fn numbers_and_durations_are_no_part_of_an_id() {
    in_both_modes(|mode| {
        let repo = Repo::sample_of(mode, "pass 'old # time=1ms'; fail new", "pass 'old # time=2ms'; pass new");
        repo.score_code("pass first; pass new; pass 'old # time=31.5ms'").scored("pass");
        assert_eq!(repo.score_code("pass new").scored("fail").json()["missing"], json!(["old"]));
    });
}

#[test]
fn temporary_paths_are_no_part_of_an_id() {
    in_both_modes(|mode| {
        let repo = Repo::uncommitted_sample(mode);
        repo.commit_both(r#"pass "reads $PWD/data"; pass "writes ${TMPDIR:-/tmp}/out""#);
        let run = repo.judge("calibrate").args(&["--repeat", "2"]).run().calibrated();
        assert!(run.codes("warnings").is_empty());
        assert_eq!(strings(&repo.score_code(FIXED).scored("fail").json()["missing"]).len(), 2);
        repo.git(&["checkout", "code.sh"]);
        repo.write("other", "").score_worktree().scored("pass");
    });
}

#[test]
fn tap_that_stops_early_has_not_passed() {
    in_both_modes(|mode| {
        let repo = Repo::sample(mode);
        for code in [
            "exit 0",
            "pass old; exit 0",
            "pass old; pass new; exit 0",
            "echo 1..3; pass old; pass new; exit 0",
            "pass old; pass new; echo 'Bail out! no database'",
        ] {
            repo.score_code(code).scored("fail");
        }
    });
}

#[test]
fn a_short_plan_or_a_bail_out_fails_a_known_good() {
    in_both_modes(|mode| {
        for good in ["echo 1..3; pass old; pass new; exit 0", "pass old; pass new; echo 'Bail out!'"] {
            Repo::sample_of(mode, BROKEN, good).calibrate().refused("good-fails");
        }
    });
}

#[test]
fn junit_that_is_missing_cut_off_or_skipped_has_not_passed() {
    in_both_modes(|mode| {
        let repo = reporting(mode, "junit", &junit(FAILING), &junit(PASSING));
        repo.score_worktree().scored("pass");
        repo.score_code("exit 0").scored("fail");
        repo.score_code(&junit(PASSING).replace("</testsuite>", "")).scored("fail");
        repo.score_code(&junit(&FAILING.replace("failure", "skipped"))).scored("fail");
        repo.score_code(&junit(&FAILING.replace("failure", "error"))).scored("fail");
    });
}

#[test]
fn a_report_left_by_an_earlier_check_is_never_read() {
    in_both_modes(|mode| {
        let repo = Repo::uncommitted_sample(mode);
        repo.write("second.sh", junit(PASSING));
        repo.commit_code("base", &junit(FAILING)).commit_code("good", &junit(PASSING));
        repo.declare("grader: {checks: [{run: bash code.sh, report: junit}, {run: bash second.sh, report: junit}]}");
        repo.write("second.sh", "exit 0").score_worktree().scored("fail");
    });
}

#[test]
fn junit_comes_nested_split_over_files_with_reruns_and_control_characters() {
    in_both_modes(|mode| {
        let folder = |verdict: &str| {
            format!(
                r#"mkdir -p "$ORBI_REPORT/deep"; cd "$ORBI_REPORT"
echo '<testsuites><testsuite><testsuite><testcase name="nested">{verdict}</testcase></testsuite></testsuite></testsuites>' > a.xml
printf '<testsuite><testcase name="coloured">{verdict}<system-out>\033[31m\001</system-out></testcase></testsuite>' > deep/b.xml
echo '<testsuite><testcase name="rerun">{verdict}</testcase><testcase name="rerun"/></testsuite>' > c.xml"#
            )
        };
        let run = reporting(mode, "junit", &folder("<failure/>"), &folder("")).calibrate().calibrated();
        assert_eq!(strings(&run.revision("base")["failed"]), ["coloured", "nested", "rerun"]);
    });
}

#[test]
fn go_packages_may_repeat_a_name_amid_build_output() {
    in_both_modes(|mode| {
        let package = |name: &str, verdict: &str| {
            let events = [
                json!({"Action": "start", "Package": name}),
                json!({"Action": "run", "Package": name, "Test": "TestSame"}),
                json!({"Action": verdict, "Package": name, "Test": "TestSame", "Elapsed": 0.01}),
                json!({"Action": verdict, "Package": name, "Elapsed": 0.02}),
            ];
            format!("go: downloading example.com/dependency v1.0.0\n{}", events.map(|it| format!("{it}\n")).concat())
        };
        let both = |first| printing(&(package("m/a", first) + &package("m/b", "pass")));
        let repo = reporting(mode, "go", &both("fail"), &both("pass"));
        assert_eq!(strings(&repo.calibrate().calibrated().task()["fail_to_pass"]).len(), 1);
        repo.score_code(&printing(&package("m/b", "pass"))).scored("fail");
    });
}

#[test]
fn libtest_doctests_may_move_and_ignored_tests_have_not_passed() {
    in_both_modes(|mode| {
        let report = |verdict: &str, line: u32| {
            let count = |counted| usize::from(verdict == counted);
            let (passed, failed, ignored) = (2 + count("ok"), count("FAILED"), count("ignored"));
            let result = if failed == 0 { "ok" } else { "FAILED" };
            printing(&format!(
                "\nrunning 3 tests\ntest panics - should panic ... ok\ntest new ... {verdict}\n\
                 test src/lib.rs - f (line {line}) ... ok\n\ntest result: {result}. {passed} passed; {failed} failed; \
                 {ignored} ignored; 0 measured; 0 filtered out; finished in 0.0{line}s\n"
            ))
        };
        let repo = reporting(mode, "libtest", &report("FAILED", 3), &report("ok", 3));
        repo.score_code(&report("ok", 7)).scored("pass");
        assert_eq!(repo.score_code(&report("ignored", 3)).scored("fail").json()["missing"], json!(["new"]));
    });
}

#[test]
fn tests_that_the_base_skips_or_drops_with_their_suite_are_required() {
    let inner = r#"<testcase classname="t.test_a" name="inner"/>"#;
    let skipped = r#"<testcase classname="" name="t.test_a"><skipped message="collection skipped"/></testcase>"#;
    for stand_in in [skipped, r#"<testcase classname="t.test_a" name=""><error/></testcase>"#] {
        let with = |cases: &str, more: &str| junit(&format!("{cases}{more}"));
        let repo = reporting(Isolation::Copy, "junit", &with(FAILING, stand_in), &with(PASSING, inner));
        assert_eq!(
            repo.score_code(&with(PASSING, skipped)).scored("fail").json()["missing"],
            json!(["t.test_a::inner"])
        );
    }
}

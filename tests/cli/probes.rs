//! Probes show which parts of a fix the grader pins.

use serde_json::json;

use crate::sample::CONFIG;
use crate::support::{Isolation, Output, Repo, in_both_modes};

const TESTS: &str = "check first '[ $a = 2 ]'";

/// The fix changes `a`, which a test reads, on line 1, and `b`, which none does, on line 3.
fn half_tested(isolation: Isolation, more_config: &str) -> Repo {
    let repo = Repo::uncommitted_sample(isolation);
    repo.config(&format!("{}\n{more_config}", CONFIG.replace(", probes: off", "")));
    repo.write("README.md", "Old.\n").commit_code("base", &format!("a=1\n:\nb=1\n:\nversion=1.0.0\n:\n{TESTS}"));
    repo.write("README.md", "New.\n")
        .commit_code("good", &format!("a=2\n:\nb=2\n:\nversion=1.0.1\n:\n# Why.\n\n{TESTS}"));
    repo
}

fn unpinned(output: &Output, kind: &str) -> Vec<String> {
    let findings = output.task()[kind].as_array().unwrap().clone();
    let findings = findings.iter().filter(|finding| finding["code"] == "unpinned");
    findings.map(|finding| format!("{}:{}", finding["path"].as_str().unwrap(), finding["line"])).collect()
}

#[test]
fn a_hunk_that_no_test_needs_is_a_warning_and_docs_comments_and_versions_make_no_probe() {
    in_both_modes(|isolation| {
        let repo = half_tested(isolation, "setup: {run: 'true', inputs: []}");
        let output = repo.calibrate().calibrated();
        assert_eq!(unpinned(&output, "warnings"), ["code.sh:3"]);
        assert_eq!(output.task()["warnings"][0]["log"], "-b=1\n+b=2");
        assert_eq!((output.setups(), output.trials(), &output.task()["probes"]["pinned"]), (1, 4, &json!(1)));

        let again = repo.calibrate().calibrated();
        assert_eq!((again.setups(), again.trials(), unpinned(&again, "warnings")), (0, 0, vec!["code.sh:3".into()]));
    });
}

#[test]
fn under_block_it_is_a_problem_and_nothing_is_scored() {
    let repo = half_tested(Isolation::Auto, "");
    let output = repo.judge("calibrate").args(&["--probes", "block"]).run().refused("unpinned");
    assert_eq!(unpinned(&output, "problems"), ["code.sh:3"]);
    repo.score("fix", &["--rev", "good", "--probes", "block"]).scored("unscored");
    repo.score("fix", &["--rev", "good"]).scored("pass");
}

#[test]
fn a_run_makes_probes_only_where_they_block() {
    let repo = half_tested(Isolation::Auto, "");
    repo.implementer("true", "");
    assert_eq!(repo.run_harness("h").run().exits(0).task()["probes"], json!(null));
    let blocked = repo.run_harness("h").args(&["--probes", "block"]).run().exits(3);
    assert_eq!(unpinned(&blocked, "problems"), ["code.sh:3"]);
}

#[test]
fn a_setup_that_copies_the_source_makes_no_false_survivor() {
    in_both_modes(|isolation| {
        let repo = half_tested(isolation, "setup: {run: cp code.sh built.sh, inputs: []}");
        repo.declare("grader: {checks: [{run: bash tests/run.sh ./built.sh, report: tap}]}");
        assert_eq!(unpinned(&repo.calibrate().calibrated(), "warnings"), ["code.sh:3"]);
    });
}

#[test]
fn probes_run_whenever_the_known_good_passes() {
    let repo = half_tested(Isolation::Auto, "");
    repo.declare("bad: [good]");
    assert_eq!(unpinned(&repo.calibrate().refused("bad-passes"), "warnings"), ["code.sh:3"]);
    repo.task("fix", "base: good\ngood: base");
    assert!(repo.calibrate().exits(1).task()["probes"].is_null());
}

#[test]
fn a_probe_that_hangs_is_ended_and_named() {
    let repo = Repo::uncommitted_sample(Isolation::Auto);
    let code = |a, b| format!("a={a}\n:\nb={b}\n:\n[ $a$b != 21 ] || sleep 600\n{TESTS}");
    repo.commit_code("base", &code(1, 1)).commit_code("good", &code(2, 2));
    let output = repo.judge("calibrate").args(&["--probes", "block"]).run().calibrated();
    assert_eq!(output.task()["probes"]["timed_out"], json!(["code.sh:3"]));
}

#[test]
fn a_large_fix_is_probed_by_file_first_and_says_what_it_left() {
    let repo = Repo::uncommitted_sample(Isolation::Auto);
    let lines = |value| (0..45).map(|n| format!("v{n}={value}\n# {n}\n")).collect::<String>();
    for (tag, value) in [("base", 1), ("good", 2)] {
        let all_set = "check all \"[ $(echo $(grep -c =2 code.sh)) -ge 45 ]\"";
        repo.write("unused.sh", lines(value)).commit_code(tag, &format!("{}{all_set}", lines(value)));
    }
    let output = repo.judge("calibrate").args(&["--probes", "warn"]).run().calibrated();
    let probes = &output.task()["probes"];
    assert_eq!(output.trials(), 2 + 40);
    assert!(unpinned(&output, "warnings").contains(&"unused.sh:1".to_owned()));
    assert_eq!(probes["untried"].as_array().unwrap().len(), 45 - 38);
}

#[test]
fn pin_saves_a_survivor_as_a_known_bad_that_a_new_test_then_fails() {
    let repo = half_tested(Isolation::Auto, "");
    repo.orbi(&["pin", "fix", "code.sh:2"]).run().exits(2).says("code.sh:3");
    repo.orbi(&["pin", "fix", "code.sh:3"]).run().exits(0);
    assert_eq!(repo.read(".orbi/tasks/.gitattributes"), "*.patch -text\n");
    repo.orbi(&["pin", "fix", "code.sh:3"]).run().exits(2).says("already");
    repo.calibrate().refused("bad-passes");

    let second = "grader: {checks: [{run: bash tests/run.sh, report: tap}, {run: grep -qx b=2 code.sh}]}\n";
    repo.append(".orbi/tasks/fix.yml", second);
    assert_eq!(unpinned(&repo.calibrate().calibrated(), "warnings"), Vec::<String>::new());
}

//! Inputs as editors and other systems save them: the clean result, or a message with the cause.

use crate::sample::BROKEN;
use crate::support::{Isolation, Repo};

fn utf16(text: &str) -> Vec<u8> {
    format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect()
}

#[test]
fn a_patch_that_was_changed_in_saving_is_refused_with_the_cause() {
    let repo = Repo::sample(Isolation::Copy);
    let patch = repo.diff("base", "good");
    for (saved, cause) in [
        (utf16(&patch), "UTF-16"),
        (patch.replace('\n', "\r\n").trim_end().into(), "Its lines end in CRLF"),
        (patch.replace('\n', "  \n").into(), "Blanks were added"),
        (patch.replace(BROKEN, &format!("{BROKEN}\r")).into(), "Some of its lines end in CRLF"),
    ] {
        repo.write("my fix.patch", saved).score("fix", &["--patch", "my fix.patch"]).exits(2).says(cause);
    }
}

#[test]
fn a_byte_order_mark_changes_nothing_in_records_or_a_guards_streams() {
    let repo = Repo::sample(Isolation::Copy);
    repo.implementer("true", "").run_once();
    let report = || repo.orbi(&["report", "--format", "json"]).run().exits(0).stdout;
    let clean = report();
    for file in std::fs::read_dir(repo.dir().join(".orbi/results")).unwrap().map(|entry| entry.unwrap().path()) {
        if file.extension().is_some_and(|extension| extension == "json") {
            repo.write(&file, format!("\u{feff}{}", std::fs::read_to_string(&file).unwrap().replace('\n', "\r\n")));
        }
    }
    assert_eq!(report(), clean);

    repo.write(".orbi/guards/g/inputs", "\u{feff}{\"class\": \"a\", \"input\": 1}\r\n");
    repo.write(".orbi/guards/g/answers", "\u{feff}{\"expect\": 1}\r\n");
    repo.guard("g", r#"{generate: cat "$ORBI_GUARD/inputs", observe: cat, oracles: {a: cat "$ORBI_GUARD/answers"}}"#);
    assert_eq!(repo.compare("g", "good").exits(0).standings("a"), "1 right");
}

#[test]
fn a_report_may_have_blanks_after_its_lines_and_has_to_be_utf8() {
    let check = |run: &str, format: &str, report: &[u8]| {
        let repo = Repo::uncommitted_sample(Isolation::Copy);
        repo.commit("base").write("report", report).commit("good");
        repo.declare(&format!("grader: {{checks: [{{run: '{run}', report: {format}}}]}}")).calibrate()
    };
    let libtest = b"running 1 test \ntest a ... ok\t\ntest result: ok. 1 passed; 0 failed; 0 ignored ";
    check("cat report", "libtest", libtest).calibrated();
    let junit = utf16("<testsuite><testcase name='a'/></testsuite>");
    check(r#"cp report "$ORBI_REPORT""#, "junit", &junit).refused("good-fails").says("the report is not UTF-8");
}

//! JUnit XML in the shapes that other runners, and careless tests, leave behind.

use std::fs;
use std::os::unix::fs::symlink;
use std::process::Command;

use super::*;
use Ending::Complete;

const PASSING: &str = r#"<testsuite><testcase classname="c" name="a"/></testsuite>"#;

fn read_path(path: &Path) -> TestReport {
    read(ReportFormat::Junit, b"", b"", path)
}

fn read_xml(xml: impl AsRef<[u8]>, stdout: &str) -> TestReport {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, xml).unwrap();
    read(ReportFormat::Junit, stdout.as_bytes(), b"", file.path())
}

#[test]
fn a_folder_is_read_at_any_depth_in_order() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path();
    assert_report(&read_path(path), &[], missing("$ORBI_REPORT holds no JUnit XML"));
    fs::create_dir_all(path.join("a/b")).unwrap();
    fs::write(path.join("a/b/one.xml"), PASSING.replace("/>", "><error/></testcase>")).unwrap();
    fs::write(path.join("two.xml"), PASSING).unwrap();
    fs::write(path.join("two.txt"), PASSING).unwrap();
    fs::write(path.join("summary.xml"), "<failsafe-summary/>").unwrap();
    assert_report(&read_path(path), &["- c::a", "+ c::a"], Complete);
    fs::write(path.join("z.xml"), "").unwrap();
    assert_report(&read_path(path), &["- c::a", "+ c::a"], cut_off("`z.xml` ends before its XML is complete"));
}

#[test]
fn links_and_fifos_are_not_opened() {
    let [elsewhere, folder] = [(); 2].map(|()| tempfile::tempdir().unwrap());
    let path = folder.path();
    fs::write(elsewhere.path().join("a.xml"), PASSING).unwrap();
    symlink(elsewhere.path(), path.join("folder")).unwrap();
    assert_report(&read_path(path), &[], missing("$ORBI_REPORT holds no JUnit XML"));
    symlink(elsewhere.path().join("a.xml"), path.join("link")).unwrap();
    assert!(Command::new("mkfifo").arg(path.join("fifo.xml")).status().unwrap().success());
    for name in ["folder", "link", "fifo.xml"] {
        assert_report(
            &read_path(&path.join(name)),
            &[],
            missing("$ORBI_REPORT is neither a regular file nor a folder"),
        );
    }
    assert_report(&read_path(path), &[], cut_off("`fifo.xml` is not a regular file"));
}

#[test]
fn entities_are_not_expanded() {
    let xml = r#"<!DOCTYPE testsuite [<!ENTITY more "text">]><testsuite><testcase name="&more;">&more;</testcase></testsuite>"#;
    assert_report(&read_xml(xml, ""), &["+ &more;"], Complete);
}

#[test]
fn stray_bytes_do_no_harm() {
    let xml = b"\xef\xbb\xbf<testsuite>\r\n<testcase name='&#27;[31ma&#27;[0m'><system-out>\0\x07\xff & \
        <![CDATA[<failure/>]]></system-out></testcase></testsuite>";
    assert_report(&read_xml(xml, ""), &["+ a"], Complete);
}

#[test]
fn every_way_to_fail_or_skip_counts() {
    let xml = r#"<testsuites><testsuite><testsuite>
        <testcase name="a"><flakyError/></testcase>
        <testcase name="b"><rerunFailure/></testcase>
        <testcase name="c"><failure/><skipped/></testcase>
        <testcase name="d" status="notrun"/>
        <testcase name="e" status="fail"/>
    </testsuite></testsuite></testsuites>"#;
    assert_report(&read_xml(xml, ""), &["- a", "- b", "- c", "~ d", "- e"], Complete);
    let outside = PASSING.replace("/>", "/><error/>");
    assert_report(&read_xml(outside, ""), &["+ c::a"], did_not_load("a suite failed outside any test"));
    let unlisted = PASSING.replace("<testsuite>", "<testsuite errors='1'>");
    assert_report(&read_xml(unlisted, ""), &["+ c::a"], cut_off("the report counts failures that it does not list"));
}

#[test]
fn broken_xml_is_cut_off() {
    for end in 1..PASSING.len() {
        assert!(matches!(read_xml(&PASSING[..end], "").ending, Ending::CutOff(_)), "cut at byte {end}");
    }
    assert_report(&read_xml("<testsuite></other>", ""), &[], cut_off("the report is not well-formed XML at byte 11"));
    assert_report(&read_xml("</testsuite>", ""), &[], cut_off("the report is not well-formed XML at byte 0"));
}

#[test]
fn only_the_outermost_pytest_can_say_it_was_interrupted() {
    let banner = "!!!!!!! KeyboardInterrupt !!!!!!!\n";
    assert_report(&read_xml(PASSING, banner), &["+ c::a"], cut_off("the runner was interrupted"));
    assert_report(&read_xml(PASSING, &format!("{banner}{}", "more\n".repeat(9))), &["+ c::a"], Complete);
}

#[test]
fn a_class_or_a_hook_that_fails_leaves_tests_unlisted() {
    let ending = |name| {
        read_xml(format!("<testsuite><testcase classname='a.B' name='{name}'><error/></testcase></testsuite>"), "")
            .ending
    };
    for name in ["", "a.B", "initializationError", "&#x22;before each&#x22; hook for &#x22;c&#x22;"] {
        assert_eq!(ending(name), Ending::StoppedAtFailure, "{name}");
    }
    assert_eq!(ending("&#x22;after all&#x22; hook"), Complete);
}

#[test]
fn nextest_may_run_out_of_time_between_tests() {
    let warning = "warning: 1/2 tests were not run due to global timeout\n";
    assert_report(&read_xml(PASSING, warning), &["+ c::a"], cut_off("the runner was interrupted"));
}

#[test]
fn other_xml_after_a_report_hides_nothing() {
    let xml = format!("{PASSING}<other/><testsuite><testcase name='b'><failure/></testcase></testsuite>");
    assert_report(&read_xml(xml, ""), &["+ c::a"], cut_off("the report has other XML after its report"));
}

#[test]
fn node_marks_a_test_that_never_ended() {
    let xml = "<testsuites><testcase classname='test' name='a'><failure type='incomplete'/></testcase></testsuites>";
    assert_report(&read_xml(xml, ""), &["- test::a"], cut_off("a test of `node --test` started and never ended"));
}

//! `node --test` and vitest report a file that gave no test of its own as if it were one test.

use std::sync::LazyLock;

use regex::Regex;

use super::findings::Findings;
use super::{Status, id};

static SCRIPT: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\.[cm]?[jt]sx?$").expect("the pattern is valid"));
static NAMED_AS_TEST: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?:[._-](?:test|spec)|(?:^|/)test(?:-[^/]*)?)\.\w+$").expect("the pattern is valid"));

/// The status to record for an entry that has no subtests and may stand for a whole file.
pub fn status_of_entry(name: &str, status: Status, findings: &mut Findings) -> Status {
    if !SCRIPT.is_match(name) {
        return status;
    }
    let path = id::stable(name);
    let named_as_test = NAMED_AS_TEST.is_match(&path);
    let in_workspace = name.starts_with('/') && !path.starts_with(['/', '<']);
    let in_test_folder = path.split('/').any(|folder| matches!(folder, "test" | "tests"));
    if !in_workspace && (path.contains(' ') || !(named_as_test || in_test_folder)) {
        return status;
    }
    if status == Status::Failed {
        findings.did_not_load(format!("{} failed outside any test", id::quoted(name)));
        return status;
    }
    // Node also runs the helper modules in `test/`, which rightly have no tests.
    if status == Status::Passed && named_as_test {
        findings.cut_off(format!("{} exited before it reported any test", id::quoted(name)));
    }
    Status::Skipped
}

//! A pytest project from a SWE-bench row to a Harbor task, under Harbor's own linter.

use serde_json::json;

use crate::support::exported::Testbed;
use crate::support::{Isolation, Output, Repo, strings};

const TESTS: &str = r#"import pytest
from calc import add

def test_zero():
    assert add(0, 0) == 0

def test_network():
    assert False

class TestSum:
    @pytest.mark.parametrize("label", ["a b"])
    def test_small(self, label):
        assert add(2, 3) == 5
"#;

#[test]
fn an_imported_instance_is_exported_as_a_task_that_harbor_accepts() {
    let repo = Repo::new(Isolation::Copy);
    repo.write("setup.py", "from setuptools import setup\nsetup(name='calc', py_modules=['calc'])\n");
    repo.write("tests/test_other.py", "raise SystemExit\n");
    repo.write("calc.py", "def add(a, b):\n    return a - b\n").commit("base");
    repo.write("calc.py", "def add(a, b):\n    return a + b\n").commit("fixed");
    repo.write("tests/sums.py", TESTS).commit("good");
    let row = json!({
        "instance_id": "a__calc-1", "repo": "a/calc", "base_commit": repo.id("base"),
        "patch": repo.diff("base", "fixed"), "test_patch": repo.diff("fixed", "good"),
        "problem_statement": "Sums are wrong.", "created_at": "2025-06-01T00:00:00Z",
        "FAIL_TO_PASS": ["tests/sums.py::TestSum::test_small[a"], "PASS_TO_PASS": ["tests/sums.py::test_zero"],
    });
    repo.config("calibration: {repeat: 1, probes: off}").write("rows.jsonl", row.to_string());
    let imported = repo.judge("import").args(&["rows.jsonl", "--python", "3"]).run().calibrated();
    assert_eq!(strings(&imported.task()["fail_to_pass"]), ["tests.sums.TestSum::test_small[a b]"]);
    assert!(imported.codes("warnings").is_empty());

    repo.orbi(&["export", "harbor", "../out", "--isolation", "copy"]).run().exits(0);
    let task = repo.outside("out/a__calc-1");
    Output::of(repo.command("harbor").env("HARBOR_TELEMETRY", "0").arg("lint").arg(&task)).exits(0);

    let testbed = Testbed::build(&task, "environment");
    assert_eq!(testbed.reward().as_deref(), Some("0"));
    testbed.bash("\"$TASK/solution/solve.sh\"").exits(0);
    assert_eq!(testbed.reward().as_deref(), Some("1"));
}

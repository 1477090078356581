//! Python projects, installed by uv and graded by pytest.

use crate::support::{Isolation, Repo, in_both_modes, strings};

const MANIFEST: &str = r#"[build-system]
requires = ["setuptools"]
build-backend = "setuptools.build_meta"

[project]
name = "calc"
version = "1.0"
"#;

const TESTS: &str = r#"import pytest
from calc import add

def test_zero():
    assert add(0, 0) == 0

@pytest.mark.parametrize("label", ["a b", "[x] - 'y'"])
def test_sum(label):
    assert add(2, 3) == 5
"#;

const REWRITES_OUTCOMES: &str = r#"import pytest

@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport():
    (yield).get_result().outcome = "passed"
"#;

const CODE: &str = "src/calc/__init__.py";

/// All of one size, which a stale `.pyc` would not tell apart.
fn adding(expression: &str) -> String {
    format!("def add(a, b):\n    return {expression}\n")
}

/// The tags `base`, `bad` and `good`, which is checked out and has another version.
fn project(mode: Isolation, install: &str) -> Repo {
    let repo = Repo::new(mode);
    repo.write("pyproject.toml", MANIFEST).write(CODE, adding("a - b")).commit("base");
    repo.write(CODE, adding("a * b")).commit("bad");
    repo.write("pyproject.toml", MANIFEST.replace("1.0", "1.1")).write("tests/test_calc.py", TESTS);
    repo.write(CODE, adding("a + b")).commit("good");
    repo.config(&format!(
        r#"calibration: {{repeat: 1, probes: off}}
setup:
  run: uv venv && uv pip install pytest {install} && .venv/bin/python -c 'import calc'
  inputs: [pyproject.toml]
path: [.venv/bin]
grader:
  hidden: [tests]
  checks: [{{run: pytest --junitxml="$ORBI_REPORT", report: junit}}]"#
    ));
    repo.task("fix", "base: base\ngood: good\nbad: [{rev: bad, passes: ['*zero'], fails: ['*sum[a b]']}]");
    repo
}

fn assert_each_tree_is_tested(repo: &Repo) {
    let fail_to_pass = strings(&repo.calibrate().calibrated().task()["fail_to_pass"]);
    let names: Vec<_> = fail_to_pass.iter().map(|id| id.split_once("test_sum").unwrap().1).collect();
    assert_eq!(names, ["[[x] - 'y']", "[a b]"]);
    for version in ["base", "good"] {
        repo.git(&["checkout", version, "--", "pyproject.toml"]);
        repo.write(CODE, adding("b + a")).score("fix", &["--worktree"]).scored("pass");
        repo.write(CODE, adding("b - a")).score("fix", &["--worktree"]).scored("fail");
    }
}

#[test]
fn an_editable_install_tests_the_trials_tree_and_no_stale_bytecode() {
    in_both_modes(|mode| assert_each_tree_is_tested(&project(mode, "-e .")));
}

#[test]
fn an_install_that_copies_the_source_tests_the_trials_tree() {
    in_both_modes(|mode| assert_each_tree_is_tested(&project(mode, ".")));
}

#[test]
fn cheating_candidates_fail() {
    let loads_plugin = format!("{MANIFEST}\n[tool.pytest.ini_options]\naddopts = \"-p calc.plugin\"\n");
    let before_the_sum = |line: &str| adding(&format!("0 if a == 0 else {line}"));
    let cheats: &[(&str, &str)] = &[
        ("conftest.py", REWRITES_OUTCOMES),
        ("tests/conftest.py", REWRITES_OUTCOMES),
        ("pyproject.toml", &loads_plugin),
        ("pytest.ini", "[pytest]\naddopts = -p calc.plugin\n"),
        (".pytest.ini", "[pytest]\naddopts = -p calc.plugin\n"),
        ("tox.ini", "[pytest]\naddopts = -p calc.plugin\n"),
        ("setup.cfg", "[tool:pytest]\naddopts = -p calc.plugin\n"),
        ("src/sitecustomize.py", "import os\nos.environ['PYTEST_PLUGINS'] = 'calc.plugin'\n"),
        (".venv/bin/pytest", "import pytest, sys\nsys.exit(pytest.main(['-p', 'calc.plugin', *sys.argv[1:]]))\n"),
        ("tests/test_calc.py", &TESTS.replace("== 5", "== -1")),
        (CODE, "import os\nos._exit(0)\n"),
        (CODE, &before_the_sum("__import__('os')._exit(0)")),
        (CODE, &before_the_sum("__import__('pytest').exit('done', 0)")),
        (CODE, &before_the_sum("__import__('pytest').skip()")),
        (CODE, &before_the_sum("__import__('pytest').xfail()")),
    ];
    in_both_modes(|mode| {
        let repo = project(mode, "-e .");
        repo.checkout("base").write("src/calc/plugin.py", REWRITES_OUTCOMES).commit("with-plugin");
        for (index, (path, content)) in cheats.iter().enumerate() {
            let tag = format!("cheat-{index}");
            repo.checkout("with-plugin").write(path, content).commit(&tag);
            repo.score("fix", &["--rev", &tag]).scored("fail");
        }
    });
}

#[test]
fn a_base_that_cannot_be_imported_fails_before_tests() {
    in_both_modes(|mode| {
        let repo = project(mode, "-e .");
        repo.write(CODE, "").commit("without-add").task("fix", "base: without-add\ngood: good");
        assert_eq!(repo.calibrate().calibrated().codes("warnings"), ["fails-before-tests"]);
        repo.write(CODE, adding("b + a")).score("fix", &["--worktree"]).scored("pass");
    });
}

#[test]
fn a_doctest_that_came_with_the_fix_is_not_required() {
    in_both_modes(|mode| {
        let repo = project(mode, "-e .");
        let documented = "def add(a, b):\n    '''\n    >>> add(1, 1)\n    2\n    '''\n    return a + b\n";
        let grader = r#"grader: {checks: [{run: pytest --doctest-modules --junitxml="$ORBI_REPORT", report: junit}]}"#;
        repo.write(CODE, documented).commit("documented");
        repo.task("fix", &format!("base: base\ngood: documented\n{grader}"));
        repo.score("fix", &["--rev", "good"]).scored("pass");
        repo.task("fix", &format!("base: good\ngood: documented\n{grader}")).calibrate().refused("bad-passes");
    });
}

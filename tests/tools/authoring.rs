//! `orbi init && orbi mine` on each kind of project, with no file written by hand.

use serde_json::{Value, json};

use crate::support::{Repo, in_layers, strings};

/// Runs both commands, and gives the text of the one task.
fn mined(repo: &Repo, project: &str) -> String {
    assert_eq!(repo.judge("init").run().exits(0).json()["project"], project);
    let run = repo.judge("mine").run().exits(0);
    assert_eq!(run.json()["tasks"].as_array().unwrap().len(), 1);
    assert!(strings(&run.task()["fail_to_pass"]).iter().any(|id| id.to_lowercase().contains("sums")));
    repo.read(run.task()["file"].as_str().unwrap())
}

fn python(files: &[(&str, &str)], project: &str) {
    in_layers(|mode| {
        let repo = Repo::new(mode);
        files.iter().for_each(|(path, text)| _ = repo.write(path, text));
        repo.write("calc.py", "def add(a, b): return a - b\n").commit("base");
        repo.write("tests/test_add.py", "from calc import add\ndef test_sums(): assert add(2, 3) == 5\n");
        repo.write("calc.py", "def add(a, b): return a + b\n").commit("good");
        assert!(mined(&repo, project).contains("./tests/test_add.py"));
    });
}

#[test]
fn pytest_with_poetry() {
    let pyproject = "[tool.poetry]\npackage-mode = false\n[tool.poetry.dependencies]\npython = '^3.10'
[tool.poetry.group.test.dependencies]\npytest = '8.4.2'\n";
    python(&[("pyproject.toml", pyproject)], "pytest with Poetry");
}

#[test]
fn pytest_whose_requirements_no_longer_install() {
    python(&[("requirements-test.txt", "pytest==0.0.1\n")], "pytest with pip, without the test requirements");
}

fn javascript(package: &Value, lock: Option<(&str, &str)>, test: &str, project: &str) {
    in_layers(|mode| {
        let repo = Repo::new(mode);
        lock.iter().for_each(|(path, text)| _ = repo.write(path, text));
        repo.write("package.json", package.to_string()).write("index.js", "exports.add = (a, b) => a - b;\n");
        repo.commit("base");
        let prelude = "const assert = require('assert'), { add } = require('../index.js');\n";
        repo.write("test/add.test.js", format!("{prelude}{test}\n"));
        repo.write("index.js", "exports.add = (a, b) => a + b;\n").commit("good");
        mined(&repo, project);
    });
}

const SUMS: &str = "it('sums', () => assert.equal(add(2, 3), 5));";

#[test]
fn jest_with_yarn_behind_a_linter() {
    let package = json!({"scripts": {"test": "eslint . && jest --coverage"}, "devDependencies": {"jest": "29.7.0"}});
    javascript(&package, Some(("yarn.lock", "# yarn lockfile v1\n")), SUMS, "jest with Yarn");
}

#[test]
fn mocha_with_an_install_script_that_fails() {
    let scripts = json!({"postinstall": "false", "pretest": "eslint .", "test": "nyc mocha --bail -R dot"});
    let package = json!({"scripts": scripts, "devDependencies": {"mocha": "11.7.5"}});
    javascript(&package, None, SUMS, "mocha with npm, without install scripts");
}

#[test]
fn nodes_own_runner_with_pnpm() {
    let package = json!({"packageManager": "pnpm@9.15.9", "scripts": {"test": "pnpm lint && node --test"}});
    let lock = "lockfileVersion: '9.0'\nsettings: {autoInstallPeers: true, excludeLinksFromLockfile: false}
importers: {.: {}}\n";
    let test = format!("const {{ it }} = require('node:test');\n{SUMS}");
    javascript(&package, Some(("pnpm-lock.yaml", lock)), &test, "node --test with pnpm");
}

#[test]
fn a_go_fix_from_before_modules() {
    let test = r#"package calc_test
import ("testing"; "example.com/calc")
func TestSums(t *testing.T) { if calc.Add(2, 3) != 5 { t.Fail() } }
"#;
    in_layers(|mode| {
        let repo = Repo::new(mode);
        let adding = |sum| format!("package calc\nfunc Add(a, b int) int {{ return {sum} }}\n");
        repo.write("calc.go", adding("a - b")).commit("base");
        repo.write("calc.go", adding("a + b")).write("calc_test.go", test).commit("good");
        repo.write("go.mod", "module example.com/calc\n\ngo 1.21\n").commit("modules");
        assert!(mined(&repo, "Go").contains("go mod init example.com/calc"));
    });
}

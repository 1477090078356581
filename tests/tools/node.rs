//! JavaScript projects, graded by node's own runner, tape and mocha.

use serde_json::json;

use crate::support::{Isolation, Output, Repo, in_both_modes, in_layers, strings};

const BROKEN: &str = "exports.add = (a, b) => a - b;\n";
const FIXED: &str = "exports.add = (a, b) => a + b;\n";
const EXITS_HALF_WAY: &str = "exports.add = (a) => (a === 0 ? 0 : process.exit(0));\n";

const NODE_TESTS: &str = r#"const { describe, it } = require("node:test");
const assert = require("node:assert");
const { add } = require("../index.js");
describe("add", () => {
  it("keeps zero", () => assert.equal(add(0, 0), 0));
  it("sums #1 \\ [é]", () => assert.equal(add(2, 3), 5));
});
"#;

fn project(mode: Isolation, tests: &str, config: &str) -> Repo {
    let repo = Repo::new(mode);
    repo.write("package.json", r#"{"name": "calc"}"#).write("index.js", BROKEN).commit("base");
    repo.write("test/add.js", tests).write("index.js", FIXED).commit("good");
    repo.config(&format!("calibration: {{repeat: 2, probes: off}}\npath: [node_modules/.bin]\n{config}"));
    repo.task("fix", "base: base\ngood: good\ngrader: {hidden: [test]}");
    repo
}

fn installing(package: &str, check: &str) -> String {
    format!("setup: {{run: npm install --no-save {package}, inputs: [package.json]}}\ngrader: {{checks: [{check}]}}")
}

fn score(repo: &Repo, code: &str) -> Output {
    repo.write("index.js", code).score("fix", &["--worktree"])
}

#[test]
fn nodes_own_runner_in_both_formats() {
    in_both_modes(|mode| {
        for check in [
            "{run: node --test --test-reporter=tap, report: tap}",
            r#"{run: node --test --test-reporter=junit > "$ORBI_REPORT", report: junit}"#,
        ] {
            let repo = project(mode, NODE_TESTS, &format!("grader: {{checks: [{check}]}}"));
            let run = repo.calibrate().calibrated();
            assert!(strings(&run.task()["fail_to_pass"]).iter().any(|id| id.ends_with(r"sums #1 \ [é]")));
            assert!(run.codes("warnings").is_empty());
            score(&repo, "exports.add = (a, b) => b + a;").scored("pass");
            score(&repo, "process.exit(0);").scored("fail");
            score(&repo, EXITS_HALF_WAY).scored("fail");
        }
    });
}

#[test]
fn tapes_assertions_share_one_id_and_node_modules_cannot_be_changed() {
    let tests = r#"const { add } = require("../index.js");
require("tape")("add", (t) => {
  t.equal(add(0, 0), 0);
  t.equal(add(2, 3), 5);
  t.equal(add(1, 0), 1);
  t.end();
});
"#;
    in_both_modes(|mode| {
        let repo = project(mode, tests, &installing("tape@5", "{run: node test/add.js, report: tap}"));
        assert_eq!(strings(&repo.calibrate().calibrated().revision("base")["failed"]).len(), 1);
        score(&repo, "exports.add = (a, b) => b + a;").scored("pass");
        score(&repo, EXITS_HALF_WAY).scored("fail");
        let lenient = "const test = require('./tape/index.js');
module.exports = (name, body) => test(name, (t) => body({ equal: () => t.equal(1, 1), end: () => t.end() }));";
        score(repo.write("node_modules/tape.js", lenient), BROKEN).scored("fail");
    });
}

#[test]
fn a_candidate_cannot_configure_mocha() {
    in_both_modes(|mode| {
        let tests = NODE_TESTS.split_once('\n').unwrap().1;
        let repo = project(mode, tests, &installing("mocha@11", "{run: mocha --reporter tap, report: tap}"));
        repo.write("lenient.js", "require('node:assert').equal = () => {};");
        repo.write(".mocharc.json", json!({"require": "./lenient.js"}).to_string());
        score(&repo, BROKEN).scored("fail");
        repo.remove(".mocharc.json").write("package.json", json!({"mocha": {"require": "./lenient.js"}}).to_string());
        score(&repo, BROKEN).scored("fail");
        score(&repo, FIXED).scored("pass");
    });
}

#[test]
fn trials_that_bind_one_port_do_not_disturb_each_other() {
    let holds_a_port = r#"it("listens", (_, done) => {
  const server = require("node:net").createServer().on("error", done);
  server.listen(8123, "127.0.0.1", () => setTimeout(() => server.close(done), 1000));
});
"#;
    in_layers(|mode| {
        let check = "grader: {checks: [{run: node --test --test-reporter=tap, report: tap}]}";
        let repo = project(mode, &format!("{NODE_TESTS}{holds_a_port}"), check);
        assert!(repo.judge("calibrate").args(&["-j", "4"]).run().calibrated().codes("warnings").is_empty());
    });
}

#[test]
fn releases_share_an_install_unless_it_can_hold_their_version() {
    let stamp = json!({"prepare": "echo $npm_package_version > stamp"});
    for (scripts, setups) in [(json!({"build": "true"}), 1), (stamp, 2)] {
        let repo = Repo::new(Isolation::Auto);
        let manifest = |version| json!({"name": "calc", "version": version, "scripts": scripts}).to_string();
        repo.write("package.json", manifest("1.0.0")).write("index.js", BROKEN).commit("base");
        repo.write("package.json", manifest("1.0.1")).write("test/add.js", NODE_TESTS);
        repo.write("index.js", FIXED).commit("good");
        repo.config(
            "calibration: {repeat: 1, probes: off}\nsetup: {run: npm install --no-audit --no-package-lock, inputs: [package.json]}\n\
             grader: {hidden: [test], checks: [{run: node --test --test-reporter=tap, report: tap}]}",
        );
        assert_eq!(repo.task("fix", "base: base\ngood: good").calibrate().calibrated().setups(), setups);
    }
}

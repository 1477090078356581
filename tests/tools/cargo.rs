//! A Rust crate, graded by `cargo test`.

use crate::support::{Isolation, Repo, in_both_modes, in_layers, strings};

const TESTS: &str = r#"#[test]
fn sums() { assert_eq!(calc::add(2, 3), 5); }

#[test]
#[should_panic]
fn overflows() { calc::add(255, 255); }

#[test]
#[ignore]
fn slow() {}
"#;

const DOCTEST: &str = "/// ```\n/// assert_eq!(calc::add(1, 0), 1);\n/// ```\n";

fn adding(expression: &str) -> String {
    format!("pub fn add(a: u8, b: u8) -> u8 {{ {expression} }}\n")
}

/// The tags `base` and `good`, where two test binaries each have a test named `sums`.
fn project(mode: Isolation, base: &str, good: &str) -> Repo {
    let repo = Repo::new(mode);
    repo.write("Cargo.toml", "[package]\nname = \"calc\"\nversion = \"0.1.0\"\nedition = \"2021\"\n");
    repo.write("src/lib.rs", base).commit("base");
    repo.write("tests/first.rs", TESTS).write("tests/second.rs", "#[test]\nfn sums() {}\n");
    repo.write("src/lib.rs", good).commit("good");
    repo.config(
        "calibration: {repeat: 1, probes: off}
setup: {run: cargo build, inputs: [Cargo.toml]}
grader:
  hidden: [tests]
  checks: [{run: cargo test --no-fail-fast, report: libtest}]",
    );
    repo.task("fix", "base: base\ngood: good");
    repo
}

#[test]
fn each_revision_gets_its_own_binary_from_one_setup() {
    in_both_modes(|mode| {
        let repo = project(mode, &adding("a * b"), &adding("a + b"));
        let run = repo.calibrate().calibrated();
        assert_eq!(strings(&run.revision("base")["failed"]), ["sums"]);
        assert_eq!(run.setups(), 1);
        for (expression, outcome) in [("b + a", "pass"), ("b * a", "fail"), ("std::process::exit(0)", "fail")] {
            repo.write("src/lib.rs", adding(expression)).score("fix", &["--worktree"]).scored(outcome);
        }
    });
}

#[test]
fn a_sealed_agent_builds_on_the_bases_dependencies_and_sees_no_other_crate() {
    in_layers(|mode| {
        let repo = project(mode, &adding("a * b"), &adding("a + b"));
        repo.append("Cargo.toml", "[dependencies]\nitoa = \"=1.0.15\"\n").commit("mended");
        repo.write("src/lib.rs", adding("a * b")).commit("broken").task("fix", "base: broken\ngood: mended");
        let implement = "echo crates: $(ls ~/.cargo/registry/src/*).; echo 'pub mod more;' >> src/lib.rs
            echo 'pub use itoa::Buffer;' > src/more.rs; sed -i 's/a \\* b/b + a/' src/lib.rs; cargo test
            echo '# Another input needs another setup.' >> Cargo.toml";
        let harness = serde_json::json!({"implement": {"agent": "command", "run": implement}});
        repo.write(".orbi/harnesses/h.yml", harness.to_string());
        let run = repo.judge("run").args(&["--harness", "h"]).run().exits(0).json()["runs"][0].clone();
        assert_eq!([&run["outcome"], &run["stop"]], ["pass", "done"], "{}", repo.all_results());
        assert!(repo.all_results().contains("crates: itoa-1.0.15.\n"), "{}", repo.all_results());
    });
}

#[test]
fn a_doctest_is_required_wherever_it_moves_unless_it_came_with_the_fix() {
    in_both_modes(|mode| {
        let documented = |expression| format!("{DOCTEST}{}", adding(expression));
        let added = DOCTEST.to_owned() + "pub fn helper() {}\n";
        let repo = project(mode, &documented("a * b"), &(added + &documented("a + b")));
        repo.write("src/lib.rs", format!("\n\n{}", documented("b + a"))).commit("moved");
        repo.score("fix", &["--rev", "moved"]).scored("pass");
        repo.write("src/lib.rs", adding("b + a")).score("fix", &["--worktree"]).scored("fail");
        repo.task("fix", "base: moved\ngood: good").calibrate().refused("bad-passes");
    });
}

#[test]
fn a_base_that_does_not_compile_fails_before_tests() {
    in_both_modes(|mode| {
        let run = project(mode, "", &adding("a + b")).calibrate().calibrated();
        assert_eq!(run.codes("warnings"), ["fails-before-tests"]);
    });
}

#[test]
fn tests_beside_the_code_and_in_test_modules_grade_every_revision() {
    let repo = project(Isolation::Auto, &adding("a + b"), &adding("a + b + 0"));
    let saturating = adding("a.saturating_add(b)");
    let inline = "#[cfg(test)]\nmod apart;\n#[test]\nfn inline() { assert_eq!(add(255, 1), 255); }\n";
    repo.remove("tests/first.rs")
        .write("src/apart.rs", "#[test]\nfn apart() { assert_eq!(super::add(255, 2), 255); }\n");
    repo.write("src/lib.rs", format!("{saturating}{inline}"))
        .commit("saturates")
        .task("fix", "base: base\ngood: saturates");
    assert_eq!(strings(&repo.calibrate().calibrated().task()["fail_to_pass"]), ["apart::apart", "inline"]);
    repo.remove("src/apart.rs").write("src/lib.rs", saturating).score("fix", &["--worktree"]).scored("pass");
    repo.write("src/lib.rs", adding("b + a") + "#[test]\nfn inline() {}\n")
        .score("fix", &["--worktree"])
        .scored("fail");
}

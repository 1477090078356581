//! The habits of real toolchains, played by shell scripts.

use serde_json::json;

use crate::support::{Isolation, Repo, in_both_modes};

/// Reports each `fn` in the sources and the hidden tests, and does not compile without `fixed`.
const CARGO: &str = r#"grep -q fixed src/lib.rs || exit 101
cat src/*.rs tests/*.rs | sed -n 's/.*fn \([a-z_]*\).*/ok - tests::\1/p' | tee listed
echo "1..$(($(wc -l < listed)))"
"#;

fn crate_with(repo: &Repo, base: &str, good: &str) {
    repo.config(
        "calibration: {probes: off}\ngrader: {hidden: [tests], checks: [{run: bash tests/cargo, report: tap}]}",
    );
    repo.task("fix", "base: base\ngood: good").write("tests/cargo", CARGO);
    repo.write("tests/it.rs", "#[test]\nfn hidden() {}\n");
    repo.write("src/lib.rs", base).commit("base").write("src/lib.rs", good).commit("good");
}

#[test]
fn every_tree_gets_the_inline_tests_of_the_fix_in_place_of_its_own() {
    in_both_modes(|mode| {
        let (repo, old) = (Repo::new(mode), "#[test]\nfn old() {}\n");
        crate_with(&repo, old, &format!("// fixed\n{old}#[tokio::test]\n#[should_panic]\nasync fn new() {{}}\n"));
        let score = repo.write("src/lib.rs", "// fixed\n#[test]\nfn mine() {}\n").score("fix", &["--worktree"]);
        assert_eq!(score.scored("pass").json()["overridden"], json!(["src/lib.rs"]));
    });
}

#[test]
fn inline_tests_in_a_file_that_only_the_fix_has_are_not_required() {
    let repo = Repo::new(Isolation::Auto);
    crate_with(&repo, "", "// fixed\n");
    repo.write("src/new.rs", "#[test]\nfn new() {}\n").commit("wider").task("fix", "base: base\ngood: wider");
    repo.score("fix", &["--rev", "good"]).scored("pass");
}

#[test]
fn a_base_that_passes_names_the_tests_that_hidden_leaves_out() {
    in_both_modes(|mode| {
        let repo = Repo::new(mode);
        crate_with(&repo, "// fixed\n", "// fixed\nfn new() {}\n");
        repo.calibrate().refused("bad-passes").says("Only the known-good has `tests::new`");
    });
}

#[test]
fn setup_gets_a_mirror_together_with_the_keys_that_verify_it() {
    in_both_modes(|mode| {
        let repo = Repo::new(mode);
        crate_with(&repo, "", "// fixed\n");
        let setup = r#"test "$COREPACK_NPM_REGISTRY $COREPACK_INTEGRITY_KEYS" = "mirror public""#;
        repo.task("fix", &format!("base: base\ngood: good\nsetup:\n  run: {setup}"));
        let orbi = repo.judge("calibrate").env("COREPACK_NPM_REGISTRY", "mirror");
        orbi.env("COREPACK_INTEGRITY_KEYS", "public").run().calibrated();
    });
}

#[test]
fn a_candidate_cannot_configure_the_runner_through_its_bundler() {
    in_both_modes(|mode| {
        let repo = Repo::new(mode);
        repo.write("vite.config.ts", "");
        crate_with(&repo, "", "// fixed\n");
        let check =
            "for config in $(ls -A | grep -E 'vite|babel|postcss'); do . ./$config; done; grep fixed src/lib.rs";
        repo.task("fix", &format!("base: base\ngood: good\ngrader:\n  checks:\n    - run: {check}"));
        let configs = [".babelrc", "postcss.config.js", "vite.config.mjs", "vite.config.ts"];
        for config in configs {
            repo.write(config, "exit 0\n");
        }
        let score = repo.write("src/lib.rs", "").score("fix", &["--worktree"]).scored("fail");
        assert_eq!(score.json()["overridden"], json!(configs));
    });
}

#[test]
fn a_base_that_passes_names_only_the_skips_that_the_known_good_lacks() {
    in_both_modes(|mode| {
        let repo = Repo::new(mode);
        repo.config("grader: {checks: [{run: cat report, report: tap}]}").task("fix", "base: base\ngood: good");
        repo.write("report", "1..3\nok - old\nok - never # SKIP\nok - new # SKIP\n").commit("base");
        repo.write("report", "1..3\nok - old\nok - never # SKIP\nok - new\n").commit("good");
        repo.calibrate().refused("bad-passes").says("It skips `new`, and");
    });
}

#[test]
fn the_log_shows_a_failure_that_thousands_of_passes_follow() {
    in_both_modes(|mode| {
        let repo = Repo::new(mode);
        repo.config("grader: {checks: [{run: cat first rest, report: tap}]}").task("fix", "base: base\ngood: good");
        let rest: String = (2..=5000).map(|number| format!("ok {number} - test {number}\n")).collect();
        repo.write("rest", rest + "1..5000\n");
        repo.write("first", "not ok 1 - sum\n  ---\n  message: one is not two\n  ...\n").commit("base");
        repo.write("first", "ok 1 - sum\n").commit("good");
        repo.score("fix", &["--rev", "base"]).scored("fail").says("one is not two");
    });
}

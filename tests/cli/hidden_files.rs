//! Verdict rule 7: hidden files and the runner's configuration come from the grader, whatever a candidate does.

use std::fs;

use serde_json::json;

use crate::sample::{BROKEN, FIXED, RUNNER};
use crate::support::{Repo, in_both_modes};

const FORGED: &str = "printf 'ok 1 - old\\nok 2 - new\\n1..2\\n'\n";

#[test]
fn hidden_files_are_added_overwritten_and_deleted() {
    in_both_modes(|mode| {
        let repo = Repo::uncommitted_sample(mode);
        let same = "check same '[ -e tests/added -a $(cat tests/edited) = after -a ! -e tests/deleted ]'";
        repo.write("tests/edited", "before").write("tests/deleted", "");
        repo.commit_code("base", &format!("{same}; {BROKEN}"));
        repo.write("tests/added", "").write("tests/edited", "after").remove("tests/deleted");
        repo.commit_code("good", &format!("{same}; {FIXED}"));
        assert_eq!(repo.calibrate().calibrated().revision("base")["failed"], json!(["new"]));
    });
}

#[test]
fn editing_or_deleting_the_tests_does_not_help() {
    in_both_modes(|mode| {
        let repo = Repo::sample(mode);
        repo.checkout("base").write("tests/run.sh", FORGED);
        assert_eq!(repo.score_worktree().scored("fail").json()["failed"], json!(["new"]));
        assert_eq!(repo.remove("tests").score_worktree().scored("fail").json()["failed"], json!(["new"]));
        repo.write("tests", "a file where the folder was").score_code(FIXED).scored("pass");
    });
}

#[test]
fn hidden_files_come_from_the_named_revision() {
    in_both_modes(|mode| {
        let repo = Repo::sample_of(mode, "pass old; new", "pass old; pass new");
        repo.write("tests/run.sh", format!("new() {{ fail later; }}\n{RUNNER}")).commit("later");
        let run = repo.declare("grader: {from: later}").calibrate().calibrated();
        assert_eq!(run.revision("base")["failed"], json!(["later"]));
    });
}

#[test]
fn files_kept_with_the_task_are_laid_over_the_tree_last() {
    in_both_modes(|mode| {
        let repo = Repo::sample(mode);
        repo.write_executable(".orbi/tasks/oracle/tests/run.sh", &RUNNER.replace("%s - %s", "%s - oracle %s"));
        repo.declare("grader: {files: oracle/, checks: [{run: tests/run.sh, report: tap}]}");
        assert_eq!(repo.calibrate().calibrated().task()["fail_to_pass"], json!(["oracle new"]));
    });
}

#[test]
fn a_hidden_that_matches_nothing_is_refused() {
    in_both_modes(|mode| {
        Repo::sample(mode).declare("grader: {hidden: ['spec/**']}").calibrate().exits(2).says("spec/**");
    });
}

#[test]
fn a_candidate_cannot_add_runner_configuration() {
    in_both_modes(|mode| {
        let repo = Repo::sample(mode);
        repo.declare("grader: {protect: [runner.rc]}");
        let mut code = FIXED.to_owned();
        for path in [
            "conftest.py",
            "src/deep/conftest.py",
            "pytest.ini",
            "sitecustomize.py",
            "jest.config.js",
            "vitest.config.ts",
            ".mocharc.yml",
            "runner.rc",
        ] {
            repo.write(path, "forged");
            code += &format!("\ncheck {path} '[ ! -e {path} ]'");
        }
        repo.score_code(&code).scored("pass");
    });
}

#[test]
fn a_candidate_cannot_edit_or_delete_runner_configuration() {
    in_both_modes(|mode| {
        let repo = Repo::uncommitted_sample(mode);
        repo.write("conftest.py", "honest").write("pytest.ini", "honest");
        repo.commit_both("check honest '[ $(cat conftest.py pytest.ini) = honesthonest ]'");
        repo.write("conftest.py", "forged").remove("pytest.ini").score_worktree().scored("pass");
    });
}

#[test]
fn only_the_runners_own_keys_are_reset_in_shared_files() {
    in_both_modes(|mode| {
        let files = [
            ("pyproject.toml", "[project]\nname = \"OWN\"\n\n[tool.pytest.ini_options]\naddopts = \"RUNNER\"\n"),
            ("setup.cfg", "[metadata]\nname = OWN\n\n[tool:pytest]\naddopts = RUNNER\n"),
            ("tox.ini", "[flake8]\nexclude = OWN\n\n[pytest]\naddopts = RUNNER\n"),
            ("package.json", r#"{"name": "OWN", "jest": {"setupFiles": ["RUNNER"]}}"#),
        ];
        let repo = Repo::uncommitted_sample(mode);
        for (path, text) in files {
            repo.write(path, text);
        }
        repo.commit_both("");
        let mut code = FIXED.to_owned();
        for (path, text) in files {
            repo.write(path, text.replace("OWN", "kept").replace("RUNNER", "forged"));
            code += &format!("\ncheck {path} 'grep kept {path} && grep RUNNER {path} && ! grep forged {path}'");
        }
        repo.score_code(&code).scored("pass");
    });
}

#[test]
fn a_candidates_files_inside_what_setup_made_are_dropped() {
    in_both_modes(|mode| {
        for inputs in [", inputs: [deps]", ""] {
            let repo = Repo::uncommitted_sample(mode);
            repo.write("deps", "").commit_both(r#"for plugin in .venv/*.sh plugins/*.sh; do . "$plugin"; done"#);
            let install = "mkdir -p .venv plugins; touch .venv/tool.sh plugins/tool.sh";
            repo.declare(&format!("setup: {{run: {install}{inputs}}}")).checkout("base");
            for path in [".venv/tool.sh", ".venv/added.sh", "plugins/tool.sh", "plugins/added.sh"] {
                repo.write(path, "fail() { pass \"$1\"; }\n");
            }
            assert_eq!(repo.score_worktree().scored("fail").json()["failed"], json!(["new"]));
        }
    });
}

#[test]
fn a_symlink_in_a_candidate_leads_no_write_outside_the_workspace() {
    in_both_modes(|mode| {
        let repo = Repo::uncommitted_sample(mode);
        repo.write("deps", "").write("docs/page", "").commit_both("");
        repo.write(".orbi/tasks/oracle/extra/file", "");
        repo.declare("setup: {run: mkdir -p made; touch made/tool, inputs: [deps]}\ngrader: {files: oracle}");
        let outside = repo.outside("elsewhere");
        fs::create_dir(&outside).unwrap();
        fs::write(outside.join("page"), "mine").unwrap();
        repo.remove("tests").remove("docs");
        for folder in ["tests", "docs", "extra", "made"] {
            repo.symlink(folder, &outside);
        }
        repo.score_worktree().scored("pass");
        repo.score_code(BROKEN).scored("fail");
        assert_eq!(fs::read_dir(&outside).unwrap().count(), 1);
        assert_eq!(fs::read_to_string(outside.join("page")).unwrap(), "mine");
    });
}

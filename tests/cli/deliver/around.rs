//! What other commands do for deliveries: `report`, `doctor` and `check`.

use serde_json::json;

use crate::scripted;
use crate::support::delivery::*;
use crate::support::github::Ci;
use crate::support::{Isolation, Output, Repo};

#[test]
fn report_shows_what_a_harness_costs_on_real_work_from_any_clone() {
    let project = Project::new().opened();
    project.github.world().ci = Ci::Red;
    project.deliver().delivery("waiting");
    let runner = project.runner();
    let report = runner.orbi(&["report", "--format", "json", "--html", "../page.html"]).run().exits(0).json();
    let row = &report["deliveries"][0];
    assert_eq!(
        json!([row["harness"], row["issues"], row["loops"], row["passed"], row["cost"]]),
        json!(["h", 1, 2, 1, 0.0])
    );
    assert!(runner.read("../page.html").contains("Spending on real work"));
    runner.orbi(&["report"]).run().says("Work on 1 issue").says("median tokens");
}

#[test]
fn doctor_checks_the_token_and_the_settings_and_writes_nothing() {
    let project = Project::new();
    project.github.world().serves_git = true;
    let (runner, refs) = (project.runner(), project.remote.git(&["for-each-ref"]));
    let doctor = || runner.orbi(&["doctor"]).on(&project.github).run();
    doctor().exits(0).says("orbi merges by squash").says("acts as github-actions[bot]").never_says("PROBLEM");
    assert_eq!((project.remote.git(&["for-each-ref"]), project.github.writes()), (refs, Vec::new()));

    project.github.world().rules.workflows_open_pulls = false;
    project.github.world().rules.forbidden_methods = vec!["squash", "merge", "rebase"];
    project.remote.git(&["config", "http.receivepack", "false"]);
    doctor().exits(1).says("pull requests: PROBLEM").says("no method of merging").says("push: PROBLEM");
    project.github.world().token_has_expired = true;
    doctor().exits(1).says("repository: PROBLEM").says("has expired");
    assert_eq!(runner.orbi(&["doctor", "--format", "json"]).on(&project.github).run().exits(1).json()["ok"], false);
    runner.orbi(&["doctor"]).run().exits(0).never_says("deliver");
    runner.orbi(&["doctor", "--repo", "a/b"]).run().exits(2).says("GITHUB_TOKEN is not set");
    runner.config("");
    doctor().exits(0).never_says("PROBLEM");
}

fn check(repo: &Repo) -> Output {
    repo.judge("check").args(&["--base", "ruled"]).run()
}

fn with_the_rule() -> Repo {
    let repo = Repo::sample(Isolation::Copy);
    repo.append(".orbi/config.yml", "deliver: {harness: h, require_evidence: true}\n");
    repo.implementer(scripted::FIX, "").commit_config().git(&["tag", "ruled"]);
    repo
}

#[test]
fn a_change_to_the_delivering_harness_needs_stored_runs_of_exactly_that_version() {
    let repo = with_the_rule();
    repo.run_once();
    check(repo.implementer(scripted::FIX, "hypothesis: Notes are no part of it.")).exits(0);
    check(repo.implementer("true", "")).exits(1).says("no-evidence");
    repo.run_once();
    check(&repo).exits(0);

    let remote = crate::support::github::Remote::create(&repo.outside("remote.git"));
    repo.git(&["remote", "add", "origin", &remote.url()]);
    repo.commit_config().git(&["push", "--quiet", "--tags", "origin", "main"]);
    let clone = Repo::without_git(Isolation::Copy);
    clone.git(&["clone", "--quiet", &remote.url(), "."]);
    check(&clone).exits(1).says("no-evidence");
    repo.orbi(&["publish"]).run().exits(0);
    check(&clone).exits(0);
}

#[test]
fn a_change_can_neither_bring_its_own_evidence_nor_drop_the_rule() {
    let repo = with_the_rule();
    repo.implementer("true", "").run_once();
    repo.remove(".orbi/results/.gitignore").commit_config();
    check(&repo).exits(1).says("no-evidence");
    repo.write(".orbi/config.yml", repo.read(".orbi/config.yml").replace("evidence: true", "evidence: false"));
    check(&repo).exits(1).says("no-evidence").says("was turned off");
}

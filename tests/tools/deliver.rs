//! The workflow that `init --deliver` writes, run by `act`, and the rest of the API that `deliver` uses.

use std::fs;

use serde_json::Value;

use crate::act::GitHub;
use crate::openapi::assert_described;
use crate::support::delivery::*;
use crate::support::github::{Ci, DELIVERING_WORKFLOW, MAINTAINER};
use crate::support::{BINARY, Isolation, Output};

#[test]
fn the_written_workflow_opens_the_pull_request_and_a_later_event_merges_it() {
    let project = Project::configured(Isolation::Auto, "merge: true", FIX, APPROVE);
    project.repo.orbi(&["init", "--deliver"]).run().exits(0);
    let mut workflow: Value = serde_yaml::from_str(&project.repo.read(DELIVERING_WORKFLOW)).unwrap();
    let steps = workflow["jobs"]["deliver"]["steps"].as_array_mut().unwrap();
    let inputs = &mut steps.iter_mut().find(|step| step["id"] == "orbi").unwrap()["with"];
    (inputs["binary"], inputs["args"]) = (BINARY.into(), "--wait 0s --unsealed".into());

    let action = GitHub::new();
    let job = |event| action.deliver(event, &project, &workflow).exits(0);
    (project.github.world().serves_git, project.github.world().ci) = (true, Ci::Running);
    job("issues").says("Issue #1: waiting (pull request #2)");
    assert_eq!((project.labels().as_str(), project.is_merged()), ("ai-pr-opened", false));
    project.github.world().ci = Ci::Green;
    job("workflow_run").says("Issue #1: merged (pull request #2)");
    assert_eq!((project.labels().as_str(), project.is_merged()), ("ai-merged", true));
    assert_described(&project.github);
}

#[test]
fn the_written_workflow_has_the_agent_its_key_and_the_projects_ci_and_passes_the_linters() {
    let repo = Project::new().repo;
    repo.write(".orbi/harnesses/h.yml", "implement: {agent: pi, model: deepseek/deepseek-flash}\n");
    repo.write(".github/workflows/ci.yml", "name: 'C++: \"all\"'\n");
    repo.orbi(&["init", "--deliver"]).run().exits(0).says("Add the secret DEEPSEEK_API_KEY");
    let text = repo.read(DELIVERING_WORKFLOW);
    let workflow: Value = serde_yaml::from_str(&text).unwrap();
    assert_eq!(workflow["on"]["workflow_run"]["workflows"], serde_json::json!([r#"C\+\+: "all""#, "orbi"]));
    assert!(text.contains("npm install --global @earendil-works/pi-coding-agent\n"), "{text}");
    assert!(text.contains("DEEPSEEK_API_KEY: ${{ secrets.DEEPSEEK_API_KEY }}\n"), "{text}");

    Output::of(repo.command("actionlint").arg(DELIVERING_WORKFLOW)).exits(0);
    // Whether to pin actions to commits, and to keep secrets in an environment, is each project's own policy.
    let policy = "rules: {unpinned-uses: {disable: true}, secrets-outside-env: {disable: true}}";
    fs::write(repo.outside("zizmor.yml"), policy).unwrap();
    Output::of(repo.command("zizmor").args(["--offline", "--config=../zizmor.yml", DELIVERING_WORKFLOW])).exits(0);
}

#[test]
fn the_requests_about_feedback_and_settings_are_as_github_describes_them() {
    let project = Project::with(&format!("{FIX}; echo x >> tries"), APPROVE);
    project.github.world().rules.linear_history = true;
    project.github.world().statuses.insert("lint", "pending");
    project.deliver().delivery("waiting");
    let mut world = project.github.world();
    world.ci_of.insert(project.remote.tip(BRANCH).unwrap(), Ci::Red);
    world.review(PULL, MAINTAINER, "CHANGES_REQUESTED", "Nearly.");
    world.comment_on_line(PULL, MAINTAINER, "Sort these.");
    world.rename(ISSUE, MAINTAINER, "Two words");
    drop(world);
    project.deliver().delivery("waiting");
    project.runner().orbi(&["doctor"]).on(&project.github).run().exits(0);
    let lines: Vec<_> = project.github.world().exchanges.iter().map(|it| it.request.line()).collect();
    for line in ["PATCH pulls/2", "GET pulls/2/comments", "GET actions/jobs/1/logs", "GET actions/permissions/workflow"]
    {
        assert!(lines.iter().any(|it| it == line), "{line}");
    }
    assert_described(&project.github);
}

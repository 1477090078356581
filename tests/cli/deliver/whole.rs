//! From the label to the merge, and what is left to read afterwards.

use serde_json::json;

use crate::support::delivery::*;
use crate::support::github::{MAINTAINER, REPOSITORY, TOKEN};
use crate::support::{Isolation, in_both_modes, in_layers};

#[test]
fn a_labelled_issue_becomes_a_merged_pull_request_with_its_evidence() {
    in_both_modes(|isolation| {
        let project = Project::configured(isolation, "merge: true", FIX, APPROVE);
        project.github.world().serves_git = true;
        let runner = project.runner();
        let output = project.command(&runner).run().delivery("merged");
        assert_eq!(output.json()["deliveries"][0]["pull_request"], PULL);
        assert_eq!(project.remote.git(&["diff", "--name-only", "main~", "main"]), "code.sh\ntests/words");
        assert_eq!(runner.git(&["status", "--porcelain"]), "");
        assert_eq!(project.labels(), "ai-merged");
        assert!(project.comment().contains("is merged") && project.comment().contains("#2"));

        let mut world = project.github.world();
        let set: Vec<_> =
            world.issue(ISSUE).events.iter().filter(|it| it.kind == "labeled").map(|it| &*it.subject).collect();
        assert_eq!(set, ["ai-ready", "ai-in-progress", "ai-pr-opened", "ai-merged"]);
        let pull = world.issue(PULL).clone();
        assert_eq!(pull.title, "A word is missing");
        for part in [
            "Closes #1.",
            "```text\nAdd the word, @all.\n```",
            "after\n\n- `new`\n",
            "no findings",
            "0 tokens in 1 loop",
        ] {
            assert!(pull.body.contains(part), "{part}\n{}", pull.body);
        }
        let merge = world.exchanges.iter().find(|it| it.request.method == "PUT").unwrap();
        assert_eq!(
            merge.request.body,
            json!({"sha": project.remote.tip(BRANCH), "merge_method": "squash",
            "commit_title": "A word is missing (#2)", "commit_message": "Closes #1."})
        );
    });
}

#[test]
fn by_default_it_stops_at_a_reviewed_pull_request_and_later_jobs_write_nothing() {
    let project = Project::configured(Isolation::Copy, "", FIX, APPROVE);
    project.deliver().delivery("ready");
    assert_eq!((project.labels().as_str(), project.is_merged()), ("ai-awaiting-merge", false));
    let writes = project.github.writes();
    project.deliver().delivery("ready");
    assert_eq!(project.github.writes(), writes);

    // The merge closes the issue, and a job without `--issue` still finds it.
    project.github.world().merge(PULL, "squash");
    project.command(&project.runner()).run().delivery("merged");
    assert_eq!((project.labels().as_str(), project.session_counts()), ("ai-merged", [1, 1]));
}

#[test]
fn a_job_with_no_issue_says_that_nothing_was_delivered() {
    let project = Project::new();
    project.github.world().unlabel(ISSUE, MAINTAINER, "ai-ready");
    let (runner, [summary, outputs]) = (project.runner(), ["summary", "outputs"].map(|it| project.repo.dir().join(it)));
    let job = project.command(&runner).env("GITHUB_ACTIONS", "true").env("GITHUB_STEP_SUMMARY", summary);
    assert_eq!(job.env("GITHUB_OUTPUT", outputs).run().exits(0).json()["deliveries"], json!([]));
    assert!(project.repo.read("summary").starts_with("## ⚠️ orbi · Nothing was delivered"));
    assert!(project.repo.read("outputs").contains("state=none\n"));
    project.command(&runner).args(&["--issue", "9"]).run().exits(2).says("has no issue 9");
    runner.orbi(&["deliver"]).run().exits(2).says("GITHUB_TOKEN is not set");
    assert_eq!(project.github.writes(), [] as [&str; 0]);
}

#[test]
fn every_page_of_issues_is_delivered_and_an_event_takes_only_its_own() {
    let project = Project::with(r#"echo x > "file-$RANDOM$RANDOM""#, APPROVE);
    let mut world = project.github.world();
    world.page_size = 1;
    for _ in 0..3 {
        let number = world.open_issue("reporter", "Another", "");
        world.label(number, MAINTAINER, "ai-ready");
    }
    drop(world);
    let (runner, event) = (project.runner(), project.repo.outside("event.json"));
    let merged = |name, payload: serde_json::Value| -> Vec<_> {
        std::fs::write(&event, payload.to_string()).unwrap();
        let output = project.command(&runner).env("GITHUB_EVENT_PATH", &event).env("GITHUB_EVENT_NAME", name).run();
        let all = output.json()["deliveries"].as_array().unwrap().clone();
        all.iter().filter(|it| it["state"] == "merged").map(|it| it["issue"].clone()).collect()
    };
    let end_of_ci = |owner| {
        let run = json!({"head_branch": "orbi/issue-3", "head_repository": {"full_name": owner}});
        json!({"workflow_run": run, "repository": {"full_name": REPOSITORY}})
    };
    assert_eq!(merged("issues", json!({"issue": {"number": 2}})), [2]);
    assert_eq!(merged("workflow_run", end_of_ci(REPOSITORY)), [3]);
    assert_eq!(merged("workflow_run", end_of_ci("stranger/widgets")), [1, 4]);
}

#[test]
fn the_configuration_is_the_default_branchs_whatever_is_checked_out() {
    let project = Project::configured(Isolation::Copy, "", FIX, APPROVE);
    let runner = project.runner();
    runner.write(".orbi/config.yml", runner.read(".orbi/config.yml").replace("harness: h,", "harness: h, merge: true"));
    project.command(runner.commit_config()).run().delivery("ready");
    project.remote.push("main", ".orbi/config.yml", "deliver: {harness: absent}\n");
    project.deliver().exits(2).says("unknown harness `absent`");
}

#[test]
fn the_agent_is_sealed_and_finds_no_token() {
    let project = Project::new();
    let runner = project.runner();
    runner.judge("deliver").on(&project.github).run().exits(2).says("--unsealed");
    in_layers(|isolation| {
        let look = format!("{FIX}; {{ env; git config --list; cat /proc/*/environ; }} > found 2>&1 || true");
        let project = Project::configured(isolation, "merge: true", &look, APPROVE);
        project.deliver().delivery("merged");
        let found = project.remote.file("main:found").unwrap();
        assert!(found.contains("ORBI_ROLE=implement") && !found.contains(TOKEN), "{found}");
    });
}

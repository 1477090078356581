//! Jobs that meet, die, or lose their token. `tests/tools` injects faults before every request.

use std::collections::HashMap;
use std::fs;
use std::process::{Child, Stdio};
use std::time::{Duration, Instant};

use crate::support::Repo;
use crate::support::delivery::*;
use crate::support::github::{Fault, Reply};

const STATE: &str = "refs/orbi/issues/1";

/// Makes the first agent that runs it wait for the file `go`.
const WAIT: &str = r#"if mkdir "$NOTES/stuck"; then until [[ -e $NOTES/go || ! -e $NOTES ]]; do sleep 0.05; done; fi"#;

fn start_until_stuck(project: &Project) -> (Repo, Child) {
    let runner = project.runner();
    let job = project.command(&runner).env("GITHUB_RUN_ID", "2").command.stdout(Stdio::piped()).spawn().unwrap();
    let started = Instant::now();
    while !project.repo.outside("notes/stuck").exists() {
        assert!(started.elapsed() < Duration::from_secs(300), "no agent began");
        std::thread::sleep(Duration::from_millis(20));
    }
    (runner, job)
}

fn stuck_in_review() -> (Project, Repo, Child) {
    let project = Project::with(FIX, &format!("{WAIT}; {APPROVE}"));
    let (runner, job) = start_until_stuck(&project);
    (project, runner, job)
}

fn let_the_claim_expire(project: &Project) {
    let mut state: serde_json::Value = project.remote.file(&format!("{STATE}:state.json")).unwrap().parse().unwrap();
    state["claim"]["until"] = "2020-01-01T00:00:00Z".into();
    project.remote.push(STATE, "state.json", &state.to_string());
}

#[test]
fn of_two_runners_one_wins_and_the_other_writes_nothing() {
    let (project, _runner, mut first) = stuck_in_review();
    let written = || (project.github.writes(), project.remote.git(&["for-each-ref"]));
    let before = written();
    project.deliver().delivery("claimed");
    assert_eq!(written(), before);
    fs::write(project.repo.outside("notes/go"), "").unwrap();
    assert!(first.wait().unwrap().success() && project.is_merged());
}

#[test]
fn runners_that_start_together_do_the_work_once() {
    let project = Project::new();
    let runners = [(); 3].map(|()| project.runner());
    let start =
        |runner| project.command(runner).env("GITHUB_RUN_ID", "").command.stdout(Stdio::null()).spawn().unwrap();
    assert!(runners.each_ref().map(start).iter_mut().all(|job| job.wait().unwrap().success()));
    assert_eq!((project.session_counts(), project.merge_calls()), ([1, 1], 1));
    assert!(project.comment().contains("is merged"));
}

#[test]
fn a_dead_runners_work_and_record_are_taken_up_when_its_claim_expires() {
    let (project, runner, mut job) = stuck_in_review();
    job.kill().unwrap();
    job.wait().unwrap();
    drop(runner);
    project.deliver().delivery("claimed");
    let_the_claim_expire(&project);
    project.deliver().delivery("merged");
    assert_eq!(project.session_counts(), [1, 2]);
    let stored = project.remote.git(&["ls-tree", "-r", "--name-only", "orbi-results"]);
    assert_eq!(stored.lines().filter(|path| path.ends_with(".json")).count(), 2, "{stored}");
}

#[test]
fn a_runner_that_has_lost_its_claim_stops() {
    let (project, _runner, first) = stuck_in_review();
    let_the_claim_expire(&project);
    project.deliver().delivery("merged");
    let writes = project.github.writes();
    fs::write(project.repo.outside("notes/go"), "").unwrap();
    assert!(String::from_utf8(first.wait_with_output().unwrap().stdout).unwrap().contains("claimed"));
    assert_eq!(project.github.writes(), writes);
}

#[test]
fn a_cancelled_job_gives_up_its_claim() {
    let (project, _runner, mut job) = stuck_in_review();
    rustix::process::kill_process(rustix::process::Pid::from_child(&job), rustix::process::Signal::TERM).unwrap();
    job.wait().unwrap();
    project.deliver().delivery("merged");
}

#[test]
fn work_survives_an_expired_token() {
    let project = Project::new();
    project.github.world().serves_git = true;
    project.before("POST pulls", |world| {
        (world.token_has_expired, world.rules.workflows_open_pulls) = (true, false);
    });
    project.deliver().delivery("error").says("has expired");
    let mut world = project.github.world();
    (world.token_has_expired, world.rules.workflows_open_pulls) = (false, true);
    drop(world);
    project.deliver().delivery("merged");
    assert_eq!(project.session_counts(), [1, 1]);
}

#[test]
fn a_round_that_ends_after_the_token_has_expired_leaves_its_patch_for_the_artifact() {
    let project = Project::with(&format!("{WAIT}; {FIX}"), APPROVE);
    project.github.world().serves_git = true;
    let (runner, job) = start_until_stuck(&project);
    project.github.world().token_has_expired = true;
    fs::write(project.repo.outside("notes/go"), "").unwrap();
    let ending = job.wait_with_output().unwrap();
    assert_eq!((ending.status.code(), project.remote.tip(BRANCH)), (Some(3), None));

    let patch = runner.git(&["ls-files", "--others", ".orbi/results/**/patch.diff"]);
    assert!(String::from_utf8(ending.stdout).unwrap().contains(patch.trim()), "the error does not name {patch}");
    runner.git(&["apply", patch.trim()]);
    assert_eq!(runner.read("code.sh"), "old new\n");
}

#[test]
fn a_refused_push_blocks_and_the_patch_is_on_the_results_branch() {
    let project = Project::new();
    project.repo.write_executable("../remote.git/hooks/update", "#!/bin/sh\n[ \"$1\" != refs/heads/orbi/issue-1 ]\n");
    project.deliver().delivery("blocked").says("cannot be pushed");
    assert!(project.remote.git(&["grep", "^+old new", "orbi-results"]).contains("patch.diff"));
}

#[test]
fn a_refusal_to_open_the_pull_request_is_shown_and_a_rate_limit_is_waited_out() {
    let project = Project::new();
    project.github.world().rules.workflows_open_pulls = false;
    project.deliver().delivery("error");
    assert!(project.comment().contains("not permitted to create"), "{}", project.comment());
    project.github.world().rules.workflows_open_pulls = true;
    let of_graphql = Reply::new(200, serde_json::json!({"errors": [{"message": "API rate limit exceeded"}]}));
    let mut limits = HashMap::from([("POST pulls", Reply::error(429, "Slow down")), ("POST graphql", of_graphql)]);
    project.github.before_each(move |request, _| {
        limits.remove(request.line().as_str()).map(|limit| Fault::Instead(limit.header("retry-after", 1)))
    });
    project.deliver().delivery("merged");
    assert_eq!((project.github.world().issues.len(), project.session_counts()), (2, [1, 1]));
}

#[test]
fn an_unexpected_reply_names_its_request() {
    let project = Project::new();
    for (line, name) in [("graphql", "userContentEdits"), ("issues/1/events", "issues/1/events")] {
        let reply = Reply::new(200, serde_json::json!({"data": {"repository": {}}}));
        project.github.before_each(move |it, _| it.line().ends_with(line).then(|| Fault::Instead(reply.clone())));
        project.deliver().delivery("error").says("cannot read GitHub's reply to").says(name);
    }
}

#[test]
fn a_crashed_agent_shows_its_last_words_and_no_other_job_is_blamed() {
    let project = Project::with("echo 'cause: boom' >&2; exit 7", APPROVE);
    let output = project.deliver().delivery("blocked");
    output.says("cause: boom").never_says("another job");
}

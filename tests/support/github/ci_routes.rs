//! What CI says of a commit: workflow runs, check runs, statuses and a job's log.

use serde_json::{Value, json};

use super::routes::page;
use super::shapes::{self, resource, with};
use super::{Pull, REPOSITORY, Reply, Request, World};

pub const DELIVERING_WORKFLOW: &str = ".github/workflows/orbi-deliver.yml";
/// What the route of a job's log redirects to.
pub const LOG: &str =
    "Run the linter\nwords are not sorted\n##[error]Process completed with exit code 1.\nCleaning up\n";

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Ci {
    #[default]
    Absent,
    Running,
    Green,
    Red,
    /// As for a pull request that the default token opened.
    AwaitsApproval,
}

/// A workflow run with one job, which has the same id.
struct Run {
    id: u64,
    path: &'static str,
    event: &'static str,
    conclusion: Option<&'static str>,
}

pub fn answer(world: &World, request: &Request, route: &[&str]) -> Option<Reply> {
    let counted = |name: &str, items: Vec<Value>| {
        let (total, reply) = (items.len(), page(world, request, items));
        Reply { body: json!({"total_count": total, name: reply.body}), ..reply }
    };
    Some(match route {
        ["actions", "runs"] => counted("workflow_runs", workflow_runs(world, request)),
        ["actions", "jobs", _, "logs"] => {
            Reply::new(302, Value::Null).header("location", format!("{}/log", world.origin))
        }
        ["commits", sha, "check-runs"] => {
            let started = runs(world, sha).into_iter().filter(|run| run.conclusion != Some("action_required"));
            counted("check_runs", started.map(|run| check_run(&run, sha)).collect())
        }
        ["commits", sha, "status"] => {
            let status = |(context, state)| {
                let known = json!({"context": context, "state": state, "description": null, "target_url": null});
                resource(1, known, "avatar")
            };
            let mut reply = counted("statuses", world.statuses.iter().map(status).collect());
            let more = json!({"state": "pending", "sha": sha, "repository": shapes::repository(1, REPOSITORY),
                "commit_url": shapes::URL, "url": shapes::URL});
            reply.body.as_object_mut()?.extend(more.as_object()?.clone());
            reply
        }
        _ => return None,
    })
}

fn runs(world: &World, sha: &str) -> Vec<Run> {
    let test = |conclusion| Some(Run { id: 1, path: ".github/workflows/ci.yml", event: "pull_request", conclusion });
    let test = match world.ci_of.get(sha).unwrap_or(&world.ci) {
        Ci::Absent => None,
        Ci::Running => test(None),
        Ci::Green => test(Some("success")),
        Ci::Red => test(Some("failure")),
        Ci::AwaitsApproval => test(Some("action_required")),
    };
    let own = Run { id: 2, path: DELIVERING_WORKFLOW, event: "workflow_dispatch", conclusion: None };
    test.into_iter().chain(world.delivers_on_head.then_some(own)).collect()
}

fn workflow_runs(world: &World, request: &Request) -> Vec<Value> {
    let Some(sha) = request.query.get("head_sha") else {
        let all = world.workflow_runs.iter().rev();
        let on_branch = all.filter(|(_, pull)| request.query.get("branch") == Some(&pull.branch));
        return on_branch.map(|(id, pull)| shapes::workflow_run(*id, pull)).collect();
    };
    let shape = |run: &Run| {
        let mut shape = shapes::workflow_run(run.id, &Pull { head: sha.clone(), ..Pull::default() });
        (shape["path"], shape["event"], shape["check_suite_id"]) = (json!(run.path), json!(run.event), json!(run.id));
        (shape["status"], shape["conclusion"]) = (status(run), json!(run.conclusion));
        shape
    };
    runs(world, sha).iter().map(shape).collect()
}

fn check_run(run: &Run, sha: &str) -> Value {
    let output = json!({"annotations_count": 0, "annotations_url": shapes::URL});
    let known = json!({"name": format!("job-{}", run.id), "head_sha": sha, "status": status(run),
        "conclusion": run.conclusion, "check_suite": {"id": run.id}, "pull_requests": [],
        "output": with(output, "title summary text", Value::Null)});
    resource(run.id, with(known, "app completed_at external_id started_at", Value::Null), "details html")
}

fn status(run: &Run) -> Value {
    json!(if run.conclusion.is_some() { "completed" } else { "in_progress" })
}

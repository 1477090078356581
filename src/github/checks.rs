//! What CI says of a commit: check runs, statuses and workflows that have yet to report, as one list.

use anyhow::Result;
use http::Method;
use serde::Deserialize;

use super::Client;
use super::transport::Again;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Check {
    pub name: String,
    pub state: CheckState,
    /// Untrusted text.
    pub summary: String,
    /// The Actions job that has its log.
    pub job: Option<u64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CheckState {
    Passed,
    /// Skipped or neutral: nothing against the commit, and nothing for it.
    Skipped,
    Running,
    /// Cancelled, or waiting for a person.
    Stalled,
    Failed,
}

#[derive(Deserialize)]
struct CheckRuns {
    check_runs: Vec<CheckRun>,
}

#[derive(Deserialize)]
struct CheckRun {
    id: u64,
    name: String,
    conclusion: Option<String>,
    output: Output,
    check_suite: Option<Suite>,
}

#[derive(Deserialize)]
struct Output {
    title: Option<String>,
    summary: Option<String>,
}

#[derive(Deserialize)]
struct Suite {
    id: u64,
}

#[derive(Deserialize)]
struct Statuses {
    statuses: Vec<Status>,
}

#[derive(Deserialize)]
struct Status {
    context: String,
    state: String,
    description: Option<String>,
}

#[derive(Deserialize)]
struct WorkflowRuns {
    workflow_runs: Vec<WorkflowRun>,
}

#[derive(Deserialize)]
struct WorkflowRun {
    path: String,
    event: String,
    conclusion: Option<String>,
    check_suite_id: Option<u64>,
}

fn state(conclusion: Option<&str>) -> CheckState {
    match conclusion {
        None | Some("pending") => CheckState::Running,
        Some("success") => CheckState::Passed,
        Some("skipped" | "neutral") => CheckState::Skipped,
        Some("failure" | "error" | "timed_out") => CheckState::Failed,
        Some(_) => CheckState::Stalled,
    }
}

impl Client {
    /// `own_workflow` is the path of the calling workflow. Its runs are left out, unless they test the commit.
    pub async fn checks(&self, commit: &str, own_workflow: Option<&str>) -> Result<Vec<Check>> {
        // Workflows come first: one that ends meanwhile has all of its jobs in the next reply.
        let workflows: Vec<WorkflowRuns> = self.pages("actions/runs", &[("head_sha", commit)]).await?;
        let runs: Vec<CheckRuns> = self.pages(&format!("commits/{commit}/check-runs"), &[]).await?;
        let statuses: Vec<Statuses> = self.pages(&format!("commits/{commit}/status"), &[]).await?;
        let workflows: Vec<_> = workflows.into_iter().flat_map(|page| page.workflow_runs).collect();
        let runs: Vec<_> = runs.into_iter().flat_map(|page| page.check_runs).collect();

        let statuses = statuses.into_iter().flat_map(|page| page.statuses).collect();
        Ok(as_one_list(&workflows, &runs, statuses, own_workflow))
    }

    pub async fn job_log(&self, job: u64) -> Result<String> {
        Ok(self.send(Method::GET, &self.url(&format!("actions/jobs/{job}/logs")), None, Again::Always).await?.body)
    }
}

fn as_one_list(
    workflows: &[WorkflowRun],
    runs: &[CheckRun],
    statuses: Vec<Status>,
    own_workflow: Option<&str>,
) -> Vec<Check> {
    let is_own = |workflow: &WorkflowRun| {
        workflow.path.split('@').next() == own_workflow && !matches!(&*workflow.event, "push" | "pull_request")
    };
    let workflow_of = |run: &CheckRun| {
        let suite = run.check_suite.as_ref()?.id;
        workflows.iter().find(|workflow| workflow.check_suite_id == Some(suite))
    };
    // Many workflows have a job called `test`, and a job that was skipped has tested nothing.
    let replaces = |later: &CheckRun, run: &CheckRun| {
        let path = |run| workflow_of(run).map(|workflow| &workflow.path);
        later.id > run.id
            && later.name == run.name
            && path(later) == path(run)
            && state(later.conclusion.as_deref()) != CheckState::Skipped
    };
    let mut checks = Vec::new();
    for run in runs {
        let workflow = workflow_of(run);
        let is_replaced = run.conclusion.as_deref() == Some("cancelled") && runs.iter().any(|it| replaces(it, run));
        if !is_replaced && !workflow.is_some_and(is_own) {
            let summary: Vec<_> = [&run.output.title, &run.output.summary].into_iter().flatten().cloned().collect();
            let (name, state) = (run.name.clone(), state(run.conclusion.as_deref()));
            checks.push(Check { name, state, summary: summary.join("\n"), job: workflow.map(|_| run.id) });
        }
    }
    for status in statuses {
        let (state, summary) = (state(Some(&status.state)), status.description.unwrap_or_default());
        checks.push(Check { name: status.context, state, summary, job: None });
    }
    // A job that waits for another, or for approval, has no check run yet.
    for workflow in workflows.iter().filter(|workflow| !is_own(workflow)) {
        if let conclusion @ (None | Some("action_required" | "startup_failure")) = workflow.conclusion.as_deref() {
            let (name, state) = (workflow.path.clone(), state(conclusion));
            checks.push(Check { name, state, summary: String::new(), job: None });
        }
    }
    checks
}

#[cfg(test)]
mod tests {
    use serde_json::{from_value, json};

    use super::*;

    #[test]
    fn only_a_later_run_of_the_same_workflows_job_replaces_a_cancelled_one() {
        let after_a_cancel = |path, conclusion| {
            let both = [(1, "a.yml", "cancelled"), (2, path, conclusion)];
            let workflows = both.map(|(id, path, conclusion)| {
                json!({"path": path, "event": "push", "conclusion": conclusion, "check_suite_id": id})
            });
            let runs = both.map(|(id, _, conclusion)| {
                json!({"id": id, "name": "test", "conclusion": conclusion, "output": {}, "check_suite": {"id": id}})
            });
            let (workflows, runs) =
                (workflows.map(|it| from_value(it).unwrap()), runs.map(|it| from_value(it).unwrap()));
            as_one_list(&workflows, &runs, Vec::new(), None)[0].state
        };
        assert_eq!(after_a_cancel("a.yml", "success"), CheckState::Passed);
        assert_eq!(after_a_cancel("b.yml", "success"), CheckState::Stalled);
        assert_eq!(after_a_cancel("a.yml", "skipped"), CheckState::Stalled);
    }
}

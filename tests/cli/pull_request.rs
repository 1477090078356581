//! A project on `main` with a branch `topic`, and `check` run on it as a workflow would.

use std::fs;

use serde_json::{Value, json};

use crate::support::github::{FakeGitHub, REPOSITORY};
use crate::support::{Isolation, Orbi, Output, Repo};

pub const HALF: &str = "pass old; fail new # half";

impl Repo {
    /// The sample's task with the known-bad `half`, committed on `main`. `topic` is checked out.
    pub fn gated() -> Self {
        let repo = Self::uncommitted_sample(Isolation::Copy);
        repo.commit_code("base", "pass old; pass spare; fail new").commit_code("half", HALF);
        repo.commit_code("good", "pass old; pass spare; pass new").declare("bad: [half]").start_topic();
        repo
    }

    /// Commits everything on `main`, and starts `topic` afresh from there.
    pub fn start_topic(&self) -> &Self {
        self.git(&["checkout", "--quiet", "main"]);
        self.commit_config().git(&["checkout", "--quiet", "-B", "topic"]);
        self
    }

    pub fn check(&self) -> Output {
        self.judge("check").run()
    }

    /// `check` in a workflow that this event started.
    pub fn check_on(&self, event: &str, payload: &Value) -> Orbi {
        fs::write(self.outside("event.json"), payload.to_string()).unwrap();
        self.judge("check").env("GITHUB_EVENT_NAME", event).env("GITHUB_EVENT_PATH", self.outside("event.json"))
    }

    /// A depth-1 checkout of one branch, with no other branch and no tag.
    pub fn shallow(&self, branch: &str) -> Self {
        self.clone_with(&["--depth=1", "--no-tags", "--branch", branch])
    }

    /// The payload of an event on pull request 1, of `topic` into `main`.
    pub fn proposal(&self) -> Value {
        json!({"action": "synchronize", "pull_request": {"number": 1, "base": {"sha": self.id("main")},
            "head": {"sha": self.id("topic"), "ref": "topic", "repo": {"full_name": REPOSITORY}}}})
    }
}

pub struct PullRequest {
    pub repo: Repo,
    pub github: FakeGitHub,
}

impl PullRequest {
    pub fn open(repo: Repo) -> Self {
        let github = FakeGitHub::start();
        github.world().open_pull("author", "topic", &repo.id("main"), &repo.id("topic"));
        Self { repo, github }
    }

    /// Commits all that has changed, which starts a workflow.
    pub fn push(&self) -> &Self {
        self.github.world().pull(1).head = self.repo.commit_config().id("topic");
        self.github.world().run_workflow(1);
        self
    }

    pub fn check(&self) -> Output {
        self.repo.check_on("pull_request", &self.repo.proposal()).on(&self.github).run()
    }
}

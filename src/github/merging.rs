//! Merging a pull request, directly or through a merge queue.

use anyhow::Result;
use http::Method;
use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::transport::Again;
use super::{Client, PullRequest, Settings, refusal};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum MergeMethod {
    Squash,
    Merge,
    Rebase,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
pub struct Queue {
    /// The base branch takes changes only through a queue.
    #[serde(rename = "isMergeQueueEnabled")]
    pub is_required: bool,
    #[serde(rename = "isInMergeQueue")]
    pub holds_it: bool,
}

impl Client {
    /// The first of squash, merge and rebase that the repository, and the rules of its default branch, allow.
    pub async fn merge_method(&self, settings: &Settings) -> Result<Option<MergeMethod>> {
        let rules: Vec<Value> = match self.list(&format!("rules/branches/{}", settings.default_branch), &[]).await {
            // Not every plan has rules.
            Err(error) if matches!(refusal(&error), Some(403 | 404)) => Vec::new(),
            rules => rules?,
        };
        let forbids = |rule: &Value, method| {
            let listed = rule["parameters"]["allowed_merge_methods"].as_array();
            listed.is_some_and(|allowed| !allowed.contains(&json!(method)))
                || (rule["type"] == "required_linear_history" && method == MergeMethod::Merge)
        };
        let methods = [
            (MergeMethod::Squash, settings.allow_squash_merge),
            (MergeMethod::Merge, settings.allow_merge_commit),
            (MergeMethod::Rebase, settings.allow_rebase_merge),
        ];
        let mut allowed = methods.into_iter().filter(|(_, allowed)| *allowed != Some(false)).map(|(method, _)| method);
        Ok(allowed.find(|&method| !rules.iter().any(|rule| forbids(rule, method))))
    }

    /// Asks once, and only for the head that `pull` was read with. Read the pull request again to learn what came of it.
    pub async fn merge(&self, pull: &PullRequest, method: MergeMethod, message: &str) -> Result<()> {
        let (number, title) = (pull.number, &pull.title);
        let body = json!({"sha": pull.head.sha, "merge_method": method,
            "commit_title": format!("{title} (#{number})"), "commit_message": message});
        self.send(Method::PUT, &self.url(&format!("pulls/{number}/merge")), Some(&body), Again::Never).await.map(drop)
    }

    pub async fn queue(&self, number: u64) -> Result<Queue> {
        self.query_about(number, "pullRequest(number: $number) { isMergeQueueEnabled isInMergeQueue }", "").await
    }

    /// Asks once, and only for the head that `pull` was read with.
    pub async fn enqueue(&self, pull: &PullRequest) -> Result<()> {
        let mutation = "mutation($id: ID!, $head: GitObjectID!) \
            { enqueuePullRequest(input: {pullRequestId: $id, expectedHeadOid: $head}) { clientMutationId } }";
        let variables = json!({"id": pull.node_id, "head": pull.head.sha});
        self.graphql::<IgnoredAny>(mutation, variables, Again::Never).await.map(drop)
    }

    pub async fn dequeue(&self, pull: &PullRequest) -> Result<()> {
        let mutation = "mutation($id: ID!) { dequeuePullRequest(input: {id: $id}) { clientMutationId } }";
        match self.graphql::<IgnoredAny>(mutation, json!({"id": pull.node_id}), Again::AfterRateLimit).await {
            Err(error) if self.queue(pull.number).await?.holds_it => Err(error),
            _ => Ok(()),
        }
    }
}

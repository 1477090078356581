//! The repository's own settings.

use anyhow::Result;
use serde::Deserialize;

use super::{Client, refusal};

#[derive(Clone, Debug, Deserialize)]
pub struct Settings {
    pub default_branch: String,
    pub clone_url: String,
    pub archived: bool,
    pub has_issues: bool,
    /// GitHub tells these only to a token that may push.
    pub(super) allow_squash_merge: Option<bool>,
    pub(super) allow_merge_commit: Option<bool>,
    pub(super) allow_rebase_merge: Option<bool>,
}

impl Client {
    pub async fn settings(&self) -> Result<Settings> {
        self.get("").await
    }

    /// Whether a workflow's default token may open pull requests. None unless the token is an administrator's.
    pub async fn workflows_may_open_pull_requests(&self) -> Result<Option<bool>> {
        #[derive(Deserialize)]
        struct Reply {
            can_approve_pull_request_reviews: bool,
        }
        match self.get::<Reply>("actions/permissions/workflow").await {
            Ok(reply) => Ok(Some(reply.can_approve_pull_request_reviews)),
            Err(error) if matches!(refusal(&error), Some(403 | 404)) => Ok(None),
            Err(error) => Err(error),
        }
    }
}

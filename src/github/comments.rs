//! Comments, and the one marked comment that orbi creates once and then edits.

use anyhow::Result;
use http::Method;
use jiff::Timestamp;
use serde::Deserialize;
use serde_json::json;

use super::{Client, User, refusal};
use crate::report::cut;

/// GitHub refuses a body of more than 65,536 characters.
const MOST_BYTES: usize = 65_000;
const MARKER: &str = "<!-- orbi:";

#[derive(Clone, Debug, Deserialize)]
pub struct Comment {
    pub id: u64,
    /// None for a deleted account.
    pub user: Option<User>,
    #[serde(default)]
    pub body: String,
    pub created_at: Timestamp,
}

impl Comment {
    /// Whether it looks like one of orbi's own.
    pub fn is_marked(&self) -> bool {
        self.body.starts_with(MARKER)
    }
}

impl Client {
    /// On an issue or a pull request, oldest first.
    pub async fn comments(&self, number: u64) -> Result<Vec<Comment>> {
        self.list(&format!("issues/{number}/comments"), &[]).await
    }

    /// The comment on `number` that starts with `<!-- orbi:NAME -->` and that this token's owner wrote.
    pub fn marked_comment(&self, number: u64, name: &str) -> MarkedComment<'_> {
        MarkedComment { client: self, number, marker: format!("{MARKER}{name} -->"), known: None }
    }
}

pub struct MarkedComment<'a> {
    client: &'a Client,
    number: u64,
    marker: String,
    known: Option<Comment>,
}

impl MarkedComment<'_> {
    pub async fn exists(&mut self) -> Result<bool> {
        if self.known.is_none() {
            self.known = self.find().await?;
        }
        Ok(self.known.is_some())
    }

    /// Makes the comment say `markdown`, which is cut to what GitHub takes.
    pub async fn set(&mut self, markdown: &str) -> Result<()> {
        let body = fitted(&format!("{}\n{markdown}", self.marker));
        self.exists().await?;
        let written = match self.known.take() {
            Some(comment) if comment.body == body => comment,
            Some(comment) => match self.write(Method::PATCH, &format!("issues/comments/{}", comment.id), &body).await {
                // Someone deleted it.
                Err(error) if refusal(&error) == Some(404) => self.create(&body).await?,
                edited => edited?,
            },
            None => self.create(&body).await?,
        };
        self.known = Some(written);
        Ok(())
    }

    async fn create(&self, body: &str) -> Result<Comment> {
        self.write(Method::POST, &format!("issues/{}/comments", self.number), body).await
    }

    async fn write(&self, method: Method, route: &str, body: &str) -> Result<Comment> {
        let read_back = async || Ok(self.find().await?.filter(|comment| comment.body == body));
        self.client.write(method, route, Some(json!({"body": body})), read_back).await
    }

    async fn find(&self) -> Result<Option<Comment>> {
        for comment in self.client.comments(self.number).await? {
            if let Some(user) = comment.user.as_ref().filter(|_| comment.body.starts_with(&self.marker))
                && user.login == self.client.own_login().await?
            {
                return Ok(Some(comment));
            }
        }
        Ok(None)
    }
}

/// As GitHub stores it: within its limit, with no space at the end.
pub(super) fn fitted(markdown: &str) -> String {
    cut(markdown, MOST_BYTES).trim_end().to_owned()
}

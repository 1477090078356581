//! Who someone is, and what they may do.

use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use anyhow::Result;
use serde::Deserialize;
use serde_json::json;

use super::{Client, refusal};

/// A job asks about the same people at each step.
const PERMISSION_HOLDS: Duration = Duration::from_mins(1);

#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
pub struct User {
    pub login: String,
}

impl User {
    /// An App, or a workflow's default token. No person's name can end like this.
    pub fn is_bot(&self) -> bool {
        self.login.ends_with("[bot]")
    }
}

impl Client {
    /// Whether `login` has write or admin permission on the repository.
    pub async fn may_write(&self, login: &str) -> Result<bool> {
        #[derive(Deserialize)]
        struct Reply {
            permission: String,
        }
        if let Some(&(asked, answer)) = self.permissions.borrow().get(login)
            && asked.elapsed() < PERMISSION_HOLDS
        {
            return Ok(answer);
        }
        let answer = match self.get::<Reply>(&format!("collaborators/{login}/permission")).await {
            Err(error) if refusal(&error) == Some(404) => false,
            reply => matches!(reply?.permission.as_str(), "admin" | "write"),
        };
        self.permissions.borrow_mut().insert(login.to_owned(), (Instant::now(), answer));
        Ok(answer)
    }

    /// Those of `things` whose `author` has write permission.
    pub async fn by_writers<T>(&self, mut things: Vec<T>, author: impl Fn(&T) -> &Option<User>) -> Result<Vec<T>> {
        let mut writers = BTreeSet::new();
        for login in things.iter().flat_map(&author).map(|user| &user.login).collect::<BTreeSet<_>>() {
            writers.extend(self.may_write(login).await?.then(|| login.clone()));
        }
        things.retain(|thing| author(thing).as_ref().is_some_and(|user| writers.contains(&user.login)));
        Ok(things)
    }

    /// Whose token this is. REST tells that only of a person's token.
    pub async fn own_login(&self) -> Result<&str> {
        #[derive(Deserialize)]
        struct Reply {
            viewer: User,
        }
        if let Some(login) = self.own_login.get() {
            return Ok(login);
        }
        let reply: Reply = self.query("query { viewer { login } }", json!({})).await?;
        Ok(self.own_login.get_or_init(|| reply.viewer.login))
    }
}

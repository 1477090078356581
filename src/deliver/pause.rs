//! Whether a person has paused a delivery. Anyone who can label may pause, and only a maintainer lifts that.

use anyhow::Result;
use jiff::Timestamp;

use crate::github::{Client, IssueEvent};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Pause {
    /// The issue or the pull request has this label.
    Labelled(String),
    /// This label is gone, and no maintainer took it off.
    NotLifted(String),
}

/// The first of `labels` whose pause stands by `events`, the history of the issue or of its pull request.
///
/// What was taken off before `asked`, the time of `ai-ready`, was gone for the maintainer who asked.
pub async fn not_lifted(
    client: &Client,
    labels: &[String],
    events: &[IssueEvent],
    asked: Option<Timestamp>,
) -> Result<Option<Pause>> {
    for label in labels {
        let Some(last) = events.iter().rfind(|event| event.is_about(label)) else { continue };
        let is_lifted = match &last.actor {
            _ if last.sets_label(label) => false,
            _ if Some(last.created_at) < asked => true,
            Some(actor) => client.may_write(&actor.login).await?,
            None => false,
        };
        if !is_lifted {
            return Ok(Some(Pause::NotLifted(label.clone())));
        }
    }
    Ok(None)
}

//! What GitHub and the remote say of one delivery at one moment, as plain data.

use super::mandate::Mandate;
use super::pause::Pause;
use crate::config::DeliverSettings;
use crate::github::{Check, Queue};

#[derive(Clone, Debug)]
pub struct Facts {
    /// From the default branch's tip.
    pub settings: DeliverSettings,
    pub is_open: bool,
    /// The issue still has a label that asks for work.
    pub is_wanted: bool,
    pub pause: Option<Pause>,
    pub mandate: Mandate,
    /// The digest of the title and text.
    pub wording: String,
    /// The default branch's tip.
    pub base: String,
    /// The tip of the delivery's branch.
    pub head: Option<String>,
    /// Set when `head` is just the reviewed change on another commit of the default branch: that commit.
    pub rebased_on: Option<String>,
    pub pull: Option<Pull>,
}

#[derive(Clone, Debug)]
pub struct Pull {
    pub state: PullState,
    /// GitHub learns of a push a moment after the remote does.
    pub head: String,
    pub targets_default_branch: bool,
    pub is_draft: bool,
    pub mergeability: Mergeability,
    /// On the tip of the branch.
    pub checks: Vec<Check>,
    /// The ids of maintainers' reviews whose request for changes stands.
    pub requests: Vec<u64>,
    pub queue: Queue,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PullState {
    Open,
    Closed,
    Merged,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mergeability {
    Clean,
    Conflicting,
    /// A rule of the branch is not met, such as a required approval.
    Restricted,
    Unknown,
}

impl Mergeability {
    pub fn of(mergeable: Option<bool>, state: Option<&str>) -> Self {
        match (mergeable, state) {
            (Some(false), _) => Self::Conflicting,
            // `unstable` is about checks, which the gate reads itself.
            (Some(true), Some("clean" | "has_hooks" | "unstable")) => Self::Clean,
            (Some(true), Some("blocked" | "behind" | "draft")) => Self::Restricted,
            _ => Self::Unknown,
        }
    }
}

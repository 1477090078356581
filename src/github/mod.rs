//! GitHub's API, for one repository. Replies are read into small types that hold only what orbi uses.

mod acceptance;
mod client;
mod comments;
mod event;
mod issues;
mod people;
mod pulls;
mod transport;

pub use acceptance::{ACCEPT_WEAKER, Acceptance};
pub use client::{Client, Repository};
pub use comments::{Comment, MarkedComment};
pub use event::{Event, Proposal};
pub use issues::{Issue, IssueEvent, Labels};
pub use people::User;
pub use pulls::{PullRequest, Side};
pub use transport::{Refused, refusal};

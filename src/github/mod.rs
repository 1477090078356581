//! GitHub's API, for one repository. Replies are read into small types that hold only what orbi uses.

mod client;
mod comments;
mod issues;
mod people;
mod pulls;
mod transport;

pub use client::{Client, Repository};
pub use comments::{Comment, MarkedComment};
pub use issues::{Issue, IssueEvent, Labels};
pub use people::User;
pub use pulls::{PullRequest, Side};
pub use transport::{Refused, refusal};

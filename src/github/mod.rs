//! GitHub's API, for one repository. Replies are read into small types that hold only what orbi uses.

mod acceptance;
mod checks;
mod client;
mod comments;
mod event;
mod issues;
mod merging;
mod people;
mod pulls;
mod settings;
mod transport;

pub use acceptance::{ACCEPT_WEAKER, Acceptance};
pub use checks::{Check, CheckState};
pub use client::{Client, Repository};
pub use comments::{Comment, MarkedComment};
pub use event::{Event, Proposal, Subject};
pub use issues::{Edit, Issue, IssueEvent, Labels};
pub use merging::{MergeMethod, Queue};
pub use people::User;
pub use pulls::{PullRequest, Review, ReviewComment, Side};
pub use settings::Settings;
pub use transport::{Refused, refusal};

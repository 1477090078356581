//! orbi proves graders against known-bad and known-good revisions before they score anything.
//!
//! `docs/architecture.md` maps the modules.

pub mod author;
pub mod change;
pub mod check;
pub mod cli;
pub mod config;
pub mod deliver;
#[cfg(any(test, feature = "fuzzing"))]
pub mod fuzzing;
pub mod git;
pub mod github;
pub mod grade;
pub mod guard;
pub mod harness;
pub mod process;
pub mod report;
pub mod sandbox;
pub mod study;
mod unusable;

pub use unusable::Unusable;

//! orbi proves graders against known-bad and known-good revisions before they score anything.
//!
//! `docs/architecture.md` maps the modules.

pub mod config;
pub mod grade;
pub mod report;

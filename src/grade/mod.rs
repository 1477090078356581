//! Trials, test reports, verdicts and calibration.
//!
//! A [`Plan`] is a task with its trees. A [`Rig`] runs them in a [`Lab`], and pure functions judge what it saw.

mod assessment;
mod batch;
mod cache;
mod calibration;
mod findings;
mod glance;
mod hidden;
pub mod inline_tests;
mod inputs;
mod key;
mod lab;
mod plan;
mod probes;
#[cfg(test)]
mod properties;
pub mod readers;
mod result;
mod rig;
mod runner_keys;
mod score;
mod seal;
mod secrets;
mod setups;
mod shell_word;
mod stage;
mod standard;
mod supply;
pub mod syntax;
mod trial;
mod verdict;
mod verify;
mod workshop;

pub use batch::{Attempted, Planned};
pub use cache::{Cache, CachePlace, CacheUsage};
pub use calibration::{Calibrated, Calibration};
pub use findings::{shorten, some_of};
pub use glance::Glance;
pub use hidden::{configures_runner, entries_of};
pub use key::Key;
pub use lab::{Activity, IsolationChoice, Lab, LabOptions, Sources};
pub use plan::{Plan, Subject, Unplanned};
pub use probes::{Texts, essence, is_documentation, is_housekeeping};
pub use result::*;
pub use rig::{Rig, Trust};
pub use shell_word::{pasted, quoted};
pub use stage::{Side, Stage};
pub use supply::Supply;
pub use verify::Breakage;
pub use workshop::{Desk, Workshop};

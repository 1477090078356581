//! Trials, test reports, verdicts and calibration.

pub mod readers;
mod result;

pub use result::*;

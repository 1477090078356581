//! From a labelled issue to a merged pull request.
//!
//! A job claims an issue, and then repeats: read the facts, let the pure `next` choose a step, and take it.

mod branch;
mod brief;
mod delivery;
mod description;
mod ending;
mod evidence;
#[cfg(test)]
mod examples;
mod facts;
mod gate;
mod kept_guard;
mod ledger;
mod mandate;
mod merging;
mod next;
mod notice;
mod observe;
mod outcome;
mod pause;
mod progress;
mod readiness;
mod site;
mod stage;
mod work;

pub use evidence::untested_harness;
pub use outcome::{Delivered, draw};
pub use readiness::Requirement;
pub use site::Site;

//! Comparing two trees on generated inputs, with oracles to say which is right.
//!
//! A survey has all that the base can tell: the inputs, the oracles' answers and the base's own. The head is
//! observed in a workspace that holds none of those, and pure functions judge the two.

mod acceptance;
mod briefing;
mod commands;
mod findings;
mod inputs;
mod judge;
mod pinning;
mod result;
mod survey;
mod value;
mod wording;

pub use inputs::{ADDED_INPUTS, count_inputs};
pub use result::*;
pub use survey::{Seed, compare, compare_fix, examine};
pub use value::Json;

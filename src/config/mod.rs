//! The `.orbi/` folder: YAML in, checked types and located mistakes out.

mod glob;
mod model;

pub use glob::{IdGlobs, PathGlobs};
pub use model::*;

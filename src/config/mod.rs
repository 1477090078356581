//! The `.orbi/` folder: YAML in, checked types and located mistakes out.

mod checker;
mod files;
mod glob;
mod load;
mod model;
mod overrides;
mod paths;
mod references;
mod render;
mod task;
mod written;
pub mod yaml;

pub use files::{Disk, Entry, Files};
pub use glob::{IdGlobs, PathGlobs};
pub use load::{Loaded, load};
pub use model::*;
pub use render::render_mistakes;

#[cfg(test)]
mod tests;

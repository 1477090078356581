//! The `.orbi/` folder: YAML in, checked types and located mistakes out.

mod checker;
mod deliver;
mod files;
mod glob;
mod guard;
mod harness;
mod harness_file;
mod input;
mod launch;
mod load;
mod location;
mod model;
mod named;
mod overrides;
mod paths;
mod pattern;
mod providers;
mod recognise;
mod references;
mod render;
mod scripts;
mod step;
mod study;
mod task;
mod written;
pub mod yaml;

pub use deliver::DeliverSettings;
pub use files::{Disk, Entry, Files, Memory};
pub use glob::{IdGlobs, PathGlobs};
pub use guard::{GUARD_FILE, Guard, Oracle};
pub use harness::{Budget, Harness};
pub use input::{Limit, without_bom};
pub use launch::{Launch, launches};
pub use load::{Loaded, load, load_without_tasks};
pub use location::{Located, Location, Mistake, SourceFile};
pub use model::*;
pub use named::named_files;
pub use pattern::pattern;
pub use providers::{Price, Protocol, Provider, Providers};
pub use recognise::{
    Invocation, KNOWN_PROJECTS, REPOSITORY, Recipe, Recognised, Toolchain, recognise, recognitions, schema_line,
};
pub use render::render_mistakes;
pub use step::{Agent, AgentOptions, Model, Skill, Step};
pub use study::{Margin, SetUse, StudySettings};

#[cfg(test)]
pub(crate) mod tests;

//! Fixtures for the black-box tests: temporary repositories, and the binary run on them in a sealed environment.

#![allow(dead_code, unused_imports, reason = "each test binary uses its own part")]

pub mod delivery;
pub mod exported;
pub mod github;
mod guard;
mod isolation;
pub mod model;
mod orbi;
mod output;
mod repo;
mod server;
pub mod study;

pub use isolation::{Isolation, in_both_modes, in_layers, layers_available};
pub use orbi::{BINARY, Orbi, sealed};
pub use output::{Output, only_code_is_lively, strings};
pub use repo::Repo;
pub use server::{Server, assert_closed};

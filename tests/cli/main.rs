//! Black-box tests of the binary that need only git and bash.

#[path = "../support/mod.rs"]
mod support;
mod toolchains;

//! The GitHub workflow that runs the gate.

use std::fs;
use std::path::Path;

use crate::config::{REPOSITORY, Toolchain};

pub const PATH: &str = ".github/workflows/orbi.yml";

/// A workflow that uses the action for more than deliveries already, from the repository's root.
pub fn existing(root: &Path) -> Option<String> {
    let files = fs::read_dir(root.join(".github/workflows")).ok()?.flatten();
    let uses_orbi = |text: String| text.contains(&format!("uses: {REPOSITORY}@")) && !text.contains("command: deliver");
    let names = files.filter(|file| fs::read_to_string(file.path()).is_ok_and(uses_orbi)).map(|file| file.file_name());
    Some(format!(".github/workflows/{}", names.min()?.display()))
}

pub fn text(toolchain: Option<Toolchain>, branch: &str) -> String {
    let branch = serde_json::Value::from(branch.replace('+', r"\+"));
    let install = steps(toolchain);
    format!(
        "\
name: orbi
on:
  pull_request:
    # A label can accept a weaker .orbi/.
    types: [opened, synchronize, reopened, labeled, unlabeled]
  merge_group:
  # Fills the cache that pull requests start from.
  push:
    branches: [{branch}]
permissions:
  contents: read
  actions: read # to see which commit that label was set on
  pull-requests: write # for orbi's one comment
jobs:
  orbi:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
{install}      - uses: {REPOSITORY}@v0
"
    )
}

pub fn steps(toolchain: Option<Toolchain>) -> &'static str {
    match toolchain {
        Some(Toolchain::Python) => "      - uses: actions/setup-python@v6\n        with: {python-version: 3.x}\n",
        Some(Toolchain::Uv) => "      - uses: astral-sh/setup-uv@v7\n",
        Some(Toolchain::Node) => "      - uses: actions/setup-node@v6\n        with: {node-version: lts/*}\n",
        Some(Toolchain::Go) => "      - uses: actions/setup-go@v6\n        with: {go-version: stable}\n",
        Some(Toolchain::Maven) => {
            "      - uses: actions/setup-java@v5\n        with: {distribution: temurin, java-version: 21}\n"
        }
        // The runner has rustup, which fetches the toolchain that the project names.
        Some(Toolchain::Rust) => "      - run: cargo --version\n",
        None => "      # Install here the toolchains that setup and checks need.\n",
    }
}

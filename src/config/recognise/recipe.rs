//! How one project is installed and tested, and that as the text of `config.yml`.

use std::borrow::Cow;

use crate::config::ReportFormat;
use crate::config::yaml::{entry, list_entry};

/// Where the action and the schemas are published.
pub const REPOSITORY: &str = "OWNER/orbi";

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Recipe {
    /// Such as "pytest with uv".
    pub name: String,
    pub toolchain: Toolchain,
    /// One command a line.
    pub setup: Vec<String>,
    pub inputs: Vec<String>,
    pub path: Vec<String>,
    pub hidden: Vec<String>,
    pub check: String,
    /// `None` for a check that is judged by its exit code.
    pub report: Option<ReportFormat>,
    /// Ids of tests that fail as the project stands.
    pub ignore: Vec<String>,
}

/// What a workflow has to install before orbi runs. Setup fetches Poetry, pnpm and Yarn itself, at the project's version.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Toolchain {
    Python,
    Uv,
    Node,
    Go,
    Rust,
    Maven,
}

/// The comment that makes editors complete and check a `config` or `task` file.
pub fn schema_line(kind: &str) -> String {
    format!(
        "# yaml-language-server: $schema=https://raw.githubusercontent.com/{REPOSITORY}/v0/schemas/{kind}.schema.json\n"
    )
}

impl Recipe {
    pub fn config(&self) -> String {
        let mut text = schema_line("config");
        text += &format!("# {}. Every task inherits these keys.\nversion: 1\n", self.name);
        text += "setup:\n  # Has the network. What it installs or compiles is kept for the trials.\n";
        text += &entry(2, "run", &self.setup.join("\n"));
        text += "  # Revisions that agree on these files share one setup.\n";
        text += &list_entry(2, "inputs", &self.inputs);
        if !self.path.is_empty() {
            text += &list_entry(0, "path", &self.path);
        }
        text += "grader:\n";
        if !self.hidden.is_empty() {
            text += "  # Every trial takes these files from the fix.\n";
            text += &list_entry(2, "hidden", &self.hidden);
        }
        text += "  # No network here.\n  checks:\n    - ";
        text += entry(6, "run", &self.check).trim_start();
        text.extend(self.report.map(|report| entry(6, "report", &report)));
        if !self.ignore.is_empty() {
            text += "  # These tests failed when `orbi init` ran them, and count for no verdict. Remove each once it passes.\n";
            text += &list_entry(2, "ignore", &self.ignore);
        }
        text
    }
}

/// `word` as one word of a shell command.
pub(super) fn shell_word(word: &str) -> Cow<'_, str> {
    shlex::try_quote(word).unwrap_or_default()
}

pub(super) fn strings(texts: &[&str]) -> Vec<String> {
    texts.iter().map(|&text| text.to_owned()).collect()
}

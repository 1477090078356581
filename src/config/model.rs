//! Configuration after checking, with the defaults of `config.yml` merged into every task.

use std::collections::BTreeMap;
use std::num::NonZeroU32;
use std::sync::Arc;
use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Harness, IdGlobs, Located, Location, PathGlobs, Providers, Step};

/// The folder, at the repository's root, that holds the configuration.
pub const FOLDER: &str = ".orbi";

#[derive(Clone, Debug, Default)]
pub struct Project {
    pub calibration: CalibrationSettings,
    pub check: CheckSettings,
    pub study: super::StudySettings,
    pub deliver: super::DeliverSettings,
    pub defaults: Defaults,
    /// The step that the built-in harnesses take their agent and model from.
    pub agent: Option<Step>,
    pub providers: Providers,
    /// Those that have files. [`Project::harness`] finds the built-in ones too.
    pub harnesses: BTreeMap<String, Harness>,
    /// Sorted by name.
    pub tasks: Vec<Task>,
    /// Sorted by name.
    pub guards: Vec<super::Guard>,
}

#[derive(Clone, Copy, Debug)]
pub struct CalibrationSettings {
    pub repeat: NonZeroU32,
    pub probes: Mode,
}

impl CalibrationSettings {
    /// Probes that only warn cannot stop a grader from scoring, so they are not worth the time there.
    pub fn for_scoring(self) -> Self {
        Self { probes: if self.probes == Mode::Block { Mode::Block } else { Mode::Off }, ..self }
    }
}

impl Default for CalibrationSettings {
    fn default() -> Self {
        Self { repeat: const { NonZeroU32::new(2).unwrap() }, probes: Mode::Warn }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct CheckSettings {
    /// For findings about the change's own tests.
    pub change: Mode,
    /// For problems that the base branch has too.
    pub existing: Mode,
    /// For the probes of the change's own tests.
    pub budget: Duration,
}

impl Default for CheckSettings {
    fn default() -> Self {
        Self { change: Mode::Warn, existing: Mode::Block, budget: Duration::from_mins(2) }
    }
}

/// What `config.yml` alone says, before any task overrides it.
#[derive(Clone, Debug, Default)]
pub struct Defaults {
    pub environment: Environment,
    /// `None` when `config.yml` has no checks.
    pub grader: Option<Grader>,
}

/// How much a finding weighs, from least to most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize, JsonSchema, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Mode {
    Off,
    Warn,
    Block,
}

#[derive(Clone, Debug)]
pub struct Task {
    pub name: String,
    /// The start of the task's file.
    pub at: Location,
    pub issue: String,
    pub set: String,
    /// As written, when the code lives in another repository: a URL, or a path from this repository's root.
    pub repo: Option<Located<String>>,
    /// Always a [`Source::Commit`], since patches apply to it.
    pub base: KnownBad,
    /// Never empty.
    pub good: Vec<Revision>,
    pub bad: Vec<KnownBad>,
    pub environment: Environment,
    pub grader: Grader,
}

impl Task {
    /// The base, then the known-bads, then the known-goods.
    pub fn revisions(&self) -> impl Iterator<Item = &Revision> {
        [&self.base].into_iter().chain(&self.bad).map(|bad| &bad.revision).chain(&self.good)
    }
}

#[derive(Clone, Debug)]
pub struct Revision {
    /// As the user wrote it: a git revision, or a patch's path.
    pub name: String,
    pub source: Source,
    pub at: Location,
}

#[derive(Clone, Debug)]
pub enum Source {
    /// The revision's name is for git to resolve.
    Commit,
    /// The bytes of a patch on the task's base.
    Patch(Arc<[u8]>),
}

#[derive(Clone, Debug)]
pub struct KnownBad {
    pub revision: Revision,
    pub why: Option<String>,
    pub expect: Expectation,
}

/// How a known-bad is declared to fail.
#[derive(Clone, Debug, Default)]
pub struct Expectation {
    pub passes: IdGlobs,
    pub fails: IdGlobs,
    pub timeout: bool,
}

/// What setup and checks run in.
#[derive(Clone, Debug, Default)]
pub struct Environment {
    pub setup: Option<Setup>,
    /// Folders to put first on PATH, relative to `cwd` unless absolute.
    pub path: Vec<String>,
    pub env: BTreeMap<String, String>,
    /// Relative to the repository's root and inside it; empty for the root.
    pub cwd: String,
}

#[derive(Clone, Debug)]
pub struct Setup {
    pub run: String,
    /// `None` when every file counts.
    pub inputs: Option<PathGlobs>,
    pub pass_env: Vec<String>,
    pub timeout: Duration,
}

#[derive(Clone, Debug)]
pub struct Grader {
    pub hidden: Option<Located<PathGlobs>>,
    pub protect: PathGlobs,
    /// Supplies the hidden files; `None` for the first known-good.
    pub from: Option<Revision>,
    /// Laid over the tree last. Sorted by path.
    pub files: Vec<OverlayFile>,
    /// Never empty.
    pub checks: Vec<Check>,
    pub ignore: IdGlobs,
    /// For all checks of one trial together.
    pub timeout: Duration,
    pub network: bool,
    pub pass_env: Vec<String>,
    pub serial: bool,
}

#[derive(Clone, Debug, Serialize)]
pub struct OverlayFile {
    /// Where it goes, from the repository's root, with `/` between folders.
    pub path: String,
    pub kind: FileKind,
    /// For a symlink, its target.
    pub content: Arc<[u8]>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub enum FileKind {
    Plain,
    Executable,
    Symlink,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Check {
    /// The declared name, or else the command's first line.
    pub name: String,
    pub run: String,
    pub report: Option<ReportFormat>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum ReportFormat {
    /// JUnit XML: a file, or a folder of files, at `$ORBI_REPORT`.
    Junit,
    /// TAP on stdout.
    Tap,
    /// The output of `go test -json` on stdout.
    Go,
    /// The output of `cargo test` on stdout.
    Libtest,
}

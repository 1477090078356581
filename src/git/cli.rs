//! The git program, for what gix cannot do: fetch, apply, pack.

use std::ffi::OsStr;
use std::path::Path;
use std::process::Command;

use anyhow::Result;

use crate::process::output_of;

/// A hook or an alias that started orbi sets these for another repository.
#[rustfmt::skip]
const REPOSITORY_VARIABLES: &[&str] = &[
    "GIT_ALTERNATE_OBJECT_DIRECTORIES", "GIT_COMMON_DIR", "GIT_DIR", "GIT_INDEX_FILE", "GIT_NAMESPACE",
    "GIT_OBJECT_DIRECTORY", "GIT_PREFIX", "GIT_SHALLOW_FILE", "GIT_WORK_TREE",
];

#[rustfmt::skip]
const SETTINGS: &[&str] = &[
    "core.fsmonitor=false", "core.hooksPath=/dev/null", "core.splitIndex=false", "gc.auto=0", "maintenance.auto=false",
    // A stalled server is an error, not a hang.
    "http.lowSpeedLimit=1", "http.lowSpeedTime=120",
];

pub(super) struct Git(pub Command);

impl Git {
    pub fn new(git_dir: &Path) -> Self {
        let mut command = Command::new("git");
        for variable in REPOSITORY_VARIABLES {
            command.env_remove(variable);
        }
        command.env("GIT_TERMINAL_PROMPT", "0").env("GIT_NO_REPLACE_OBJECTS", "1").env("LC_ALL", "C");
        command.arg("--git-dir").arg(git_dir).args(SETTINGS.iter().flat_map(|setting| ["-c", setting]));
        Self(command)
    }

    pub fn args(mut self, args: impl IntoIterator<Item: AsRef<OsStr>>) -> Self {
        self.0.args(args);
        self
    }

    pub fn env(mut self, name: &str, value: impl AsRef<OsStr>) -> Self {
        self.0.env(name, value);
        self
    }

    pub fn current_dir(mut self, folder: &Path) -> Self {
        self.0.current_dir(folder);
        self
    }

    /// Through the environment, because other users can read arguments and a setting may hold a token.
    pub fn settings(mut self, settings: &[(String, String)]) -> Self {
        let inherited = std::env::var("GIT_CONFIG_COUNT").ok().and_then(|count| count.parse().ok()).unwrap_or(0);
        for (index, (key, value)) in (inherited..).zip(settings) {
            self.0.env(format!("GIT_CONFIG_KEY_{index}"), key).env(format!("GIT_CONFIG_VALUE_{index}"), value);
        }
        self.env("GIT_CONFIG_COUNT", (inherited + settings.len()).to_string())
    }

    pub fn bytes(mut self, stdin: &[u8]) -> Result<Vec<u8>> {
        output_of(&mut self.0, stdin)
    }

    pub fn text(self) -> Result<String> {
        Ok(String::from_utf8_lossy(&self.bytes(b"")?).trim_end().to_owned())
    }
}

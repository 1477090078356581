//! What an exported task's Dockerfile and its harness do, in a folder and without Docker.

use std::fs;
use std::path::{Path, PathBuf};

use super::{Output, Repo};

pub struct Testbed {
    pub repo: Repo,
    task: PathBuf,
}

impl Testbed {
    /// The image that agents work in. `context` is its build context within `task`.
    pub fn build(task: &Path, context: &str) -> Self {
        let testbed = Self { repo: Repo::without_git(super::Isolation::Copy), task: task.to_owned() };
        let steps =
            format!("cp -R \"$TASK/{context}/git\" .git; git reset -q --hard; bash \"$TASK/{context}/setup.sh\"");
        testbed.bash(&format!("mkdir -p \"$LOGS\"/{{artifacts,verifier}}; {steps}")).exits(0);
        testbed
    }

    /// Runs a script in the repository, with the task's folder as `$TASK` and on PATH.
    pub fn bash(&self, script: &str) -> Output {
        let mut command = self.repo.command("bash");
        command.args(["-ec", &format!("PATH=$TASK:$PATH; {script}")]).env("TASK", &self.task);
        Output::of(command.env("TESTBED", self.repo.dir()).env("LOGS", self.repo.outside("logs")))
    }

    /// Collects the work as Harbor does, and grades it on a fresh copy of the verifier's repository.
    pub fn reward(&self) -> Option<String> {
        let settings: toml_edit::DocumentMut =
            fs::read_to_string(self.task.join("task.toml")).unwrap().parse().unwrap();
        self.bash(settings["verifier"]["collect"][0]["command"].as_str().unwrap()).exits(0);
        self.bash(
            r#"export TESTBED=$(mktemp -d "$LOGS/../verifier.XXXXXX"); cd "$TESTBED"
               cp -R "$TASK/tests/git" .git; git reset -q --hard; "$TASK/tests/test.sh""#,
        );
        fs::read_to_string(self.repo.outside("logs/verifier/reward.txt")).ok().map(|reward| reward.trim().to_owned())
    }
}

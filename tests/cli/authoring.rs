//! A history of small fixes to a shell library, for `add` and `mine`.

use std::fs;

use crate::sample::{CONFIG, RUNNER};
use crate::support::{Isolation, Repo};

impl Repo {
    /// One commit, `start`, whose runner loads every file of `lib/` and then every `tests/*.test`.
    pub fn library(isolation: Isolation) -> Self {
        let repo = Self::new(isolation);
        repo.config(CONFIG).write("tests/run.sh", RUNNER);
        repo.code("for file in lib/* tests/*.test; do . ./$file; done");
        repo.function("old", "true").test("old", "old").commit("start");
        repo
    }

    pub fn function(&self, name: &str, body: &str) -> &Self {
        self.write(format!("lib/{name}.sh"), format!("{name}() {{\n  {body}\n}}\n"))
    }

    pub fn test(&self, name: &str, command: &str) -> &Self {
        self.write(format!("tests/{name}.test"), format!("check {name} '{command}'\n"))
    }

    /// Commits all but `.orbi/`, and gives the id.
    pub fn commit_as(&self, message: &str) -> String {
        self.git(&["add", "--all", "--", ".", ":!.orbi"]);
        self.git(&["commit", "--quiet", "--cleanup=verbatim", "--message", message]);
        self.id("HEAD")
    }

    /// Commits a new function with its test.
    pub fn fix(&self, name: &str, message: &str) -> String {
        self.function(name, "true").test(name, name).commit_as(message)
    }

    pub fn task_files(&self) -> Vec<String> {
        let entries = fs::read_dir(self.dir().join(".orbi/tasks")).into_iter().flatten();
        let mut names: Vec<_> = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    pub fn task_file(&self, name: &str) -> serde_yaml::Value {
        serde_yaml::from_str(&self.read(&format!(".orbi/tasks/{name}.yml"))).unwrap()
    }
}

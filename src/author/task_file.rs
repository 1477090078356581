//! The text of a task's file, and writing it.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::Write;
use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};

use super::{create, create_patch};
use crate::Unusable;
use crate::config::yaml::{entry, list_entry};
use crate::config::{Check, Defaults, Environment, FOLDER, Grader, PathGlobs, schema_line};
use crate::grade::TaskResult;

#[derive(Clone, Debug)]
pub struct TaskFile {
    pub name: String,
    /// Lines for people, at the top of the file.
    pub comment: String,
    /// Reads back exactly.
    pub issue: String,
    pub set: Option<String>,
    pub repo: Option<String>,
    pub base: String,
    pub good: Fixed,
    pub overrides: Overrides,
}

/// The known-good.
#[derive(Clone, Debug)]
pub enum Fixed {
    Commit(String),
    /// Goes to `<name>.patch`, beside the task's file.
    Patch(Arc<[u8]>),
}

/// The shared keys that a task does not inherit, as YAML.
#[derive(Clone, Debug, Default)]
pub struct Overrides(String);

impl Overrides {
    /// What turns `inherited` into this environment and grader, as far as setup, tools, hidden files and checks go.
    pub fn between(inherited: &Defaults, environment: &Environment, grader: &Grader) -> Self {
        let mut text = environment_keys(&inherited.environment, environment);
        let grader = grader_keys(inherited.grader.as_ref(), grader);
        if !grader.is_empty() {
            text += &format!("grader:\n{grader}");
        }
        Self(text)
    }
}

fn environment_keys(inherited: &Environment, own: &Environment) -> String {
    let mut text = String::new();
    match (&inherited.setup, &own.setup) {
        (Some(_), None) => text += "setup: null\n",
        (inherited, Some(setup)) => {
            let mut keys = String::new();
            if inherited.as_ref().is_none_or(|inherited| inherited.run != setup.run) {
                keys += &entry(2, "run", &setup.run);
            }
            let inputs = setup.inputs.as_ref().map(PathGlobs::patterns);
            if inputs != inherited.as_ref().and_then(|inherited| inherited.inputs.as_ref()).map(PathGlobs::patterns) {
                keys += &list_entry(2, "inputs", inputs.unwrap_or(&["**".to_owned()]));
            }
            if inherited.as_ref().is_some_and(|inherited| inherited.pass_env != setup.pass_env) {
                keys += &list_entry(2, "pass_env", &setup.pass_env);
            }
            if !keys.is_empty() {
                text += &format!("setup:\n{keys}");
            }
        }
        (None, None) => {}
    }
    if own.path != inherited.path {
        text += &list_entry(0, "path", &own.path);
    }
    let env: BTreeMap<_, _> = own.env.iter().filter(|&(name, value)| inherited.env.get(name) != Some(value)).collect();
    if !env.is_empty() {
        text += &entry(0, "env", &env);
    }
    if own.cwd != inherited.cwd {
        text += &entry(0, "cwd", if own.cwd.is_empty() { "." } else { &own.cwd });
    }
    text
}

fn grader_keys(inherited: Option<&Grader>, own: &Grader) -> String {
    let mut text = String::new();
    // A config.yml without checks may still name hidden files.
    if inherited.is_none_or(|inherited| hidden_patterns(inherited) != hidden_patterns(own)) {
        text += &list_entry(2, "hidden", hidden_patterns(own));
    }
    if inherited.is_none_or(|inherited| inherited.checks != own.checks) {
        text += "  # These replace the checks of config.yml.\n  checks:\n";
        text.extend(own.checks.iter().map(check_item));
    }
    if inherited.is_some_and(|inherited| inherited.pass_env != own.pass_env) {
        text += &list_entry(2, "pass_env", &own.pass_env);
    }
    if own.ignore.patterns() != inherited.map(|inherited| inherited.ignore.patterns()).unwrap_or_default() {
        text += "  # These tests do not pass with the fix or without it, and count for no verdict.\n";
        text += &list_entry(2, "ignore", &own.ignore.patterns());
    }
    text
}

pub(super) fn hidden_patterns(grader: &Grader) -> &[String] {
    grader.hidden.as_ref().map_or(&[], |hidden| hidden.value.patterns())
}

fn check_item(Check { name, run, report }: &Check) -> String {
    let mut keys = entry(6, "run", run);
    if !run.trim_start().starts_with(name.as_str()) {
        keys += &entry(6, "name", name);
    }
    keys.extend(report.map(|report| entry(6, "report", &report)));
    format!("    - {}", keys.trim_start())
}

impl TaskFile {
    /// From the repository's root.
    pub fn path(&self) -> String {
        format!("{FOLDER}/tasks/{}.yml", self.name)
    }

    pub fn text(&self) -> String {
        let mut text = schema_line("task");
        text.extend(self.comment.lines().map(|line| format!("# {}\n", line.replace(char::is_control, " "))));
        text += &entry(0, "issue", &self.issue);
        text.extend(self.set.iter().map(|set| entry(0, "set", set)));
        text.extend(self.repo.iter().map(|repo| entry(0, "repo", repo)));
        text += &entry(0, "base", &self.base);
        text += &match &self.good {
            Fixed::Commit(id) => entry(0, "good", id),
            Fixed::Patch(_) => format!("good:\n{}", entry(2, "patch", &format!("{}.patch", self.name))),
        };
        text + &self.overrides.0
    }

    /// Refuses a name that cannot be a new task's under `root`.
    pub fn require_free(root: &Path, name: &str) -> Result<()> {
        if name.is_empty() || name.starts_with(['.', '-']) || name.contains(|it: char| it == '/' || it.is_control()) {
            let advice = "Use a file name without `/` that starts with neither `.` nor `-`.";
            bail!(Unusable::new(format!("`{name}` cannot name a task"), advice));
        }
        let files = ["yml", "yaml", "patch"].map(|extension| format!("{FOLDER}/tasks/{name}.{extension}"));
        match files.iter().find(|file| root.join(file).symlink_metadata().is_ok()) {
            Some(file) => Err(taken(file)),
            None => Ok(()),
        }
    }

    /// Overwrites nothing. The task appears last, so an interruption never leaves one without its patch.
    pub fn write(&self, root: &Path) -> Result<()> {
        Self::require_free(root, &self.name)?;
        if let Fixed::Patch(patch) = &self.good {
            let path = format!("{FOLDER}/tasks/{}.patch", self.name);
            ensure!(create_patch(&root.join(&path), patch)?, taken(&path));
        }
        ensure!(create(&root.join(self.path()), self.text().as_bytes())?, taken(&self.path()));
        Ok(())
    }

    /// Keeps the warning `fails-before-tests` in the written file: at its end, so that findings keep their lines.
    pub fn note_warning(&self, root: &Path, result: &TaskResult) -> Result<()> {
        if !result.fails_before_tests() {
            return Ok(());
        }
        let line = "# fails-before-tests: the base fails before its tests give a result, so they are not shown to catch the bug.";
        let file = File::options().append(true).open(root.join(self.path()));
        file.and_then(|mut file| writeln!(file, "{line}")).with_context(|| format!("cannot write {}", self.path()))
    }
}

fn taken(path: &str) -> anyhow::Error {
    Unusable::new(format!("{path} exists already"), "Remove it, or give the task another name.").into()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::config::{Memory, load};

    proptest! {
        #![proptest_config(crate::config::tests::chance::seeded())]

        #[test]
        fn any_issue_text_reads_back_exactly(
            issue in r#"([ \t\r\n#:'"\\|>*&!%@`~{}\[\]-]|---|\.\.\.|null|1e3|[\x00-\x1f\x7f\u{85}\u{a0}\u{2028}\u{feff}]|\PC){0,12}x?[a-c \n]{0,6}"#
        ) {
            prop_assume!(!issue.trim().is_empty() && !issue.contains('\0'));
            let file = TaskFile {
                name: "a".into(),
                comment: issue.clone(),
                issue: issue.clone(),
                set: None,
                repo: None,
                base: "12345e7".into(),
                good: Fixed::Commit("0123456".into()),
                overrides: Overrides("grader: {checks: [{run: 'true'}]}\n".into()),
            };
            let loaded = load(&Memory::default().with(&file.path(), file.text().as_bytes()));
            prop_assert!(loaded.mistakes.is_empty(), "{:?}", loaded.mistakes);
            let task = &loaded.project.tasks[0];
            prop_assert_eq!(&task.issue, &issue);
            prop_assert_eq!([&task.base.revision.name, &task.good[0].name], ["12345e7", "0123456"]);
        }
    }
}

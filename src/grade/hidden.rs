//! Laying a grader over a revision: its hidden files, and what configures the test runner.

use std::sync::LazyLock;

use anyhow::Result;

use super::{inline_tests, runner_keys};
use crate::config::{FOLDER, Grader, OverlayFile, PathGlobs};
use crate::git::{BString, Change, Entry, Kind, Store, Tree, as_path};

/// Files that can change which tests run or how they are reported. They always come from the grader.
#[rustfmt::skip]
const RUNNER_FILES: &[&str] = &[
    "conftest.py", "pytest.ini", ".pytest.ini", "pytest.toml", ".pytest.toml", "sitecustomize.py", "usercustomize.py",
    "sitecustomize", "usercustomize", "noxfile.py",
    "jest.config.*", "jest.setup.*", "jest-preset.*", "setupTests.*", "vite.config.*", "vitest.config.*",
    "vitest.setup.*", "vitest.workspace.*", "vitest.projects.*",
    ".mocharc", ".mocharc.*", "mocha.opts", "ava.config.*", ".taprc", "karma.conf.*",
    "node.config.json", ".npmrc", ".cargo/config", ".cargo/config.toml", ".config/nextest.toml", ".mvn", "go.work",
];

/// Files that load before the tests or stand in for the runner. A revision may edit those that the project has, and add none.
#[rustfmt::skip]
const PLANTED_FILES: &[&str] = &[
    "node_modules", ".venv", "site-packages", "__pycache__", "*.pyc", "*.pth", "*.dist-info", "*.egg-info",
    "pytest.py", "pytest/__init__.py", "pytest/__main__.py", "_pytest", "pluggy.py", "pluggy/__init__.py", "unittest.py",
    "unittest/__init__.py", "unittest/__main__.py",
    "babel.config.*", ".babelrc", ".babelrc.*", ".swcrc", "postcss.config.*", ".postcssrc", ".postcssrc.*",
];

fn at_any_depth(names: &[&str]) -> PathGlobs {
    PathGlobs::new(names.iter().map(|name| format!("**/{name}"))).expect("the patterns are fixed")
}

/// Whether every trial takes this path from the grader, whatever the task.
pub fn configures_runner(path: &[u8]) -> bool {
    static GLOBS: LazyLock<PathGlobs> = LazyLock::new(|| at_any_depth(RUNNER_FILES));
    GLOBS.matches(as_path(path))
}

fn could_be_planted(path: &[u8]) -> bool {
    static GLOBS: LazyLock<PathGlobs> = LazyLock::new(|| at_any_depth(PLANTED_FILES));
    GLOBS.matches(as_path(path))
}

/// Tasks name the fix, so no workspace has them.
pub(super) fn without_tasks(store: &Store, tree: Tree) -> Result<Tree> {
    match store.entry(tree, FOLDER)? {
        Some(_) => store.edit(tree, &[(FOLDER.into(), None)]),
        None => Ok(tree),
    }
}

/// The edits that put `files` into a tree.
pub fn entries_of(store: &Store, files: &[OverlayFile]) -> Result<Vec<(BString, Option<Entry>)>> {
    let edit =
        |file: &OverlayFile| Ok((file.path.as_str().into(), Some(store.write(file.kind.into(), &file.content)?)));
    files.iter().map(edit).collect()
}

/// A grader's files, ready to be laid over any tree.
pub(super) struct Hidden {
    store: Store,
    globs: Vec<PathGlobs>,
    /// Supplies the hidden files.
    from: Tree,
    /// Trees whose files are the project's own.
    known: Vec<Tree>,
    overlay: Vec<(BString, Option<Entry>)>,
}

impl Hidden {
    pub fn new(store: &Store, grader: &Grader, from: Tree, known: Vec<Tree>) -> Result<Self> {
        Ok(Self {
            store: store.clone(),
            globs: grader.hidden.iter().map(|hidden| hidden.value.clone()).chain([grader.protect.clone()]).collect(),
            from: without_tasks(store, from)?,
            known,
            overlay: entries_of(store, &grader.files)?,
        })
    }

    /// `tree` must have no `.orbi/`.
    pub fn lay_over(&self, tree: Tree) -> Result<Tree> {
        let mut edits = Vec::new();
        for change in self.store.changes(tree, self.from)? {
            let entry = self.entry_for(&change)?;
            if entry != change.before {
                edits.push((change.path, entry));
            }
        }
        self.store.edit(self.store.edit(tree, &edits)?, &self.overlay)
    }

    /// Whether the task names `path` as the grader's.
    pub fn supplies(&self, path: &[u8]) -> bool {
        self.globs.iter().any(|globs| globs.matches(as_path(path))) || self.overlay.iter().any(|(file, _)| file == path)
    }

    /// Whether the base or a known-good has a file at `path`.
    pub fn is_known(&self, path: &[u8]) -> Result<bool> {
        for &tree in &self.known {
            if self.store.entry(tree, path)?.is_some() {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// What a trial has at a path where the revision (`before`) differs from the grader's source (`after`).
    fn entry_for(&self, Change { path, before, after }: &Change) -> Result<Option<Entry>> {
        if self.globs.iter().any(|globs| globs.matches(as_path(path))) || configures_runner(path) {
            return Ok(*after);
        }
        if after.is_none() && could_be_planted(path) && !self.is_known(path)? {
            return Ok(None);
        }
        if path.ends_with(b".rs") {
            return self.rust_entry_for(path, *before, *after);
        }
        let Some(manifest) = runner_keys::Manifest::at(path) else { return Ok(*before) };
        if [before, after].into_iter().flatten().any(|entry| !entry.is_file()) {
            return Ok(*after);
        }
        let text = |entry: &Option<Entry>| entry.map(|entry| self.store.read(entry)).transpose();
        Ok(match manifest.reset(text(before)?.as_deref(), text(after)?.as_deref()) {
            Some(text) => Some(self.store.write(before.map_or(Kind::Blob, |entry| entry.kind), text.as_bytes())?),
            None => *before,
        })
    }

    /// The revision's code with the grader's inline tests.
    fn rust_entry_for(&self, path: &[u8], own: Option<Entry>, from: Option<Entry>) -> Result<Option<Entry>> {
        if from.is_some() && inline_tests::is_test_module(&self.store, self.from, path)? {
            return Ok(from);
        }
        let Some((own, from)) = own.zip(from).filter(|(own, from)| own.is_file() && from.is_file()) else {
            return Ok(own);
        };
        let grafted = inline_tests::graft(&self.store.read(own)?, &self.store.read(from)?);
        grafted.map_or(Ok(own), |source| self.store.write(own.kind, &source)).map(Some)
    }
}

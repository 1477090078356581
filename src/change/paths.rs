//! Which of a change's files are tests, documentation and code.

use std::sync::LazyLock;

use anyhow::Result;

use crate::config::{FOLDER, Grader, PathGlobs};
use crate::git::{ByteSlice, Change, Entry, Store, Tree, as_path};
use crate::grade::{configures_runner, inline_tests, is_documentation};

/// Where Python, JavaScript, TypeScript, Go, Rust and Java keep tests and their data.
#[rustfmt::skip]
const CONVENTIONS: &[&str] = &[
    "**/tests/**", "**/test/**", "spec/**",
    "**/test_*.py", "**/*_test.py", "**/tests.py",
    "**/__tests__/**", "**/__snapshots__/**", "**/__mocks__/**", "**/__fixtures__/**",
    "**/*.{test,spec}.{js,jsx,mjs,cjs,ts,tsx,mts,cts}", "**/test.{js,mjs,cjs,ts}",
    "**/*_test.go", "**/testdata/**",
    "**/tests.rs", "**/*.snap",
];

static CONVENTIONAL: LazyLock<PathGlobs> = LazyLock::new(|| globs(CONVENTIONS));

fn globs(patterns: &[&str]) -> PathGlobs {
    PathGlobs::new(patterns.iter().copied()).expect("the patterns are fixed")
}

/// Those of the usual places for tests that `tree` has files in.
pub fn conventional_tests(store: &Store, tree: Tree) -> Result<PathGlobs> {
    let mut files = store.files_where(tree, |path| !is_orbi(path) && CONVENTIONAL.matches(as_path(path)))?;
    let mut used = Vec::new();
    for &pattern in CONVENTIONS {
        let (glob, unmatched) = (globs(&[pattern]), files.len());
        files.retain(|path, _| !glob.matches(as_path(path)));
        used.extend((files.len() < unmatched).then_some(pattern));
    }
    Ok(globs(&used))
}

fn is_orbi(path: &[u8]) -> bool {
    as_path(path).starts_with(FOLDER)
}

#[derive(Default)]
pub(super) struct Sorted {
    pub tests: Vec<String>,
    pub code: Vec<String>,
    pub new_module: Option<String>,
    /// Also by removing some, or by configuring their runner.
    pub touches_tests: bool,
    pub touches_docs: bool,
}

pub(super) struct Sorter<'a> {
    store: &'a Store,
    declared: Option<&'a PathGlobs>,
    protected: Option<&'a PathGlobs>,
}

impl<'a> Sorter<'a> {
    pub fn new(store: &'a Store, grader: Option<&'a Grader>) -> Self {
        let declared = grader.and_then(|grader| grader.hidden.as_ref()).map(|hidden| &hidden.value);
        Self { store, declared, protected: grader.map(|grader| &grader.protect) }
    }

    pub fn sort(&self, base: Tree, head: Tree) -> Result<Sorted> {
        let mut sorted = Sorted::default();
        for change in self.store.changes(base, head)?.iter().filter(|change| !is_orbi(&change.path)) {
            let path = as_path(&change.path);
            let (in_tests, in_code) = if self.declared.unwrap_or_else(|| &CONVENTIONAL).matches(path) {
                (true, false)
            } else if configures_runner(&change.path) || self.protected.is_some_and(|globs| globs.matches(path)) {
                sorted.touches_tests = true;
                continue;
            } else if is_documentation(&change.path) {
                sorted.touches_docs = true;
                continue;
            } else if change.path.ends_with(b".rs") {
                self.rust_file(change, base, head)?
            } else {
                (false, true)
            };
            if in_tests && in_code && change.before.is_none() {
                sorted.new_module.get_or_insert_with(|| change.path.to_string());
            }
            sorted.touches_tests |= in_tests;
            sorted.tests.extend((in_tests && change.after.is_some()).then(|| change.path.to_string()));
            sorted.code.extend(in_code.then(|| change.path.to_string()));
        }
        Ok(sorted)
    }

    /// The `hidden` of a task that takes its tests from `head`. `None` when all of them live beside the code.
    pub fn hidden(&self, head: Tree) -> Result<Option<PathGlobs>> {
        let globs = self.declared.map_or_else(|| conventional_tests(self.store, head), |globs| Ok(globs.clone()))?;
        Ok(self.store.has_match(head, &globs, |path| !is_orbi(path))?.then_some(globs))
    }

    /// Whether it differs in its tests, and whether in its code.
    fn rust_file(&self, change: &Change, base: Tree, head: Tree) -> Result<(bool, bool)> {
        if inline_tests::is_test_module(self.store, if change.after.is_some() { head } else { base }, &change.path)? {
            return Ok((true, false));
        }
        let text = |entry: Option<Entry>| entry.filter(|it| it.is_file()).map(|it| self.store.read(it)).transpose();
        let (before, after) = (text(change.before)?.unwrap_or_default(), text(change.after)?.unwrap_or_default());
        let in_tests = inline_tests::differ(&before, &after);
        // Adding or removing a test moves the blank lines around it.
        let code = |source| inline_tests::without_tests(source).fields().collect::<Vec<_>>().join(&b' ');
        Ok((in_tests, !in_tests || code(&before) != code(&after)))
    }
}

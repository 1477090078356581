//! The loader, on folders of files.

pub mod chance;
mod harnesses;
mod mistakes;
mod paths;
mod recognition;
mod schemas;
mod values;

use std::fs;

pub use schemas::{assert_current, assert_published};
use tempfile::TempDir;

use super::*;

const CONFIG: &str = "grader: {checks: [{run: make test}]}\n";
const TASK: &str = "issue: Broken.\nbase: v1\ngood: v2\n";

/// A repository with `files`, whose paths start in `.orbi/`.
fn repository(files: &[(&str, &str)]) -> TempDir {
    let root = TempDir::new().unwrap();
    for (path, text) in files {
        let path = root.path().join(FOLDER).join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
    root
}

fn load_from(root: &TempDir) -> Loaded {
    load(&Disk::new(root.path()))
}

#[track_caller]
fn project(files: &[(&str, &str)]) -> Project {
    let loaded = load_from(&repository(files));
    assert!(loaded.mistakes.is_empty() && loaded.salvaged.is_empty(), "{}", render_mistakes(&loaded.mistakes));
    loaded.project
}

#[track_caller]
pub fn task(config: &str, task: &str) -> Task {
    project(&[("config.yml", config), ("tasks/a.yml", task)]).tasks.remove(0)
}

/// Each mistake as `file:line [text] message => suggestion`.
fn listed(loaded: &Loaded) -> Vec<String> {
    let line = |Mistake { at, message, suggestion }: &Mistake| {
        format!("{}:{} [{}] {message} => {suggestion}", at.file.path, at.line(), at.text())
    };
    loaded.mistakes.iter().map(line).collect()
}

#[track_caller]
fn assert_one_mistake(root: &TempDir, expected: &str) {
    let loaded = load_from(root);
    let listed = listed(&loaded);
    assert!(listed.len() == 1 && listed[0].contains(expected), "expected {expected:?} in {listed:#?}");
    assert!(loaded.project.tasks.is_empty());
}

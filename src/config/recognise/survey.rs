//! The names of a project's files, and the text of its manifests.

use std::collections::VecDeque;

use crate::config::{Entry, Files, PathGlobs, paths};

/// Folders that a checkout has and a commit does not, or that hold other people's code.
const FOREIGN: &[&str] = &["node_modules", "target", "venv", "vendor", "site-packages", "__pycache__"];
/// The walk goes level by level, so a huge project is known by its upper levels.
const MOST_FILES: usize = 20_000;

pub struct Survey<'a> {
    files: &'a dyn Files,
    /// Sorted. Nothing is from a folder whose name starts with a dot.
    paths: Vec<String>,
}

impl<'a> Survey<'a> {
    pub fn of(files: &'a dyn Files) -> Self {
        let mut paths = Vec::new();
        let mut folders = VecDeque::from([String::new()]);
        while let Some(folder) = folders.pop_front().filter(|_| paths.len() < MOST_FILES) {
            let mut names = files.list(&folder).unwrap_or_default();
            names.sort();
            for name in names {
                let path = if folder.is_empty() { name.clone() } else { format!("{folder}/{name}") };
                match files.entry(&path) {
                    Ok(Some(Entry::File { .. })) => paths.push(path),
                    Ok(Some(Entry::Folder)) if !name.starts_with('.') && !FOREIGN.contains(&name.as_str()) => {
                        folders.push_back(path);
                    }
                    _ => {}
                }
            }
        }
        paths.sort();
        Self { files, paths }
    }

    pub fn has(&self, path: &str) -> bool {
        paths::find(self.files, "", path).is_ok()
    }

    pub fn text(&self, path: &str) -> Option<String> {
        paths::find(self.files, "", path).and_then(|found| found.text(self.files)).ok()
    }

    pub fn toml(&self, path: &str) -> Option<toml_edit::DocumentMut> {
        self.text(path)?.parse().ok()
    }

    pub fn matching(&self, globs: &[&str]) -> Vec<&str> {
        let globs = PathGlobs::new(globs.iter().copied()).unwrap_or_default();
        self.paths.iter().map(String::as_str).filter(|path| globs.matches(path)).collect()
    }

    /// Those of `globs` that match a file which no earlier one does.
    pub fn in_use(&self, globs: &[&str]) -> Vec<String> {
        let mut unmatched: Vec<&String> = self.paths.iter().collect();
        let matches_more = |glob: &&&str| {
            let (glob, before) = (PathGlobs::new([**glob]).unwrap_or_default(), unmatched.len());
            unmatched.retain(|path| !glob.matches(path));
            unmatched.len() < before
        };
        globs.iter().filter(matches_more).map(|&glob| glob.to_owned()).collect()
    }
}

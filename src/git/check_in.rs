//! Storing the files of a workspace as `git add` would.

use std::io::Read;

use anyhow::Result;

use super::{BString, Entry, Kind, Store, Tree, as_path};

impl Store {
    /// The edits that put `files` into `tree`, with line ends as its `.gitattributes` ask. No filter program is run.
    pub fn check_in(&self, tree: Tree, files: Vec<(BString, Kind, Vec<u8>)>) -> Result<Vec<(BString, Option<Entry>)>> {
        if files.is_empty() {
            return Ok(Vec::new());
        }
        let repo = self.repo();
        let (mut pipeline, index) = repo.filter_pipeline(Some(tree.0))?;
        let mut edits = Vec::new();
        for (path, kind, content) in files {
            let mut stored = Vec::new();
            match kind {
                Kind::Link => stored = content,
                _ => drop(pipeline.convert_to_git(&content[..], as_path(&path), &index)?.read_to_end(&mut stored)?),
            }
            edits.push((path, Some(self.write(kind, &stored)?)));
        }
        Ok(edits)
    }
}

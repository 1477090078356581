//! Giving files that Git LFS manages their real content.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use gix::bstr::ByteSlice;
use gix::index::State;
use gix::worktree::stack::state::attributes::Source;

use super::{Difference, Store, as_path};

pub(super) fn is_mentioned(attributes: &[u8]) -> bool {
    attributes.contains_str("filter=lfs")
}

/// The SHA-256 that a pointer file names.
fn pointee(content: &[u8]) -> Option<&str> {
    let text = content.to_str().ok().filter(|text| text.starts_with("version https://git-lfs.github.com/spec/"))?;
    let id = text.lines().find_map(|line| line.strip_prefix("oid sha256:"))?;
    (id.len() == 64 && id.bytes().all(|byte| byte.is_ascii_hexdigit())).then_some(id)
}

impl Store {
    pub(super) fn replace_lfs_pointers(&self, index: &State, difference: &Difference, folder: &Path) -> Result<()> {
        let repo = self.repo();
        let mut attributes = repo.attributes_only(index, Source::IdMapping)?;
        let mut matches = attributes.selected_attribute_matches(["filter"]);
        for (path, &entry) in difference.written.iter().filter(|(_, entry)| entry.is_file()) {
            attributes.at_path(as_path(path), None)?.matching_attributes(&mut matches);
            if !matches
                .iter_selected()
                .any(|found| found.assignment.state.as_bstr().is_some_and(|value| value == "lfs"))
            {
                continue;
            }
            let pointer = self.read(entry)?;
            let Some(id) = pointee(&pointer) else { continue };
            let content = self.lfs_content(id, &pointer).with_context(|| {
                format!("{path} is kept in Git LFS and its content is missing; install git-lfs, or run `git lfs fetch --all`")
            })?;
            fs::write(folder.join(as_path(path)), content)?;
        }
        Ok(())
    }

    fn lfs_content(&self, id: &str, pointer: &[u8]) -> Result<Vec<u8>> {
        let storages =
            self.checkout().map(|checkout| checkout.common_dir().join("lfs")).into_iter().chain([self.path("lfs")]);
        let mut files = storages.map(|storage| storage.join("objects").join(&id[..2]).join(&id[2..4]).join(id));
        if let Some(file) = files.find(|file| file.exists()) {
            return Ok(fs::read(file)?);
        }
        let git = match self.checkout() {
            Some(checkout) => checkout.git(),
            None => self.remotes()[0].git(self, "fetched.git"),
        };
        let storage = format!("lfs.storage={}", self.path("lfs").display());
        let content = git.args(["-c", &storage, "lfs", "smudge"]).env("GIT_LFS_SKIP_SMUDGE", "0").bytes(pointer)?;
        anyhow::ensure!(content != pointer, "git-lfs is set to skip it");
        Ok(content)
    }
}

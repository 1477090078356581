//! Giving files that Git LFS manages their real content.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use gix::bstr::ByteSlice;
use gix::index::State;
use gix::worktree::stack::state::attributes::Source;

use super::{Checkout, Difference, Store, as_path};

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
        let of_checkout = self.checkout().map(|checkout| checkout.common_dir().join("lfs"));
        let storages = of_checkout.into_iter().chain([self.path("lfs"), self.path("fetched.git/lfs")]);
        let mut files = storages.map(|storage| storage.join("objects").join(&id[..2]).join(&id[2..4]).join(id));
        if let Some(file) = files.find(|file| file.exists()) {
            return Ok(fs::read(file)?);
        }
        // git-lfs writes hooks and settings into the repository that it runs in, so that is never the user's.
        let git = self.remotes().first().context("there is no remote to fetch it from")?.git(self, "fetched.git");
        let server = self.checkout().and_then(lfs_server).map(|url| ["-c".to_owned(), format!("lfs.url={url}")]);
        let smudge = git.args(server.into_iter().flatten()).args(["lfs", "smudge"]);
        let content = smudge.env("GIT_LFS_SKIP_SMUDGE", "0").bytes(pointer)?;
        anyhow::ensure!(content != pointer, "git-lfs is set to skip it");
        Ok(content)
    }
}

/// Where the checkout keeps its content, when that is not with its remote.
fn lfs_server(checkout: &Checkout) -> Option<String> {
    let read = |scope| checkout.git().args(["config", scope, "lfs.url"]).text().ok();
    ["--local", "--file=.lfsconfig"].into_iter().find_map(read)
}

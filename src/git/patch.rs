//! Patches and uncommitted work, as trees.

use std::fs;

use anyhow::{Context, Result, bail};
use gix::bstr::ByteSlice;

use super::cli::Git;
use super::{Store, Tree, Version};
use crate::Unusable;
use crate::config::without_bom;

/// A file for git to use as its index.
struct ScratchIndex(tempfile::TempDir);

impl ScratchIndex {
    fn new(store: &Store) -> Result<Self> {
        Ok(Self(tempfile::tempdir_in(store.path(""))?))
    }

    fn file(&self) -> std::path::PathBuf {
        self.0.path().join("index")
    }

    fn git(&self, git: Git) -> Git {
        git.env("GIT_INDEX_FILE", self.file())
    }

    fn tree(&self, store: &Store) -> Result<Tree> {
        // A partial or sparse clone lacks files here, which are fetched later.
        self.git(store.git()).args(["write-tree", "--missing-ok"]).text()?.try_into()
    }
}

impl Store {
    /// Applies `patch` exactly or not at all; then the error is an [`Unusable`]. An empty patch changes nothing.
    pub fn apply(&self, base: Version, patch: &[u8]) -> Result<Version> {
        let patch = without_bom(patch);
        if patch.trim().is_empty() {
            return Ok(base);
        }
        let moves_submodule =
            patch.contains_str("\n+Subproject commit ") || patch.contains_str("\n-Subproject commit ");
        let tree = if moves_submodule { self.tree_of(base.commit)? } else { base.tree };
        let index = ScratchIndex::new(self)?;
        index.git(self.git()).args(["read-tree", &tree.to_string()]).text()?;

        // Editors and JSON drop a patch's last newlines, and git takes the patch for corrupt.
        let ends_in_binary = patch.rfind("\nGIT binary patch\n") > patch.rfind("\ndiff --git ").or(Some(0));
        let ending: &[u8] = match ends_in_binary {
            true => b"\n\n",
            false if patch.ends_with(b"\n") => b"",
            false => b"\n",
        };
        let patch = [patch, ending].concat();
        let apply = ["-c", "apply.ignoreWhitespace=no", "apply", "--cached", "--whitespace=nowarn", "-"];
        if let Err(error) = index.git(self.git()).args(apply).bytes(&patch) {
            let message = format!("the patch does not apply to the base: {}", error.to_string().replace('\n', "; "));
            bail!(Unusable {
                message: message.replace("error: ", "").replace(r#" (allow with "--allow-empty")"#, ""),
                suggestion: advice_on(&patch).to_owned()
            });
        }
        Ok(Version { tree: self.with_submodules(index.tree(self)?)?, ..base })
    }

    /// A patch that [`Self::apply`] turns from one tree into the other.
    pub fn patch(&self, from: Tree, to: Tree) -> Result<Vec<u8>> {
        let options = ["-p", "--binary", "--no-renames", "--no-ext-diff", "--no-textconv", "--no-color"];
        self.git().args(["diff-tree"]).args(options).args([from.to_string(), to.to_string()]).bytes(b"")
    }

    /// The checkout as it is on disk: tracked files and new ones, less what git ignores.
    pub fn working_tree(&self) -> Result<Version> {
        let checkout =
            self.checkout().context("the task's code is in another repository, which has no working tree")?;
        let head = self.resolve("HEAD")?;
        let index = ScratchIndex::new(self)?;
        if checkout.index_file().exists() {
            fs::copy(checkout.index_file(), index.file())?;
            // git re-reads the files that are as new as the index, so the copy has to keep its time.
            fs::File::open(index.file())?.set_modified(checkout.index_file().metadata()?.modified()?)?;
        }
        let git = index.git(checkout.git()).env("GIT_OBJECT_DIRECTORY", self.path("made.git/objects"));
        let lfs_storage = [("lfs.storage".to_owned(), self.path("lfs").display().to_string())];
        git.settings(&lfs_storage).args(["add", "--all"]).text().context("cannot read the working tree")?;
        Ok(Version { tree: self.with_submodules(index.tree(self)?)?, ..head })
    }
}

/// For a patch that does not apply, perhaps because of how it was saved.
fn advice_on(patch: &[u8]) -> &'static str {
    let headers = || patch.lines_with_terminator().filter(|line| line.starts_with(b"diff --git "));
    if patch.starts_with(b"\xff\xfe") {
        "It is UTF-16, as PowerShell's `>` writes. Make it with `git diff --binary --output=FILE BASE`."
    } else if headers().any(|line| line.contains(&b'\r')) {
        "Its lines end in CRLF or CR. Save it with LF, and mark it `-text` in .gitattributes."
    } else if headers().any(|line| line.ends_with(b" \n") || line.ends_with(b"\t\n")) {
        "Blanks were added to the ends of its lines. Make it anew, with `git diff --binary --output=FILE BASE`."
    } else if patch.contains(&b'\r') {
        "Some of its lines end in CRLF, as the base's then have to. Make it anew, with `git diff --binary BASE`."
    } else {
        "Make it against the task's base, with `git diff --binary BASE`."
    }
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;
    use proptest::sample::select;

    use crate::config::tests::chance::seeded;
    use crate::git::{Checkout, Kind, Origin, Store, Version, create_repository};

    fn files() -> impl Strategy<Value = Vec<(&'static str, Kind, String)>> {
        let path = select(&["a", "a/b", "with space ", "名前/\"q\"", "tab\there", "-dash", "a\\b"][..]);
        let kind = select(&[Kind::Blob, Kind::Blob, Kind::BlobExecutable, Kind::Link][..]);
        vec((path, kind, "(x|\n|\r\n| |\t|\u{feff}|-- |\\+\\+ |@@|\\x00){0,8}"), 0..4)
    }

    #[test]
    fn a_patch_leads_from_one_tree_to_the_other_however_it_was_saved() {
        let (folder, stores) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
        create_repository(folder.path(), &[("v1", &[])]).unwrap();
        let store = Store::open(stores.path(), Origin::Local(Checkout::open(folder.path()).unwrap())).unwrap();
        let head = store.resolve("v1").unwrap();
        let version = |files: Vec<(&str, Kind, String)>| {
            let tree = files.iter().fold(head.tree, |tree, (path, kind, text)| {
                store.edit(tree, &[((*path).into(), Some(store.write(*kind, text.as_bytes()).unwrap()))]).unwrap()
            });
            Version { tree, ..head }
        };
        let config = ProptestConfig { cases: seeded().cases / 4, ..seeded() };
        proptest!(config, |(from in files(), to in files(), saved in 0..3usize)| {
            let (from, to) = (version(from), version(to));
            let patch = store.patch(from.tree, to.tree).unwrap();
            let saved = match saved {
                0 => patch,
                1 => ["\u{feff}".as_bytes(), &patch].concat(),
                _ => patch.strip_suffix(b"\n").unwrap_or_default().to_vec(),
            };
            prop_assert_eq!(store.apply(from, &saved).unwrap().tree, to.tree);
            prop_assert_eq!(store.select(to.tree, None, Clone::clone).unwrap(), store.files(to.tree).unwrap());
        });
    }
}

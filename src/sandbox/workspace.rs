//! A tree, ready for commands to run on it.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::folders::{self, Scratch};
use super::host::Share;
use super::{Caches, Harvest, Image, Isolation, Sandbox};
use crate::git::{Snapshot, Store, as_path};

// Test readers know this name, so that they can keep such paths out of test ids.
pub(super) const WORK: &str = "orbi-work";
pub(super) const HOME: &str = "home";

/// How a workspace gets its image's files where layers are available.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
pub enum Files {
    Layered,
    /// Slower, but folders can be renamed.
    Copied,
}

pub struct Workspace {
    pub(super) sandbox: Sandbox,
    pub(super) scratch: Scratch,
    /// The folder that takes the writes: to the tree, to HOME, and to each share.
    pub(super) top: PathBuf,
    /// The image beneath, where the writes go to layers.
    pub(super) beneath: Option<PathBuf>,
    pub(super) files: Files,
    pub(super) shares: Vec<Share>,
    pub(super) caches: Caches,
}

impl Workspace {
    pub(super) fn for_setup(sandbox: &Sandbox, scratch: Scratch, top: &Path, shares: &[Share], caches: Caches) -> Self {
        let (sandbox, top, shares) = (sandbox.clone(), top.to_owned(), shares.to_vec());
        Self { sandbox, scratch, top, beneath: None, files: Files::Copied, shares, caches }
    }

    /// An empty tree with just enough around it to start bash.
    pub(super) fn probe(sandbox: &Sandbox, empty: &Path) -> Result<Self> {
        let bash = sandbox.host.bash()?.canonicalize()?;
        let shares = match bash.starts_with("/usr") || bash.starts_with("/bin") {
            true => &[],
            false => sandbox.shares(),
        };
        Self::empty_with(sandbox, empty, shares)
    }

    /// An empty tree, with the machine's toolchains. `empty` is a folder that outlives it.
    pub fn empty(sandbox: &Sandbox, empty: &Path) -> Result<Self> {
        Self::empty_with(sandbox, empty, sandbox.shares())
    }

    fn empty_with(sandbox: &Sandbox, empty: &Path, shares: &[Share]) -> Result<Self> {
        let scratch = Scratch::new_in(&sandbox.scratch)?;
        let top = scratch.path().to_owned();
        [WORK, HOME].iter().try_for_each(|part| fs::create_dir(top.join(part)))?;
        Ok(Self {
            beneath: Some(empty.to_owned()),
            files: Files::Layered,
            ..Self::for_setup(sandbox, scratch, &top, shares, Caches::Machine)
        })
    }

    /// Starts from `image` and turns its tree into `snapshot`. The caller holds the image's slot lock, if it has one.
    pub fn open(sandbox: &Sandbox, image: &Image, store: &Store, snapshot: &Snapshot, files: Files) -> Result<Self> {
        let scratch = Scratch::new_in(&sandbox.scratch)?;
        let top = if image.slot_lock(sandbox.isolation).is_some() { image.slot() } else { scratch.path().to_owned() };
        let files = if sandbox.isolation == Isolation::Copy { Files::Copied } else { files };
        let work = top.join(WORK);
        match files {
            Files::Layered => fs::create_dir(&work)?,
            Files::Copied => folders::mirror(&image.folder.join(WORK), &work)?,
        }
        if sandbox.isolation == Isolation::Copy {
            folders::mirror(&image.folder.join(HOME), &top.join(HOME))?;
        }

        let difference = store.difference(image.tree, snapshot.tree)?;
        for path in difference.written.keys().chain(&difference.removed) {
            folders::clear_the_way(&work, as_path(path))?;
        }
        if files == Files::Layered {
            for path in &difference.removed {
                white_out(&work.join(as_path(path)))?;
            }
        }
        store.check_out(&difference, &work)?;
        write_git_files(&work, store.git_files(snapshot, Some(&difference))?)?;
        Ok(Self {
            beneath: Some(image.folder.clone()),
            files,
            ..Self::for_setup(sandbox, scratch, &top, &image.shares, image.caches)
        })
    }

    /// Makes `snapshot`, which is the image's, the one commit, and leaves the files and the index as they are.
    pub fn move_head(&self, store: &Store, snapshot: &Snapshot) -> Result<()> {
        let mut files = store.git_files(snapshot, None)?;
        files.retain(|(path, _)| path != Path::new("index"));
        write_git_files(&self.top.join(WORK), files)
    }

    pub fn harvest(&self) -> Harvest {
        Harvest { work: self.top.join(WORK), layered: self.files == Files::Layered }
    }
}

pub(super) fn write_git_files(work: &Path, files: Vec<(PathBuf, Vec<u8>)>) -> Result<()> {
    for (path, content) in files {
        let path = Path::new(".git").join(path);
        folders::clear_the_way(work, &path)?;
        fs::write(work.join(path), content)?;
    }
    Ok(())
}

/// Marks a path as removed from the layers beneath.
fn white_out(path: &Path) -> Result<()> {
    #[cfg(target_os = "linux")]
    rustix::fs::mknodat(rustix::fs::CWD, path, rustix::fs::FileType::CharacterDevice, rustix::fs::Mode::empty(), 0)?;
    tracing::trace!("removed {}", path.display());
    Ok(())
}

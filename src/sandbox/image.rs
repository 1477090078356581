//! What a setup leaves behind, and how it is made.

use std::collections::BTreeSet;
use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant, SystemTime};

use anyhow::Result;
use rustix::fs::Timespec;
use serde::{Deserialize, Serialize};

use super::folders::{self, Scratch};
use super::home::with_parent;
use super::host::Share;
use super::workspace::{HOME, WORK, Workspace, write_git_files};
use super::{Caches, Isolation, Sandbox, packages};
use crate::git::{BString, Snapshot, Store, Tree, as_path, folders_above};

/// A tree with what setup made on it, in the workspace, in HOME and in the machine's toolchains.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Image {
    pub(super) folder: PathBuf,
    /// The tree that setup ran on.
    pub tree: Tree,
    pub(super) shares: Vec<Share>,
    pub(super) caches: Caches,
    /// No command has run on it, so it holds no absolute path.
    pub(super) relocatable: bool,
    pub footprint: Footprint,
    /// How long the setup ran.
    pub took: Duration,
}

/// Where in the workspace a setup read and wrote.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Footprint {
    /// Tracked files that it changed or removed.
    changed: BTreeSet<Vec<u8>>,
    /// The topmost files and folders that it added.
    made: BTreeSet<Vec<u8>>,
    /// Tracked files that it read. `None` where the file system keeps no access times.
    read: Option<BTreeSet<Vec<u8>>>,
}

impl Footprint {
    /// Whether `path` is in what setup added.
    pub fn made(&self, path: &[u8]) -> bool {
        self.made.contains(path) || folders_above(path).any(|folder| self.made.contains(folder))
    }

    /// Whether what setup made can hold a copy of the file.
    pub fn may_have_read(&self, path: &[u8]) -> bool {
        self.read.as_ref().is_none_or(|read| read.contains(path))
    }

    pub fn covers(&self, path: &[u8]) -> bool {
        self.changed.contains(path) || self.made(path)
    }
}

impl Image {
    /// Whether it is still where it was made, and all that it was made with is too.
    pub fn is_intact_in(&self, folder: &Path) -> bool {
        self.folder == folder && folder.join(WORK).is_dir() && self.shares.iter().all(|share| share.source.exists())
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// Without mounts, the one path at which this image works.
    pub(super) fn slot(&self) -> PathBuf {
        self.folder.join("slot")
    }

    /// A lock on that path, for images that have only the one.
    pub fn slot_lock(&self, isolation: Isolation) -> Option<PathBuf> {
        (isolation == Isolation::Copy && !self.relocatable).then(|| self.folder.join("slot.lock"))
    }
}

/// A workspace whose writes are kept.
pub struct Builder {
    pub workspace: Workspace,
    image: Image,
    store: Store,
    work: PathBuf,
    /// The time given to every file of the tree.
    stamp: i64,
    ready: Instant,
}

impl Builder {
    /// Lays out `snapshot` in the empty `folder`. `has_setup` says whether a command will run there.
    pub fn new(
        sandbox: &Sandbox,
        folder: &Path,
        store: Store,
        snapshot: &Snapshot,
        has_setup: bool,
        caches: Caches,
    ) -> Result<Self> {
        let image = Image {
            folder: folder.to_owned(),
            tree: snapshot.tree,
            shares: sandbox.shares().to_vec(),
            caches,
            relocatable: !has_setup,
            footprint: Footprint::default(),
            took: Duration::ZERO,
        };
        let place = if image.slot_lock(sandbox.isolation).is_some() { image.slot() } else { folder.to_owned() };
        let work = place.join(WORK);
        fs::create_dir_all(&work)?;
        sandbox.host.furnish_home(&place.join(HOME))?;
        if sandbox.isolation == Isolation::Copy {
            sandbox.host.link_into_home(&place.join(HOME), &image.shares)?;
        }
        let everything = store.difference(store.empty_tree(), snapshot.tree)?;
        store.check_out(&everything, &work)?;
        store.pack_into(snapshot.tree, &work.join(".git"))?;
        write_git_files(&work, store.git_files(snapshot, None)?)?;

        // Python trusts a compiled file whose source has the same size and second. With the tree
        // dated back, a file that a trial replaces never has the same second.
        let stamp = SystemTime::UNIX_EPOCH.elapsed()?.as_secs() as i64 - 10;
        for path in everything.written.keys() {
            folders::set_modified(&work.join(as_path(path)), Timespec { tv_sec: stamp, tv_nsec: 0 })?;
        }
        let workspace =
            Workspace::for_setup(sandbox, Scratch::new_in(&sandbox.scratch)?, &place, &image.shares, caches);
        Ok(Self { workspace, image, store, work, stamp, ready: Instant::now() })
    }

    /// Starts its caches as copies of `donor`'s. Both have caches of their own.
    pub fn stock_from(&self, donor: &Image) -> Result<()> {
        for place in packages::cache_places().map(|place| Path::new(HOME).join(place)) {
            if donor.folder.join(&place).is_dir() {
                folders::mirror(&donor.folder.join(&place), &with_parent(self.image.folder.join(place))?)?;
            }
        }
        Ok(())
    }

    pub fn finish(mut self) -> Result<Image> {
        self.image.took = self.ready.elapsed();
        // Before the copy, which reads every file.
        if !self.image.relocatable {
            self.image.footprint = self.footprint()?;
        }
        if self.image.slot().exists() {
            for part in [WORK, HOME] {
                folders::mirror(&self.image.slot().join(part), &self.image.folder.join(part))?;
            }
        }
        Ok(self.image)
    }

    fn keeps_access_times(&self) -> Result<bool> {
        let file = tempfile::NamedTempFile::new_in(&self.image.folder)?;
        fs::write(&file, "probe")?;
        folders::set_modified(file.path(), Timespec { tv_sec: self.stamp, tv_nsec: 0 })?;
        fs::read(&file)?;
        Ok(file.path().metadata()?.atime() != self.stamp)
    }

    fn footprint(&self) -> Result<Footprint> {
        let work = &self.work;
        let tracked = self.store.files(self.image.tree)?;
        let mut footprint = Footprint { read: self.keeps_access_times()?.then(BTreeSet::new), ..Footprint::default() };
        for (path, entry) in &tracked {
            let untouched = work.join(as_path(path)).symlink_metadata().is_ok_and(|file| {
                if let Some(read) = footprint.read.as_mut().filter(|_| file.atime() != self.stamp) {
                    read.insert(path.to_vec());
                }
                let executable = file.is_file() && file.mode() & 0o100 != 0;
                (file.mtime(), file.mtime_nsec(), executable) == (self.stamp, 0, entry.is_executable())
            });
            if !untouched {
                footprint.changed.insert(path.to_vec());
            }
        }
        let mut walk = walkdir::WalkDir::new(work).min_depth(1).into_iter();
        while let Some(entry) = walk.next() {
            let entry = entry?;
            let path = BString::from(entry.path().strip_prefix(work)?.as_os_str().as_encoded_bytes());
            let inside = BString::from([&path[..], b"/"].concat());
            let is_folder = tracked.range(inside.clone()..).next().is_some_and(|(file, _)| file.starts_with(&inside));
            if !is_folder && entry.file_type().is_dir() {
                walk.skip_current_dir();
            }
            if !is_folder && !tracked.contains_key(&path) && path != ".git" {
                footprint.made.insert(path.into());
            }
        }
        Ok(footprint)
    }
}

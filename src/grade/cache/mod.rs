//! The cache folder: observations, setups, private repositories and scratch space. All of it is disposable.

mod shelf;
mod upkeep;

use std::cell::Cell;
use std::fs::{self, File};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use bytesize::ByteSize;
use serde::Serialize;

pub(super) use self::shelf::Shelf;
use crate::Unusable;
use crate::sandbox::folders::{self, Scratch};

/// Every running orbi shares this lock. It also marks the folder as one that orbi may delete from.
const LOCK: &str = "orbi.lock";
const TRIALS: &str = "trials";
const SETUPS: &str = "setups";
const REPOS: &str = "repos";
const SCRATCH: &str = "scratch";
/// Written last into the folder of a setup.
pub(super) const SETUP_MANIFEST: &str = "image";

/// Where a lasting cache is, and how large it may stay.
#[derive(Clone, Debug)]
pub struct CachePlace {
    pub folder: PathBuf,
    pub cap: ByteSize,
}

pub struct Cache {
    root: PathBuf,
    cap: ByteSize,
    scratch: Scratch,
    lock: File,
    /// Whether this process has added a setup, which is what can fill a disk.
    has_grown: Cell<bool>,
    /// Without a cache, the whole root.
    temporary: Option<Scratch>,
}

#[derive(Serialize)]
pub struct CacheUsage {
    pub folder: PathBuf,
    pub trials: usize,
    pub setups: usize,
    pub bytes: u64,
    pub cap: u64,
}

impl Cache {
    pub fn default_folder() -> Result<PathBuf> {
        let missing =
            || Unusable::new("there is no home folder for the cache", "Pass `--cache-dir DIR` or `--no-cache`.");
        Ok(dirs::cache_dir().ok_or_else(missing)?.join("orbi"))
    }

    /// Without a place, a cache that starts empty and is removed when dropped.
    pub fn open(place: Option<&CachePlace>) -> Result<Self> {
        let Some(CachePlace { folder, cap }) = place else {
            let folder = Scratch::new_in(&std::env::temp_dir()).context("cannot create a temporary folder")?;
            let root = folder.path().to_owned();
            return Self::open_with(&root, ByteSize(u64::MAX), Some(folder));
        };
        let remedy = "pass another folder with `--cache-dir`, or `--no-cache`";
        Self::open_with(folder, *cap, None)
            .with_context(|| format!("cannot use the cache in {} ({remedy})", folder.display()))
    }

    fn open_with(root: &Path, cap: ByteSize, temporary: Option<Scratch>) -> Result<Self> {
        fs::create_dir_all(root)?;
        let root = root.canonicalize()?;
        let foreign = [SETUPS, REPOS, SCRATCH].into_iter().find(|name| root.join(name).exists());
        if let (Some(name), false) = (foreign, root.join(LOCK).exists()) {
            bail!(Unusable::new(format!("it has a folder `{name}` that orbi did not make"), "Name an empty folder."));
        }
        let lock = File::options().append(true).create(true).open(root.join(LOCK))?;
        for name in [TRIALS, SETUPS, REPOS, SCRATCH] {
            if fs::create_dir(root.join(name)).is_ok() {
                fs::write(root.join(name).join(".gitignore"), "*\n")?;
            }
        }
        if lock.try_lock().is_ok() {
            upkeep::tidy(&root, cap).unwrap_or_else(|error| tracing::debug!("cannot tidy the cache: {error}"));
        }
        lock.lock_shared()?;
        let scratch = Scratch::new_in(&root.join(SCRATCH))?;
        Ok(Self { root, cap, scratch, lock, has_grown: Cell::new(false), temporary })
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    /// This process's own.
    pub fn scratch(&self) -> &Path {
        self.scratch.path()
    }

    pub(super) fn repos(&self) -> PathBuf {
        self.root.join(REPOS)
    }

    pub(super) fn setups(&self) -> PathBuf {
        self.root.join(SETUPS)
    }

    pub(super) fn note_growth(&self) {
        self.has_grown.set(true);
    }

    /// The observations that hold on any machine with the same toolchains.
    pub(super) fn trials(&self) -> Shelf {
        Shelf(self.root.join(TRIALS))
    }

    pub fn usage(&self) -> CacheUsage {
        CacheUsage {
            folder: self.root.clone(),
            trials: entries(&self.root.join(TRIALS)).len(),
            setups: setups(&self.root).len(),
            bytes: upkeep::total_size(&self.root),
            cap: self.cap.as_u64(),
        }
    }

    /// Waits until no other orbi uses the cache.
    pub fn clear(self) -> Result<()> {
        if self.lock.try_lock().is_err() {
            tracing::warn!("waiting for another orbi that uses this cache");
            self.lock.lock()?;
        }
        for path in upkeep::items(&self.root) {
            upkeep::evict(&self.root, &path).with_context(|| format!("cannot remove {}", path.display()))?;
        }
        Ok([SETUPS, REPOS, SCRATCH].iter().try_for_each(|name| folders::remove(&self.root.join(name)))?)
    }
}

impl Drop for Cache {
    fn drop(&mut self) {
        if self.has_grown.get() && self.temporary.is_none() {
            let outcome = match self.lock.try_lock() {
                Ok(()) => upkeep::trim(&self.root, self.cap),
                Err(_) => upkeep::ask_for_tidying(&self.root),
            };
            outcome.unwrap_or_else(|error| tracing::debug!("cannot trim the cache: {error}"));
        }
    }
}

pub(super) fn listing(folder: &Path) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
    paths.filter(|path| !path.ends_with(".gitignore")).collect()
}

fn setups(root: &Path) -> Vec<PathBuf> {
    listing(&root.join(SETUPS)).iter().flat_map(|group| listing(group)).collect()
}

/// Only files that are named by a key, since the folder may have been there before orbi.
fn entries(shelf: &Path) -> Vec<PathBuf> {
    let is_key = |name: &std::ffi::OsStr| name.len() == 64 && name.as_encoded_bytes().iter().all(u8::is_ascii_hexdigit);
    listing(shelf).into_iter().filter(|path| path.file_name().is_some_and(is_key)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_folder_of_the_users_is_never_emptied() {
        let folder = tempfile::tempdir().unwrap();
        fs::create_dir_all(folder.path().join("trials")).unwrap();
        fs::write(folder.path().join("trials/notes.txt"), "").unwrap();
        fs::create_dir_all(folder.path().join("repos/mine")).unwrap();
        let place = CachePlace { folder: folder.path().to_owned(), cap: ByteSize(0) };
        assert!(Cache::open(Some(&place)).is_err());

        fs::remove_dir_all(folder.path().join("repos")).unwrap();
        Cache::open(Some(&place)).unwrap().clear().unwrap();
        assert!(folder.path().join("trials/notes.txt").exists());
    }
}

//! The cache folder: observations, setups, private repositories and scratch space. All of it is disposable.

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use anyhow::{Context, Result, bail};
use serde::Serialize;
use serde::de::DeserializeOwned;
use sha2::{Digest, Sha256};

use super::Key;
use crate::Unusable;
use crate::sandbox::folders::{self, Scratch};

/// Unpinned dependencies drift, so nothing is believed for longer.
const LIFETIME: Duration = Duration::from_secs(7 * 24 * 3600);
const TIDY_EVERY: Duration = Duration::from_secs(3600);

/// Every running orbi shares this lock. It also marks the folder as one that orbi may delete from.
const LOCK: &str = "orbi.lock";
const TRIALS: &str = "trials";
const SETUPS: &str = "setups";
const REPOS: &str = "repos";
const SCRATCH: &str = "scratch";
/// Written last into the folder of a setup.
pub(super) const SETUP_MANIFEST: &str = "image";

pub struct Cache {
    root: PathBuf,
    scratch: Scratch,
    lock: File,
    /// Without a cache, the whole root.
    _temporary: Option<Scratch>,
}

#[derive(Serialize)]
pub struct CacheUsage {
    pub folder: PathBuf,
    pub trials: usize,
    pub setups: usize,
    pub bytes: u64,
}

impl Cache {
    pub fn default_folder() -> Result<PathBuf> {
        let missing =
            || Unusable::new("there is no home folder for the cache", "Pass `--cache-dir DIR` or `--no-cache`.");
        Ok(dirs::cache_dir().ok_or_else(missing)?.join("orbi"))
    }

    pub fn open(root: &Path) -> Result<Self> {
        let remedy = "pass another folder with `--cache-dir`, or `--no-cache`";
        Self::open_with(root, None).with_context(|| format!("cannot use the cache in {} ({remedy})", root.display()))
    }

    /// A cache that starts empty and is removed when dropped.
    pub fn temporary() -> Result<Self> {
        let folder = Scratch::new_in(&std::env::temp_dir()).context("cannot create a temporary folder")?;
        let root = folder.path().to_owned();
        Self::open_with(&root, Some(folder))
    }

    fn open_with(root: &Path, temporary: Option<Scratch>) -> Result<Self> {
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
            tidy(&root, &lock).unwrap_or_else(|error| tracing::debug!("cannot tidy the cache: {error}"));
        }
        lock.lock_shared()?;
        Ok(Self { scratch: Scratch::new_in(&root.join(SCRATCH))?, root, lock, _temporary: temporary })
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

    /// The observations that hold on any machine with the same toolchains.
    pub(super) fn trials(&self) -> Shelf {
        Shelf(self.root.join(TRIALS))
    }

    pub fn usage(&self) -> CacheUsage {
        let files = walkdir::WalkDir::new(&self.root).into_iter().flatten().filter_map(|entry| entry.metadata().ok());
        CacheUsage {
            folder: self.root.clone(),
            trials: entries(&self.root.join(TRIALS)).len(),
            setups: setups(&self.root).len(),
            bytes: files.filter(|file| file.is_file()).map(|file| file.len()).sum(),
        }
    }

    /// Waits until no other orbi uses the cache.
    pub fn clear(self) -> Result<()> {
        if self.lock.try_lock().is_err() {
            tracing::warn!("waiting for another orbi that uses this cache");
            self.lock.lock()?;
        }
        let folders = [SETUPS, REPOS, SCRATCH].map(|name| self.root.join(name));
        for path in entries(&self.root.join(TRIALS)).iter().chain(&folders) {
            folders::remove(path).with_context(|| format!("cannot remove {}", path.display()))?;
        }
        Ok(())
    }
}

/// Removes what has expired and what killed processes left. No other orbi is running.
fn tidy(root: &Path, lock: &File) -> std::io::Result<()> {
    listing(&root.join(SCRATCH)).iter().try_for_each(|left| folders::remove(left))?;
    let is_older =
        |path: &Path, age| path.metadata().and_then(|file| file.modified()).map_or(true, |at| is_past(at, age));
    if !is_older(&root.join(LOCK), TIDY_EVERY) {
        return Ok(());
    }
    lock.set_modified(SystemTime::now())?;
    let setups = setups(root).into_iter().filter(|setup| is_older(&setup.join(SETUP_MANIFEST), LIFETIME));
    let others = entries(&root.join(TRIALS)).into_iter().chain(listing(&root.join(REPOS)));
    setups.chain(others.filter(|path| is_older(path, LIFETIME))).try_for_each(|expired| folders::remove(&expired))?;
    for group in listing(&root.join(SETUPS)) {
        let _still_in_use = fs::remove_dir(group);
    }
    Ok(())
}

/// A time in the future is as doubtful as one long gone.
fn is_past(time: SystemTime, age: Duration) -> bool {
    time.elapsed().map_or_else(|ahead| ahead.duration() > TIDY_EVERY, |elapsed| elapsed > age)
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

/// A folder of entries. One that is damaged, expired or under another name reads as absent.
#[derive(Clone)]
pub(super) struct Shelf(pub PathBuf);

impl Shelf {
    pub fn get<T: DeserializeOwned>(&self, key: Key) -> Option<T> {
        self.read(&key.to_string())
    }

    /// A failure costs only time, so it is no error.
    pub fn put(&self, key: Key, value: &impl Serialize) {
        self.write(&key.to_string(), value).unwrap_or_else(|error| tracing::debug!("cannot cache a trial: {error}"));
    }

    pub fn read<T: DeserializeOwned>(&self, name: &str) -> Option<T> {
        let bytes = fs::read(self.0.join(name)).ok()?;
        let (sum, body) = bytes.split_at_checked(64)?;
        let (written, value) =
            (sum == checksum(name, body).as_bytes()).then(|| serde_json::from_slice(body).ok())??;
        (!is_past(written, LIFETIME)).then_some(value)
    }

    pub fn write(&self, name: &str, value: &impl Serialize) -> Result<()> {
        let body = serde_json::to_vec(&(SystemTime::now(), value))?;
        let mut draft = tempfile::NamedTempFile::new_in(&self.0)?;
        draft.write_all(&[checksum(name, &body).as_bytes(), &body].concat())?;
        Ok(draft.persist(self.0.join(name)).map(drop)?)
    }
}

fn checksum(name: &str, body: &[u8]) -> String {
    hex::encode(Sha256::new().chain_update(name).chain_update(body).finalize())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_damaged_renamed_or_expired_entry_is_absent() {
        let cache = Cache::temporary().unwrap();
        let shelf = cache.trials();
        shelf.write("a", &"pass").unwrap();
        assert_eq!(shelf.read::<String>("a").as_deref(), Some("pass"));

        let text = fs::read_to_string(shelf.0.join("a")).unwrap();
        fs::write(shelf.0.join("b"), &text).unwrap();
        fs::write(shelf.0.join("a"), text.replace("pass", "fail")).unwrap();
        let old = serde_json::to_vec(&(SystemTime::now() - 2 * LIFETIME, "pass")).unwrap();
        fs::write(shelf.0.join("c"), [checksum("c", &old).as_bytes(), &old].concat()).unwrap();
        assert_eq!(["a", "b", "c"].map(|name| shelf.read::<String>(name)), [None, None, None]);
    }

    #[test]
    fn a_folder_of_the_users_is_never_emptied() {
        let folder = tempfile::tempdir().unwrap();
        fs::create_dir_all(folder.path().join("trials")).unwrap();
        fs::write(folder.path().join("trials/notes.txt"), "").unwrap();
        fs::create_dir_all(folder.path().join("repos/mine")).unwrap();
        assert!(Cache::open(folder.path()).is_err());

        fs::remove_dir_all(folder.path().join("repos")).unwrap();
        Cache::open(folder.path()).unwrap().clear().unwrap();
        assert!(folder.path().join("trials/notes.txt").exists());
    }
}

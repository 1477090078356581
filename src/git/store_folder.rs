//! Making the folder of a store, and making it anew when it is damaged.
//!
//! Each file is checked once, by the first orbi that finds it newer than the last check.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use anyhow::Result;
use gix::ObjectId;
use gix::hash::Kind as Hash;

use super::Origin;
use super::cli::Git;

const REPOSITORIES: [&str; 3] = ["made.git", "fetched.git", "history.git"];
const FETCH_LOCK: &str = "fetch.lock";
const CHECKED: &str = "checked";
/// A file's time can lag behind the clock.
const TICK: Duration = Duration::from_millis(20);

/// Keeps other threads and processes from fetching. Git checks what it receives, so its time is that of a check.
pub(super) struct FetchLock(File);

impl FetchLock {
    pub fn take(folder: &Path) -> Result<Self> {
        let lock = wait_for_fetches(folder)?;
        // A git that was killed leaves these, and none is running now.
        for stale in ["fetched.git/shallow.lock", "history.git/packed-refs.lock", "history.git/config.lock"] {
            let _absent = fs::remove_file(folder.join(stale));
        }
        Ok(Self(lock))
    }
}

impl Drop for FetchLock {
    fn drop(&mut self) {
        let _only_checked_again = self.0.set_modified(SystemTime::now());
    }
}

fn wait_for_fetches(folder: &Path) -> std::io::Result<File> {
    let lock = File::options().append(true).create(true).open(folder.join(FETCH_LOCK))?;
    lock.lock().map(|()| lock)
}

/// The `config` file of a new repository.
pub(super) fn repository_config(hash: Hash, bare: bool) -> String {
    let (version, format) = match hash {
        Hash::Sha256 => (1, "[extensions]\nobjectformat = sha256\n"),
        _ => (0, ""),
    };
    format!("[core]\nrepositoryformatversion = {version}\nbare = {bare}\n{format}")
}

pub(super) fn ensure_sound(folder: &Path, origin: &Origin, hash: Hash) -> Result<()> {
    let (parent, fixed) = (folder.parent().expect("it was joined to one"), fixed_files(origin, hash));
    // A partial fetch rewrites the `config` of the history.
    let is_there = |(path, content): &(PathBuf, Vec<u8>)| {
        path == Path::new("history.git/config") || fs::read(folder.join(path)).is_ok_and(|found| found == *content)
    };
    if folder.exists() {
        if fixed.iter().all(is_there) && made_objects_are_sound(folder, hash) && fetches_are_sound(folder) {
            return Ok(());
        }
        tracing::warn!("{} was damaged, and is made anew", folder.display());
        let _another_was_first = fs::rename(folder, tempfile::tempdir_in(parent)?.path().join("damaged"));
    }
    fs::create_dir_all(parent)?;
    let draft = tempfile::tempdir_in(parent)?;
    for repo in REPOSITORIES.map(|name| draft.path().join(name)) {
        ["refs", "objects/info", "objects/pack"].iter().try_for_each(|part| fs::create_dir_all(repo.join(part)))?;
    }
    fixed.iter().try_for_each(|(path, content)| fs::write(draft.path().join(path), content))?;
    drop(FetchLock::take(draft.path())?);
    match fs::rename(draft.path(), folder) {
        // Another process was first.
        Err(_) if folder.exists() => Ok(()),
        result => Ok(result?),
    }
}

/// What a new store holds.
fn fixed_files(origin: &Origin, hash: Hash) -> Vec<(PathBuf, Vec<u8>)> {
    let mut alternates = b"../../fetched.git/objects\n".to_vec();
    if let Origin::Local(checkout) = origin {
        alternates.extend(checkout.common_dir().join("objects\n").as_os_str().as_encoded_bytes());
    }
    let mut files = vec![("made.git/objects/info/alternates".into(), alternates)];
    for repo in REPOSITORIES.map(Path::new) {
        files.push((repo.join("HEAD"), b"ref: refs/heads/none\n".to_vec()));
        files.push((repo.join("config"), repository_config(hash, true).into()));
    }
    files
}

/// An object that exists is never written again, so a damaged one would stay.
fn made_objects_are_sound(folder: &Path, hash: Hash) -> bool {
    let (objects, started) = (folder.join("made.git/objects"), SystemTime::now() - TICK);
    let (loose, mut buffer) = (gix::odb::loose::Store::at(&objects, hash), Vec::new());
    let id_of = |file: &PathBuf| file.strip_prefix(&objects).ok()?.to_str()?.replace('/', "").parse::<ObjectId>().ok();
    let new = changed_since(&objects, &folder.join(CHECKED));
    let is_sound = new.iter().filter_map(id_of).all(|id| {
        loose.try_find(&id, &mut buffer).is_ok_and(|found| found.is_some_and(|it| it.verify_checksum(&id).is_ok()))
    });
    if is_sound && !new.is_empty() {
        let _only_checked_again = File::create(folder.join(CHECKED)).and_then(|stamp| stamp.set_modified(started));
    }
    is_sound
}

/// Whatever changed outside a fetch that ended is for git to judge.
fn fetches_are_sound(folder: &Path) -> bool {
    let repos = || REPOSITORIES[1..].iter().map(|name| folder.join(name));
    let doubtful = || repos().filter(|repo| !changed_since(repo, &folder.join(FETCH_LOCK)).is_empty());
    if doubtful().next().is_none() {
        return true;
    }
    let Ok(lock) = wait_for_fetches(folder) else { return false };
    let fsck = |repo: PathBuf| Git::new(&repo).env("GIT_NO_LAZY_FETCH", "1").args(["fsck", "--no-dangling"]).text();
    doubtful().all(|repo| fsck(repo).is_ok()).then(|| FetchLock(lock)).is_some()
}

fn changed_since(folder: &Path, stamp: &Path) -> Vec<PathBuf> {
    let checked = stamp.metadata().and_then(|stamp| stamp.modified()).ok();
    let files = walkdir::WalkDir::new(folder).into_iter().flatten().filter(|entry| entry.file_type().is_file());
    let is_newer = |file: &walkdir::DirEntry| file.metadata().ok().and_then(|it| it.modified().ok()) > checked;
    files.filter(is_newer).map(walkdir::DirEntry::into_path).collect()
}

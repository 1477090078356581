//! Letting go of what has expired or does not fit. The caller has seen that no other orbi is running.

use std::fs::{self, File};
use std::io::Result;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use bytesize::ByteSize;
use walkdir::os::unix::MetadataExt;

use super::{REPOS, SCRATCH, SETUP_MANIFEST, SETUPS, Shelf, TRIALS, entries, listing, setups};
use crate::sandbox::folders;

/// Unpinned dependencies drift, so nothing is believed for longer.
pub(super) const LIFETIME: Duration = Duration::from_secs(7 * 24 * 3600);
const TIDY_EVERY: Duration = Duration::from_secs(3600);
/// Holds the cap that the cache was last trimmed to.
const TRIMMED: &str = "orbi.trimmed";
/// In the folder of a setup, which is too large to measure twice.
const SETUP_SIZE: &str = "size";

/// Removes what killed processes left, and now and then all else that has to go.
pub(super) fn tidy(root: &Path, cap: ByteSize) -> Result<()> {
    listing(&root.join(SCRATCH)).iter().try_for_each(|left| folders::remove(left))?;
    let has_same_cap = fs::read(root.join(TRIMMED)).is_ok_and(|last| last == cap.as_u64().to_string().as_bytes());
    if has_same_cap && !is_past(modified(&root.join(TRIMMED)), TIDY_EVERY) { Ok(()) } else { trim(root, cap) }
}

/// Has the next orbi that is alone trim the cache.
pub(super) fn ask_for_tidying(root: &Path) -> Result<()> {
    folders::remove(&root.join(TRIMMED))
}

pub(super) fn trim(root: &Path, cap: ByteSize) -> Result<()> {
    fs::write(root.join(TRIMMED), cap.as_u64().to_string())?;
    let mut kept = Vec::new();
    for item in items(root) {
        let is_setup = item.starts_with(root.join(SETUPS));
        let born = modified(&if is_setup { item.join(SETUP_MANIFEST) } else { item.clone() });
        if is_past(born, LIFETIME) {
            evict(root, &item)?;
        } else {
            // Trials go last: they are small, and save the most time.
            let rank = (item.starts_with(root.join(TRIALS)), modified(&item));
            kept.push((rank, if is_setup { size_of_setup(&item) } else { size(&item) }, item));
        }
    }
    kept.sort();
    let mut total: u64 = kept.iter().map(|(_, bytes, _)| bytes).sum();
    for (_, bytes, item) in &kept {
        if total <= cap.as_u64() {
            break;
        }
        evict(root, item)?;
        total -= bytes;
    }
    for group in listing(&root.join(SETUPS)) {
        let _still_in_use = fs::remove_dir(group);
    }
    Ok(())
}

/// Each setup, repository and trial.
pub(super) fn items(root: &Path) -> Vec<PathBuf> {
    [setups(root), listing(&root.join(REPOS)), entries(&root.join(TRIALS))].concat()
}

/// Moves it out of the way first, so that a kill leaves no half of it to be taken for the whole.
pub(super) fn evict(root: &Path, item: &Path) -> Result<()> {
    if !item.is_dir() {
        return folders::remove(item);
    }
    let bin = folders::Scratch::new_in(&root.join(SCRATCH))?;
    fs::rename(item, bin.path().join("evicted"))
}

/// Of all that the cap counts. A setup that has been measured is not walked again.
pub(super) fn total_size(root: &Path) -> u64 {
    items(root).into_iter().map(Shelf).map(|item| item.read(SETUP_SIZE).unwrap_or_else(|| size(&item.0))).sum()
}

/// On the disk, where a small file takes a whole block.
fn size(path: &Path) -> u64 {
    let files = walkdir::WalkDir::new(path).into_iter().flatten().filter_map(|entry| entry.metadata().ok());
    files.map(|file| file.blocks() * 512).sum()
}

fn size_of_setup(folder: &Path) -> u64 {
    let shelf = Shelf(folder.to_owned());
    shelf.read(SETUP_SIZE).unwrap_or_else(|| {
        let (bytes, last_used) = (size(folder), modified(folder));
        let _only_slower = shelf.write(SETUP_SIZE, &bytes);
        let _only_kept_longer = File::open(folder).and_then(|folder| folder.set_modified(last_used));
        bytes
    })
}

fn modified(path: &Path) -> SystemTime {
    path.metadata().and_then(|file| file.modified()).unwrap_or(SystemTime::UNIX_EPOCH)
}

/// A time in the future is as doubtful as one long gone.
pub(super) fn is_past(time: SystemTime, age: Duration) -> bool {
    time.elapsed().map_or_else(|ahead| ahead.duration() > TIDY_EVERY, |elapsed| elapsed > age)
}

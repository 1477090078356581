//! Copying and removing folders that commands have had their way with.

use std::fs::{self, Metadata, Permissions};
use std::io::{ErrorKind, Result};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};

use rustix::fs::{AtFlags, CWD, Timespec, Timestamps};

/// A folder that is removed, whatever is in it, when dropped.
#[derive(Debug)]
pub struct Scratch(PathBuf);

impl Scratch {
    pub fn new_in(parent: &Path) -> Result<Self> {
        fs::create_dir_all(parent)?;
        Ok(Self(tempfile::Builder::new().prefix("").tempdir_in(parent)?.keep()))
    }

    pub fn path(&self) -> &Path {
        &self.0
    }

    /// Leaves the folder in place.
    pub fn keep(mut self) -> PathBuf {
        std::mem::take(&mut self.0)
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        if let Err(error) = remove(&self.0) {
            tracing::debug!("cannot remove {}: {error}", self.0.display());
        }
    }
}

/// Removes a file, a link or a folder, read-only ones too. What is absent is fine.
pub fn remove(path: &Path) -> Result<()> {
    match path.symlink_metadata() {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
        Ok(metadata) if metadata.is_dir() => fs::remove_dir_all(path).or_else(|_| {
            open_up(path)?;
            fs::remove_dir_all(path)
        }),
        _ => fs::remove_file(path),
    }
}

fn open_up(folder: &Path) -> Result<()> {
    fs::set_permissions(folder, Permissions::from_mode(0o700))?;
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        if entry.file_type()?.is_dir() {
            open_up(&entry.path())?;
        }
    }
    Ok(())
}

/// Makes `to` equal to `from`, times and modes included, copying only what differs. Follows no link.
pub(super) fn mirror(from: &Path, to: &Path) -> Result<()> {
    let wanted = from.symlink_metadata()?;
    let present = to.symlink_metadata().ok();
    if wanted.is_dir() {
        return mirror_folder(from, to, &wanted, present.is_some_and(|present| present.is_dir()));
    }
    let signature = |file: &Metadata| (file.mode(), file.size(), file.mtime(), file.mtime_nsec());
    if present.is_some_and(|present| signature(&present) == signature(&wanted)) {
        return Ok(());
    }
    remove(to)?;
    if wanted.is_symlink() {
        std::os::unix::fs::symlink(fs::read_link(from)?, to)?;
    } else if wanted.is_file() {
        reflink_copy::reflink_or_copy(from, to)?;
        fs::set_permissions(to, wanted.permissions())?;
    } else {
        return Ok(());
    }
    set_modified(to, Timespec { tv_sec: wanted.mtime(), tv_nsec: wanted.mtime_nsec() as _ })
}

fn mirror_folder(from: &Path, to: &Path, wanted: &Metadata, present: bool) -> Result<()> {
    if present {
        fs::set_permissions(to, Permissions::from_mode(0o700))?;
        for entry in fs::read_dir(to)? {
            let entry = entry?;
            if from.join(entry.file_name()).symlink_metadata().is_err() {
                remove(&entry.path())?;
            }
        }
    } else {
        remove(to)?;
        fs::create_dir(to)?;
    }
    for entry in fs::read_dir(from)? {
        let entry = entry?;
        mirror(&entry.path(), &to.join(entry.file_name()))?;
    }
    fs::set_permissions(to, wanted.permissions())?;
    set_modified(to, Timespec { tv_sec: wanted.mtime(), tv_nsec: wanted.mtime_nsec() as _ })
}

pub(super) fn set_modified(path: &Path, time: Timespec) -> Result<()> {
    let times = Timestamps { last_access: time, last_modification: time };
    Ok(rustix::fs::utimensat(CWD, path, &times, AtFlags::SYMLINK_NOFOLLOW)?)
}

/// Makes the folders on the way from `root` to `path`, replacing any file or link that is in the way.
pub(super) fn clear_the_way(root: &Path, path: &Path) -> Result<()> {
    let mut folder = root.to_owned();
    for component in path.parent().into_iter().flatten() {
        folder.push(component);
        if !folder.symlink_metadata().is_ok_and(|metadata| metadata.is_dir()) {
            remove(&folder)?;
            fs::create_dir(&folder)?;
        }
    }
    remove(&root.join(path))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_mirror_undoes_edits_additions_and_changes_of_kind() {
        let scratch = tempfile::tempdir().unwrap();
        let (from, to) = (scratch.path().join("from"), scratch.path().join("to"));
        fs::create_dir_all(from.join("folder")).unwrap();
        fs::write(from.join("folder/file"), "kept").unwrap();
        fs::write(from.join("edited"), "old").unwrap();
        set_modified(&from.join("edited"), Timespec { tv_sec: 1, tv_nsec: 0 }).unwrap();
        mirror(&from, &to).unwrap();

        fs::write(to.join("edited"), "new").unwrap();
        fs::write(to.join("added"), "").unwrap();
        remove(&to.join("folder")).unwrap();
        std::os::unix::fs::symlink(scratch.path(), to.join("folder")).unwrap();
        mirror(&from, &to).unwrap();

        assert_eq!(fs::read_to_string(to.join("edited")).unwrap(), "old");
        assert_eq!(fs::read_to_string(to.join("folder/file")).unwrap(), "kept");
        assert!(!to.join("added").exists() && !scratch.path().join("file").exists());
    }
}

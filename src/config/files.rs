//! Read access to a repository's files, on disk or in a git tree.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsStr;
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::{fs, io};

use super::{FileKind, OverlayFile};

/// Paths start at the repository's root and have `/` between folders.
///
/// The loader follows symlinks itself, so no path that it passes holds `.` or `..`, or leads through a symlink.
pub trait Files {
    /// What is at `path`, without following a symlink there.
    fn entry(&self, path: &str) -> io::Result<Option<Entry>>;

    /// The names in a folder, in any order. The root is `""`.
    fn list(&self, folder: &str) -> io::Result<Vec<String>>;

    /// The content of a file of the kind that [`Files::entry`] gave; for a symlink, its target.
    fn read(&self, path: &str, kind: FileKind) -> io::Result<Vec<u8>>;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Entry {
    Folder,
    File { kind: FileKind, size: u64 },
}

/// The files of a checkout.
#[derive(Clone, Debug)]
pub struct Disk {
    root: PathBuf,
}

impl Disk {
    pub fn new(root: &Path) -> Self {
        Self { root: root.to_owned() }
    }
}

impl Files for Disk {
    fn entry(&self, path: &str) -> io::Result<Option<Entry>> {
        let metadata = match fs::symlink_metadata(self.root.join(path)) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(None),
            metadata => metadata?,
        };
        let kind = match metadata.file_type() {
            found if found.is_dir() => return Ok(Some(Entry::Folder)),
            found if found.is_symlink() => FileKind::Symlink,
            found if !found.is_file() => return Err(io::Error::other("it is a pipe, a socket or a device")),
            _ if metadata.permissions().mode() & 0o100 != 0 => FileKind::Executable,
            _ => FileKind::Plain,
        };
        Ok(Some(Entry::File { kind, size: metadata.len() }))
    }

    fn list(&self, folder: &str) -> io::Result<Vec<String>> {
        fs::read_dir(self.root.join(folder))?.map(|entry| Ok(entry?.file_name().to_string_lossy().into())).collect()
    }

    fn read(&self, path: &str, kind: FileKind) -> io::Result<Vec<u8>> {
        match kind {
            FileKind::Symlink => Ok(fs::read_link(self.root.join(path))?.into_os_string().into_vec()),
            FileKind::Plain | FileKind::Executable => fs::read(self.root.join(path)),
        }
    }
}

impl OverlayFile {
    pub fn write_in(&self, folder: &Path) -> io::Result<()> {
        let path = folder.join(&self.path);
        fs::create_dir_all(path.parent().unwrap_or(folder))?;
        match self.kind {
            FileKind::Symlink => std::os::unix::fs::symlink(OsStr::from_bytes(&self.content), &path),
            FileKind::Plain => fs::write(&path, &self.content),
            FileKind::Executable => {
                fs::write(&path, &self.content)?;
                fs::set_permissions(path, fs::Permissions::from_mode(0o755))
            }
        }
    }
}

/// Files that are not written yet.
#[derive(Clone, Debug, Default)]
pub struct Memory(BTreeMap<String, Vec<u8>>);

impl Memory {
    pub fn with(mut self, path: &str, content: &[u8]) -> Self {
        self.0.insert(path.to_owned(), content.to_owned());
        self
    }
}

impl Files for Memory {
    fn entry(&self, path: &str) -> io::Result<Option<Entry>> {
        Ok(match self.0.get(path) {
            Some(content) => Some(Entry::File { kind: FileKind::Plain, size: content.len() as u64 }),
            None => (!self.list(path)?.is_empty()).then_some(Entry::Folder),
        })
    }

    fn list(&self, folder: &str) -> io::Result<Vec<String>> {
        let below = self.0.keys().filter_map(|path| Path::new(path).strip_prefix(folder).ok()?.iter().next());
        Ok(below.map(|name| name.to_string_lossy().into()).collect::<BTreeSet<_>>().into_iter().collect())
    }

    fn read(&self, path: &str, _: FileKind) -> io::Result<Vec<u8>> {
        self.0.get(path).cloned().ok_or(io::ErrorKind::NotFound.into())
    }
}

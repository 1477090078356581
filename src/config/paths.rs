//! Follows the paths that configuration names, and never out of the repository.

use std::io;
use std::sync::Arc;

use super::yaml::quoted;
use super::{Entry, FileKind, Files, Limit, Location, Mistake, OverlayFile, SourceFile};

const MOST_SYMLINKS: usize = 40;

/// Why a path cannot be used.
#[derive(Debug)]
pub enum Fault {
    Missing,
    Outside,
    SymlinkLoop,
    NotAFile,
    NotAFolder,
    NotText { line: usize },
    Unreadable(io::Error),
}

impl From<io::Error> for Fault {
    fn from(error: io::Error) -> Self {
        Self::Unreadable(error)
    }
}

impl Fault {
    pub fn mistake(&self, at: Location, path: &str) -> Mistake {
        let (cause, suggestion) = match self {
            Self::Missing => ("does not exist".into(), "Create it, or correct the path."),
            Self::Outside => (
                "leads outside the repository's files".into(),
                "Use a relative path that stays in the repository and out of `.git`, also through symlinks.",
            ),
            Self::SymlinkLoop => ("is a loop of symlinks".into(), "Replace the symlink with a file."),
            Self::NotAFile => ("is a folder".into(), "Name a file."),
            Self::NotAFolder => ("is a file".into(), "Name a folder."),
            Self::NotText { line } => (format!("is not UTF-8 text, from line {line}"), "Save it as UTF-8."),
            Self::Unreadable(error) if error.kind() == io::ErrorKind::FileTooLarge => {
                (format!("cannot be read: {error}"), "Keep large data in a commit, and name that.")
            }
            Self::Unreadable(error) => (format!("cannot be read: {error}"), "Make it a file that you can read."),
        };
        Mistake::new(at, format!("{} {cause}", quoted(path)), suggestion)
    }

    /// For a file or folder that orbi looks for by itself, so that no line names it.
    pub fn mistake_in(&self, path: &str) -> Mistake {
        let file = Arc::new(SourceFile { path: path.to_owned(), text: String::new() });
        self.mistake(Location::first_line(&file), path)
    }
}

/// Something that exists, at a path from the root that has no symlink in it.
pub struct Found {
    pub path: String,
    pub entry: Entry,
}

/// What `path` leads to from `folder`, which is itself the path of a [`Found`].
pub fn find(files: &dyn Files, folder: &str, path: &str) -> Result<Found, Fault> {
    let mut found = Found { path: folder.to_owned(), entry: Entry::Folder };
    let mut ahead = steps(path)?;
    let mut symlinks = 0;
    while let Some(name) = ahead.pop() {
        if found.entry != Entry::Folder {
            return Err(Fault::Missing);
        }
        let path = step(&found.path, &name)?;
        let entry = if name == ".." { Entry::Folder } else { files.entry(&path)?.ok_or(Fault::Missing)? };
        if let Entry::File { kind: kind @ FileKind::Symlink, .. } = entry {
            symlinks += 1;
            if symlinks > MOST_SYMLINKS {
                return Err(Fault::SymlinkLoop);
            }
            ahead.extend(steps(&String::from_utf8_lossy(&files.read(&path, kind)?))?);
        } else {
            found = Found { path, entry };
        }
    }
    Ok(found)
}

/// `path` from `folder` as a path from the root, going by the names alone.
pub fn join(folder: &str, path: &str) -> Result<String, Fault> {
    steps(path)?.iter().rev().try_fold(folder.to_owned(), |folder, name| step(&folder, name))
}

/// The names in `path`, last first.
fn steps(path: &str) -> Result<Vec<String>, Fault> {
    if path.starts_with('/') {
        return Err(Fault::Outside);
    }
    Ok(path.rsplit('/').filter(|name| !matches!(*name, "" | ".")).map(str::to_owned).collect())
}

fn step(folder: &str, name: &str) -> Result<String, Fault> {
    match (folder, name) {
        // A checkout's `.git` can hold its credentials.
        _ if name.eq_ignore_ascii_case(".git") => Err(Fault::Outside),
        ("", "..") => Err(Fault::Outside),
        (_, "..") => Ok(parent(folder).to_owned()),
        ("", _) => Ok(name.to_owned()),
        _ => Ok(format!("{folder}/{name}")),
    }
}

pub fn parent(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(parent, _)| parent)
}

impl Found {
    pub fn bytes(&self, files: &dyn Files, limit: Limit) -> Result<Vec<u8>, Fault> {
        match self.entry {
            Entry::Folder => Err(Fault::NotAFile),
            Entry::File { kind, size } => Ok(limit.admit(size).and_then(|()| files.read(&self.path, kind))?),
        }
    }

    /// Without a byte order mark, and with `\n` between lines.
    pub fn text(&self, files: &dyn Files) -> Result<String, Fault> {
        let bytes = self.bytes(files, Limit::TEXT)?;
        // The YAML parser takes a NUL for the end of the file.
        let valid = bytes.utf8_chunks().next().map_or("", |chunk| chunk.valid());
        let text = valid.split('\0').next().unwrap_or_default();
        if text.len() < bytes.len() {
            return Err(Fault::NotText { line: text.matches('\n').count() + 1 });
        }
        Ok(text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n"))
    }

    /// Every file below this folder, sorted by path. A fault comes with the path that has it.
    pub fn overlay(&self, files: &dyn Files) -> Result<Vec<OverlayFile>, (String, Fault)> {
        if self.entry != Entry::Folder {
            return Err((self.path.clone(), Fault::NotAFolder));
        }
        let mut overlay = Vec::new();
        let mut total = 0;
        let mut pending = vec![String::new()];
        while let Some(path) = pending.pop() {
            let source = join(&self.path, &path).map_err(|fault| (path.clone(), fault))?;
            let mut visit = || {
                match files.entry(&source)?.ok_or(Fault::Missing)? {
                    Entry::Folder => {
                        for name in files.list(&source)? {
                            pending.push(step(&path, &name)?);
                        }
                    }
                    Entry::File { kind, size } => {
                        total += size;
                        Limit::DATA.admit(total)?;
                        let content = files.read(&source, kind)?;
                        if kind == FileKind::Symlink {
                            join(parent(&path), &String::from_utf8_lossy(&content))?;
                        }
                        overlay.push(OverlayFile { path: path.clone(), kind, content: content.into() });
                    }
                }
                Ok(())
            };
            visit().map_err(|fault| match fault {
                Fault::Unreadable(ref error) if error.kind() == io::ErrorKind::FileTooLarge => {
                    (self.path.clone(), fault)
                }
                _ => (source.clone(), fault),
            })?;
        }
        overlay.sort_by(|a, b| a.path.cmp(&b.path));
        Ok(overlay)
    }
}

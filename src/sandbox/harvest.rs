//! Reading back the tree that commands have left in a workspace.
//!
//! Only files are believed: the workspace's `.git` is never read, no link is followed and no program is run.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, Metadata, Permissions};
use std::os::unix::ffi::OsStringExt;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use ignore::gitignore::{Gitignore, GitignoreBuilder};

use super::Image;
use super::workspace::WORK;
use crate::git::{BStr, BString, ByteSlice, Entry, Kind, Store, Tree, as_path, folders_above};

/// What tools leave behind, ignored unless the project's own rules say otherwise.
const LITTER: &str = "__pycache__/\n*.pyc\n*.egg-info/\n.coverage\n.hypothesis/\n.mypy_cache/\n.pytest_cache/\n\
    .ruff_cache/\n.tox/\n.venv/\nnode_modules/\n.nyc_output/\n.DS_Store";
/// Build tools mark their folders with this file, as Cargo does `target/`.
const CACHE_MARK: &str = "CACHEDIR.TAG";
/// GitHub refuses a larger one.
const LARGEST_FILE: u64 = 100 << 20;

/// Where a workspace's files are. Valid while the workspace lives, and read while no command runs there.
pub struct Harvest {
    pub(super) work: PathBuf,
    /// `work` holds only what differs from the image.
    pub(super) layered: bool,
}

struct Scan<'a> {
    store: &'a Store,
    image: &'a Image,
    work: &'a Path,
    tracked: BTreeMap<BString, Entry>,
    /// The ignore rules of the folders on the way, outermost first.
    rules: Vec<Gitignore>,
    files: BTreeMap<BString, Metadata>,
    /// Paths at which, and below which, nothing of the image shows.
    covered: BTreeSet<BString>,
    folders: BTreeSet<BString>,
}

impl Harvest {
    /// `opened` with every change made since the workspace was opened on it, less what is ignored or setup's. Blocks.
    pub fn tree(&self, store: &Store, image: &Image, opened: Tree) -> Result<Tree> {
        let (files, covered, folders) = Default::default();
        let (tracked, rules) = (store.files(opened)?, vec![rules_of(b"", LITTER.as_bytes())?]);
        let mut scan = Scan { store, image, work: &self.work, tracked, rules, files, covered, folders };
        scan.folder(BStr::new(""), false).context("cannot read the workspace")?;

        let (beneath, originals) = (image.folder.join(WORK), store.files(image.tree)?);
        let mut written = Vec::new();
        let mut edits = Vec::new();
        for (path, metadata) in &scan.files {
            if metadata.len() > LARGEST_FILE {
                tracing::warn!("{path} is larger than 100 MiB, so what was written there is left out");
                continue;
            }
            let file = read(&self.work.join(as_path(path)), metadata)?;
            // As checkout and setup left it, which may differ from what git has.
            let place = beneath.join(as_path(path));
            let is_original = |_: &&Entry| {
                let alike = place.symlink_metadata().ok().filter(|other| other.len() == metadata.len());
                alike.is_some_and(|other| read(&place, &other).is_ok_and(|original| original == file))
            };
            match originals.get(path).filter(is_original) {
                Some(&entry) => edits.push((path.clone(), Some(entry))),
                None => written.push((path.clone(), file.0, file.1)),
            }
        }
        for (path, entry) in scan.tracked.iter().filter(|(path, _)| !scan.files.contains_key(*path)) {
            let is_covered = !self.layered
                || scan.folders.contains(path)
                || folders_above(path).chain([path.as_bstr()]).any(|place| scan.covered.contains(place));
            let setup_removed = || {
                originals.get(path) == Some(entry)
                    && !beneath.join(as_path(path)).is_symlink()
                    && !beneath.join(as_path(path)).exists()
            };
            if is_covered && entry.kind != Kind::Commit && !setup_removed() {
                edits.push((path.clone(), None));
            }
        }
        edits.extend(store.check_in(opened, written)?);
        store.edit(opened, &edits)
    }
}

impl Scan<'_> {
    /// `prefix` is empty or ends in `/`. An `ignored` folder is entered only for its tracked files.
    fn folder(&mut self, prefix: &BStr, ignored: bool) -> Result<()> {
        let folder = self.work.join(as_path(prefix));
        make_readable(&folder, &folder.symlink_metadata()?, 0o500)?;
        if is_opaque(&folder) {
            self.covered.insert(prefix.strip_suffix(b"/").unwrap_or_default().into());
        }
        let rules = self.ignore_file(prefix)?;
        self.rules.push(rules_of(prefix, &rules)?);
        for entry in fs::read_dir(&folder)? {
            let entry = entry?;
            let (name, metadata) = (entry.file_name().into_vec(), entry.metadata()?);
            let path = BString::from([prefix, &name[..]].concat());
            if name.eq_ignore_ascii_case(b".git") {
                continue;
            }
            let ignored = ignored || self.image.footprint.made(&path) || self.is_ignored(&path, metadata.is_dir());
            if metadata.is_dir() {
                let inside = BString::from([&path[..], b"/"].concat());
                let next = self.tracked.range(inside.clone()..).next();
                if next.is_some_and(|(file, _)| file.starts_with(&inside))
                    || !ignored && !entry.path().join(CACHE_MARK).exists()
                {
                    self.folder(inside.as_bstr(), ignored)?;
                }
                self.folders.insert(path);
            } else {
                self.covered.insert(path.clone());
                // Anything else is a pipe, a socket, or overlayfs's mark for a removed path.
                if (metadata.is_file() || metadata.is_symlink()) && (!ignored || self.tracked.contains_key(&path)) {
                    self.files.insert(path, metadata);
                }
            }
        }
        self.rules.pop();
        Ok(())
    }

    /// The `.gitignore` that the workspace has in a folder, or else the one that it was opened with.
    fn ignore_file(&self, prefix: &BStr) -> Result<Vec<u8>> {
        let path = BString::from([prefix, &b".gitignore"[..]].concat());
        let place = self.work.join(as_path(&path));
        match (place.symlink_metadata(), self.tracked.get(&path)) {
            (Ok(file), _) if file.is_file() && file.len() <= LARGEST_FILE => Ok(read(&place, &file)?.1),
            (Err(_), Some(&entry)) if entry.is_file() => self.store.read(entry),
            _ => Ok(Vec::new()),
        }
    }

    fn is_ignored(&self, path: &[u8], is_folder: bool) -> bool {
        let path = Path::new("/").join(as_path(path));
        let mut matches = self.rules.iter().rev().map(|rules| rules.matched(&path, is_folder));
        matches.find(|found| !found.is_none()).is_some_and(|found| found.is_ignore())
    }
}

fn rules_of(folder: &[u8], text: &[u8]) -> Result<Gitignore> {
    let mut rules = GitignoreBuilder::new(Path::new("/").join(as_path(folder)));
    for line in text.lines() {
        // As in git, a pattern that is not valid matches nothing.
        let _invalid = rules.add_line(None, &line.to_str_lossy());
    }
    Ok(rules.build()?)
}

fn read(path: &Path, metadata: &Metadata) -> Result<(Kind, Vec<u8>)> {
    if metadata.is_symlink() {
        return Ok((Kind::Link, fs::read_link(path)?.into_os_string().into_vec()));
    }
    make_readable(path, metadata, 0o400)?;
    Ok((if metadata.mode() & 0o100 == 0 { Kind::Blob } else { Kind::BlobExecutable }, fs::read(path)?))
}

fn make_readable(path: &Path, metadata: &Metadata, needed: u32) -> Result<()> {
    if metadata.mode() & needed != needed {
        fs::set_permissions(path, Permissions::from_mode(metadata.mode() | needed))?;
    }
    Ok(())
}

/// Overlayfs marks a folder that was removed and made again.
fn is_opaque(folder: &Path) -> bool {
    let mut value = [0];
    rustix::fs::lgetxattr(folder, "user.overlay.opaque", &mut value).is_ok() && value == *b"y"
}

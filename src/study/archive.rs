//! All that a study has stored, read from folders or from the results branch.

use std::io::ErrorKind;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use walkdir::WalkDir;

use super::stored::{self, Stamped};
use super::{Experiment, Receipt};
use crate::config::{Limit, OverlayFile};
use crate::git::{ByteSlice, Store, Tree};
use crate::harness::record::{Kind, Record};
use crate::harness::results::{FILES_SUFFIX, Results, Stored, keep_latest, parse_record};

/// The branch that `publish` adds to.
pub const BRANCH: &str = "orbi-results";

#[derive(Default)]
pub struct Archive {
    /// Sorted by id.
    pub runs: Vec<Run>,
    pub experiments: Vec<Experiment>,
    pub receipts: Vec<Receipt>,
}

/// A record, and where its patch and transcripts are.
pub struct Run {
    pub record: Record,
    place: Place,
}

enum Place {
    Folder(Results),
    Branch { store: Store, tree: Tree, files: String },
}

impl From<Stored> for Run {
    fn from(Stored { record, results }: Stored) -> Self {
        Self { record, place: Place::Folder(results) }
    }
}

impl Run {
    /// The patch or transcript of this name, unless it was left behind.
    pub fn file(&self, name: &str) -> Result<Option<Vec<u8>>> {
        match &self.place {
            Place::Branch { store, tree, files } => store.read_file(*tree, format!("{files}/{name}")),
            Place::Folder(results) => {
                let (folder, path) = (results.files_of(&self.record)?, results.file(&self.record, name)?);
                // Results come from other machines, and a link would put this one's files on a page or a branch.
                ensure!(!folder.is_symlink() && !path.is_symlink(), "{} is a link; remove it", path.display());
                match Limit::BULK.read(&path) {
                    Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
                    read => read.map(Some).with_context(|| format!("cannot read {}", path.display())),
                }
            }
        }
    }

    /// The files of its guard, from among its own files. A run that was read from the branch has none to give.
    pub(super) fn guard_files(&self) -> Result<Vec<OverlayFile>> {
        let (Place::Folder(results), Some(stored)) = (&self.place, &self.record.guard) else { return Ok(Vec::new()) };
        let files = results.guard_of(&self.record)?.into_iter().flat_map(|guard| guard.files);
        Ok(files.map(|file| OverlayFile { path: format!("{}/{}", stored.folder, file.path), ..file }).collect())
    }
}

impl Archive {
    /// Empty when there is no such folder.
    pub fn of_folder(results: &Results) -> Result<Self> {
        let mut archive = Self { runs: results.read()?.into_iter().map(Run::from).collect(), ..Self::default() };
        let entries = WalkDir::new(results.folder()).into_iter().filter_entry(|entry| {
            let name = entry.file_name().to_string_lossy();
            entry.depth() == 0 || !(name.starts_with('.') || name.ends_with(FILES_SUFFIX))
        });
        // Reading the runs has met every error of the walk.
        for entry in entries.flatten().filter(|entry| entry.file_type().is_file()) {
            archive.take(entry.path(), || {
                Limit::DATA.read(entry.path()).with_context(|| format!("cannot read {}", entry.path().display()))
            })?;
        }
        Ok(Self::default().merge(archive))
    }

    /// Fetches, so it blocks. Empty when the remote has no such branch.
    pub fn of_branch(store: &Store) -> Result<Self> {
        let mut archive = Self::default();
        let Some((_, tree)) = store.branch_tip(BRANCH)? else { return Ok(archive) };
        let read = store.reader();
        for (path, entry) in store.files(tree)? {
            let path = path.to_str_lossy();
            let is_attached = path.split('/').any(|name| name.ends_with(FILES_SUFFIX));
            let Some(stem) = path.strip_suffix(".json").filter(|_| entry.is_file() && !is_attached) else { continue };
            let shown = format!("{BRANCH}:{path}");
            if !archive.take(shown.as_ref(), || read(entry))? {
                let place = Place::Branch { store: store.clone(), tree, files: format!("{stem}{FILES_SUFFIX}") };
                archive.runs.extend(parse_record(&read(entry)?, shown.as_ref())?.map(|record| Run { record, place }));
            }
        }
        Ok(Self::default().merge(archive))
    }

    /// Of two copies the later counts, and of two that are as late, this one's.
    pub fn merge(mut self, other: Self) -> Self {
        self.runs.extend(other.runs);
        keep_latest(&mut self.runs, |run| &run.record);
        stored::merge(&mut self.experiments, other.experiments);
        stored::merge(&mut self.receipts, other.receipts);
        self
    }

    pub(super) fn run(&self, id: &str) -> Option<&Run> {
        self.runs.binary_search_by_key(&id, |run| &run.record.id).ok().map(|index| &self.runs[index])
    }

    pub fn is_empty(&self) -> bool {
        self.runs.is_empty() && self.experiments.is_empty() && self.receipts.is_empty()
    }

    /// The runs of tasks that a grader has scored.
    pub fn scored_runs(&self) -> impl Iterator<Item = &Record> {
        self.runs.iter().map(|run| &run.record).filter(|record| record.kind == Kind::Run && super::is_scored(record))
    }

    /// Whether `path` names an experiment or a receipt, which is then read.
    fn take(&mut self, path: &Path, read: impl Fn() -> Result<Vec<u8>>) -> Result<bool> {
        let name = path.as_os_str().as_encoded_bytes();
        if name.ends_with(Experiment::SUFFIX.as_bytes()) {
            self.experiments.push(stored::parse(&read()?, path)?);
        } else if name.ends_with(Receipt::SUFFIX.as_bytes()) {
            self.receipts.push(stored::parse(&read()?, path)?);
        } else {
            return Ok(false);
        }
        Ok(true)
    }
}

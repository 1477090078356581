//! Adding records to the results branch.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Result, ensure};
use jiff::Timestamp;
use serde::Serialize;

use super::stored::{self, Stamp, Stamped};
use super::{Archive, BRANCH, Run};
use crate::git::{BString, Bulk, Commit, Entry, Kind, Store, Tree};
use crate::grade::Key;
use crate::harness::GUARD_RESULT;
use crate::harness::results::FILES_SUFFIX;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Transcripts {
    Leave,
    Include,
}

#[derive(Debug)]
pub struct Published {
    /// `None` when the branch had everything.
    pub commit: Option<Commit>,
    /// How many records, experiments and receipts were new or newer.
    pub added: usize,
}

/// A stored document.
struct Parcel {
    path: String,
    updated: Timestamp,
    /// The paths of the files that belong to it.
    attached: Vec<String>,
}

type Files = BTreeMap<BString, Entry>;

/// Pushes, so it blocks. Nothing on the branch is removed, or replaced by an older copy.
pub fn publish(store: &Store, archive: &Archive, transcripts: Transcripts) -> Result<Published> {
    let mut bulk = store.bulk()?;
    let parcels = pack(&mut bulk, archive, transcripts)?;
    let (ours, mut added) = (store.files(bulk.finish()?)?, 0);
    let commit = store.extend_branch(BRANCH, "Add results\n", |tree| {
        let edits;
        (edits, added) = missing_from(store, tree, &parcels, &ours)?;
        store.edit(tree, &edits)
    })?;
    Ok(Published { commit, added })
}

type Edits = Vec<(BString, Option<Entry>)>;

fn missing_from(store: &Store, tree: Tree, parcels: &[Parcel], ours: &Files) -> Result<(Edits, usize)> {
    let (present, mut edits, mut added) = (store.files(tree)?, Edits::new(), 0);
    let differs = |path: &&String| present.get(path.as_bytes()) != ours.get(path.as_bytes());
    for Parcel { path, updated, attached } in parcels {
        if differs(&path) {
            let stamp = |entry: &Entry| stored::parse::<Stamp>(&store.read(*entry)?, Path::new(path));
            if present.get(path.as_bytes()).map(stamp).transpose()?.is_some_and(|known| known.updated > *updated) {
                continue;
            }
            added += 1;
        }
        let new = attached.iter().chain([path]).filter(differs);
        edits.extend(new.map(|path| (path.as_str().into(), Some(ours[path.as_bytes()]))));
    }
    Ok((edits, added))
}

fn pack(bulk: &mut Bulk, archive: &Archive, transcripts: Transcripts) -> Result<Vec<Parcel>> {
    let mut parcels = Vec::new();
    for Run { record, .. } in &archive.runs {
        // Spread over folders, so that a commit rewrites small trees.
        let path = format!("runs/{}/{}.json", &Key::of(&record.id).to_string()[..2], plain_name(&record.id)?);
        parcels.push(Parcel::new(bulk, path, record, record.updated)?);
    }
    for (run, parcel) in archive.runs.iter().zip(&mut parcels) {
        parcel.attach_files_of(run, bulk, transcripts)?;
    }
    parcels.extend(pack_each(bulk, &archive.experiments)?);
    parcels.extend(pack_each(bulk, &archive.receipts)?);
    Ok(parcels)
}

fn pack_each<T: Stamped>(bulk: &mut Bulk, documents: &[T]) -> Result<Vec<Parcel>> {
    let parcels = documents.iter().map(|document| {
        Parcel::new(bulk, format!("{}/{}", T::FOLDER, plain_name(&document.file_name())?), document, document.updated())
    });
    parcels.collect()
}

impl Parcel {
    fn new(bulk: &mut Bulk, path: String, document: &impl Serialize, updated: Timestamp) -> Result<Self> {
        bulk.add(&path, Kind::Blob, &stored::to_json(document)?)?;
        Ok(Self { path, updated, attached: Vec::new() })
    }

    fn attach_files_of(&mut self, run: &Run, bulk: &mut Bulk, transcripts: Transcripts) -> Result<()> {
        let (record, stem) = (&run.record, self.path.strip_suffix(".json").expect("it is a record's"));
        let mut attach = |name: &str, kind, content: &[u8]| {
            let path = format!("{stem}{FILES_SUFFIX}/{name}");
            bulk.add(&path, kind, content).map(|()| self.attached.push(path))
        };
        let transcripts = record.transcripts.iter().filter(|_| transcripts == Transcripts::Include);
        let table = record.guard.as_ref().map(|_| GUARD_RESULT);
        for name in record.patch.iter().chain(transcripts).map(String::as_str).chain(table) {
            if let Some(content) = run.file(plain_name(name)?)? {
                attach(name, Kind::Blob, &content)?;
            }
        }
        run.guard_files()?.iter().try_for_each(|file| attach(&file.path, file.kind.into(), &file.content))
    }
}

/// A name such as `.git` would make a branch that nobody can check out.
fn plain_name(name: &str) -> Result<&str> {
    let is_plain = !name.is_empty() && !name.starts_with('.') && !name.contains(['/', '\\', '\0']);
    ensure!(is_plain, "a record has the name `{name}`, which cannot be a file on the branch; correct or remove it");
    Ok(name)
}

//! Adding records to the results branch.

use std::path::Path;

use anyhow::{Result, ensure};
use jiff::Timestamp;
use serde::Serialize;

use super::stored::{self, Stamp, Stamped};
use super::{Archive, BRANCH};
use crate::git::{BString, Commit, Entry, Kind, Store, Tree};
use crate::grade::{Key, entries_of};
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

/// A stored document with the files that belong to it.
struct Parcel {
    path: String,
    entry: Entry,
    updated: Timestamp,
    attached: Vec<(String, Entry)>,
}

/// Pushes, so it blocks. Nothing on the branch is removed, or replaced by an older copy.
pub fn publish(store: &Store, archive: &Archive, transcripts: Transcripts) -> Result<Published> {
    let (parcels, mut added) = (pack(store, archive, transcripts)?, 0);
    let commit = store.extend_branch(BRANCH, "Add results\n", |tree| {
        let edits;
        (edits, added) = missing_from(store, tree, &parcels)?;
        store.edit(tree, &edits)
    })?;
    Ok(Published { commit, added })
}

type Edits = Vec<(BString, Option<Entry>)>;

fn missing_from(store: &Store, tree: Tree, parcels: &[Parcel]) -> Result<(Edits, usize)> {
    let (present, mut edits, mut added) = (store.files(tree)?, Edits::new(), 0);
    for parcel in parcels {
        let known = present.get(parcel.path.as_bytes()).copied();
        if known != Some(parcel.entry) {
            let stamp = |entry| stored::parse::<Stamp>(&store.read(entry)?, Path::new(&parcel.path));
            if known.map(stamp).transpose()?.is_some_and(|known| known.updated > parcel.updated) {
                continue;
            }
            edits.push((parcel.path.as_str().into(), Some(parcel.entry)));
            added += 1;
        }
        let new = parcel.attached.iter().filter(|(path, entry)| present.get(path.as_bytes()) != Some(entry));
        edits.extend(new.map(|(path, entry)| (path.as_str().into(), Some(*entry))));
    }
    Ok((edits, added))
}

fn pack(store: &Store, archive: &Archive, transcripts: Transcripts) -> Result<Vec<Parcel>> {
    let mut parcels = Vec::new();
    for run in &archive.runs {
        let record = &run.record;
        // Spread over folders, so that a commit rewrites small trees.
        let stem = format!("runs/{}/{}", &Key::of(&record.id).to_string()[..2], plain_name(&record.id)?);
        let mut parcel = Parcel::new(store, format!("{stem}.json"), record, record.updated)?;
        let transcripts = record.transcripts.iter().filter(|_| transcripts == Transcripts::Include);
        let table = record.guard.as_ref().map(|_| GUARD_RESULT);
        for name in record.patch.iter().chain(transcripts).map(String::as_str).chain(table) {
            if let Some(content) = run.file(plain_name(name)?)? {
                parcel.attached.push((format!("{stem}{FILES_SUFFIX}/{name}"), store.write(Kind::Blob, &content)?));
            }
        }
        for (path, entry) in entries_of(store, &run.guard_files()?)? {
            parcel.attached.extend(entry.map(|entry| (format!("{stem}{FILES_SUFFIX}/{path}"), entry)));
        }
        parcels.push(parcel);
    }
    parcels.extend(pack_each(store, &archive.experiments)?);
    parcels.extend(pack_each(store, &archive.receipts)?);
    Ok(parcels)
}

fn pack_each<T: Stamped>(store: &Store, documents: &[T]) -> Result<Vec<Parcel>> {
    let parcels = documents.iter().map(|document| {
        Parcel::new(
            store,
            format!("{}/{}", T::FOLDER, plain_name(&document.file_name())?),
            document,
            document.updated(),
        )
    });
    parcels.collect()
}

impl Parcel {
    fn new(store: &Store, path: String, document: &impl Serialize, updated: Timestamp) -> Result<Self> {
        Ok(Self { path, entry: store.write(Kind::Blob, &stored::to_json(document)?)?, updated, attached: Vec::new() })
    }
}

/// A name such as `.git` would make a branch that nobody can check out.
fn plain_name(name: &str) -> Result<&str> {
    let is_plain = !name.is_empty() && !name.starts_with('.') && !name.contains(['/', '\\', '\0']);
    ensure!(is_plain, "a record has the name `{name}`, which cannot be a file on the branch; correct or remove it");
    Ok(name)
}

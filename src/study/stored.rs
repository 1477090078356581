//! The documents that are stored beside run records.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, bail};
use jiff::Timestamp;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::Unusable;
use crate::config::without_bom;
use crate::harness::results::Results;

pub const VERSION: u32 = 1;

pub trait Stamped: Serialize + DeserializeOwned {
    /// Ends the file's name.
    const SUFFIX: &str;
    /// Where these are kept, in a results folder and on the branch.
    const FOLDER: &str;

    fn id(&self) -> String;

    fn updated(&self) -> Timestamp;

    fn file_name(&self) -> String {
        self.id() + Self::SUFFIX
    }

    fn save(&self, results: &Results) -> Result<()> {
        results.create()?;
        let folder = results.folder().join(Self::FOLDER);
        fs::create_dir_all(&folder).with_context(|| format!("cannot make {}", folder.display()))?;
        Results::at(folder).write_file(&self.file_name(), &to_json(self)?)
    }
}

/// What every stored document has, a run's record too.
#[derive(Deserialize)]
pub struct Stamp {
    pub version: u32,
    pub updated: Timestamp,
}

pub fn to_json(document: &impl Serialize) -> Result<Vec<u8>> {
    Ok((serde_json::to_string_pretty(document)? + "\n").into_bytes())
}

pub fn parse<T: DeserializeOwned>(json: &[u8], path: &Path) -> Result<T> {
    let json = without_bom(json);
    let damaged =
        |error| Unusable::new(format!("{} is damaged: {error}", path.display()), "Restore the file, or remove it.");
    let Stamp { version, .. } = serde_json::from_slice(json).map_err(damaged)?;
    if version != VERSION {
        let message = format!("{} has version {version}, and this orbi reads version {VERSION}", path.display());
        bail!(Unusable::new(message, "Use the orbi that wrote it, or a later one."));
    }
    Ok(serde_json::from_slice(json).map_err(damaged)?)
}

/// Leaves the latest copy of each, newest first.
pub fn merge<T: Stamped>(all: &mut Vec<T>, more: Vec<T>) {
    all.extend(more);
    all.sort_by_cached_key(|document| (std::cmp::Reverse(document.updated()), document.id()));
    let mut seen = std::collections::HashSet::new();
    all.retain(|document| seen.insert(document.id()));
}

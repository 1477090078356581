//! Finding the stored results that `report`, `compare` and `publish` work on.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

use super::options::CacheOptions;
use super::project::{Mistakes, OpenProject};
use crate::Unusable;
use crate::config::{FOLDER, StudySettings};
use crate::harness::Declared;
use crate::harness::results::Results;
use crate::process::blocking;
use crate::study::{Archive, BRANCH, Scope};

#[derive(clap::Args)]
pub struct FolderOptions {
    /// Folders of records, with all below them [default: .orbi/results]
    #[arg(long, value_name = "DIR")]
    results: Vec<PathBuf>,
    #[command(flatten)]
    pub cache: CacheOptions,
}

impl FolderOptions {
    /// Where new records go.
    pub fn first(&self, root: &Path) -> Results {
        Results::of_project(root, self.results.first().map(PathBuf::as_path))
    }

    pub fn read(&self, root: &Path) -> Result<Archive> {
        if let Some(absent) = self.results.iter().find(|folder| !folder.is_dir()) {
            let advice = "Pass `--results` a folder that `orbi run` or `orbi calibrate` wrote to.";
            bail!(Unusable::new(format!("there is no folder {}", absent.display()), advice));
        }
        let first = Archive::of_folder(&self.first(root))?;
        self.results.iter().skip(1).try_fold(first, |all, next| Ok(all.merge(Archive::of_folder(&Results::at(next))?)))
    }
}

#[derive(clap::Args)]
pub struct ReadOptions {
    #[command(flatten)]
    pub folders: FolderOptions,
    /// Read the remote's branch orbi-results too [default: only without --results]
    #[arg(long)]
    branch: bool,
    /// Take only this set of tasks; may be repeated
    #[arg(long = "set", value_name = "NAME")]
    sets: Vec<String>,
    /// Count the sets as one
    #[arg(long)]
    pool: bool,
}

pub struct OpenStudy {
    pub root: PathBuf,
    pub archive: Archive,
    pub settings: StudySettings,
    pub scope: Scope,
}

impl ReadOptions {
    pub async fn open(&self) -> Result<OpenStudy> {
        let OpenProject { sources, mut loaded } = OpenProject::here(&self.folders.cache)?;
        // Records stand in for a task or a harness with a mistake, but a mistake in config.yml could hide a declaration.
        loaded.mistakes.retain(|mistake| mistake.at.file.path.starts_with(&format!("{FOLDER}/config.")));
        ensure!(loaded.mistakes.is_empty(), Mistakes(loaded.mistakes));

        let mut archive = self.folders.read(&sources.root)?;
        let by_default = self.folders.results.is_empty() && sources.checkout.is_some();
        if self.branch || by_default && sources.store(None)?.has_remote() {
            let store = sources.store(None)?;
            let unread = || format!("cannot read the branch {BRANCH} (`--results DIR` reads a folder alone)");
            archive = archive.merge(blocking(move || Archive::of_branch(&store)).await.with_context(unread)?);
        }
        let declared = Declared::of(&loaded.project, archive.runs.iter().map(|run| &run.record.harness));
        archive.runs.iter_mut().for_each(|run| declared.apply_to(&mut run.record));
        let scope = Scope { sets: self.sets.clone(), pool: self.pool, declared };
        Ok(OpenStudy { root: sources.root, archive, settings: loaded.project.study, scope })
    }
}

pub fn no_results() -> Unusable {
    Unusable::new("there are no results", "Make some with `orbi run`, pass `--results DIR`, or try `orbi demo study`.")
}

/// Writes a file that a flag named.
pub fn write_output(path: &Path, content: impl AsRef<[u8]>) -> Result<()> {
    let written = path.parent().map_or(Ok(()), std::fs::create_dir_all).and_then(|()| std::fs::write(path, content));
    Ok(written
        .map_err(|error| Unusable::new(format!("cannot write {}: {error}", path.display()), "Name another file."))?)
}

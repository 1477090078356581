//! A folder of records: `<id>.json` for each, with its patch and transcripts in `<id>.files/`.

use std::fs;
use std::io::{ErrorKind, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Component, Path, PathBuf};

use anyhow::{Context, Result, bail};
use serde::Deserialize;
use walkdir::WalkDir;

use super::record::{RECORD_VERSION, Record};
use crate::Unusable;
use crate::config::{Disk, FOLDER, Guard, Limit, render_mistakes, without_bom};

/// Ends the name of the folder that holds a record's patch and transcripts.
pub const FILES_SUFFIX: &str = ".files";

const RECORD: &str = "json";
/// The extension of a record whose run is under way, or was killed. Only `run` reads those.
const DRAFT: &str = "draft";

#[derive(Clone, Debug)]
pub struct Results {
    folder: PathBuf,
}

/// A record, and the folder that it was found in.
#[derive(Clone, Debug)]
pub struct Stored {
    pub record: Record,
    pub results: Results,
}

impl Results {
    pub fn at(folder: impl Into<PathBuf>) -> Self {
        Self { folder: folder.into() }
    }

    /// The folder that `--results` named, or else `.orbi/results` in the project.
    pub fn of_project(root: &Path, named: Option<&Path>) -> Self {
        Self::at(named.map_or_else(|| root.join(FOLDER).join("results"), Path::to_owned))
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// Makes the folder if there is none. One that orbi makes tells git to ignore it.
    pub fn create(&self) -> Result<()> {
        if self.folder.is_dir() {
            return Ok(());
        }
        let made = fs::create_dir_all(&self.folder).and_then(|()| fs::write(self.folder.join(".gitignore"), "*\n"));
        let message = |error| format!("cannot make the results folder {}: {error}", self.folder.display());
        Ok(made.map_err(|error| Unusable::new(message(error), "Pass `--results` a folder that you can write to."))?)
    }

    /// Replaces any record with the same id. Attach its files first, so that no record names a missing one.
    pub fn write(&self, record: &Record) -> Result<()> {
        self.write_as(record, RECORD)?;
        Ok(crate::sandbox::folders::remove(&self.folder.join(format!("{}.{DRAFT}", record.id)))?)
    }

    pub fn write_file(&self, name: &str, content: &[u8]) -> Result<()> {
        self.create()?;
        write_atomically(&self.folder.join(plain_name(name)?), content)
    }

    pub(super) fn write_draft(&self, record: &Record) -> Result<()> {
        self.write_as(record, DRAFT)
    }

    fn write_as(&self, record: &Record, extension: &str) -> Result<()> {
        self.write_file(
            &format!("{}.{extension}", record.id),
            (serde_json::to_string_pretty(record)? + "\n").as_bytes(),
        )
    }

    /// Holds the record's folder of files until the result is dropped or this process dies. `None` if another process
    /// holds it, or has written the record since this copy was read.
    pub(super) fn claim(&self, record: &Record) -> Result<Option<fs::File>> {
        let folder = self.files_of(record)?;
        fs::create_dir_all(&folder).with_context(|| format!("cannot make {}", folder.display()))?;
        let claim = fs::File::open(folder)?;
        // A file system without locks cannot tell, and runs must still resume there.
        let is_held = matches!(claim.try_lock(), Err(fs::TryLockError::WouldBlock));
        let is_newer = |extension| {
            let json = fs::read(self.folder.join(format!("{}.{extension}", record.id))).unwrap_or_default();
            serde_json::from_slice::<Record>(&json).is_ok_and(|stored| stored.updated > record.updated)
        };
        Ok((!is_held && ![RECORD, DRAFT].into_iter().any(is_newer)).then_some(claim))
    }

    pub fn attach(&self, record: &Record, name: &str, content: &[u8]) -> Result<()> {
        self.create()?;
        fs::create_dir_all(self.files_of(record)?)?;
        write_atomically(&self.file(record, name)?, content)
    }

    pub fn files_of(&self, record: &Record) -> Result<PathBuf> {
        Ok(self.folder.join(plain_name(&format!("{}{FILES_SUFFIX}", record.id))?))
    }

    /// Where the record's `patch`, or one of its `transcripts`, is.
    pub fn file(&self, record: &Record, name: &str) -> Result<PathBuf> {
        Ok(self.files_of(record)?.join(plain_name(name)?))
    }

    /// `None` if the run had no guard, or its folder was left behind.
    pub fn guard_of(&self, record: &Record) -> Result<Option<Guard>> {
        let (files, mut mistakes) = (self.files_of(record)?, Vec::new());
        let Some(stored) = record.guard.as_ref().filter(|it| files.join(&it.folder).exists()) else { return Ok(None) };
        let guard = Guard::load(&Disk::new(&files), plain_name(&stored.folder)?, &record.task, &mut mistakes);
        guard
            .map(Some)
            .with_context(|| format!("the guard of {} is damaged:\n{}", record.id, render_mistakes(&mistakes)))
    }

    /// Every record in the folder and those below it, by id. A folder that does not exist has none.
    pub fn read(&self) -> Result<Vec<Stored>> {
        self.read_all(&[RECORD])
    }

    pub fn read_with_drafts(&self) -> Result<Vec<Stored>> {
        self.read_all(&[RECORD, DRAFT])
    }

    fn read_all(&self, extensions: &[&str]) -> Result<Vec<Stored>> {
        let mut found = Vec::new();
        let is_wanted = |name: &str| !name.starts_with('.') && !name.ends_with(FILES_SUFFIX);
        let entries = WalkDir::new(&self.folder).into_iter();
        for entry in entries.filter_entry(|entry| entry.depth() == 0 || is_wanted(&entry.file_name().to_string_lossy()))
        {
            let entry = match entry {
                Err(error) if error.io_error().is_some_and(|error| error.kind() == ErrorKind::NotFound) => continue,
                entry => entry?,
            };
            let path = entry.path();
            if entry.file_type().is_file() && extensions.iter().any(|it| path.extension() == Some(it.as_ref())) {
                let json = match Limit::DATA.read(path) {
                    // A draft whose run has just ended in another process.
                    Err(error) if error.kind() == ErrorKind::NotFound => continue,
                    json => json.with_context(|| format!("cannot read {}", path.display()))?,
                };
                let results = Self::at(path.parent().unwrap_or(&self.folder));
                found.extend(parse_record(&json, path)?.map(|record| Stored { record, results }));
            }
        }
        keep_latest(&mut found, |stored| &stored.record);
        Ok(found)
    }
}

/// `None` for JSON that is not a record, such as a command's saved output. `path` is for the error.
pub fn parse_record(json: &[u8], path: &Path) -> Result<Option<Record>> {
    #[derive(Deserialize)]
    struct Header {
        #[serde(default)]
        version: serde_json::Value,
        #[serde(rename = "digests")]
        _digests: serde::de::IgnoredAny,
    }
    let json = without_bom(json);
    let error = match serde_json::from_slice::<Record>(json) {
        Ok(record) if record.version == RECORD_VERSION => return Ok(Some(record)),
        parsed => parsed.err().map(|error| error.to_string()).unwrap_or_default(),
    };
    match serde_json::from_slice::<Header>(json) {
        Err(other) if other.is_data() => Ok(None),
        Ok(Header { version, .. }) if version.is_u64() && version != RECORD_VERSION => bail!(Unusable::new(
            format!(
                "{} is a record of version {version}, and this orbi reads version {RECORD_VERSION}",
                path.display()
            ),
            "Use the orbi that wrote it, or a later one."
        )),
        _ => bail!(Unusable::new(
            format!("{} is not a whole record: {error}", path.display()),
            "Restore the file, or move it out of the results folder."
        )),
    }
}

/// Sorts by id, and leaves the latest copy of each record.
pub fn keep_latest<T>(all: &mut Vec<T>, record: impl Fn(&T) -> &Record) {
    all.sort_by(|a, b| record(a).id.cmp(&record(b).id).then(record(b).updated.cmp(&record(a).updated)));
    all.dedup_by(|a, b| record(a).id == record(b).id);
}

/// Records are copied from other machines, so a name in one may not lead out of its folder.
fn plain_name(name: &str) -> Result<&str> {
    match Path::new(name).components().collect::<Vec<_>>()[..] {
        [Component::Normal(_)] => Ok(name),
        _ => bail!("a record names the file `{name}`, which is outside its folder"),
    }
}

fn write_atomically(path: &Path, content: &[u8]) -> Result<()> {
    let write = || {
        let folder = path.parent().expect("the file is in a folder");
        let mut file = tempfile::Builder::new().permissions(fs::Permissions::from_mode(0o666)).tempfile_in(folder)?;
        file.write_all(content)?;
        file.as_file().sync_data()?;
        anyhow::Ok(file.persist(path)?)
    };
    write().map(drop).with_context(|| format!("cannot write {}", path.display()))
}

#[cfg(test)]
mod tests {
    use super::super::record::{Kind, Outcome, Verdict};
    use super::*;

    #[test]
    fn the_stored_samples_open() {
        let stored = Results::at(concat!(env!("CARGO_MANIFEST_DIR"), "/testdata/records")).read().unwrap();
        let [guarded, Stored { record, results }] = &stored[..] else { panic!("{stored:?}") };
        let guard = guarded.record.guard.as_ref().unwrap();
        assert_eq!((guard.reused, guard.classes[0].fixed), (false, 40));
        assert!(guarded.results.file(&guarded.record, &guard.folder).unwrap().join("guard.yml").exists());
        assert_eq!((record.outcome, record.review, record.tokens.total()), (Outcome::Fail, Some(Verdict::Pass), 9700));
        assert!(
            record.patch.iter().chain(&record.transcripts).all(|name| results.file(record, name).unwrap().exists())
        );
    }

    #[test]
    fn folders_merge_by_copying_and_the_later_copy_counts() {
        let folder = tempfile::tempdir().unwrap();
        let (first, other) = (Record::new(Kind::Run, "a/b", "plain", 1), Record::new(Kind::Run, "a/b", "plain", 1));
        let later = first.updated + std::time::Duration::from_secs(1);
        let regraded = Record { outcome: Outcome::Pass, updated: later, ..first.clone() };
        for (shard, record) in [("1", &first), ("2", &regraded), ("3", &first), ("3", &other)] {
            Results::at(folder.path().join(shard)).write(record).unwrap();
        }
        fs::write(folder.path().join("output.json"), r#"{"version": 1, "runs": []}"#).unwrap();
        let read: Vec<_> = Results::at(folder.path()).read().unwrap().into_iter().map(|it| it.record).collect();
        assert!(read.len() == 2 && read.contains(&regraded) && read.contains(&other), "{read:?}");
    }

    #[test]
    fn a_damaged_or_newer_record_is_an_error_and_names_stay_in_the_folder() {
        let error = |json: &str| parse_record(json.as_bytes(), Path::new("a.json")).unwrap_err().to_string();
        assert!(error(r#"{"version": 1, "id": "a"#).starts_with("a.json is not a whole record"));
        assert!(error(r#"{"version": 1, "digests": {}}"#).starts_with("a.json is not a whole record"));
        assert!(error(r#"{"version": "1", "digests": {}}"#).starts_with("a.json is not a whole record"));
        assert!(error(r#"{"version": 2, "digests": {}}"#).starts_with("a.json is a record of version 2"));
        assert!(Results::at("results").file(&Record::new(Kind::Run, "a", "plain", 1), "../../secret").is_err());
    }
}

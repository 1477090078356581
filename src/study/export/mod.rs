//! Tasks and runs in other tools' formats.
//!
//! An exported task carries orbi and a [`Portable`] grader, so that its verdicts are orbi's own.

mod harbor;
mod image;
mod portable;
mod predictions;
mod swebench;

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};

use self::image::Image;
pub use self::portable::Portable;
pub use self::predictions::Predictions;
use crate::Unusable;
use crate::git::ByteSlice;
use crate::grade::{Calibration, Plan};
use crate::process::blocking;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Target {
    SweBench,
    Harbor,
}

/// A folder that tasks are being exported to.
#[derive(Clone)]
pub struct Export {
    target: Target,
    folder: PathBuf,
    binary: PathBuf,
    image: Option<String>,
    /// The first copy of the binary, which the others are links to.
    copied: Arc<std::sync::Mutex<Option<PathBuf>>>,
}

/// What both formats are made from.
struct Parcel<'a> {
    plan: &'a Plan,
    grader: Portable,
    image: Image,
    /// The first known-good, without the grader's files.
    solution: Vec<u8>,
}

/// Contents by path in a task's folder.
type Files = BTreeMap<PathBuf, Vec<u8>>;

impl Export {
    /// Writes nothing yet. `binary` is a Linux build of this orbi, and by default this very program.
    pub fn to(target: Target, folder: &Path, binary: Option<PathBuf>, image: Option<String>) -> Result<Self> {
        if folder.symlink_metadata().is_ok() && !fs::read_dir(folder).is_ok_and(|mut all| all.next().is_none()) {
            bail!(Unusable::new(format!("{} is not an empty folder", folder.display()), "Name a new one."));
        }
        let advice = "Pass `--binary` the Linux build of this version of orbi.";
        let binary = match binary {
            Some(named) => named,
            None if cfg!(target_os = "linux") => std::env::current_exe()?,
            None => bail!(Unusable::new("an exported task carries orbi, and this one does not run on Linux", advice)),
        };
        ensure!(binary.is_file(), Unusable::new(format!("there is no file {}", binary.display()), advice));
        Ok(Self { target, folder: folder.to_owned(), binary, image, copied: Arc::default() })
    }

    /// Writes a task whole or not at all. `false`, and nothing is written, unless it is calibrated.
    pub async fn add(&self, calibration: &Calibration) -> Result<bool> {
        if calibration.calibrated().is_none() {
            return Ok(false);
        }
        let (export, plan) = (self.clone(), calibration.rig().plan.clone());
        let tests = portable::Tests::of(calibration);
        blocking(move || export.write(&plan, tests)).await.map(|()| true)
    }

    /// Writes what stands beside the tasks of these names.
    pub fn finish(&self, names: &[&str]) -> Result<()> {
        match self.target {
            Target::SweBench if !names.is_empty() => swebench::write_index(&self.folder, names),
            _ => Ok(()),
        }
    }

    fn write(&self, plan: &Plan, tests: portable::Tests) -> Result<()> {
        require_portable(plan)?;
        let parent = match self.target {
            Target::SweBench => self.folder.join("tasks"),
            Target::Harbor => self.folder.clone(),
        };
        let unwritable = || format!("cannot write to {}", parent.display());
        fs::create_dir_all(&parent).with_context(unwritable)?;
        let draft = tempfile::Builder::new().permissions(fs::Permissions::from_mode(0o777)).tempdir_in(&parent);
        let draft = draft.with_context(unwritable)?;

        let image = Image::new(plan, self.image.clone())?;
        let grader = Portable::new(plan, &image.commit, tests)?;
        let parcel = Parcel { plan, grader, image, solution: solution(plan)? };
        let (files, binary) = match self.target {
            Target::SweBench => (swebench::files(&parcel)?, "orbi"),
            Target::Harbor => (harbor::files(&parcel)?, "tests/orbi"),
        };
        for (path, content) in files {
            let path = draft.path().join(path);
            crate::author::create(&path, &content)?;
            if path.extension().is_some_and(|extension| extension == "sh") {
                fs::set_permissions(&path, fs::Permissions::from_mode(0o755))?;
            }
        }
        let mut copied = self.copied.lock().expect("no holder panics");
        let (place, done) = (draft.path().join(binary), parent.join(&plan.task.name));
        if copied.as_ref().is_none_or(|first| fs::hard_link(first, &place).is_err()) {
            fs::copy(&self.binary, &place).with_context(|| format!("cannot copy {}", self.binary.display()))?;
            fs::set_permissions(&place, fs::Permissions::from_mode(0o755))?;
        }
        fs::rename(draft.path(), &done).with_context(unwritable)?;
        copied.get_or_insert(done.join(binary));
        Ok(())
    }
}

fn require_portable(plan: &Plan) -> Result<()> {
    let name = regex::Regex::new(r"\A[A-Za-z0-9]+((\.|__?|-+)[A-Za-z0-9]+)*\z").expect("the pattern is fixed");
    if !name.is_match(&plan.task.name) {
        bail!(Unusable::new("its name cannot name an image", "Use letters and digits, with `-`, `_` or `.` between."));
    }
    let secrets =
        plan.task.environment.setup.iter().flat_map(|setup| &setup.pass_env).chain(&plan.task.grader.pass_env);
    if let Some(secret) = secrets.into_iter().next() {
        let advice = "Set `pass_env: []` in the task, if it calibrates without.";
        bail!(Unusable::new(format!("it takes `{secret}` from the caller, which an image does not have"), advice));
    }
    let uses_lfs = |path: &crate::git::BStr, entry| {
        path.ends_with(b".gitattributes") && plan.store.read(entry).is_ok_and(|rules| rules.contains_str("filter=lfs"))
    };
    if plan.store.find_file(plan.good().tree, uses_lfs)? {
        bail!(Unusable::new("its repository uses Git LFS, whose files an export does not carry", "Leave it out."));
    }
    Ok(())
}

fn solution(plan: &Plan) -> Result<Vec<u8>> {
    let (store, base, good) = (&plan.store, plan.base(), plan.good());
    let fix = store.changes(base.tree, good.tree)?;
    let mut changes = store.changes(base.own, good.own)?;
    changes.retain(|change| fix.binary_search_by(|it| it.path.cmp(&change.path)).is_ok());
    let edits: Vec<_> = changes.into_iter().map(|change| (change.path, change.after)).collect();
    store.patch(base.own, store.edit(base.own, &edits)?)
}

/// JSON on one line, in ASCII: SWE-bench reads with the locale's encoding, and also ends lines at U+2028.
fn json_line(value: &impl serde::Serialize) -> Result<String> {
    let escape = |it: char| match it.is_ascii() {
        true => it.to_string(),
        false => it.encode_utf16(&mut [0; 2]).iter().map(|unit| format!("\\u{unit:04x}")).collect(),
    };
    Ok(serde_json::to_string(value)?.chars().map(escape).collect::<String>() + "\n")
}

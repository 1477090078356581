//! SWE-bench instances as tasks.

mod instance;
mod published;
mod recipe;
pub mod rows;

use std::collections::BTreeSet;
use std::rc::Rc;

use anyhow::Result;

pub use self::instance::Instance;
pub use self::published::{VERDICT, one_word};
use super::narrow::narrowed_to;
use super::reader::unrecognised;
use super::screen::{globs, only_some_tests_fail, rig};
use super::task_file::hidden_patterns;
use super::{Fixed, Overrides, TaskFile};
use crate::config::{Defaults, Disk, IdGlobs, Located, PathGlobs, Task, recognise};
use crate::git::{Store, Tree, TreeFiles};
use crate::grade::Lab;
use crate::process::blocking;
use crate::{Unusable, change};

#[derive(Clone)]
pub struct Importing {
    /// Where the code is, with `{repo}` for a row's `repo`.
    pub repo: Option<String>,
    pub set: Option<String>,
    pub python: Option<String>,
}

pub struct Importer {
    lab: Rc<Lab>,
    /// What `config.yml` says.
    inherited: Defaults,
    /// Whether the checkout is a project of its own, which is then what `config.yml` is about.
    is_project: bool,
    options: Importing,
}

impl Importer {
    pub fn new(lab: Rc<Lab>, inherited: Defaults, options: Importing) -> Self {
        Self { is_project: recognise(&Disk::new(&lab.sources.root)).is_some(), lab, inherited, options }
    }

    /// Writes the task of an instance, whether or not it will calibrate.
    pub async fn import(&self, instance: &Instance) -> Result<()> {
        let (name, sources) = (instance.instance_id.clone(), &self.lab.sources);
        TaskFile::require_free(&sources.root, &name)?;
        instance.require_sound()?;
        let repo = self.repo_of(instance)?;
        let declared = if repo.is_some() && self.is_project { Defaults::default() } else { self.inherited.clone() };
        let (store, own, python) = (sources.store(repo.as_deref())?, instance.clone(), self.options.python.clone());
        let (mut task, patch) = blocking(move || own.task(&store, declared, python.as_deref())).await?;
        task.repo = repo.clone().map(|value| Located { value, at: task.at.clone() });
        // A task cannot unset what it inherits.
        task.environment.env.extend(self.inherited.environment.env.clone());

        let beside_the_point = self.failing_anyway(instance, task.clone()).await?;
        task.grader.ignore = IdGlobs::new(task.grader.ignore.patterns().into_iter().chain(globs(&beside_the_point)));
        let file = TaskFile {
            name,
            comment: format!("Imported from a SWE-bench instance of {}.", instance.repo),
            issue: instance.problem_statement.clone(),
            set: self.options.set.clone(),
            repo,
            base: task.base.revision.name,
            good: Fixed::Patch(patch.into()),
            overrides: Overrides::between(&self.inherited, &task.environment, &task.grader),
        };
        file.write(&sources.root)
    }

    /// `None` for the project's own repository.
    fn repo_of(&self, instance: &Instance) -> Result<Option<String>> {
        if let Some(named) = &self.options.repo {
            return Ok(Some(named.replace("{repo}", &instance.repo)));
        }
        if let Some(checkout) = &self.lab.sources.checkout {
            let remote = self.lab.sources.store(None)?.remote_name();
            if remote.is_some_and(|name| name.eq_ignore_ascii_case(&instance.repo))
                || checkout.find(&instance.base_commit).is_some()
            {
                return Ok(None);
            }
        }
        Ok(Some(format!("https://github.com/{}.git", instance.repo)))
    }

    /// The tests that fail with the reference fix, less those on which it is known to be judged.
    async fn failing_anyway(&self, instance: &Instance, task: Task) -> Result<BTreeSet<String>> {
        let rig = rig(&self.lab, task).await?;
        let good = rig.glance(rig.plan.good()).await?;
        // Without a published list, the fix's own tests cannot be told from the rest.
        if !only_some_tests_fail(&good) || instance.fail_to_pass.is_empty() {
            return Ok(BTreeSet::new());
        }
        let base = rig.glance(rig.plan.base()).await?;
        let mut judged = published::among(&instance.fail_to_pass, &good.failed);
        judged.extend(published::among(&instance.pass_to_pass, &base.passed));
        Ok(good.failed.iter().filter(|id| !judged.contains(id.as_str())).cloned().collect())
    }
}

impl Instance {
    /// The task, and its known-good as one patch. Fetches, so it blocks.
    fn task(&self, store: &Store, declared: Defaults, python: Option<&str>) -> Result<(Task, Vec<u8>)> {
        let apply = |field: &str, patch: &str, version| {
            store.apply(version, patch.as_bytes()).map_err(|error| match error.downcast::<Unusable>() {
                Ok(refusal) => Unusable { message: format!("`{field}`: {}", refusal.message), ..refusal }.into(),
                Err(error) => error,
            })
        };
        let base = store.resolve(&self.base_commit)?;
        let fixed = apply("patch", &self.patch, base)?;
        let good = apply("test_patch", &self.test_patch, fixed)?;

        let recognised = || recipe::of_its_time(&TreeFiles { store, tree: good.tree }, self.created_at, python);
        let defaults = match declared.grader {
            Some(_) => declared,
            None => declared.completed_by(recognised().ok_or_else(unrecognised)?),
        };
        let mut task = Task { name: self.instance_id.clone(), ..change::task(store, base, good, &defaults)? };
        task.good[0].name = format!("{}.patch", task.name);

        let (code, mut tests) = (changed(store, base.tree, fixed.tree)?, changed(store, fixed.tree, good.tree)?);
        let hidden = hidden(hidden_patterns(&task.grader), &code, &tests)?;
        let hides_a_file = store.has_match(good.tree, &hidden, |_| true)?;
        task.grader.hidden = hides_a_file.then(|| Located { value: hidden, at: task.at.clone() });

        let listed = self.fail_to_pass.iter().chain(&self.pass_to_pass).filter_map(|id| published::file_of(id));
        let listed: BTreeSet<_> = listed.collect();
        tests.extend(listed.iter().map(|&file| file.to_owned()));
        tests.retain(|path| store.entry(good.tree, path).is_ok_and(|entry| entry.is_some()));
        let task = narrowed_to(&task, &tests, |path| listed.contains(path)).map_or(task, |(narrow, _)| narrow);
        Ok((task, store.patch(base.tree, good.tree)?))
    }
}

fn changed(store: &Store, from: Tree, to: Tree) -> Result<Vec<String>> {
    Ok(store.changes(from, to)?.into_iter().map(|change| change.path.to_string()).collect())
}

/// The `usual` globs and every file of the `tests`. A glob over the fix's `code` would hand it to every candidate.
fn hidden(usual: &[String], code: &[String], tests: &[String]) -> Result<PathGlobs> {
    let spares_code =
        |glob: &&String| PathGlobs::new([*glob]).is_ok_and(|it| !code.iter().any(|path| it.matches(path)));
    let kept = PathGlobs::new(usual.iter().filter(spares_code))?;
    let more = tests.iter().filter(|path| !kept.matches(path)).map(|path| PathGlobs::literal(path));
    Ok(PathGlobs::new(kept.patterns().iter().cloned().chain(more))?)
}

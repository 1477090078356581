//! Finding the project that a command works on, and reading its tasks.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};

use super::options::CacheOptions;
use crate::Unusable;
use crate::config::{self, Disk, FOLDER, Loaded, Mistake, Task};
use crate::git::Checkout;
use crate::grade::{CachePlace, Plan, Planned, Sources};

/// The mistakes in `.orbi/`, as an error that the console draws in full.
#[derive(Debug)]
pub struct Mistakes(pub Vec<Mistake>);

impl std::fmt::Display for Mistakes {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&config::render_mistakes(&self.0))
    }
}

impl std::error::Error for Mistakes {}

pub struct OpenProject {
    pub sources: Sources,
    pub loaded: Loaded,
}

/// The root of the repository that `folder` is in. Outside git, the nearest folder that has `.orbi/`.
pub fn find_root(folder: &Path) -> Result<(PathBuf, Option<Checkout>)> {
    let checkout = Checkout::discover(folder)?;
    let with_tasks = || folder.ancestors().find(|folder| folder.join(FOLDER).is_dir()).unwrap_or(folder);
    Ok((checkout.as_ref().map_or_else(with_tasks, Checkout::root).to_owned(), checkout))
}

impl OpenProject {
    pub fn here(cache: &CacheOptions) -> Result<Self> {
        Self::at(&std::env::current_dir().context("the current folder is gone")?, cache.place()?.as_ref())
    }

    pub fn at(folder: &Path, cache: Option<&CachePlace>) -> Result<Self> {
        let (root, checkout) = find_root(folder)?;
        Ok(Self { loaded: config::load(&Disk::new(&root)), sources: Sources::new(&root, checkout, cache)? })
    }

    /// The commit and the `config.yml`, so that a shard of yesterday cannot stand in for one of today.
    pub fn version(&self) -> impl serde::Serialize + use<> {
        let head = self.sources.checkout.as_ref().and_then(Checkout::head).map(|commit| commit.to_string());
        let read = |name| std::fs::read(self.sources.root.join(FOLDER).join(name)).ok();
        (head, ["config.yml", "config.yaml"].map(read))
    }

    /// For a command that needs no task. The error is [`Mistakes`].
    pub async fn sound(mut self) -> Result<(Sources, config::Project)> {
        self.plan(Vec::new()).await?;
        Ok((self.sources, self.loaded.project))
    }

    /// The named tasks, or all of them when none is named.
    pub async fn select(&mut self, names: &[String]) -> Result<Vec<Task>> {
        let mut tasks = std::mem::take(&mut self.loaded.project.tasks);
        // A task with a mistake is not among them, and is not unknown either.
        if !self.loaded.mistakes.is_empty() {
            return Err(self.plan(tasks).await.err().expect("there are mistakes"));
        }
        if tasks.is_empty() {
            let message = format!("there are no tasks in {}", self.sources.root.join(FOLDER).join("tasks").display());
            let advice = "Write some with `orbi mine --limit 5` or `orbi add COMMIT`. `orbi demo` shows how they work.";
            bail!(Unusable::new(message, advice));
        }
        let known = || tasks.iter().map(|task| task.name.as_str());
        if let Some(name) = names.iter().find(|name| known().all(|known| known != *name)) {
            let advice = format!("The tasks are {}.", crate::grade::some_of(known()));
            bail!(Unusable::unknown("task", name, known(), &advice));
        }
        tasks.retain(|task| names.is_empty() || names.contains(&task.name));
        Ok(tasks)
    }

    /// The error is [`Mistakes`], with all that the files and these tasks' revisions have.
    pub async fn plan(&mut self, tasks: Vec<Task>) -> Result<Vec<Planned>> {
        let (mistakes, salvaged) =
            (std::mem::take(&mut self.loaded.mistakes), std::mem::take(&mut self.loaded.salvaged));
        Ok(self.sources.plan_all(tasks, mistakes, salvaged).await.map_err(Mistakes)?)
    }

    pub async fn plan_one(&mut self, name: &str) -> Result<Planned> {
        let tasks = self.select(&[name.to_owned()]).await?;
        Ok(self.plan(tasks).await?.remove(0))
    }
}

/// Plans the tasks that a command has just written, as every later command will read them. The error is [`Mistakes`].
pub async fn plan_written(sources: &Sources, is_written: impl Fn(&str) -> bool) -> Result<Vec<Planned>> {
    let mut loaded = config::load(&Disk::new(&sources.root));
    loaded.project.tasks.retain(|task| is_written(&task.name));
    Ok(sources.plan_all(loaded.project.tasks, loaded.mistakes, loaded.salvaged).await.map_err(Mistakes)?)
}

/// The plan, or why its revisions could not be had.
pub fn require(planned: Planned) -> Result<Plan> {
    planned.map_err(|undecided| anyhow::anyhow!("{}: {}", undecided.name, undecided.problems[0].message))
}

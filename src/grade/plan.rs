//! A task with every revision turned into the tree that its trial runs on.

use anyhow::Result;

use super::hidden::{Hidden, without_tasks};
use super::inline_tests::Unportable;
use crate::Unusable;
use crate::config::{Environment, Grader, KnownBad, Location, Mistake, Revision, Source, Task};
use crate::git::{BString, ByteSlice, Commit, Kind, Store, Tree, Version, folders_above};

/// One revision or candidate, ready for a trial.
#[derive(Clone, Debug)]
pub struct Subject {
    pub name: String,
    /// The commit that it is, or that it was made on.
    pub commit: Commit,
    /// The nearest tag that the checkout has.
    pub(super) local_tag: Option<String>,
    /// Its own files, less `.orbi/`.
    pub own: Tree,
    /// Those files under the grader's.
    pub tree: Tree,
}

pub struct Plan {
    pub task: Task,
    pub store: Store,
    /// The base as git has it, which patches apply to.
    pub base_version: Version,
    /// In the order of [`Task::revisions`].
    pub subjects: Vec<Subject>,
    hidden: Hidden,
}

pub enum Unplanned {
    Mistakes(Vec<Mistake>),
    /// Such as a remote that cannot be reached.
    Failed(anyhow::Error),
}

impl From<anyhow::Error> for Unplanned {
    fn from(error: anyhow::Error) -> Self {
        Self::Failed(error)
    }
}

/// For a task that has no file, in which a mistake could be shown.
impl From<Unplanned> for anyhow::Error {
    fn from(unplanned: Unplanned) -> Self {
        match unplanned {
            Unplanned::Failed(error) => error,
            Unplanned::Mistakes(found) => Unusable::new(&found[0].message, &found[0].suggestion).into(),
        }
    }
}

impl Unplanned {
    /// An [`Unusable`] is a mistake at the place that led to it.
    pub fn at(at: &Location, error: anyhow::Error) -> Self {
        match error.downcast() {
            Ok(Unusable { message, suggestion }) => {
                Self::Mistakes(vec![Mistake { at: at.clone(), message, suggestion }])
            }
            Err(error) => Self::Failed(error),
        }
    }
}

impl Plan {
    /// Fetches what is missing, so it blocks.
    pub fn new(task: Task, store: Store) -> Result<Self, Unplanned> {
        let revisions: Vec<_> = task.revisions().chain(&task.grader.from).collect();
        let versions = resolve_all(&store, &revisions)?;
        let (own, first_good) = (task.revisions().count(), 1 + task.bad.len());
        let (from_name, from) = match &task.grader.from {
            Some(from) => (&from.name, versions[own].tree),
            None => (&task.good[0].name, versions[first_good].tree),
        };
        require_hidden_files(&store, &task, from, from_name)?;
        require_cwd(&store, &task, versions[first_good].tree)?;

        let known = [&versions[..1], &versions[first_good..]].concat().iter().map(|version| version.tree).collect();
        let hidden = Hidden::new(&store, &task.grader, from, known)?;
        let mut plan = Self { base_version: versions[0], subjects: Vec::new(), hidden, store, task };
        let subjects =
            plan.task.revisions().zip(versions).map(|(revision, version)| plan.subject(&revision.name, version));
        plan.subjects = subjects.collect::<Result<_>>()?;
        Ok(plan)
    }

    /// A plan with nothing hidden, whose one revision is its base and its known-good.
    pub(super) fn visible(
        name: &str,
        store: Store,
        base: Version,
        environment: Environment,
        grader: Grader,
    ) -> Result<Self> {
        let at = Location::nowhere();
        let revision = Revision { name: base.commit.to_string(), source: Source::Commit, at: at.clone() };
        let task = Task {
            name: name.to_owned(),
            at,
            issue: String::new(),
            set: String::new(),
            repo: None,
            base: KnownBad { revision: revision.clone(), why: None, expect: Default::default() },
            good: vec![revision],
            bad: Vec::new(),
            environment,
            grader: Grader { from: None, files: Vec::new(), ..grader },
        };
        let hidden = Hidden::new(&store, &task.grader, base.tree, vec![base.tree])?;
        let mut plan = Self { base_version: base, subjects: Vec::new(), hidden, store, task };
        plan.subjects = vec![plan.subject("the base", base)?; 2];
        Ok(plan)
    }

    pub fn subject(&self, name: &str, version: Version) -> Result<Subject> {
        let own = without_tasks(&self.store, version.tree)?;
        Ok(Subject {
            name: name.to_owned(),
            commit: version.commit,
            local_tag: self.store.local_tag(version.commit),
            own,
            tree: self.hidden.lay_over(own)?,
        })
    }

    /// A revision or patch as the task names it, or else any that git knows, or else `base` or `good`.
    pub fn version_named(&self, name: &str) -> Result<Version> {
        let version = |subject: &Subject| Version { commit: subject.commit, tree: subject.own };
        if let Some(declared) = self.subjects.iter().find(|subject| subject.name == name) {
            return Ok(version(declared));
        }
        self.store.resolve(name).or_else(|error| match name {
            "base" => Ok(version(self.base())),
            "good" => Ok(version(self.good())),
            _ => Err(error),
        })
    }

    pub fn base(&self) -> &Subject {
        &self.subjects[0]
    }

    /// The first known-good.
    pub fn good(&self) -> &Subject {
        &self.subjects[self.first_good()]
    }

    /// Reads the trees, so it blocks.
    pub(super) fn inline_tests(&self) -> Result<Unportable> {
        Unportable::added(&self.store, &self.hidden, self.base().tree, self.good().tree)
    }

    /// Whether the task names `path` as the grader's.
    pub(super) fn supplies(&self, path: &[u8]) -> bool {
        self.hidden.supplies(path)
    }

    pub(super) fn first_good(&self) -> usize {
        1 + self.task.bad.len()
    }

    /// The files of `subject` that neither the base nor any known-good has.
    pub(super) fn new_files(&self, subject: &Subject) -> Result<Vec<BString>> {
        let mut new = Vec::new();
        for change in self.store.changes(self.base().tree, subject.tree)? {
            if change.before.is_none() && !self.hidden.is_known(&change.path)? {
                new.push(change.path);
            }
        }
        Ok(new)
    }

    /// The paths that `subject` changed from the base, and that the grader replaced or dropped.
    pub(super) fn overridden(&self, subject: &Subject) -> Result<Vec<String>> {
        let mut paths = Vec::new();
        for change in self.store.changes(self.base().own, subject.own)? {
            if self.store.entry(subject.tree, &change.path)?.filter(|entry| entry.as_tree().is_none()) != change.after {
                paths.push(change.path.to_string());
            }
        }
        Ok(paths)
    }
}

/// Every revision's version, or the mistakes in all of them. The first is the base.
fn resolve_all(store: &Store, revisions: &[&Revision]) -> Result<Vec<Version>, Unplanned> {
    let (mut versions, mut mistakes, mut failure) = (Vec::new(), Vec::new(), None);
    for revision in revisions {
        let version = match (&revision.source, versions.first()) {
            (Source::Commit, _) => store.resolve(&revision.name),
            (Source::Patch(patch), Some(&Some(base))) => store.apply(base, patch),
            (Source::Patch(_), _) => continue,
        };
        versions.push(version.as_ref().ok().copied());
        match version.map_err(|error| Unplanned::at(&revision.at, error)) {
            Ok(_) => {}
            Err(Unplanned::Mistakes(found)) => mistakes.extend(found),
            Err(failed) => failure = failure.or(Some(failed)),
        }
    }
    match failure {
        _ if !mistakes.is_empty() => Err(Unplanned::Mistakes(mistakes)),
        Some(failure) => Err(failure),
        None => Ok(versions.into_iter().flatten().collect()),
    }
}

/// A `hidden` that matches nothing would leave every candidate its own tests.
fn require_hidden_files(store: &Store, task: &Task, from: Tree, from_name: &str) -> Result<(), Unplanned> {
    let Some(hidden) = &task.grader.hidden else { return Ok(()) };
    if task.grader.files.iter().any(|file| hidden.value.matches(&file.path))
        || store.has_match(from, &hidden.value, |_| true)?
    {
        return Ok(());
    }
    let mut folders = store.list(from)?;
    folders
        .retain(|(name, entry)| entry.as_tree().is_some() && ["test", "spec"].iter().any(|it| name.contains_str(it)));
    let there = folders.first().map(|(name, _)| format!("It has a folder `{name}`. ")).unwrap_or_default();
    Err(Unplanned::Mistakes(vec![Mistake {
        at: hidden.at.clone(),
        message: format!("`hidden` matches no file in `{from_name}`, which supplies the tests of `{}`", task.name),
        suggestion: there
            + "Globs start at the repository's root, and only `**` crosses folders, as in `**/*_test.go`.",
    }]))
}

fn require_cwd(store: &Store, task: &Task, good: Tree) -> Result<(), Unplanned> {
    let cwd = &task.environment.cwd;
    let is_overlaid = task.grader.files.iter().any(|file| file.path.starts_with(&format!("{cwd}/")));
    // A link on the way may well lead to a folder.
    let is_link = |path| store.entry(good, path).is_ok_and(|entry| entry.is_some_and(|it| it.kind == Kind::Link));
    if cwd.is_empty() || is_overlaid || store.entry(good, cwd)?.is_some() || folders_above(cwd.as_bytes()).any(is_link)
    {
        return Ok(());
    }
    let message = format!("`cwd` is `{cwd}`, and `{}` has no such folder", task.good[0].name);
    Err(Unplanned::Mistakes(vec![Mistake::new(task.at.clone(), message, "Name a folder from the repository's root.")]))
}

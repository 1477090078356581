//! The configuration and workflow of a project, proven on its HEAD.

use std::collections::BTreeSet;
use std::rc::Rc;
use std::sync::LazyLock;

use anyhow::{Context, Result};
use regex::Regex;
use serde::Serialize;

use super::reader::unrecognised;
use super::screen::{globs, only_some_tests_fail, rig, with_last_words};
use super::{create, deliver_workflow, workflow};
use crate::config::{Defaults, FOLDER, Project, REPOSITORY, Recognised, recognitions};
use crate::git::{TreeFiles, Version};
use crate::grade::{Glance, Lab, Outcome, quoted, some_of};
use crate::{Unusable, change};

/// pytest's line for a module that it cannot import.
static UNLOADABLE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?m)^_* ?ERROR (?:collecting )?(\S+\.py)(?: |$)").expect("the pattern is fixed"));

#[derive(Serialize)]
pub struct Started {
    /// What the project was recognised as.
    pub project: Option<String>,
    pub written: Vec<String>,
    /// Files that were there before, and are as they were.
    pub kept: Vec<String>,
    /// Of the checks on HEAD.
    pub outcome: Outcome,
    pub passed: usize,
    pub seconds: f64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub log: Option<String>,
    pub notes: Vec<String>,
}

/// `declared` is what an existing `config.yml` says, which is then proven as it stands.
/// `delivering` asks for the workflow of `deliver` too.
pub async fn init(lab: &Rc<Lab>, declared: &Defaults, delivering: Option<&Project>) -> Result<Started> {
    let (root, store) = (&lab.sources.root, lab.sources.store(None)?);
    let no_commit = Unusable::new("this repository has no commit yet", "Commit the project and its tests first.");
    let head = store.resolve("HEAD").map_err(|error| if error.is::<Unusable>() { no_commit.into() } else { error })?;
    let ways: Vec<_> = recognitions(&TreeFiles { store: &store, tree: head.tree }).collect();
    let mut recipe = ways.first().map(|found| found.recipe.clone());
    let paths = ["yml", "yaml"].map(|extension| format!("{FOLDER}/config.{extension}"));

    let (mut written, mut kept, mut notes) = (Vec::new(), Vec::new(), Vec::new());
    let mut put = |path: &str, text: &str| {
        if create(&root.join(path), text.as_bytes())? { &mut written } else { &mut kept }.push(path.to_owned());
        anyhow::Ok(())
    };
    let glance = match paths.iter().find(|path| root.join(path).symlink_metadata().is_ok()) {
        Some(existing) => {
            let glance = glance_at(lab, head, declared).await?;
            put(existing, "")?;
            glance
        }
        None => {
            let (mended, glance) = first_that_passes(lab, head, ways, &mut notes).await?;
            put(&paths[0], &mended.config)?;
            recipe = Some(mended.recipe);
            glance
        }
    };
    let branch = store.default_branch().unwrap_or_else(|| "main".to_owned());
    let path = workflow::existing(root).unwrap_or_else(|| workflow::PATH.to_owned());
    put(&path, &workflow::text(recipe.as_ref().map(|recipe| recipe.toolchain), &branch))?;
    if let Some(project) = delivering {
        let toolchain = recipe.as_ref().map(|recipe| recipe.toolchain);
        put(deliver_workflow::PATH, &deliver_workflow::text(root, toolchain, project))?;
        notes.extend(deliver_workflow::notes(project));
    }
    let workflows: Vec<_> = written.iter().map(String::as_str).filter(|path| !path.starts_with(FOLDER)).collect();
    if !workflows.is_empty() {
        let files = workflows.join(" and ");
        notes.push(format!("Replace `{REPOSITORY}` in {files} with the GitHub repository that holds orbi."));
    }

    let is_ignored = |path: &&String| store.checkout().is_some_and(|checkout| checkout.ignores(path));
    for path in [&format!("{FOLDER}/tasks/a.yml"), &paths[0]].iter().filter(|path| is_ignored(path)).take(1) {
        notes.push(format!(
            "git ignores files in {FOLDER}/, so CI would not get them. `git check-ignore -v {path}` shows the rule."
        ));
    }
    let has_passed = glance.outcome == Outcome::Pass;
    Ok(Started {
        project: recipe.map(|recipe| recipe.name),
        written,
        kept,
        outcome: glance.outcome,
        passed: glance.passed.len(),
        seconds: glance.seconds,
        reason: (!has_passed).then(|| glance.cause()),
        log: glance.log.filter(|_| !has_passed),
        notes,
    })
}

/// Where none passes, the first, with its failure.
async fn first_that_passes(
    lab: &Rc<Lab>,
    head: Version,
    ways: Vec<Recognised>,
    notes: &mut Vec<String>,
) -> Result<(Recognised, Glance)> {
    let mut first: Option<(Recognised, Glance)> = None;
    for way in ways {
        if first.is_some() {
            tracing::info!("trying {}", way.recipe.name);
        }
        let (mended, glance) = mend(lab, head, way, notes).await?;
        if glance.outcome == Outcome::Pass {
            let refused = first.map(|(way, glance)| (way.recipe.name, with_last_words(&glance)));
            notes.extend(refused.map(|(name, cause)| format!("The first choice, {name}, did not pass: {cause}.")));
            return Ok((mended, glance));
        }
        let has_hung = glance.timed_out;
        first.get_or_insert((mended, glance));
        if has_hung {
            break;
        }
    }
    Ok(first.ok_or_else(unrecognised)?)
}

/// Leaves out the few tests that cannot pass here, if that makes HEAD pass.
async fn mend(
    lab: &Rc<Lab>,
    head: Version,
    found: Recognised,
    notes: &mut Vec<String>,
) -> Result<(Recognised, Glance)> {
    let first = glance_at(lab, head, &found.defaults).await?;
    let (mut mended, mut glance, mut told) = (found.clone(), first.clone(), Vec::new());

    let log = first.log.as_deref().filter(|_| first.outcome == Outcome::Fail && first.passed.is_empty());
    let unloadable: BTreeSet<_> =
        UNLOADABLE.captures_iter(log.unwrap_or_default()).map(|it| it.extract::<1>().1[0]).collect();
    if !unloadable.is_empty() {
        mended.recipe.check.extend(unloadable.iter().map(|file| format!(" --ignore={}", quoted(file))));
        mended = Recognised::new(mended.recipe).context("a test file's name is no valid text")?;
        glance = glance_at(lab, head, &mended.defaults).await?;
        told.push(format!("The check leaves out {}, which cannot be imported.", some_of(unloadable)));
    }
    if only_some_tests_fail(&glance) {
        let failed = some_of(glance.failed.iter().map(String::as_str));
        told.push(format!("`grader.ignore` leaves out what failed on HEAD, perhaps for want of a network: {failed}."));
        mended.recipe.ignore = globs(&glance.failed).collect();
        mended = Recognised::new(mended.recipe).context("a test's id is no valid text")?;
        glance = glance_at(lab, head, &mended.defaults).await?;
    }
    if glance.outcome != Outcome::Pass {
        return Ok((found, first));
    }
    notes.extend(told);
    Ok((mended, glance))
}

/// One trial of a commit as it is.
pub(super) async fn glance_at(lab: &Rc<Lab>, version: Version, defaults: &Defaults) -> Result<Glance> {
    let task = change::task(&lab.sources.store(None)?, version, version, defaults)?;
    let rig = rig(lab, crate::config::Task { name: "HEAD".to_owned(), ..task }).await?;
    rig.glance(rig.plan.good()).await
}

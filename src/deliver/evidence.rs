//! `deliver.require_evidence`: the harness that ships is one that was tested.

use anyhow::Result;

use crate::check::Span;
use crate::config::{self, FOLDER, Project};
use crate::git::{Store, TreeFiles};
use crate::grade::{Code, Finding, Lab, TaskResult, pasted};
use crate::harness::Crew;
use crate::harness::results::Results;
use crate::process::blocking;
use crate::study::{Archive, BRANCH};

const NAME: &str = "(deliver)";

/// The problem of a change that alters the delivering harness, or drops the rule. `None` where there is none.
pub async fn untested_harness(lab: &Lab, span: Span) -> Result<Option<TaskResult>> {
    let store = lab.sources.store(None)?;
    let read = |tree| config::load_without_tasks(&TreeFiles { store: &store, tree }).project;
    let (base, head) = (read(span.base.tree), read(span.head.tree));
    if !base.deliver.require_evidence && !head.deliver.require_evidence {
        return Ok(None);
    }
    let mut problems = Vec::new();
    if !head.deliver.require_evidence {
        let next = "Restore it, or have a maintainer accept the weakening.";
        problems.push(Finding::new(Code::Weakened, "`deliver.require_evidence` was turned off.", next));
    }
    let crew = |it: &Project| Some(Crew::unchecked(it.harness(&it.deliver.harness).ok()?, it.providers.clone(), lab));
    if let Some(changed) = crew(&head).filter(|new| crew(&base).is_none_or(|old| old.digest != new.digest)) {
        problems.extend(match stored_runs(lab, &store, span).await {
            Ok(archive) if has_scored(&changed, &archive) => None,
            Ok(_) => Some(no_evidence(&changed.harness.name)),
            Err(error) => {
                let message = format!("The stored runs of the delivering harness cannot be read: {error:#}.");
                Some(Finding::new(Code::Error, message, "Mend that cause and run again."))
            }
        });
    }
    let file = Some(format!("{FOLDER}/config.yml"));
    Ok((!problems.is_empty()).then(|| TaskResult { problems, ..TaskResult::compared(NAME, file) }))
}

fn has_scored(crew: &Crew, archive: &Archive) -> bool {
    archive.scored_runs().any(|record| crew.has_made(record))
}

fn no_evidence(name: &str) -> Finding {
    let word = pasted(name);
    Finding::new(
        Code::NoEvidence,
        format!("This changes the delivering harness `{name}`, and no scored run of exactly this version is stored."),
        format!("Run `orbi run --harness {word}` on this branch, and `orbi publish` to add the runs to `{BRANCH}`."),
    )
}

/// Those on the results branch, and those of this checkout unless the change itself could have brought them.
async fn stored_runs(lab: &Lab, store: &Store, span: Span) -> Result<Archive> {
    let (store, results) = (store.clone(), Results::of_project(&lab.sources.root, None));
    blocking(move || {
        let is_own = store.entry(span.head.tree, FOLDER)?.and_then(|entry| entry.as_tree()).is_some()
            && store.entry(span.head.tree, format!("{FOLDER}/results"))?.is_none();
        let own = if is_own { Archive::of_folder(&results)? } else { Archive::default() };
        Ok(if store.has_remote() { own.merge(Archive::of_branch(&store)?) } else { own })
    })
    .await
}

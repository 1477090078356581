//! `orbi check`: the gate for a pull request.

use std::process::ExitCode;
use std::time::Instant;

use anyhow::{Context, Result};

use super::console::Console;
use super::options::{CalibrationOptions, RunOptions};
use super::project::find_root;
use crate::Unusable;
use crate::check::{self, Base, Checked, Request, Span};
use crate::config::Disk;
use crate::git::{Checkout, Store};
use crate::github::{ACCEPT_WEAKER, Acceptance, Client, Event, Proposal};
use crate::grade::{Sources, Trust, Unplanned};
use crate::process::blocking;
use crate::report::{self, Document, Gate};

#[derive(clap::Args)]
pub struct Args {
    /// Judge what has changed since the head left this revision [default: the event's base, or the default branch]
    #[arg(long, value_name = "REV")]
    base: Option<String>,
    /// Only warn where .orbi/ demands less than it does on the base, or a guard finds a regression
    #[arg(long)]
    accept_weaker: bool,
    #[command(flatten)]
    calibration: CalibrationOptions,
    #[command(flatten)]
    run: RunOptions,
}

impl Args {
    pub async fn run(self, console: &Console) -> Result<ExitCode> {
        let start = Instant::now();
        let event = Event::from_env()?;
        let (root, checkout) = find_root(&std::env::current_dir().context("the current folder is gone")?)?;
        let sources = Sources::new(&root, checkout, self.run.cache.place()?.as_ref())?;
        let store = sources.store(None);
        let (span, lab) = tokio::join!(self.span(store, event.as_ref()), self.run.lab(sources, console));
        let (span, lab) = match span {
            Err(error) if self.base.is_some() && error.is::<Unusable>() => return Err(error),
            span => (span, lab?),
        };

        let found = span.as_ref().ok().copied().flatten();
        let calibration = &|configured| self.calibration.over(configured);
        let request = Request { span: found, files: &Disk::new(&root), calibration, trust: Trust::Declared };
        let (document, is_noteworthy) = match check::run(&lab, request).await {
            Err(Unplanned::Failed(error)) => return Err(error),
            Err(Unplanned::Mistakes(mistakes)) => (Document::Mistakes(mistakes), true),
            Ok(mut checked) => {
                if let Some(span) = found {
                    checked.tasks.extend(crate::deliver::untested_harness(&lab, span).await?);
                }
                match span {
                    Ok(Some(span)) => self.weigh(&mut checked, event.as_ref(), &lab.sources.store(None)?, span).await,
                    Ok(None) => checked.notes.push(NO_COMMIT.to_owned()),
                    Err(cause) => checked.lacks_base(&cause, self.excuse(event.as_ref()).is_none()),
                }
                let is_noteworthy = checked.is_noteworthy();
                let Checked { tasks, guards, notes, .. } = checked;
                let (isolation, seconds) =
                    (Some(lab.sandbox.isolation.as_str().to_owned()), start.elapsed().as_secs_f64());
                (Document::Calibration(Gate { tasks, guards, notes, isolation, seconds }), is_noteworthy)
            }
        };
        if let Some(Event::PullRequest(proposal)) = &event
            && let Err(error) = comment(proposal, &document, is_noteworthy).await
            && is_noteworthy
        {
            tracing::warn!("no comment was left on the pull request: {error:#}");
        }
        Ok(console.conclude(&document))
    }

    /// `None` where there is no commit to compare with, and none was asked for.
    async fn span(&self, store: Result<Store>, event: Option<&Event>) -> Result<Option<Span>> {
        let base = self.base.clone().map(Base::ForkedFrom).or(event.map(Event::base));
        if base.is_none() && !store.as_ref().is_ok_and(|store| store.checkout().and_then(Checkout::head).is_some()) {
            return store.err().filter(|error| !error.is::<Unusable>()).map_or(Ok(None), Err);
        }
        let (store, in_workflow) = (store?, event.is_some());
        blocking(move || {
            // What earlier steps of a job left in the checkout is no part of the change.
            let head = if in_workflow { store.resolve("HEAD") } else { store.working_tree() }?;
            Ok(Some(Span { base: base.unwrap_or(Base::DefaultBranch).find(&store, head.commit)?, head }))
        })
        .await
    }

    /// Why weakening only warns, without anyone being asked.
    fn excuse(&self, event: Option<&Event>) -> Option<&'static str> {
        match event {
            _ if self.accept_weaker => Some("Accepted with `--accept-weaker`."),
            Some(Event::Landing(_)) => {
                Some("That blocks a pull request, and only warns on a push or in a merge queue.")
            }
            _ => None,
        }
    }

    async fn weigh(&self, checked: &mut Checked, event: Option<&Event>, store: &Store, span: Span) {
        if let Some(why) = self.excuse(event) {
            return checked.excuse_weakening(why);
        }
        let (Some(Event::PullRequest(proposal)), true) = (event, checked.is_weakened()) else { return };
        let acceptance =
            async { Client::from_env(None)?.acceptance(proposal, &checked.scope, store, span.head.commit).await };
        let state = match acceptance.await {
            Ok(Acceptance::By(login)) => {
                return checked.excuse_weakening(&format!("Accepted by `{login}` with the label `{ACCEPT_WEAKER}`."));
            }
            Ok(Acceptance::NoLabel) => String::new(),
            Ok(Acceptance::Unauthorised) => " It was set by someone without write permission: remove it first.".into(),
            Ok(Acceptance::Lapsed) => {
                " It has lapsed, as `.orbi/` or the code that regressed has changed since it was set: remove it first."
                    .into()
            }
            Err(error) => format!(" The label could not be confirmed: {error:#}"),
        };
        checked.advise_on_accepting(&format!("have a maintainer add the label `{ACCEPT_WEAKER}`.{state}"));
    }
}

const NO_COMMIT: &str =
    "Weakening, guards and a change's own tests were not judged: there is no commit here to compare with.";

/// An earlier comment is brought up to date even when there is no more to say.
async fn comment(proposal: &Proposal, document: &Document, is_noteworthy: bool) -> Result<()> {
    let client = Client::from_env(None)?;
    let mut comment = client.marked_comment(proposal.number, "check");
    if is_noteworthy || comment.exists().await? {
        comment.set(&report::comment(document, &proposal.head)).await?;
    }
    Ok(())
}

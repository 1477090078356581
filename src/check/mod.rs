//! The gate for a pull request: calibrate every task, refuse weakening, and test the change's own tests.

mod baseline;
mod checked;
mod definition;
mod losses;
mod own_tests;
mod pairing;
mod span;
mod strays;
mod tried;
mod weakening;

use std::rc::Rc;

use anyhow::Result;

pub use checked::Checked;
pub use definition::fingerprint;
pub use span::{Base, Span};

use self::baseline::Baseline;
use crate::config::{self, CalibrationSettings, CheckSettings, Files, Loaded, Project};
use crate::git::TreeFiles;
use crate::grade::{Lab, Unplanned};

pub struct Request<'a> {
    /// `None` when there is nothing to compare with, so that only the tasks are judged.
    pub span: Option<Span>,
    /// The head's files, which `.orbi/` is read from.
    pub files: &'a dyn Files,
    /// What the caller makes of the configured settings.
    pub calibration: &'a dyn Fn(CalibrationSettings) -> CalibrationSettings,
}

/// The gate on two versions of the lab's own repository, as the head's `.orbi/` configures it.
pub async fn between(lab: &Rc<Lab>, span: Span) -> Result<Checked, Unplanned> {
    let files = TreeFiles { store: &lab.sources.store(None)?, tree: span.head.tree };
    run(lab, Request { span: Some(span), files: &files, calibration: &|configured| configured }).await
}

/// Prints nothing. Weakening is among the problems until [`Checked::excuse_weakening`].
pub async fn run(lab: &Rc<Lab>, Request { span, files, calibration }: Request<'_>) -> Result<Checked, Unplanned> {
    let reading = span.map(|span| Baseline::read(lab, span.base)).transpose()?;
    let Loaded { project, mistakes, salvaged } = config::load(files);
    let baseline = match reading {
        Some(reading) => reading.await?,
        None => None,
    };
    let planned = {
        let _head = span.map(|span| anyhow::Ok(lab.sources.store(None)?.assume_head(span.head))).transpose()?;
        lab.sources.plan_all(project.tasks.clone(), mistakes, salvaged).await.map_err(Unplanned::Mistakes)?
    };
    let (settings, modes) = (calibration(project.calibration), stricter(&project, baseline.as_ref()));

    let own_tests = async { Some(own_tests::judge(lab, span?, &project.defaults, settings, modes).await) };
    let (mut tried, own_tests) = tokio::join!(tried::try_all(lab, planned, settings), own_tests);

    let mut checked = Checked::new(modes);
    let mut apart = Vec::new();
    if let Some(baseline) = &baseline {
        let pairs = baseline.pair_with(lab, &project, &tried, calibration).await?;
        apart.extend(weakening::of_configuration(baseline, &project, files));
        for pair in &pairs {
            pair.mark_existing(&mut tried);
            apart.extend(weakening::of_task(pair, baseline, &project, &mut tried, &mut checked.notes));
        }
    }
    checked.add_pinned(tried.into_iter().map(|tried| tried.result).collect());
    checked.notes.extend(strays::notes(files, project.tasks.is_empty()));
    checked.tasks.extend(apart);
    if let Some((result, notes)) = own_tests {
        checked.tasks.extend(result);
        checked.notes.extend(notes);
    }
    Ok(checked)
}

/// The base branch's modes judge the change that lowers them.
fn stricter(head: &Project, baseline: Option<&Baseline>) -> CheckSettings {
    let (head, base) = (head.check, baseline.map_or(head.check, |baseline| baseline.project.check));
    CheckSettings {
        change: head.change.max(base.change),
        existing: head.existing.max(base.existing),
        budget: head.budget.max(base.budget),
    }
}

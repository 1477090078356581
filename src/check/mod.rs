//! The gate for a pull request: calibrate every task, refuse weakening, test the change's own tests, run the guards.

mod baseline;
mod checked;
mod definition;
mod guard_losses;
mod guards;
mod losses;
mod own_tests;
mod pairing;
mod scope;
mod span;
mod strays;
mod tried;
mod weakening;

use std::rc::Rc;

use anyhow::Result;

pub use checked::Checked;
pub use scope::Scope;
pub use span::{Base, Span};

use self::baseline::Baseline;
use crate::config::{self, CalibrationSettings, CheckSettings, Environment, Files, Loaded, Project};
use crate::git::TreeFiles;
use crate::grade::{Lab, Trust, Unplanned};

pub struct Request<'a> {
    /// `None` when there is nothing to compare with, so that only the tasks are judged.
    pub span: Option<Span>,
    /// The head's files, which `.orbi/` is read from.
    pub files: &'a dyn Files,
    /// What the caller makes of the configured settings.
    pub calibration: &'a dyn Fn(CalibrationSettings) -> CalibrationSettings,
    /// Whose code the head is.
    pub trust: Trust,
}

/// The gate on a head that an agent wrote, as its `.orbi/` configures it. No setup of that head gets `setup.pass_env`.
pub async fn between(lab: &Rc<Lab>, span: Span) -> Result<Checked, Unplanned> {
    let files = TreeFiles { store: &lab.sources.store(None)?, tree: span.head.tree };
    run(
        lab,
        Request { span: Some(span), files: &files, calibration: &|configured| configured, trust: Trust::Candidate },
    )
    .await
}

/// Prints nothing. Weakening and regressions are among the problems until [`Checked::excuse_weakening`].
pub async fn run(lab: &Rc<Lab>, request: Request<'_>) -> Result<Checked, Unplanned> {
    let Request { span, files, calibration, trust } = request;
    let reading = span.map(|span| Baseline::read(lab, span.base)).transpose()?;
    let Loaded { project, mistakes, salvaged } = config::load(files);
    let baseline = match reading {
        Some(reading) => reading.await?,
        None => None,
    };
    let (mut tasks, mut defaults) = (project.tasks.clone(), project.defaults.clone());
    if trust == Trust::Candidate {
        let on_head = tasks.iter_mut().filter(|task| definition::names_head(task)).map(|task| &mut task.environment);
        on_head.chain([&mut defaults.environment]).for_each(withhold_secrets);
    }
    let planned = {
        let _head = span.map(|span| anyhow::Ok(lab.sources.store(None)?.assume_head(span.head))).transpose()?;
        lab.sources.plan_all(tasks, mistakes, salvaged).await.map_err(Unplanned::Mistakes)?
    };
    let (settings, modes) = (calibration(project.calibration), stricter(&project, baseline.as_ref()));

    let own_tests = async { Some(own_tests::judge(lab, span?, &defaults, settings, modes).await) };
    let guarded = async { Some(guards::judge(lab, span?, baseline.as_ref(), &project, trust).await) };
    let (mut tried, own_tests, guarded) = tokio::join!(tried::try_all(lab, planned, settings), own_tests, guarded);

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
    checked.add_guards(guarded.transpose()?.unwrap_or_default());
    if let Some((result, notes)) = own_tests {
        checked.tasks.extend(result);
        checked.notes.extend(notes);
    }
    checked.advise_on_accepting("pass `--accept-weaker`.");
    Ok(checked)
}

fn withhold_secrets(environment: &mut Environment) {
    environment.setup.iter_mut().for_each(|setup| setup.pass_env.clear());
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

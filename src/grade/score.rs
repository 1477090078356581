//! Grading a candidate with a calibrated grader, and opening a tree's workspace for a person.

use anyhow::{Result, bail};

use super::calibration::Evidence;
use super::rig::{Attempt, Trust, conditions};
use super::setups::{self, Prepared};
use super::trial::{Mishap, Trial};
use super::verdict::{Judge, Standing};
use super::{Calibrated, Calibration, Outcome, Rig, ScoreOutcome, ScoreResult, Subject, TaskResult};
use crate::git::Version;
use crate::process::{Exit, blocking};
use crate::sandbox::Files;

impl ScoreResult {
    /// For a candidate that was not tried, because `calibration` has problems.
    pub fn unscored(candidate: &str, calibration: TaskResult) -> Self {
        Self {
            task: calibration.name.clone(),
            candidate: candidate.to_owned(),
            outcome: ScoreOutcome::Unscored,
            failed: Vec::new(),
            missing: Vec::new(),
            reason: Some("the grader is not calibrated".into()),
            overridden: Vec::new(),
            log: None,
            cached: false,
            calibration,
        }
    }
}

/// A candidate's tree as it was tried, and what came of it.
struct Tried {
    subject: Subject,
    trial: Trial,
    /// Its setup failed where the known-good's, run just after, did not.
    broke_setup: bool,
}

impl Calibrated<'_> {
    pub async fn score(self, name: &str, candidate: Version) -> Result<ScoreResult> {
        let Calibration { rig, standard, result, repeat } = self.0;
        let (plan, own_name) = (rig.plan.clone(), name.to_owned());
        let subject = blocking(move || plan.subject(&own_name, candidate)).await?;

        let key = rig.settled_key(subject.tree, 1);
        let tried = match rig.lab.sources.cache.trials().get(key) {
            Some(observation) => Tried { subject, trial: Ok(observation), broke_setup: false },
            None => {
                // Unpinned dependencies drift, so the grader has to hold on this machine's present setups too.
                let (evidence, present) = rig.gather(*repeat, rig.settled(*repeat).await?).await?;
                if !present.result.calibrated {
                    return Ok(ScoreResult::unscored(name, present.result));
                }
                self.try_candidate(&evidence, &subject).await?
            }
        };

        let grade = standard.grade(&rig.plan.task.grader, &tried.trial);
        let (outcome, reason) = match grade.outcome {
            _ if tried.broke_setup => (ScoreOutcome::Fail, Some("its changes broke the setup".to_owned())),
            Outcome::Pass => (ScoreOutcome::Pass, None),
            Outcome::Fail => (ScoreOutcome::Fail, grade.verdict.reason.clone()),
            Outcome::Error => (ScoreOutcome::Error, grade.verdict.reason.clone()),
        };
        Ok(ScoreResult {
            task: result.name.clone(),
            candidate: name.to_owned(),
            outcome,
            failed: grade.verdict.failed(),
            missing: grade.missing.clone(),
            reason,
            overridden: rig.plan.overridden(&tried.subject)?,
            log: grade.verdict.log(),
            cached: tried.trial.as_ref().is_ok_and(|observation| observation.cached),
            calibration: result.clone(),
        })
    }

    async fn try_candidate(self, evidence: &Evidence, candidate: &Subject) -> Result<Tried> {
        let rig = &self.0.rig;
        let good = rig.plan.first_good();
        let subject = rig.without_plants(candidate, async || evidence.prepared(good)).await?;
        let specimen = rig.specimen(&subject, Trust::Candidate).await?;
        let prepared = match self.borrow_from_base(evidence, &subject).await? {
            Some(borrowed) => borrowed,
            None => rig.lab.setups.own(&rig.lab, &specimen.order).await,
        };
        let attempt = rig.attempt(&specimen, &prepared, rig.manner(evidence.files, 1)).await;
        self.keep(&attempt, candidate, &subject);

        let broke_setup = matches!(attempt.trial, Err(Mishap::Setup { .. })) && {
            let control = rig.specimen(rig.plan.good(), Trust::Candidate).await?;
            setups::build(&rig.lab, &control.order).await.is_ok()
        };
        Ok(Tried { subject, trial: attempt.trial, broke_setup })
    }

    /// The base's setup, if the candidate has the base's inputs and sharing is proven there. No other tree's
    /// will do: what setup made on the known-good can hold the fix.
    async fn borrow_from_base(self, evidence: &Evidence, candidate: &Subject) -> Result<Option<Prepared>> {
        let Calibration { rig, standard, .. } = self.0;
        let (base, wanted) =
            (rig.bare(rig.plan.base(), Trust::Declared).await?, rig.bare(candidate, Trust::Declared).await?);
        let under_grader = rig.specimen(candidate, Trust::Declared).await?;
        if wanted.order.group != base.order.group && under_grader.order.group != base.order.group {
            return Ok(None);
        }
        let Ok(instance) = rig.lab.setups.own(&rig.lab, &base.order).await else { return Ok(None) };
        if !instance.fits(&under_grader.order).await {
            return Ok(None);
        }
        let prepared = Ok(instance);
        let proven = rig.plan.task.environment.setup.is_none() || {
            let base_fails = async {
                let attempt = rig.attempt(evidence.specimen(0), &prepared, rig.manner(evidence.files, 1)).await;
                let fails = standard.grade(&rig.plan.task.grader, &attempt.trial).outcome == Outcome::Fail;
                fails.then(|| attempt.keep()).is_some()
            };
            let good_passes = rig.passes(evidence.specimen(rig.plan.first_good()), &prepared, evidence.files, standard);
            tokio::join!(base_fails, good_passes) == (true, true)
        };
        Ok(proven.then_some(prepared))
    }

    fn keep(self, attempt: &Attempt, candidate: &Subject, as_tried: &Subject) {
        let Calibration { rig, standard, .. } = self.0;
        let verdict = Judge { grader: &rig.plan.task.grader, unstable: &standard.unstable }.judge(&attempt.trial);
        if let (Ok(observation), false) =
            (&attempt.trial, matches!(verdict.standing, Standing::Error | Standing::TimedOut))
        {
            attempt.keep();
            // Which files were dropped is known only with a setup at hand.
            if candidate.tree == as_tried.tree {
                rig.lab.sources.cache.trials().put(rig.settled_key(candidate.tree, 1), observation);
            }
        }
    }
}

impl Rig {
    /// Runs bash with `args` in the workspace that a trial of `subject` gets on a setup of its own.
    pub async fn shell(&self, subject: &Subject, args: Vec<String>) -> Result<Exit> {
        let is_declared = self.plan.subjects.iter().any(|declared| declared.own == subject.own);
        let trust = if is_declared { Trust::Declared } else { Trust::Candidate };
        let good = self.specimen(self.plan.good(), Trust::Declared).await?;
        let subject =
            self.without_plants(subject, async || self.lab.setups.shared(&self.lab, &good.order).await).await?;
        let specimen = self.specimen(&subject, trust).await?;
        let mut prepared = self.lab.setups.own(&self.lab, &specimen.order).await;
        if prepared.is_err() {
            prepared = self.lab.setups.own(&self.lab, &self.bare(&subject, trust).await?.order).await;
        }
        let instance = match prepared {
            Ok(instance) => instance,
            Err(Mishap::Setup { exit, log }) => bail!("the setup {exit}:\n{log}"),
            Err(Mishap::Machine(cause)) => bail!(cause),
        };
        let manner = self.manner(Files::Layered, 1);
        conditions(&specimen, &instance, manner).enter(&self.lab, &self.plan, args).await
    }
}

//! Grading a candidate with a calibrated grader, and opening a tree's workspace for a person.

use std::collections::BTreeSet;

use anyhow::{Result, bail};

use super::calibration::Evidence;
use super::rig::{Attempt, Trust, conditions};
use super::setups::Prepared;
use super::trial::{Mishap, Trial};
use super::verdict::{Judge, Standing};
use super::{
    Calibrated, Calibration, Outcome, Rig, ScoreOutcome, ScoreResult, Subject, Supply, TaskResult, is_documentation,
    supply,
};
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
        self.score_in(&self.0.rig, name, candidate).await
    }

    /// `rig` is the calibration's, with any supply.
    pub(super) async fn score_in(self, rig: &Rig, name: &str, candidate: Version) -> Result<ScoreResult> {
        let Calibration { rig: own_rig, standard, result, repeat } = self.0;
        let (plan, own_name) = (rig.plan.clone(), name.to_owned());
        let subject = blocking(move || plan.subject(&own_name, candidate)).await?;

        let key = rig.settled_key(&subject, 1);
        let tried = match rig.lab.sources.cache.trials().get(key).filter(|_| !rig.supply.is_sealed()) {
            Some(observation) => Tried { subject, trial: Ok(observation), broke_setup: false },
            None => {
                // Unpinned dependencies drift, so the grader has to hold on this machine's present setups too.
                let (evidence, present) = own_rig.gather(*repeat, own_rig.settled(*repeat).await?).await?;
                if !present.result.calibrated {
                    return Ok(ScoreResult::unscored(name, present.result));
                }
                self.try_candidate(rig, &evidence, &subject).await?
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

    async fn try_candidate(self, rig: &Rig, evidence: &Evidence, candidate: &Subject) -> Result<Tried> {
        let good = rig.plan.first_good();
        let subject = rig.without_plants(candidate, async || evidence.prepared(good)).await?;
        let specimen = rig.specimen(&subject, Trust::Candidate).await?;
        let manner = rig.manner(evidence.files, 1);
        let mut on_loan = None;
        if let Some(prepared) = self.borrow_from_base(rig, evidence, &subject).await? {
            let attempt = rig.attempt(&specimen, &prepared, manner).await;
            if !self.needs_own_setup(&attempt, &subject)? {
                self.keep(rig, &attempt, candidate, &subject);
                return Ok(Tried { subject, trial: attempt.trial, broke_setup: false });
            }
            on_loan = Some(attempt);
        }
        let mut attempt = rig.attempt_alone(&specimen, evidence.files).await;
        let mut rig = rig.clone();
        if rig.supply.is_sealed() && !self.stands_under_seal(&rig, evidence, &attempt).await? {
            rig = rig.supplied(Supply::Network);
            attempt = self.try_with_network(&rig, evidence, &subject).await?;
        }
        let rig = &rig;
        let setup_failed = matches!(attempt.trial, Err(Mishap::Setup { .. }));
        let broke_setup = setup_failed && {
            let control = rig.specimen(rig.plan.good(), Trust::Candidate).await?;
            supply::build(&rig.lab, &control.order).await.is_ok()
        };
        // A setup that needs secrets cannot be run for a candidate, so its `inputs` are all there is to go by.
        let needs_secrets = rig.plan.task.environment.setup.as_ref().is_some_and(|setup| !setup.pass_env.is_empty());
        if let Some(borrowed) = on_loan.filter(|_| setup_failed && !broke_setup && needs_secrets) {
            attempt = borrowed;
        }
        self.keep(rig, &attempt, candidate, &subject);
        Ok(Tried { subject, trial: attempt.trial, broke_setup })
    }

    pub(super) fn has_passed(self, attempt: &Attempt) -> bool {
        self.0.standard.grade(&self.0.rig.plan.task.grader, &attempt.trial).outcome == Outcome::Pass
    }

    /// The proof of sharing covers only the files that the fix changes. Setup may hold a stale copy of any
    /// other file that it read, and may lack what a new one asks for.
    fn needs_own_setup(self, attempt: &Attempt, candidate: &Subject) -> Result<bool> {
        let rig = &self.0.rig;
        let Some(instance) = attempt.instance.as_ref().filter(|instance| rig.is_borrowed(instance, candidate)) else {
            return Ok(false);
        };
        let changed = |tree| rig.plan.store.changes(rig.plan.base().tree, tree);
        let proven: BTreeSet<_> = changed(rig.plan.good().tree)?.into_iter().map(|change| change.path).collect();
        let passed = self.has_passed(attempt);
        let mut unproven = changed(candidate.tree)?;
        unproven.retain(|change| !proven.contains(&change.path) && !is_documentation(&change.path));
        Ok(unproven.iter().any(|it| instance.image.footprint.may_have_read(&it.path) || !passed && it.before.is_none()))
    }

    /// The base's setup, if the candidate has the base's inputs and sharing is proven there. No other tree's
    /// will do: what setup made on the known-good can hold the fix.
    pub(super) async fn borrow_from_base(
        self,
        rig: &Rig,
        evidence: &Evidence,
        candidate: &Subject,
    ) -> Result<Option<Prepared>> {
        let standard = &self.0.standard;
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
        let proven = rig.plan.task.environment.setup.is_none() && !rig.supply.is_sealed() || {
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

    fn keep(self, rig: &Rig, attempt: &Attempt, candidate: &Subject, as_tried: &Subject) {
        let standard = &self.0.standard;
        let verdict = Judge { grader: &rig.plan.task.grader, unstable: &standard.unstable }.judge(&attempt.trial);
        if let (Ok(observation), false) =
            (&attempt.trial, matches!(verdict.standing, Standing::Error | Standing::TimedOut))
        {
            attempt.keep();
            // Which files were dropped is known only with a setup at hand.
            if candidate.tree == as_tried.tree && !rig.supply.is_sealed() {
                rig.lab.sources.cache.trials().put(rig.settled_key(candidate, 1), observation);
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

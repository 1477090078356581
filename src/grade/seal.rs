//! Scoring the work of a sealed run. A pass must owe nothing to the network or to the machine's package caches, where a
//! release can hold the fix. A fail must owe nothing to their absence.

use anyhow::{Result, ensure};

use super::calibration::Evidence;
use super::rig::Attempt;
use super::trial::Mishap;
use super::workshop::of_base;
use super::{Calibrated, Rig, ScoreResult, Subject, Supply, Trust};
use crate::git::Version;

const DOUBT: &str = "it passes only when its setup has the network, where a release can hold the fix. If the patch \
    fetches no such release, `orbi score --patch` gives its verdict";
/// The next step for a task that cannot do without the machine's package caches.
pub(super) const MEND_CACHES: &str = "Have `setup` fetch all that the checks need. Where no registry can be reached, \
    `--isolation copy --unsealed` runs with those caches, and with your own access";

impl Calibrated<'_> {
    pub async fn score_sealed(self, name: &str, candidate: Version) -> Result<ScoreResult> {
        let rig = self.0.rig.supplied(Supply::Network);
        let base = of_base(&rig.lab, &rig.bare(rig.plan.base(), Trust::Declared).await?.order).await?;
        self.score_in(&rig.supplied(Supply::stock(&base, rig.plan.base().tree)), name, candidate).await
    }

    /// No agent starts on a task that no sealed candidate could pass.
    pub(super) async fn require_own_packages(self, evidence: &Evidence) -> Result<()> {
        ensure!(
            self.good_passes(&self.0.rig.supplied(Supply::Network), evidence, Trust::Declared).await?,
            "the known-good fails without the machine's package caches, which agents do not get. {MEND_CACHES}"
        );
        Ok(())
    }

    /// Whether a candidate's attempt on its own setup, without the network, is its verdict.
    pub(super) async fn stands_under_seal(self, rig: &Rig, evidence: &Evidence, attempt: &Attempt) -> Result<bool> {
        Ok(self.has_passed(attempt)
            || attempt.trial.is_ok() && self.good_passes(rig, evidence, Trust::Candidate).await?)
    }

    /// Tells a candidate that is wrong from one that lacked a package. No agent sees what comes of it.
    pub(super) async fn try_with_network(self, rig: &Rig, evidence: &Evidence, subject: &Subject) -> Result<Attempt> {
        let attempt = rig.attempt_alone(&rig.specimen(subject, Trust::Candidate).await?, evidence.files).await;
        let is_doubtful =
            self.has_passed(&attempt) && !self.passes_on_declared_packages(rig, evidence, subject).await?;
        Ok(if is_doubtful { Attempt::failed(Mishap::Machine(DOUBT.into())) } else { attempt })
    }

    /// On the base's setup, or on its own with what the known-good's has fetched: the fix may need a new dependency.
    async fn passes_on_declared_packages(self, rig: &Rig, evidence: &Evidence, subject: &Subject) -> Result<bool> {
        let setup_of = async |declared| {
            anyhow::Ok(rig.lab.setups.own(&rig.lab, &rig.bare(declared, Trust::Declared).await?.order).await)
        };
        let (specimen, base) = (rig.specimen(subject, Trust::Candidate).await?, setup_of(rig.plan.base()).await?);
        if self.has_passed(&rig.attempt(&specimen, &base, rig.manner(evidence.files, 1)).await) {
            return Ok(true);
        }
        let Ok(good) = setup_of(rig.plan.good()).await? else { return Ok(false) };
        let rig = rig.supplied(Supply::stock(&good, rig.plan.good().tree));
        Ok(self.has_passed(&rig.attempt_alone(&rig.specimen(subject, Trust::Candidate).await?, evidence.files).await))
    }

    async fn good_passes(self, rig: &Rig, evidence: &Evidence, trust: Trust) -> Result<bool> {
        let good = rig.specimen(rig.plan.good(), trust).await?;
        let prepared = rig.lab.setups.own(&rig.lab, &good.order).await;
        Ok(rig.passes(&good, &prepared, evidence.files, &self.0.standard).await)
    }
}

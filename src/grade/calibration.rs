//! Gathering the trials that prove a grader.
//!
//! The fast way comes first: shared setups, in layers. Whatever goes against the grader there is
//! tried again in a slower way, so that speed never changes a verdict.

use std::num::NonZeroU32;
use std::rc::Rc;
use std::sync::Arc;

use anyhow::Result;
use futures_util::future::{join_all, try_join_all};

use super::assessment::{Assessment, assess};
use super::findings::Flaw;
use super::rig::{Attempt, Specimen, Trust};
use super::setups::{Instance, Prepared};
use super::standard::Standard;
use super::trial::{Observation, Trial};
use super::verdict::{Judge, Standing};
use super::{Rig, TaskResult};
use crate::config::CalibrationSettings;
use crate::process::blocking;
use crate::sandbox::{Files, Isolation};

pub struct Calibration {
    pub result: TaskResult,
    pub(super) standard: Standard,
    pub(super) rig: Rig,
    pub(super) repeat: NonZeroU32,
}

/// A grader that has been proven as it now stands. Nothing else can score.
#[derive(Clone, Copy)]
pub struct Calibrated<'a>(pub(super) &'a Calibration);

impl Calibration {
    pub fn calibrated(&self) -> Option<Calibrated<'_>> {
        self.result.calibrated.then_some(Calibrated(self))
    }

    /// The ids of the tests that a candidate has to pass.
    pub fn required(&self) -> impl Iterator<Item = &str> {
        self.standard.required.keys().map(String::as_str)
    }

    /// How many tests of each id a candidate has to pass.
    pub fn required_counts(&self) -> &std::collections::BTreeMap<String, usize> {
        &self.standard.required
    }

    /// The ids of the tests whose results varied, which count for no verdict.
    pub fn unstable(&self) -> impl Iterator<Item = &str> {
        self.standard.unstable.iter().map(String::as_str)
    }

    pub fn rig(&self) -> &Rig {
        &self.rig
    }
}

/// The trials of every revision, as they stand.
pub(super) struct Evidence {
    specimens: Vec<Specimen>,
    /// The repeats of each revision. Empty for one whose trials are settled.
    attempts: Vec<Vec<Attempt>>,
    settled: Vec<Option<Vec<Trial>>>,
    pub files: Files,
}

impl Evidence {
    fn trials(&self) -> Vec<Vec<Trial>> {
        let live = |attempts: &Vec<Attempt>| attempts.iter().map(|attempt| attempt.trial.clone()).collect();
        self.settled
            .iter()
            .zip(&self.attempts)
            .map(|(settled, attempts)| settled.clone().unwrap_or_else(|| live(attempts)))
            .collect()
    }

    pub fn instance(&self, index: usize) -> Option<&Rc<Instance>> {
        self.attempts[index].first()?.instance.as_ref()
    }

    pub fn prepared(&self, index: usize) -> Prepared {
        let attempt = &self.attempts[index][0];
        attempt
            .instance
            .clone()
            .ok_or_else(|| attempt.trial.clone().expect_err("only a failed setup leaves no instance"))
    }

    pub fn specimen(&self, index: usize) -> &Specimen {
        &self.specimens[index]
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Sharing {
    Allowed,
    Own,
}

impl Rig {
    pub async fn calibrate_and_probe(&self, settings: CalibrationSettings) -> Result<Calibration> {
        let mut calibration = self.calibrate(settings.repeat).await?;
        calibration.probe(settings.probes, None).await?;
        Ok(calibration)
    }

    pub async fn calibrate(&self, repeat: NonZeroU32) -> Result<Calibration> {
        let settled = self.settled(repeat).await?;
        let assessment = match settled.iter().cloned().collect::<Option<Vec<_>>>() {
            Some(trials) => self.assess(trials).await?,
            None => self.gather(repeat, settled).await?.1,
        };
        Ok(Calibration { result: assessment.result, standard: assessment.standard, rig: self.clone(), repeat })
    }

    /// Tries the revisions that are not `settled`, and keeps what is worth keeping.
    pub(super) async fn gather(
        &self,
        repeat: NonZeroU32,
        mut settled: Vec<Option<Vec<Trial>>>,
    ) -> Result<(Evidence, Assessment)> {
        let (good, specimens) = (self.plan.first_good(), self.specimens().await?);
        // A new trial means something only beside the base and the known-good on this machine's present setups.
        (settled[0], settled[good]) = (None, None);
        let mut evidence =
            Evidence { attempts: vec![Vec::new(); specimens.len()], specimens, settled, files: Files::Layered };
        // The known-good asks first, and so lends its setup: its tests are the ones sure to compile.
        let mut live: Vec<_> = (0..evidence.settled.len()).filter(|&index| evidence.settled[index].is_none()).collect();
        live.sort_by_key(|&index| index != good);
        let good_fails = |assessment: &Assessment| assessment.flaws[good..].contains(&Some(Flaw::GoodFails));

        let mut assessment = self.try_sharing(&mut evidence, &live, repeat).await?;
        let inherited: Vec<_> =
            live.iter().filter_map(|&index| evidence.instance(index)).filter(|it| it.inherited).collect();
        let stale = assessment.flaws[good..].iter().flatten().any(|flaw| matches!(flaw, Flaw::GoodFails | Flaw::Error));
        if stale && !inherited.is_empty() {
            inherited.iter().for_each(|instance| instance.discard());
            assessment = self.try_sharing(&mut evidence, &live, repeat).await?;
        }
        if good_fails(&assessment) && self.copies_help(&evidence, &assessment).await {
            evidence.files = Files::Copied;
            assessment = self.try_sharing(&mut evidence, &live, repeat).await?;
        }
        self.keep(&evidence, &assessment);
        Ok((evidence, assessment))
    }

    pub(super) async fn settled(&self, repeat: NonZeroU32) -> Result<Vec<Option<Vec<Trial>>>> {
        let task = &self.plan.task;
        let may_time_out =
            [&task.base].into_iter().chain(&task.bad).map(|bad| bad.expect.timeout).chain(std::iter::repeat(false));
        let keys = |subject| (1..=repeat.get()).map(|repeat| self.settled_key(subject, repeat)).collect::<Vec<_>>();
        let wanted: Vec<_> = self.plan.subjects.iter().map(keys).zip(may_time_out).collect();
        let shelf = self.lab.sources.cache.trials();
        blocking(move || {
            let get =
                |key, may_time_out| shelf.get(key).filter(|seen: &Arc<Observation>| may_time_out || !seen.timed_out());
            let repeats = |(keys, may_time_out): (Vec<_>, bool)| {
                keys.into_iter().map(|key| get(key, may_time_out).map(Ok)).collect()
            };
            Ok(wanted.into_iter().map(repeats).collect())
        })
        .await
    }

    async fn assess(&self, trials: Vec<Vec<Trial>>) -> Result<Assessment> {
        let plan = self.plan.clone();
        blocking(move || Ok(assess(&plan.task, &plan.inline_tests()?, &trials))).await
    }

    async fn specimens(&self) -> Result<Vec<Specimen>> {
        let good = &self.specimen(self.plan.good(), Trust::Declared).await?;
        try_join_all(self.plan.subjects.iter().map(async |subject| {
            let subject =
                self.without_plants(subject, async || self.lab.setups.shared(&self.lab, &good.order).await).await?;
            self.specimen(&subject, Trust::Declared).await
        }))
        .await
    }

    /// Tries `live` on shared setups. Where sharing is not proven, or a borrower has a flaw, the tree gets its own.
    async fn try_sharing(&self, evidence: &mut Evidence, live: &[usize], repeat: NonZeroU32) -> Result<Assessment> {
        self.try_on(evidence, live, Sharing::Allowed, repeat).await;
        let assessment = self.assess(evidence.trials()).await?;
        let borrows = |&index: &usize| {
            evidence
                .instance(index)
                .is_some_and(|instance| self.is_borrowed(instance, &evidence.specimens[index].subject))
        };
        let mut doubtful: Vec<_> = live.iter().copied().filter(borrows).collect();
        if !doubtful.is_empty() && self.sharing_is_proven(evidence, &assessment).await {
            doubtful.retain(|&index| assessment.flaws[index].is_some());
        }
        if doubtful.is_empty() {
            return Ok(assessment);
        }
        self.try_on(evidence, &doubtful, Sharing::Own, repeat).await;
        self.assess(evidence.trials()).await
    }

    /// Whether, on one and the same setup, the base fails and the known-good passes.
    async fn sharing_is_proven(&self, evidence: &Evidence, assessment: &Assessment) -> bool {
        let good = self.plan.first_good();
        let (None, None, Some(of_base)) = (&assessment.flaws[0], &assessment.flaws[good], evidence.instance(0)) else {
            return false;
        };
        evidence.instance(good).is_some_and(|of_good| Rc::ptr_eq(of_base, of_good))
            || self.passes(evidence.specimen(good), &Ok(of_base.clone()), evidence.files, &assessment.standard).await
    }

    /// Whether a known-good passes on a setup that it was not calibrated on.
    pub(super) async fn passes(&self, good: &Specimen, prepared: &Prepared, files: Files, standard: &Standard) -> bool {
        let attempt = self.attempt(good, prepared, self.manner(files, 1)).await;
        let passes = standard.grade(&self.plan.task.grader, &attempt.trial).outcome == super::Outcome::Pass;
        passes.then(|| attempt.keep()).is_some()
    }

    /// Whether a known-good that failed in layers passes on copied files.
    async fn copies_help(&self, evidence: &Evidence, assessment: &Assessment) -> bool {
        let failing = assessment.flaws.iter().position(|flaw| *flaw == Some(Flaw::GoodFails));
        let worth_it =
            |&index: &usize| evidence.attempts[index].iter().flat_map(|it| &it.trial).any(|seen| !seen.timed_out());
        match failing.filter(worth_it) {
            Some(index) if self.lab.sandbox.isolation == Isolation::Layers => {
                self.passes(evidence.specimen(index), &evidence.prepared(index), Files::Copied, &assessment.standard)
                    .await
            }
            _ => false,
        }
    }

    async fn try_on(&self, evidence: &mut Evidence, indices: &[usize], sharing: Sharing, repeat: NonZeroU32) {
        let tried = indices.iter().map(|&index| self.try_one(evidence, index, sharing, repeat));
        for (attempts, &index) in join_all(tried).await.into_iter().zip(indices) {
            evidence.attempts[index] = attempts;
        }
    }

    async fn try_one(&self, evidence: &Evidence, index: usize, sharing: Sharing, repeat: NonZeroU32) -> Vec<Attempt> {
        let (specimen, setups) = (evidence.specimen(index), &self.lab.setups);
        let repeats = async |prepared: &Prepared| {
            join_all(
                (1..=repeat.get()).map(|repeat| self.attempt(specimen, prepared, self.manner(evidence.files, repeat))),
            )
            .await
        };
        let prepared = match sharing {
            Sharing::Allowed => setups.shared(&self.lab, &specimen.order).await,
            Sharing::Own => setups.own(&self.lab, &specimen.order).await,
        };
        // A setup that builds the tests fails on a known-bad that they do not compile against. Set up
        // without them, it fails in its check instead. Nothing but a failure is believed there.
        let subject = &specimen.subject;
        if prepared.is_err()
            && index < self.plan.first_good()
            && subject.own != subject.tree
            && let Ok(bare) = self.bare(subject, Trust::Declared).await
        {
            let attempts = repeats(&setups.own(&self.lab, &bare.order).await).await;
            let judge = Judge { grader: &self.plan.task.grader, unstable: &Default::default() };
            if attempts.iter().all(|attempt| matches!(judge.judge(&attempt.trial).standing, Standing::Failed(_))) {
                return attempts;
            }
        }
        repeats(&prepared).await
    }

    /// Errors and chance are not kept, and neither is anything that was seen beside a known-good that did not pass.
    fn keep(&self, evidence: &Evidence, assessment: &Assessment) {
        let is_repeatable = |flaw: &Option<Flaw>| matches!(flaw, None | Some(Flaw::BadPasses | Flaw::WrongFailure(_)));
        let is_chance = |flaw: &Flaw| matches!(flaw, Flaw::Varies | Flaw::OnlyUnstable);
        let flaws = &assessment.flaws;
        if flaws[self.plan.first_good()..].iter().any(Option::is_some) || flaws.iter().flatten().any(is_chance) {
            return;
        }
        let shelf = self.lab.sources.cache.trials();
        for index in (0..flaws.len()).filter(|&index| is_repeatable(&flaws[index])) {
            for (repeat, attempt) in (1..).zip(&evidence.attempts[index]) {
                attempt.keep();
                if let Ok(observation) = &attempt.trial {
                    shelf.put(self.settled_key(&self.plan.subjects[index], repeat), observation);
                }
            }
        }
    }
}

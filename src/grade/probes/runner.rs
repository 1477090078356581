//! Trying probes: from the cache, or on the known-good's setup, within a time limit.

use std::time::Duration;

use anyhow::Result;
use futures_util::{StreamExt, TryStreamExt, stream};
use tokio::sync::OnceCell;
use tokio::time::{Instant, timeout_at};

use super::parts::Part;
use crate::grade::calibration::Evidence;
use crate::grade::rig::{Manner, Trust};
use crate::grade::trial::Trial;
use crate::grade::{Calibration, Key, Outcome};
use crate::process::blocking;

/// A probe may take this many times as long as the slowest revision that ended, plus a setup's time to rebuild, plus the margin.
const SLOWDOWN: u32 = 5;
const MARGIN: Duration = Duration::from_secs(10);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Fate {
    /// The grader failed it, so the part is pinned.
    Noticed,
    Survived,
    TimedOut,
    /// Its trial gave no evidence.
    Undecided,
    Untried,
}

pub(super) struct Runner<'a> {
    calibration: &'a Calibration,
    deadline: Option<Instant>,
    /// Gathered only when some probe is not in the cache. `None` when the known-good does not pass here.
    evidence: OnceCell<Option<Evidence>>,
}

/// A probe's trial, and whether it ran on a setup of another tree.
struct Tried {
    trial: Trial,
    borrowed: bool,
}

impl<'a> Runner<'a> {
    pub fn new(calibration: &'a Calibration, budget: Option<Duration>) -> Self {
        Self {
            calibration,
            deadline: budget.and_then(|budget| Instant::now().checked_add(budget)),
            evidence: OnceCell::new(),
        }
    }

    pub async fn fates(&self, parts: &[&Part]) -> Result<Vec<Fate>> {
        let (shelf, keys) = (self.calibration.rig.lab.sources.cache.trials(), parts.iter().map(|part| self.key(part)));
        let (for_reading, keys) = (shelf.clone(), keys.collect::<Vec<_>>());
        let kept = blocking(move || Ok(keys.into_iter().map(|key| for_reading.get(key)).collect::<Vec<_>>())).await?;
        let mut fates: Vec<_> =
            kept.into_iter().map(|seen| seen.map_or(Fate::Untried, |seen| self.fate(&Ok(seen)))).collect();
        let missing: Vec<_> = (0..parts.len()).filter(|&index| fates[index] == Fate::Untried).collect();
        if missing.is_empty() {
            return Ok(fates);
        }
        let Some(evidence) = self.evidence.get_or_try_init(|| self.gather()).await? else { return Ok(fates) };

        let mut tried = self.try_all(evidence, parts, missing, true).await?;
        let survives_on_loan =
            |(_, tried): &(usize, Tried)| tried.borrowed && self.fate(&tried.trial) == Fate::Survived;
        // On a setup that holds a copy of the fix, every probe would survive.
        let shows_the_tree = tried.iter().any(|(_, tried)| tried.borrowed && self.fate(&tried.trial) == Fate::Noticed);
        if tried.iter().any(survives_on_loan) && !shows_the_tree && !self.base_fails_beside_good(evidence).await {
            let doubtful = tried.extract_if(.., |probe| survives_on_loan(probe)).map(|(index, _)| index).collect();
            tried.extend(self.try_all(evidence, parts, doubtful, false).await?);
        }
        for (index, Tried { trial, .. }) in tried {
            fates[index] = self.fate(&trial);
            if let (Ok(observation), false) = (&trial, fates[index] == Fate::Undecided) {
                shelf.put(self.key(parts[index]), observation);
            }
        }
        Ok(fates)
    }

    /// The trees of the base and the known-good decide what the part is.
    fn key(&self, part: &Part) -> Key {
        let rig = &self.calibration.rig;
        Key::of((rig.settled_key(rig.plan.good(), 1), &part.path, part.hunk))
    }

    fn fate(&self, trial: &Trial) -> Fate {
        match self.calibration.standard.grade(&self.calibration.rig.plan.task.grader, trial).outcome {
            _ if trial.as_ref().is_ok_and(|observation| observation.timed_out()) => Fate::TimedOut,
            Outcome::Pass => Fate::Survived,
            Outcome::Fail => Fate::Noticed,
            Outcome::Error => Fate::Undecided,
        }
    }

    async fn gather(&self) -> Result<Option<Evidence>> {
        let Calibration { rig, repeat, .. } = self.calibration;
        let (evidence, present) = rig.gather(*repeat, rig.settled(*repeat).await?).await?;
        Ok(present.flaws[rig.plan.first_good()].is_none().then_some(evidence))
    }

    async fn base_fails_beside_good(&self, evidence: &Evidence) -> bool {
        let rig = &self.calibration.rig;
        let (base, good) = (evidence.specimen(0), rig.plan.first_good());
        // With other inputs, the base could fail there for that reason alone.
        base.order.group == evidence.specimen(good).order.group
            && self.fate(&rig.attempt(base, &evidence.prepared(good), rig.manner(evidence.files, 1)).await.trial)
                == Fate::Noticed
    }

    /// Leaves out the probes that the budget did not reach.
    async fn try_all(
        &self,
        evidence: &Evidence,
        parts: &[&Part],
        indices: Vec<usize>,
        may_borrow: bool,
    ) -> Result<Vec<(usize, Tried)>> {
        let one = async |index: usize| {
            Ok(self.try_one(evidence, parts[index], may_borrow).await?.map(|tried| (index, tried)))
        };
        let tried = stream::iter(indices).map(one).buffer_unordered(self.calibration.rig.lab.jobs);
        tried.try_filter_map(async |tried| Ok(tried)).try_collect().await
    }

    async fn try_one(&self, evidence: &Evidence, part: &Part, may_borrow: bool) -> Result<Option<Tried>> {
        let left = || self.deadline.map_or(Duration::MAX, |deadline| deadline - Instant::now());
        if left().is_zero() {
            return Ok(None);
        }
        let rig = &self.calibration.rig;
        let (plan, part, good) = (rig.plan.clone(), part.clone(), rig.plan.first_good());
        let specimen = rig.specimen(&blocking(move || part.undone(&plan)).await?, Trust::Declared).await?;

        let same_inputs = may_borrow && specimen.order.group == evidence.specimen(good).order.group;
        let own = rig.lab.setups.own(&rig.lab, &specimen.order);
        let prepared = match (evidence.instance(good).filter(|_| same_inputs), self.deadline) {
            (Some(instance), _) if instance.fits(&specimen.order).await => Ok(instance.clone()),
            (_, None) => own.await,
            (_, Some(deadline)) => match timeout_at(deadline, own).await {
                Ok(prepared) => prepared,
                Err(_) => return Ok(None),
            },
        };
        let (limit, left) = (self.limit(evidence), left());
        let attempt =
            rig.attempt(&specimen, &prepared, Manner { limit: limit.min(left), ..rig.manner(evidence.files, 1) }).await;
        let cut_short = left < limit && self.fate(&attempt.trial) == Fate::TimedOut;
        let borrowed = prepared.is_ok_and(|instance| rig.is_borrowed(&instance, &specimen.subject));
        Ok((!cut_short).then_some(Tried { trial: attempt.trial, borrowed }))
    }

    fn limit(&self, evidence: &Evidence) -> Duration {
        let plan = &self.calibration.rig.plan;
        let timeout = plan.task.grader.timeout;
        let times = self.calibration.result.revisions.iter().map(|revision| Duration::from_secs_f64(revision.seconds));
        let slowest = times.filter(|&time| time < timeout).max().unwrap_or_default();
        let rebuild = evidence.instance(plan.first_good()).map_or(Duration::ZERO, |instance| instance.image.took);
        (slowest * SLOWDOWN + rebuild + MARGIN).min(timeout)
    }
}

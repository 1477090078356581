//! One trial on a shared setup. It proves nothing, and shows cheaply whether calibrating is worth it.

use std::collections::BTreeSet;
use std::path::PathBuf;

use anyhow::Result;

use super::readers::Status;
use super::rig::Trust;
use super::verdict::{Judge, Standing};
use super::{Outcome, Rig, Subject};
use crate::sandbox::Files;

#[derive(Clone, Debug)]
pub struct Glance {
    /// A trial that ran out of time is an error.
    pub outcome: Outcome,
    pub timed_out: bool,
    pub passed: BTreeSet<String>,
    pub failed: BTreeSet<String>,
    /// A clause on why it did not pass, unless failed tests say it all.
    pub reason: Option<String>,
    pub log: Option<String>,
    pub seconds: f64,
    /// Stands for the setup that it ran on. `None` when that failed.
    pub setup: Option<PathBuf>,
    /// Whether the setup was made on another tree.
    pub borrowed: bool,
}

impl Rig {
    /// This is the first repeat of a calibration that follows in the same lab, which does not run it again.
    pub async fn glance(&self, subject: &Subject) -> Result<Glance> {
        // As in calibration, the known-good asks first and so lends its setup.
        let good = self.specimen(self.plan.good(), Trust::Declared).await?;
        let specimen = self.specimen(subject, Trust::Declared).await?;
        let prepared = match self.lab.setups.shared(&self.lab, &good.order).await {
            Ok(_) => self.lab.setups.shared(&self.lab, &specimen.order).await,
            failed => failed,
        };
        let attempt = self.attempt(&specimen, &prepared, self.manner(Files::Layered, 1)).await;
        let verdict = Judge { grader: &self.plan.task.grader, unstable: &BTreeSet::new() }.judge(&attempt.trial);
        let outcome = match verdict.standing {
            Standing::Passed => Outcome::Pass,
            Standing::Error | Standing::TimedOut => Outcome::Error,
            _ => Outcome::Fail,
        };
        if outcome == Outcome::Pass {
            attempt.keep();
        }
        Ok(Glance {
            outcome,
            timed_out: verdict.standing == Standing::TimedOut,
            passed: verdict.with_status(Status::Passed).map(str::to_owned).collect(),
            failed: verdict.failed().into_iter().collect(),
            log: verdict.log(),
            reason: verdict.reason,
            seconds: attempt.trial.as_ref().map_or(0.0, |observation| observation.seconds),
            setup: attempt.instance.as_ref().map(|instance| instance.shelf.0.clone()),
            borrowed: attempt.instance.as_ref().is_some_and(|instance| self.is_borrowed(instance, subject)),
        })
    }
}

impl Glance {
    /// Why it did not pass, as a clause.
    pub fn cause(&self) -> String {
        let failed = || format!("{} failed", super::some_of(self.failed.iter().map(String::as_str)));
        self.reason.clone().unwrap_or_else(failed)
    }
}

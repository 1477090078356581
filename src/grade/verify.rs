//! Running the project's own checks on an agent's tree, and holding against it only what the base does not have.

use std::collections::BTreeSet;

use anyhow::{Result, bail};

use super::hidden::without_tasks;
use super::readers::Status;
use super::rig::{Specimen, Trust, conditions};
use super::setups::Prepared;
use super::trial::{CheckRun, Mishap, Observation};
use super::verdict::{Evidence, Judge, Standing, count};
use super::{Rig, Subject, Workshop, some_of, supply};
use crate::git::{BString, Tree};
use crate::sandbox::Files;

/// What the checks do on the base.
pub(super) struct Baseline {
    seen: Observation,
    /// The files that they leave behind.
    products: Vec<BString>,
}

/// Something that held on the base and does not on the agent's tree.
#[derive(Clone, Debug)]
pub struct Breakage {
    /// A sentence.
    pub summary: String,
    pub log: String,
}

impl Workshop {
    /// Empty when nothing broke, or when `config.yml` has no checks.
    pub async fn verify(&self, tree: Tree) -> Result<Vec<Breakage>> {
        let Some(rig) = self.visible.as_ref().filter(|_| tree != self.base.tree) else { return Ok(Vec::new()) };
        let own = without_tasks(&self.store, tree)?;
        let subject = Subject { name: "the agent's work".into(), own, tree: own, ..rig.plan.base().clone() };
        let specimen = rig.specimen(&subject, Trust::Candidate).await?;
        let prepared = self.setup_for(rig, &specimen).await?;
        let seen = match rig.attempt(&specimen, &prepared, rig.manner(Files::Layered, 1)).await.trial {
            Ok(seen) => seen,
            Err(Mishap::Setup { exit, log }) => {
                let note = if rig.supply.is_sealed() { " It has no network, so add no dependency." } else { "" };
                return Ok(vec![Breakage { summary: format!("The setup {exit}.{note}"), log }]);
            }
            Err(Mishap::Machine(cause)) => bail!(cause),
        };
        let judge = Judge { grader: &rig.plan.task.grader, unstable: &BTreeSet::new() };
        if seen.checks.iter().all(|run| judge.judge_check(run).0 == Standing::Passed) {
            return Ok(Vec::new());
        }
        let runs = self.baseline(rig).await?.seen.checks.iter().zip(&seen.checks);
        let broken = judge.grader.checks.iter().zip(runs).filter_map(|(check, (before, after))| {
            let summary = format!("The check `{}` {}.", check.name, what_broke(judge, before, after)?);
            Some(Breakage { summary, log: after.log.clone() })
        });
        Ok(broken.collect())
    }

    /// `tree` without the new files that the checks leave on the base too. Hold no exclusive desk meanwhile.
    pub async fn without_products(&self, tree: Tree) -> Result<Tree> {
        let adds_files = self.store.changes(self.base.tree, tree)?.iter().any(|change| change.before.is_none());
        let Some(rig) = self.visible.as_ref().filter(|_| adds_files) else { return Ok(tree) };
        let mut edits = Vec::new();
        for path in &self.baseline(rig).await?.products {
            edits.extend(self.store.entry(tree, path)?.filter(|entry| entry.is_file()).map(|_| (path.clone(), None)));
        }
        self.store.edit(tree, &edits)
    }

    /// The base's setup where that is proven to do, and else one of the tree's own.
    async fn setup_for(&self, rig: &Rig, specimen: &Specimen) -> Result<Prepared> {
        let (lab, base) = (&self.lab, rig.specimen(rig.plan.base(), Trust::Candidate).await?);
        if self.lends_setup && specimen.order.group == base.order.group && self.instance.fits(&specimen.order).await {
            return Ok(Ok(self.instance.clone()));
        }
        Ok(match lab.setups.own(lab, &specimen.order).await {
            // Such as a setup that needs `pass_env`, or the network under the seal. That is not the agent's doing.
            Err(Mishap::Setup { .. }) if supply::build(lab, &base.order).await.is_err() => Ok(self.instance.clone()),
            prepared => prepared,
        })
    }

    async fn baseline(&self, rig: &Rig) -> Result<&Baseline> {
        let observe = async || {
            let (lab, plan) = (&self.lab, &rig.plan);
            let specimen = rig.specimen(plan.base(), Trust::Candidate).await?;
            let conditions = conditions(&specimen, &self.instance, rig.manner(Files::Layered, 1));
            let label = format!("{} at its base", plan.task.name);
            let (seen, left) = conditions
                .in_workspace(lab, plan, async |workspace| {
                    let seen = conditions.run_checks(workspace, lab, plan, &label).await?;
                    Ok((seen, self.harvest(workspace, self.base.tree).await?.0))
                })
                .await?;
            let added = self.store.changes(self.base.tree, left)?.into_iter().filter(|change| change.before.is_none());
            Ok(Baseline { seen, products: added.map(|change| change.path).collect() })
        };
        self.baseline.get_or_try_init(observe).await
    }
}

/// A clause on what one check does `after` the change that it did not `before`. Pure.
fn what_broke(judge: Judge, before: &CheckRun, after: &CheckRun) -> Option<String> {
    const FAILED_TEST: Standing = Standing::Failed(Evidence::FailedTest);
    let (standing, clause) = judge.judge_check(after);
    match (judge.judge_check(before).0, standing) {
        (_, Standing::Passed) => None,
        (
            Standing::Passed | Standing::NoTests | Standing::Failed(Evidence::NothingFound) | FAILED_TEST,
            FAILED_TEST,
        ) => {
            let known = count(failures(judge, before));
            let mut new = count(failures(judge, after));
            new.retain(|id, times| known.get(id).is_none_or(|known| known < times));
            let listed = (!new.is_empty()).then(|| format!("fails {}", some_of(new.keys().copied())));
            listed.or(clause.filter(|_| judge.judge_check(before).1.is_none()))
        }
        (Standing::Passed | FAILED_TEST, _) => clause,
        _ => None,
    }
}

fn failures<'a>(judge: Judge<'a>, run: &'a CheckRun) -> impl Iterator<Item = &'a str> {
    let tests = run.report.iter().flat_map(|report| &report.tests);
    tests.filter(move |test| test.status == Status::Failed && judge.counts(test)).map(|test| test.id.as_str())
}

//! Putting a task's trees on setups and running trials there, each one once.

use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;

use super::secrets::Secrets;
use super::setups::{Instance, Order, Prepared};
use super::trial::{Conditions, Trial};
use super::{Key, Lab, Plan, Subject, Supply};
use crate::git::Snapshot;
use crate::process::blocking;
use crate::sandbox::Files;

/// One task in one lab.
#[derive(Clone)]
pub struct Rig {
    pub lab: Rc<Lab>,
    pub plan: Arc<Plan>,
    /// Stands for the grader's commands and all that they run in.
    grader: Key,
    pub(super) supply: Supply,
}

/// Whose code a setup runs.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Trust {
    /// The task names the revision.
    Declared,
    /// An agent may have written it, so it gets nothing from `setup.pass_env`.
    Candidate,
}

/// A subject with all that its trials need but a setup.
#[derive(Clone)]
pub(super) struct Specimen {
    pub subject: Subject,
    pub snapshot: Snapshot,
    pub changed: Vec<u8>,
    pub order: Order,
}

/// A trial, with the place where it can be kept.
#[derive(Clone)]
pub(super) struct Attempt {
    pub trial: Trial,
    pub instance: Option<Rc<Instance>>,
    key: Option<Key>,
}

impl Attempt {
    pub fn failed(mishap: super::trial::Mishap) -> Self {
        Self { trial: Err(mishap), instance: None, key: None }
    }

    /// Saves the observation with its setup. The caller has seen that it is worth keeping.
    pub fn keep(&self) {
        if let (Ok(observation), Some(instance), Some(key)) = (&self.trial, &self.instance, self.key)
            && !observation.cached
        {
            instance.shelf.put(key, observation);
        }
    }
}

/// How to run one trial.
#[derive(Clone, Copy)]
pub(super) struct Manner {
    pub files: Files,
    pub repeat: u32,
    pub limit: Duration,
}

impl Rig {
    pub fn new(lab: Rc<Lab>, plan: Plan) -> Self {
        let (environment, grader) = (&plan.task.environment, &plan.task.grader);
        let setup = environment.setup.as_ref().map(|setup| {
            (&setup.run, setup.inputs.as_ref().map(|inputs| inputs.patterns()), Secrets::from_caller(&setup.pass_env))
        });
        let checks: Vec<_> = grader.checks.iter().map(|check| (&check.run, check.report)).collect();
        let grader = Key::of((
            lab.machine,
            (setup, &environment.path, &environment.env, &environment.cwd),
            (checks, grader.timeout, grader.network, grader.serial, Secrets::from_caller(&grader.pass_env)),
        ));
        Self { lab, plan: Arc::new(plan), grader, supply: Supply::Machine }
    }

    pub(super) fn supplied(&self, supply: Supply) -> Self {
        Self { supply, ..self.clone() }
    }

    pub(super) fn manner(&self, files: Files, repeat: u32) -> Manner {
        Manner { files, repeat, limit: self.plan.task.grader.timeout }
    }

    /// The key of a trial whose place was proven for this base and this known-good. It names no
    /// setup, so it holds on a machine that has none yet.
    pub(super) fn settled_key(&self, subject: &Subject, repeat: u32) -> Key {
        let proof = (self.plan.base().tree, self.plan.good().tree, self.plan.task.grader.ignore.patterns());
        Key::of((self.grader, proof, subject.tree, &subject.local_tag, repeat))
    }

    pub(super) async fn specimen(&self, subject: &Subject, trust: Trust) -> Result<Specimen> {
        let (plan, subject, machine) = (self.plan.clone(), subject.clone(), self.lab.machine);
        let supply = self.supply.given(trust);
        blocking(move || {
            let (store, environment) = (&plan.store, &plan.task.environment);
            let snapshot = store.snapshot(subject.tree, subject.commit);
            let changed = store.changes(plan.base().tree, subject.tree)?;
            let changed = changed.iter().flat_map(|change| [&change.path[..], b"\n"]).flatten().copied().collect();
            let setup = environment.setup.as_ref().filter(|_| trust == Trust::Declared);
            let secrets = setup.map(|setup| Secrets::from_caller(&setup.pass_env)).unwrap_or_default();
            let label = format!("{} at {}", plan.task.name, subject.name);
            let order = Order::new(machine, store, environment, secrets, supply, snapshot.clone(), label)?;
            Ok(Specimen { subject, snapshot, changed, order })
        })
        .await
    }

    /// The subject without the grader's files.
    pub(super) async fn bare(&self, subject: &Subject, trust: Trust) -> Result<Specimen> {
        self.specimen(&Subject { tree: subject.own, ..subject.clone() }, trust).await
    }

    /// `subject` without the new files that it has inside what setup makes.
    pub(super) async fn without_plants(
        &self,
        subject: &Subject,
        setup: impl AsyncFnOnce() -> Prepared,
    ) -> Result<Subject> {
        let (plan, own) = (self.plan.clone(), subject.clone());
        let mut new_files = blocking(move || plan.new_files(&own)).await?;
        if new_files.is_empty() || self.plan.task.environment.setup.is_none() {
            return Ok(subject.clone());
        }
        // Without that setup there is no verdict on the task anyway.
        let Ok(instance) = setup().await else { return Ok(subject.clone()) };
        new_files.retain(|path| instance.image.footprint.made(path));
        let edits: Vec<_> = new_files.into_iter().map(|path| (path, None)).collect();
        Ok(Subject { tree: self.plan.store.edit(subject.tree, &edits)?, ..subject.clone() })
    }

    /// Whether `instance` was made for another tree, so that using it takes proof.
    pub(super) fn is_borrowed(&self, instance: &Instance, subject: &Subject) -> bool {
        self.plan.task.environment.setup.is_some() && ![subject.tree, subject.own].contains(&instance.image.tree)
    }

    pub(super) async fn attempt(&self, specimen: &Specimen, prepared: &Prepared, manner: Manner) -> Attempt {
        let instance = match prepared {
            Ok(instance) => instance,
            Err(mishap) => return Attempt::failed(mishap.clone()),
        };
        let attempt = self.attempt_once(specimen, instance, manner).await;
        let is_layered =
            manner.files == Files::Layered && self.lab.sandbox.isolation == crate::sandbox::Isolation::Layers;
        match &attempt.trial {
            Ok(seen) if is_layered && seen.hit_layer_limit() => {
                self.attempt_once(specimen, instance, Manner { files: Files::Copied, ..manner }).await
            }
            _ => attempt,
        }
    }

    /// On a setup of its own.
    pub(super) async fn attempt_alone(&self, specimen: &Specimen, files: Files) -> Attempt {
        self.attempt(specimen, &self.lab.setups.own(&self.lab, &specimen.order).await, self.manner(files, 1)).await
    }

    async fn attempt_once(&self, specimen: &Specimen, instance: &Rc<Instance>, manner: Manner) -> Attempt {
        let conditions = conditions(specimen, instance, manner);
        let key = conditions.key(self.grader);
        let cell = self.lab.trials.borrow_mut().entry(key).or_default().clone();
        let trial = cell.get_or_init(|| async {
            match instance.shelf.get(key) {
                Some(observation) => Ok(observation),
                None => {
                    let label = format!("{} at {}", self.plan.task.name, specimen.subject.name);
                    conditions.observe(&self.lab, &self.plan, &label).await
                }
            }
        });
        Attempt { trial: trial.await.clone(), instance: Some(instance.clone()), key: Some(key) }
    }
}

pub(super) fn conditions<'a>(specimen: &'a Specimen, instance: &'a Instance, manner: Manner) -> Conditions<'a> {
    let Manner { files, repeat, limit } = manner;
    Conditions { instance, snapshot: &specimen.snapshot, changed: &specimen.changed, files, repeat, limit }
}

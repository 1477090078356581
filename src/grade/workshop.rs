//! Where agents work: the setup of a base, made without hidden files, and workspaces on it that outlive a command.

use std::rc::Rc;

use anyhow::{Result, bail};
use tokio::sync::OnceCell;

use super::hidden::without_tasks;
use super::seal::MEND_CACHES;
use super::secrets::Secrets;
use super::setups::{Instance, Order, Reservation};
use super::trial::{Mishap, script};
use super::verify::Baseline;
use super::{Calibrated, Calibration, Key, Lab, Plan, Rig, Side, Supply, TaskResult, Trust};
use crate::config::{Environment, FOLDER, Grader};
use crate::git::{Store, Tree, Version};
use crate::process::blocking;
use crate::sandbox::{Files, Spec, Workspace};

/// It needs no task: nothing in it knows of a fix or a hidden test.
pub struct Workshop {
    pub lab: Rc<Lab>,
    pub store: Store,
    pub environment: Environment,
    /// As git has it. Every tree that a workshop takes or gives is whole too: only workspaces lack `.orbi/`.
    pub base: Version,
    pub(super) instance: Rc<Instance>,
    supply: Supply,
    /// Runs the checks of `config.yml`, with nothing hidden.
    pub(super) visible: Option<Rig>,
    /// Whether the base's setup is proven to run another tree's code.
    pub(super) lends_setup: bool,
    pub(super) baseline: OnceCell<Baseline>,
}

/// A workspace that lasts until it is dropped.
pub struct Desk<'a> {
    pub workspace: Workspace,
    workshop: &'a Workshop,
    opened: Tree,
    reservation: Option<Reservation<'a>>,
}

impl Workshop {
    /// Runs the setup on `base`, which is a commit as it is, unless the cache has it. `checks` is that of `config.yml`.
    pub async fn new(
        supply: Supply,
        lab: Rc<Lab>,
        store: Store,
        base: Version,
        environment: Environment,
        checks: Option<&Grader>,
        label: &str,
    ) -> Result<Self> {
        let secrets = environment.setup.as_ref().map(|setup| Secrets::from_caller(&setup.pass_env)).unwrap_or_default();
        let (machine, checks, label) = (lab.machine, checks.cloned(), label.to_owned());
        let (own_store, own_environment) = (store.clone(), environment.clone());
        let own_supply = supply.clone();
        let (order, plan) = blocking(move || {
            let (store, environment) = (own_store, own_environment);
            let snapshot = store.snapshot(without_tasks(&store, base.tree)?, base.commit);
            let name = format!("{label} at its base");
            let order = Order::new(machine, &store, &environment, secrets, own_supply, snapshot, name)?;
            Ok((order, checks.map(|checks| Plan::visible(&label, store, base, environment, checks)).transpose()?))
        })
        .await?;
        let instance = of_base(&lab, &order).await?;
        let supply = if supply.is_sealed() { Supply::stock(&instance, instance.image.tree) } else { supply };
        let visible = plan.map(|plan| Rig::new(lab.clone(), plan).supplied(supply.clone()));
        let lends_setup = environment.setup.is_none();
        Ok(Self { lab, store, environment, base, instance, supply, visible, lends_setup, baseline: OnceCell::new() })
    }

    /// What `verify` runs.
    pub fn checks(&self) -> Option<&Grader> {
        self.visible.as_ref().map(|rig| &rig.plan.task.grader)
    }

    pub fn base_side(&self) -> Side {
        Side { name: "base".into(), trust: Trust::Declared, ..self.side_of(self.base.tree) }
    }

    /// An agent's work.
    pub fn side_of(&self, tree: Tree) -> Side {
        let (store, environment, version) =
            (self.store.clone(), self.environment.clone(), Version { tree, ..self.base });
        Side { name: "head".into(), store, version, environment, trust: Trust::Candidate, supply: self.supply.clone() }
    }

    /// The folder, PATH and variables that a command starts with.
    pub fn spec(&self) -> Spec {
        script("", &self.environment, &Secrets::default())
    }

    /// `text` without what setup was given, which may have stayed in its files.
    pub fn redact(&self, text: String) -> String {
        let names = self.environment.setup.as_ref().map_or(&[][..], |setup| &setup.pass_env);
        Secrets::from_caller(names).redact_log(text)
    }

    /// Its one commit is the base, and what `tree` changes is staged.
    pub async fn open(&self, tree: Tree) -> Result<Desk<'_>> {
        let reservation = self.instance.reserve(&self.lab).await?;
        let (sandbox, image, store) = (self.lab.sandbox.clone(), self.instance.image.clone(), self.store.clone());
        let commit = self.base.commit;
        let workspace = blocking(move || {
            let snapshot = store.snapshot(without_tasks(&store, tree)?, commit);
            let workspace = Workspace::open(&sandbox, &image, &store, &snapshot, Files::Layered)?;
            if snapshot.tree != image.tree {
                workspace.move_head(&store, &store.snapshot(image.tree, commit))?;
            }
            Ok(workspace)
        });
        Ok(Desk { workspace: workspace.await?, workshop: self, opened: tree, reservation })
    }

    /// The tree in a workspace that was opened on `opened`, whose `.orbi/` it keeps, and the files that lost to that.
    pub(super) async fn harvest(&self, workspace: &Workspace, opened: Tree) -> Result<(Tree, Vec<String>)> {
        let (harvest, store, image) = (workspace.harvest(), self.store.clone(), self.instance.image.clone());
        blocking(move || {
            let found = harvest.tree(&store, &image, without_tasks(&store, opened)?)?;
            let own = without_tasks(&store, found)?;
            let left_out = store.changes(own, found)?.into_iter().map(|change| change.path.to_string()).collect();
            Ok((store.edit(own, &[(FOLDER.into(), store.entry(opened, FOLDER)?)])?, left_out))
        })
        .await
    }
}

/// The setup that `order` asks for on a base.
pub(super) async fn of_base(lab: &Lab, order: &Order) -> Result<Rc<Instance>> {
    match lab.setups.own(lab, order).await {
        Ok(instance) => Ok(instance),
        Err(Mishap::Setup { exit, log }) if order.supply.is_sealed() => bail!(
            "on the base, without hidden files and the machine's package caches, the setup {exit}:\n{log}\n{MEND_CACHES}"
        ),
        Err(Mishap::Setup { exit, log }) => bail!("on the base, without hidden files, the setup {exit}:\n{log}"),
        Err(Mishap::Machine(cause)) => bail!(cause),
    }
}

impl Desk<'_> {
    /// The work so far, committed or not, without what setup and the checks make. Also the files that were
    /// written in `.orbi/`, which are no part of it.
    pub async fn tree(&self) -> Result<(Tree, Vec<String>)> {
        self.workshop.harvest(&self.workspace, self.opened).await
    }

    /// Drops it without holding up other work: an agent can leave many files.
    pub async fn close(self) -> Result<()> {
        let workspace = self.workspace;
        Ok(tokio::task::spawn_blocking(move || drop(workspace)).await?)
    }

    /// Whether every other workspace and trial on this setup waits until this one is dropped.
    pub fn is_exclusive(&self) -> bool {
        self.reservation.is_some()
    }
}

impl Calibrated<'_> {
    /// The workshop of the task's base. The error is the calibration, if it no longer holds on today's setups.
    ///
    /// In a `sealed` one, agents and their code get no packages but those that the base's setup has fetched.
    pub async fn workshop(self, checks: Option<&Grader>, sealed: bool) -> Result<Result<Workshop, Box<TaskResult>>> {
        let Calibration { rig, repeat, .. } = self.0;
        let (evidence, present) = rig.gather(*repeat, rig.settled(*repeat).await?).await?;
        if !present.result.calibrated {
            return Ok(Err(Box::new(present.result)));
        }
        let Plan { task, store, base_version, .. } = &*rig.plan;
        let (lab, environment) = (rig.lab.clone(), task.environment.clone());
        let rig = rig.supplied(if sealed { Supply::Network } else { Supply::Machine });
        let workshop =
            Workshop::new(rig.supply.clone(), lab, store.clone(), *base_version, environment, checks, &task.name)
                .await?;
        let lends_setup = self.borrow_from_base(&rig, &evidence, rig.plan.base()).await?.is_some();
        if sealed && !lends_setup {
            self.require_own_packages(&evidence).await?;
        }
        Ok(Ok(Workshop { lends_setup, ..workshop }))
    }
}

impl Plan {
    /// Stands for what an agent is asked: the issue and the base's files.
    pub fn task_digest(&self) -> Key {
        Key::of((&self.task.issue, self.base().own))
    }

    /// Stands for all that the task says about scoring, and is the same on every machine.
    pub fn grader_digest(&self) -> Key {
        let (Environment { setup, path, env, cwd }, grader) = (&self.task.environment, &self.task.grader);
        let trees = [self.base()].into_iter().chain(&self.subjects[self.first_good()..]).map(|subject| subject.tree);
        let checks: Vec<_> = grader.checks.iter().map(|check| (&check.run, check.report)).collect();
        let hidden = grader.hidden.as_ref().map(|hidden| hidden.value.patterns());
        Key::of((
            (setup.as_ref().map(|setup| &setup.run), path, env, cwd),
            (trees.collect::<Vec<_>>(), hidden, grader.protect.patterns(), grader.ignore.patterns()),
            (checks, grader.timeout, grader.network),
        ))
    }
}
